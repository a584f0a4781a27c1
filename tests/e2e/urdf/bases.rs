//! What a robot stands on, found from its wheels.

use serde_json::{Value, json};

use super::toy::{Joint, ORIGIN, Toy, X, Y, Z, arm, block, disc, foot, joint_names, link, root};
use crate::support::{items, number};

/// A chassis whose root link is 0.1 over the floor, with an arm and these wheels.
fn cart(wheels: &str) -> Toy {
    let chassis = root("cart", &block([0.4, 0.3, 0.25], [0.0, 0.0, 0.075]));
    Toy::new(&(chassis + wheels + &arm("", "cart", [0.1, 0.0, 0.2])))
}

fn axle(name: &str, x: f64, joint: fn() -> Joint, shape: &str) -> String {
    let wheel = |side: &str, y: f64| link(&format!("{name}_{side}"), "cart", [x, y, -0.02], joint(), shape);
    wheel("a", 0.18) + &wheel("b", -0.18)
}

fn caster(name: &str, x: f64, y: f64) -> String {
    let fork = format!("{name}_fork");
    link(&fork, "cart", [x, y, -0.05], Joint::Rolls(Z), "")
        + &link(name, &fork, [0.0, 0.0, -0.025], Joint::Rolls(Y), &disc(0.025))
}

#[track_caller]
fn wheels(toy: &Toy, flags: &[&str]) -> Value {
    let robot = toy.prepared(flags);
    assert_eq!(joint_names(&robot).len(), 6);
    assert_eq!(robot["description"]["held"], json!({}));
    robot["mount"]["wheeled"].clone()
}

#[test]
fn two_wheels_on_one_axle_are_differential_and_stay_on_the_floor() {
    let casters = caster("c", -0.15, 0.1) + &caster("d", -0.15, -0.1);
    let rolls = || Joint::Rolls(Y);
    let boxed = block([0.16, 0.04, 0.16], ORIGIN);
    for driven in [
        axle("w", 0.05, rolls, &disc(0.08)),
        axle("w", 0.05, rolls, &boxed),
        axle("w", 0.05, || Joint::Fixed, &disc(0.08)),
    ] {
        let found = wheels(&cart(&(driven + &casters)), &[]);
        let expected = json!(["differential", 0.1, [0.05, 0.0], 0.0]);
        assert_eq!(json!([found["drive"], found["height"], found["center"], found["forward"]]), expected);
    }
    let toy = cart(&axle("w", 0.05, rolls, &disc(0.08)));
    let answer = toy.plan(&[]);
    assert_eq!(answer["verdict"], "go", "{}", answer["reason"]);
    assert!(items(&answer["plans"]).iter().all(|plan| plan["base"]["position"][2] == 0.1));
    assert_eq!(wheels(&toy, &["--drive", "omnidirectional"])["drive"], "omnidirectional");
    assert_eq!(toy.prepared(&["--column", "0.2,0.1,0.1"])["mount"]["column"]["radius"], 0.2);
}

#[test]
fn steered_or_mecanum_wheels_and_virtual_joints_are_omnidirectional() {
    let two_axles = |name: &str| {
        axle(&format!("{name}1"), 0.12, || Joint::Rolls(Y), &disc(0.08))
            + &axle(&format!("{name}2"), -0.12, || Joint::Rolls(Y), &disc(0.08))
    };
    assert_eq!(wheels(&cart(&two_axles("tyre")), &[])["drive"], "differential");
    assert_eq!(wheels(&cart(&two_axles("mecanum")), &[])["drive"], "omnidirectional");
    let steered = caster("a", 0.15, 0.1) + &caster("b", 0.15, -0.1) + &caster("c", -0.15, 0.0);
    assert_eq!(wheels(&cart(&steered), &[])["drive"], "omnidirectional");

    let body = block([0.4, 0.3, 0.3], [0.0, 0.0, 0.15]);
    let slides = link("x", "world", ORIGIN, Joint::Slides(X, [-9.0, 9.0]), "")
        + &link("y", "x", ORIGIN, Joint::Slides(Y, [-9.0, 9.0]), "");
    let planar = link("cart", "world", ORIGIN, Joint::Fixed, &body).replace("fixed", "planar");
    for joints in [slides + &link("cart", "y", ORIGIN, Joint::Rolls(Z), &body), planar] {
        let found = wheels(&Toy::new(&(root("world", "") + &joints + &arm("", "cart", [0.0, 0.0, 0.3]))), &[]);
        assert_eq!((&found["drive"], number(&found["height"])), (&json!("omnidirectional"), 0.0));
    }
}

