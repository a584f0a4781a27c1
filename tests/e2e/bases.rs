//! Bases and arms of few joints, on a small robot whose kinematics are written out here: a cart with a lift, a boom
//! that slides out to its right, and a wrist that yaws and may roll.

use glam::{DAffine3, DQuat, DVec3};
use serde_json::{Value, json};

use crate::support::{Scratch, items, leeway, number, numbers};

/// The root link is on the level of the axle, and this far behind it.
const WHEEL_RADIUS: f64 = 0.06;
const AXLE: f64 = 0.1;
/// From the wrist's yaw to the fingertips.
const HAND: f64 = 0.25;

fn urdf(rolls: bool, opening: f64) -> String {
    let link = |name: &str, at: &str, shape: &str| {
        format!(
            r#"<link name="{name}"><collision><origin xyz="{at}"/><geometry><{shape}/></geometry></collision></link>"#
        )
    };
    let joint = |[parent, child]: [&str; 2], kind: &str, at: &str, axis: &str, [lower, upper]: [f64; 2]| {
        format!(
            r#"<joint name="{child}_joint" type="{kind}"><parent link="{parent}"/><child link="{child}"/><origin xyz="{at}"/>
            <axis xyz="{axis}"/><limit lower="{lower}" upper="{upper}" velocity="1" effort="9"/></joint>"#
        )
    };
    let mut parts = vec![
        link("cart", "0 0 0.04", r#"box size="0.4 0.3 0.14""#),
        link("lift", "0 -0.08 0", r#"box size="0.08 0.2 0.08""#),
        joint(["cart", "lift"], "prismatic", "0 0 0.2", "0 0 1", [0.0, 0.9]),
        link("boom", "0 -0.12 0", r#"box size="0.05 0.2 0.05""#),
        joint(["lift", "boom"], "prismatic", "0 0 0", "0 -1 0", [0.0, 0.4]),
        link("wrist", "0 -0.03 0", r#"box size="0.03 0.06 0.03""#),
        joint(["boom", "wrist"], "revolute", "0 -0.28 0", "0 0 1", [-1.8, 1.8]),
        link("palm", "0 -0.03 0", r#"box size="0.05 0.06 0.03""#),
        joint(["wrist", "palm"], if rolls { "revolute" } else { "fixed" }, "0 -0.09 0", "0 1 0", [-1.8, 1.8]),
    ];
    for (side, sign) in [("left", 1.0), ("right", -1.0)] {
        let [wheel, finger] = ["wheel", "finger"].map(|part| format!("{side}_{part}"));
        parts.extend([
            link(&wheel, "0 0 0", &format!(r#"sphere radius="{WHEEL_RADIUS}""#)),
            joint(["cart", &wheel], "continuous", &format!("{AXLE} {} 0", 0.16 * sign), "0 1 0", [0.0; 2]),
            link(&finger, "0 -0.05 0", r#"box size="0.01 0.1 0.02""#),
            joint(
                ["palm", &finger],
                "prismatic",
                &format!("{} -0.06 0", 0.005 * sign),
                &format!("{sign} 0 0"),
                [0.0, opening],
            ),
        ]);
    }
    format!(r#"<robot name="cart">{}</robot>"#, parts.join("\n"))
}

fn scene(kind: &str, handle_axis: &str, [x, y, z]: [f64; 3]) -> Value {
    let [left, right] = if kind == "drawer" { [0.25, 0.25] } else { [0.05, 0.45] };
    json!({
        "parts": [{"kind": kind, "handle": [x, y, z], "yaw": 0.0, "handle_axis": handle_axis,
                   "panel": {"left": left, "right": right, "below": 0.3, "above": 0.1},
                   "sigma": {"out": 0.005, "right": 0.01, "up": 0.01, "yaw": 0.02, "radius": 0.01}}],
        "boxes": [{"center": [-0.33, 0.0, 0.45], "size": [0.6, 3.0, 0.9]}],
    })
}

fn drawer() -> Value {
    scene("drawer", "horizontal", [0.04, 0.0, 0.7])
}

fn door() -> Value {
    scene("right_hinged", "vertical", [0.04, 0.0, 0.7])
}

fn plan_for(urdf: &str, scene: &Value, flags: &[&str]) -> Value {
    let scratch = Scratch::new();
    let files = [scratch.write("scene.json", scene.to_string()), scratch.write("cart.urdf", urdf)];
    leeway(&[&["plan", &files[0], "--robot", &files[1]], flags].concat()).json()
}

fn plan(scene: &Value, flags: &[&str]) -> Value {
    plan_for(&urdf(true, 0.04), scene, flags)
}

fn affine(base: &Value) -> DAffine3 {
    let position = DVec3::from_slice(&numbers(&base["position"]));
    DAffine3::from_rotation_translation(DQuat::from_rotation_z(number(&base["yaw"])), position)
}

/// Asserts that every row has the handle between the fingers, which close across its bar.
#[track_caller]
fn assert_holds(plan: &Value, scene: &Value) {
    let part = &scene["parts"][0];
    let closed = DVec3::from_slice(&numbers(&part["handle"]));
    let hinge = closed + DVec3::new(-0.04, 0.45, 0.0);
    assert_eq!(items(&plan["joints"]).len(), 10, "{plan}");
    for (waypoint, row) in items(&plan["joints"]).iter().enumerate() {
        let [lift, boom, yaw, roll] = numbers(row)[..] else { panic!("{row}") };
        let opened = waypoint as f64 / 9.0;
        let (handle, bar) = match part["kind"] == "drawer" {
            true => (closed + DVec3::X * 0.3 * opened, DVec3::Y),
            false => {
                (hinge + DQuat::from_rotation_z(opened * std::f64::consts::FRAC_PI_2) * (closed - hinge), DVec3::Z)
            }
        };
        let base = affine(plan.get("bases").map_or(&plan["base"], |bases| &bases[waypoint]));
        let turn = DQuat::from_rotation_z(yaw) * DQuat::from_rotation_y(roll);
        let hand = base * DAffine3::from_rotation_translation(turn, DVec3::new(0.0, -0.28 - boom, 0.2 + lift));
        let held = hand.inverse().transform_point3(handle);
        assert!(held.x.hypot(held.z) < 2e-3 && (0.0..0.05).contains(&(HAND + held.y)), "row {waypoint}: {held}");
        assert!(hand.x_axis.dot(bar).abs() < 0.06, "row {waypoint}");
    }
}

#[test]
fn wheels_stand_on_the_floor_and_stay_parked_where_the_arm_is_enough() {
    for method in ["robust", "uap", "mpao"] {
        let answer = plan(&drawer(), &["--method", method, "--trajectory"]);
        for plan in items(&answer["plans"]) {
            assert!((number(&plan["base"]["position"][2]) - WHEEL_RADIUS).abs() < 1e-3);
            assert!(plan.get("bases").is_none() && plan.get("gait").is_none());
            assert_holds(plan, &drawer());
        }
        assert_eq!(answer["verdict"], "go", "{method}: {}", answer["reason"]);
        assert!(answer.get("base_trajectory").is_none());
    }
}

#[test]
fn a_differential_base_follows_a_door_without_slipping_and_a_second_look_keeps_its_gait() {
    let scratch = Scratch::new();
    let first = plan(&door(), &[]);
    assert_eq!(first["verdict"], "go", "{}", first["reason"]);
    let mut truth = scene("right_hinged", "vertical", [0.05, 0.02, 0.69]);
    truth["parts"][0].as_object_mut().unwrap().remove("sigma");
    let second = plan(&truth, &["--from", &scratch.write("plan.json", first.to_string()), "--trajectory"]);
    assert_eq!(second["verdict"], "go", "{}", second["reason"]);
    let [before, after] = [&first["plans"][0], &second["plans"][0]];
    assert_eq!([&after["base"], &after["gait"]], [&before["base"], &before["gait"]]);
    assert!(affine(&before["bases"][0]).abs_diff_eq(affine(&before["base"]), 2e-3));
    for (plan, scene) in [(before, door()), (after, truth)] {
        assert_holds(plan, &scene);
        let bases: Vec<DAffine3> = [&plan["base"]].into_iter().chain(items(&plan["bases"])).map(affine).collect();
        assert!(!bases[0].abs_diff_eq(bases[10], 0.1));
        for step in bases.windows(2) {
            let moved = (step[0].inverse() * step[1]).transform_point3(DVec3::X * AXLE);
            assert!(moved.y.hypot(moved.z) < 1e-4, "{moved}");
        }
    }
    let column = ["--column", "0.17,0.06,0.06", "--robot", &scratch.write("cart.urdf", urdf(true, 0.04))];
    let from = ["plan", &scratch.write("door.json", door().to_string()), "--from", &scratch.path("plan.json")];
    leeway(&[&from[..], &column].concat()).refused(1, "drives");
}

#[test]
fn an_omnidirectional_base_also_moves_sideways_and_threads_change_nothing() {
    let [one, three] = ["1", "3"].map(|threads| plan(&door(), &["--drive", "omnidirectional", "--threads", threads]));
    let best = &one["plans"][0];
    assert_eq!(best["gait"], "holonomic");
    assert_holds(best, &door());
    let moved = (affine(&best["bases"][0]).inverse() * affine(&best["bases"][9])).transform_point3(DVec3::X * AXLE);
    assert!(moved.y.abs() > 0.02, "{moved}");
    assert_eq!(one["plans"], three["plans"]);
}

#[test]
fn a_column_turns_to_suit_an_arm_that_points_sideways() {
    let answer = plan(&drawer(), &["--column", "0.17,0.1,0.3"]);
    assert_eq!(answer["verdict"], "go", "{}", answer["reason"]);
    assert_holds(&answer["plans"][0], &drawer());
    assert!(affine(&answer["plans"][0]["base"]).y_axis.x > 0.95);
}

/// Bolted square to the drawer, the hand reaches aside only by yawing, and the grasp allows 0.6 rad of that.
#[test]
fn the_odds_of_an_arm_with_few_joints_are_those_of_its_slack() {
    let mut vague = drawer();
    vague["parts"][0]["sigma"] = json!({"right": (HAND - 0.015) * 0.6_f64.sin()});
    let bolted = plan(&vague, &["--mount", "0.91,0,0.06,-1.570796"]);
    let within_one_sigma = 0.683;
    assert!((number(&bolted["plans"][0]["success"]["estimate"]) - within_one_sigma).abs() < 0.05, "{bolted}");
    let wheeled = plan(&vague, &[]);
    assert!(number(&wheeled["plans"][0]["success"]["estimate"]) > 0.93 && wheeled["plans"][0]["bases"].is_array());
}

#[test]
fn a_hand_that_cannot_roll_pinches_a_level_bars_ends_or_says_that_it_cannot() {
    let narrow = urdf(false, 0.04);
    assert_eq!(plan_for(&narrow, &scene("drawer", "vertical", [0.04, 0.0, 0.7]), &[])["verdict"], "go");
    assert_eq!(plan_for(&narrow, &drawer(), &[])["reason_codes"], json!(["hand_cannot_roll", "cannot_open"]));
    let wide = plan_for(&urdf(false, 0.08), &drawer(), &["--trajectory", "--min-success", "0"]);
    assert_eq!([&wide["verdict"], &wide["reason_codes"]], [&json!("look_again"), &json!(["pinches_ends"])]);
    assert!(wide["trajectory"].is_object());
}

#[test]
fn the_footprint_needs_room_and_seen_floor() {
    let with_box = |center: [f64; 3], size: [f64; 3]| {
        let mut scene = drawer();
        scene["boxes"].as_array_mut().unwrap().push(json!({"center": center, "size": size}));
        plan(&scene, &[])
    };
    let step = with_box([1.0, 0.0, 0.01], [2.0, 4.0, 0.02]);
    assert_eq!(step["reason_codes"][0], "no_room_to_park");
    assert!(!step["reason"].as_str().unwrap().contains("column"));
    let sill = with_box([1.0, 0.0, 0.01], [2.0, 0.02, 0.02]);
    let base = affine(&sill["plans"][0]["base"]);
    let corners = [[0.2, 0.15], [0.2, -0.15], [-0.2, 0.15], [-0.2, -0.15]];
    let sides = corners.map(|[x, y]| base.transform_point3(DVec3::new(x, y, 0.0)).y.signum());
    assert_eq!(sides.iter().sum::<f64>().abs(), 4.0, "{base}");

    let high = plan(&scene("drawer", "horizontal", [0.04, 0.0, 1.6]), &[]);
    assert!(high["reason"].as_str().unwrap().contains("out of the arm's reach wherever the robot parks"), "{high}");

    let seen_up_to = |most: i32| {
        let mut scene = drawer();
        let cells: Vec<[i32; 2]> = (0..most).flat_map(|x| (-20..20).map(move |y| [x, y])).collect();
        scene["floor"] = json!({"source": "given", "free": {"cell": 0.05, "cells": cells}});
        plan(&scene, &[])["reason_codes"][0].clone()
    };
    assert_eq!([seen_up_to(30), seen_up_to(4)], ["park_and_look", "unseen_stance"]);
}
