//! Files as their makers' tools write them, and the prepared robot's own.

use glam::DVec3;
use serde_json::{Value, json};

use super::toy::{ORIGIN, Toy, collision, palm, plain, tool, with_hand};
use crate::support::{Server, json_file, leeway, own};

/// A pyramid whose tip is at x = 0.2, in a unit of this many metres.
fn pyramid(unit: f32) -> [[f32; 3]; 5] {
    let corners = [[0.0, -0.02, -0.02], [0.0, 0.02, -0.02], [0.0, 0.02, 0.02], [0.0, -0.02, 0.02], [0.2, 0.0, 0.0]];
    corners.map(|corner| corner.map(|along| along / unit))
}

const FACES: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 3], [0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]];

/// How far along x a hand ends whose shape is this mesh.
#[track_caller]
fn reach(name: &str, mesh: impl AsRef<[u8]>) -> f64 {
    let toy = Toy::new(&with_hand(&collision(&format!(r#"<mesh filename="{name}"/>"#), ORIGIN), ""));
    toy.scratch.write(name, mesh);
    let tool = tool(&toy.prepared(&[]));
    assert!(tool.z_axis.dot(DVec3::X) > 0.999);
    ((tool.translation.x + 0.009) * 1e3).round() / 1e3
}

fn collada(unit: f32, up: &str, nodes: &str) -> String {
    let numbers = Vec::from_iter(pyramid(unit).as_flattened().iter().map(f32::to_string)).join(" ");
    format!(
        r##"<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
        <asset><unit meter="{unit}"/><up_axis>{up}</up_axis></asset>
        <library_geometries><geometry id="pyramid"><mesh>
          <source id="corners"><float_array count="15">{numbers}</float_array></source>
          <vertices id="all"><input semantic="POSITION" source="#corners"/></vertices>
          <polylist count="5"><input semantic="NORMAL" source="#corners" offset="0"/><input semantic="VERTEX" source="#all" offset="1"/>
            <vcount>4 3 3 3 3</vcount><p>0 0 0 1 0 2 0 3  0 0 0 1 0 4  0 1 0 2 0 4  0 2 0 3 0 4  0 3 0 0 0 4</p></polylist>
        </mesh></geometry></library_geometries>
        <library_nodes><node id="part"><scale>0.5 1 1</scale><instance_geometry url="#pyramid"/></node></library_nodes>
        <library_visual_scenes><visual_scene id="scene"><node>{nodes}</node></visual_scene></library_visual_scenes>
        <scene><instance_visual_scene url="#scene"/></scene></COLLADA>"##
    )
}

#[test]
fn collada_nodes_apply_from_the_inside_out_in_the_files_unit() {
    let whole = r##"<instance_geometry url="#pyramid"/>"##;
    let moved = "<matrix>1 0 0 0.05  0 1 0 0  0 0 1 0  0 0 0 1</matrix>";
    let turned =
        "<translate>0.1 0 0</translate><rotate>0 0 1 90</rotate><rotate>0 0 1 -90</rotate><scale>0.5 1 1</scale>";
    for (unit, up, nodes, expected) in [
        (0.001, "Z_UP", format!("<translate>30 0 0</translate>{whole}"), 0.23),
        (1.0, "X_UP", whole.into(), 0.2),
        (1.0, "Y_UP", format!("{moved}<node><scale>3 1 1</scale>{whole}</node>"), 0.65),
        (1.0, "Z_UP", format!("{turned}{whole}"), 0.2),
        (
            1.0,
            "Z_UP",
            format!(r##"{whole}<node><translate>0.3 0 0</translate><instance_node url="#part"/></node>"##),
            0.4,
        ),
    ] {
        assert_eq!(reach("hand.dae", collada(unit, up, &nodes)), expected, "{nodes}");
    }
    let toy = Toy::new(&with_hand(&collision(r#"<mesh filename="hand.dae"/>"#, ORIGIN), ""));
    toy.scratch.write("hand.dae", collada(1.0, "Z_UP", r##"<node id="me"><instance_node url="#me"/></node>"##));
    toy.prepare(&[]).refused(1, "place each other");
}

#[test]
fn an_stl_is_binary_or_text_by_its_length_and_not_by_its_first_word() {
    let corners = pyramid(1.0);
    let mut binary = format!("{:80}", "solid pyramid").into_bytes();
    let mut text = String::from("solid pyramid\n");
    binary.extend(6_u32.to_le_bytes());
    for face in FACES.map(|face| face.map(|corner| corners[corner])) {
        binary.extend([0.0; 3].iter().chain(face.as_flattened()).flat_map(|number| number.to_le_bytes()).chain([0; 2]));
        let vertices = face.map(|[x, y, z]| format!("vertex {x} {y} {z}\n")).concat();
        text += &format!("facet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\n");
    }
    assert_eq!(reach("hand.STL", binary), 0.2);
    assert_eq!(reach("hand.stl", text + "endsolid pyramid\n"), 0.2);
}

#[test]
fn what_other_tools_add_to_a_urdf_changes_nothing_and_visual_shapes_stand_in() {
    let expected = Toy::new(&plain()).prepared(&[]);
    let simulated =
        plain() + r#"<gazebo><controller:ros_time name="clock"><interface:audio/></controller:ros_time></gazebo>"#;
    let annotated = plain()
        .replace("<limit", r#"<limit drake:acceleration="3""#)
        .replace("</collision>", "<drake:mu/></collision>");
    let sloppy = plain().replace(
        &palm(),
        &(palm() + "<inertial/><visual><geometry><mesh filename='gone.glb'/></geometry><material/></visual>"),
    );
    for text in [simulated, annotated, sloppy, plain().replace("collision>", "visual>")] {
        assert!(Toy::new(&text).prepared(&[]) == expected, "{text}");
    }
    Toy::new(&plain().replacen("</link>", "</lnk>", 1)).prepare(&[]).refused(1, "not a URDF: line 2");
}

#[test]
fn a_prepared_robot_plans_as_its_urdf_does() {
    let toy = Toy::new(&plain());
    let ran = toy.prepare(&[]);
    for row in ["base        column", "arm         waist_joint, upper_joint", "tool        at 0.141,0,0 in hand"] {
        assert!(ran.out.contains(row), "{ran:?}");
    }
    let picture = image::open(toy.scratch.path("toy.robot.png")).unwrap().into_rgb8();
    let has = |test: fn([u8; 3]) -> bool| picture.pixels().filter(|pixel| test(pixel.0)).count() > 300;
    assert!(has(|[r, g, b]| b > 200 && r.max(g) < 60) && has(|[r, g, b]| r > 200 && g.max(b) < 60));

    let saved = toy.saved();
    let scene = own("tests/fixtures/drawer.json");
    let plan = |flags: &[&str]| leeway(&[&["plan", &scene, "--robot", &saved, "--trajectory"], flags].concat());
    assert!(std::fs::metadata(&saved).unwrap().len() < 30_000);
    for flags in [&[][..], &["--mount", "0.75,-0.25,0.3,-1"]] {
        let [prepared, direct] = [plan(flags).json(), toy.plan(flags)];
        assert!(prepared["trajectory"].is_object());
        assert_eq!([&prepared["plans"], &prepared["trajectory"]], [&direct["plans"], &direct["trajectory"]]);
    }
    plan(&["--arm", "left"]).refused(2, "prepared already, so --arm");
    let server = Server::with(&["--robot", &saved]);
    assert_eq!(server.post("/v1/plan", &std::fs::read(&scene).unwrap()).1["robot"], "toy");
}

#[test]
fn a_prepared_robot_that_was_altered_is_refused_by_its_field() {
    let toy = Toy::new(&plain());
    let good = toy.prepared(&[]);
    let with = |pointer: &str, value: Value| {
        let mut robot = good.clone();
        *robot.pointer_mut(pointer).unwrap() = value;
        leeway(&["robot", &toy.scratch.write("altered.json", robot.to_string())])
    };
    assert_eq!(with("/name", json!("other")).code, 0);
    with("/version", json!(2)).refused(1, "version 2 robot");
    for (pointer, value, field) in [
        ("/axes/0/joint", json!(6), "axes"),
        ("/axes/1/origin/0/0", json!(2.0), "axes"),
        ("/joints/0/limits", json!([1.0, -1.0]), "joints"),
        ("/joints/0/velocity", json!(0.0), "joints"),
        ("/groups/0/link", json!(7), "groups"),
        ("/groups/0/spheres", json!([]), "groups"),
        ("/groups", json!([]), "groups"),
        ("/pairs/0/1", json!(999), "pairs"),
        ("/gripper/opening", json!(-0.04), "gripper"),
        ("/mount/column/heights", json!([1.0, 0.5]), "mount"),
        ("/description/telescopes", json!([{"start": 4, "end": 9}]), "description"),
        ("/description/fingers/steps", json!([]), "description"),
    ] {
        with(pointer, value).refused(1, &format!("`{field}` can't be right"));
    }
    let mut scene = json_file(&own("tests/fixtures/drawer.json"));
    leeway(&["robot", &toy.scratch.write("scene.json", scene.to_string())]).refused(1, "not a prepared robot");
    scene["version"] = json!(2);
    leeway(&["robot", &toy.scratch.write("scene.json", scene.to_string())]).refused(1, "it is a scene");
}
