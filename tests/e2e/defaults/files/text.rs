//! Text and file names that aren't UTF-8.

use encoding_rs::{GBK, WINDOWS_1252};
use serde_json::Value;

use super::{QUICK, calibrate, judged};
use crate::simulated::Simulated;
use crate::support::{Ran, Scratch, command, leeway, number, numbers, own};

#[test]
fn text_that_is_not_utf_8_is_refused_with_its_file_and_line() {
    let (scratch, data) = (Scratch::new(), Simulated::new(40, 1));
    let named =
        data.entries("categories", |own| own["name"] = ["猫", "狗", "鸟"][number(&own["id"]) as usize - 1].into());
    let (clean, labels) = (judged(&named.calibrate(&scratch, &QUICK)), format!("\n\n{}", named.labels));
    scratch.write("gbk.json", GBK.encode(&labels).0);
    calibrate(&scratch, "gbk.json", &["results.json"], &[]).refused(1, "gbk.json: line 3, column");
    scratch.write("wide.json", Vec::from_iter(format!("\u{feff}{labels}").encode_utf16().flat_map(u16::to_be_bytes)));
    assert_eq!(judged(&calibrate(&scratch, "wide.json", &["results.json"], &[])), clean);
    let piped = std::fs::File::open(scratch.path("gbk.json")).unwrap();
    Ran::of(command().args(["plan", "-"]).stdin(piped)).refused(1, "standard input: line 3");
    scratch.write("kitti/000000.txt", WINDOWS_1252.encode("Bär 0 0 0 5 5 9 9 0 0 0 0 0 0 0").0);
    calibrate(&scratch, "kitti", &["results.json"], &[]).refused(1, "000000.txt: line 1, column 2 is not valid UTF-8");
}

#[test]
fn xml_is_read_in_the_encoding_that_it_declares() {
    const NAMES: [&str; 3] = ["Bär", "Bör", "Hund"];
    let name = |own: &Value| NAMES[number(&own["category_id"]) as usize - 1];
    let (scratch, data) = (Scratch::new(), Simulated::new(40, 2).rows(|row| row["category_name"] = name(row).into()));
    let clean = judged(&Simulated::new(40, 2).calibrate(&scratch, &QUICK));
    scratch.write("results.json", data.results.to_string());
    let read_with = |declaration: &str| {
        for image in 0..40 {
            let objects = data.annotations(image).map(|own| {
                let [x, y, w, h]: [f64; 4] = numbers(&own["bbox"]).try_into().unwrap();
                let edges = format!("<xmin>{x}</xmin><ymin>{y}</ymin><xmax>{}</xmax><ymax>{}</ymax>", x + w, y + h);
                format!("<object><name>{}</name><bndbox>{edges}</bndbox></object>", name(own))
            });
            let xml = format!("{declaration}\n<annotation>{}</annotation>", objects.collect::<String>());
            scratch.write(&format!("voc/{image:06}.xml"), WINDOWS_1252.encode(&xml).0);
        }
        calibrate(&scratch, "voc", &["results.json"], &[])
    };
    assert_eq!(judged(&read_with("<?xml version='1.0' encoding='ISO-8859-1'?>")), clean);
    read_with("<?xml version='1.0'?>").refused(1, ".xml: line 2, column");
}

#[test]
fn a_urdf_and_its_mesh_are_read_in_the_encoding_that_they_declare() {
    let scratch = Scratch::new();
    let latin = |name: &str, xml: &str| {
        scratch.write(name, WINDOWS_1252.encode(&format!("<?xml version='1.0' encoding='ISO-8859-1'?>{xml}")).0)
    };
    latin("münze.dae", "<COLLADA version='1.4.1'><asset><title>Münze</title></asset></COLLADA>");
    let link = |n: usize| {
        format!("<link name='ä{n}'><collision><geometry><mesh filename='münze.dae'/></geometry></collision></link>")
    };
    let joint = |n: usize| {
        let ends = format!("<parent link='ä{n}'/><child link='ä{}'/>", n + 1);
        format!("<joint name='j{n}' type='continuous'>{ends}<origin xyz='0 0 0.1'/></joint>{}", link(n + 1))
    };
    let robot =
        latin("arm.urdf", &format!("<robot name='r'>{}{}</robot>", link(0), String::from_iter((0..6).map(joint))));
    // The mesh is found by its name and parsed, and only then shows itself empty.
    leeway(&["plan", &own("tests/fixtures/scene.json"), "--robot", &robot, "--tip", "ä6", "--tool", "0,0,0.1"])
        .refused(1, "münze.dae has no triangles");
}

#[cfg(target_os = "linux")]
#[test]
fn file_names_that_are_not_utf_8_are_refused() {
    use std::os::unix::ffi::OsStrExt;

    let scratch = Scratch::new();
    let folder = std::path::PathBuf::from(scratch.path(""));
    std::fs::write(folder.join(std::ffi::OsStr::from_bytes(b"caf\xe9.png")), "").unwrap();
    leeway(&["detect", &scratch.path("")]).refused(1, r"caf\xE9.png");
}