#[test]
fn a_lift_whose_column_sinks_through_the_floor_still_plans() {
    let planar = link("cart", "world", ORIGIN, Joint::Fixed, "").replace("fixed", "planar");
    let column = block([0.2, 0.2, 1.0], [0.0, 0.0, -0.5]);
    let lift = link("lift", "cart", ORIGIN, Joint::Slides(Z, [0.0, 0.9]), &column);
    let answer = Toy::new(&(root("world", "") + &planar + &lift + &arm("", "lift", ORIGIN))).plan(&[]);
    assert_eq!(answer["verdict"], "go", "{}", answer["reason"]);
}

#[test]
fn a_robot_with_its_own_stand_is_put_on_the_floor_and_one_with_legs_is_asked_about() {
    let stand = link("stand", "cart", ORIGIN, Joint::Fixed, &block([0.2, 0.2, 0.6], [0.0, 0.0, -0.3]));
    assert_eq!(cart(&stand).prepared(&[])["mount"]["column"]["heights"], json!([0.6, 0.6]));

    let leg = |name: &str, y: f64| {
        let [hip, knee, ankle] = ["hip", "knee", "ankle"].map(|part| format!("{name}_{part}"));
        let bone = block([0.04, 0.04, 0.2], [0.0, 0.0, -0.12]);
        let bends = || Joint::Turns(Y, [-1.0, 1.0]);
        link(&hip, "cart", [0.0, y, -0.05], bends(), &bone)
            + &link(&knee, &hip, [0.0, 0.0, -0.24], bends(), &bone)
            + &link(&ankle, &knee, [0.0, 0.0, -0.24], bends(), &bone)
    };
    let walker = cart(&(leg("a", 0.1) + &leg("b", -0.1)));
    walker.prepare(&[]).refused(1, "stands on legs");
    assert_eq!(joint_names(&walker.prepared(&["--mount", "0,0,0.8,0"])).len(), 6);
}

#[test]
fn only_an_arms_own_upright_foot_is_put_on_a_column_unasked() {
    let on = |shapes: &str| {
        root("world", shapes)
            + &link("foot", "world", [0.0, 0.0, 0.6], Joint::Fixed, &block([0.1; 3], [0.0, 0.0, 0.05]))
            + &arm("", "foot", [0.0, 0.0, 0.1])
    };
    assert_eq!(Toy::new(&on("")).prepared(&[])["mount"]["column"]["heights"], json!([0.2, 1.2]));
    let pedestal = Toy::new(&on(&block([0.2, 0.2, 0.6], [0.0, 0.0, 0.3])));
    pedestal.prepare(&[]).refused(1, "0.70 m in size");
    assert_eq!(pedestal.prepared(&["--column", "0.3,0,0"])["mount"]["column"]["radius"], 0.3);
    let ceiling = on("").replace(r#"<origin xyz="0 0 0.6""#, r#"<origin rpy="3.1416 0 0" xyz="0 0 0.6""#);
    Toy::new(&ceiling).prepare(&[]).refused(1, "upside down");
    let track = link("left_track", "foot", [0.0, 0.1, 0.0], Joint::Fixed, &block([0.3, 0.05, 0.08], ORIGIN));
    let tracked = Toy::new(&(foot() + &track + &arm("", "foot", [0.0, 0.0, 0.08])));
    tracked.prepare(&[]).refused(1, "`left_track` suggests that it drives");
    assert_eq!(wheels(&tracked, &["--drive", "differential"])["height"], 0.04);
}

#[test]
fn a_base_that_its_joints_may_not_take_everywhere_is_asked_about() {
    let gantry = root("world", "")
        + &link("x", "world", ORIGIN, Joint::Slides(X, [-0.1, 0.1]), "")
        + &link("y", "x", ORIGIN, Joint::Slides(Y, [-0.1, 0.1]), "")
        + &link("cart", "y", ORIGIN, Joint::Rolls(Z), &block([0.1; 3], ORIGIN));
    Toy::new(&(gantry + &arm("", "cart", [0.0, 0.0, 0.05]))).prepare(&[]).refused(1, "`x_joint` goes only from -0.1");
    let forks = |swivel: fn() -> Joint, trail: f64| {
        let one = |(name, x, y): (&str, f64, f64)| {
            let fork = format!("{name}_fork");
            link(&fork, "cart", [x, y, -0.05], swivel(), "")
                + &link(name, &fork, [-trail, 0.0, -0.025], Joint::Rolls(Y), &disc(0.025))
        };
        cart(&[("a", 0.15, 0.1), ("b", 0.15, -0.1), ("c", -0.15, 0.0)].map(one).concat())
    };
    forks(|| Joint::Turns(Z, [-0.5, 0.5]), 0.0).prepare(&[]).refused(1, "can't move freely");
    let trailing = forks(|| Joint::Rolls(Z), 0.02);
    trailing.prepare(&[]).refused(1, "trailing casters");
    assert_eq!(wheels(&trailing, &["--drive", "omnidirectional"])["drive"], "omnidirectional");
}
