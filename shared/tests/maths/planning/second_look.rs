//! What a parked robot makes of a second look, in scenes that are written by hand.

use glam::{DVec3, Vec3};
use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::plan::robot::Robot;
use leeway_shared::plan::{Answer, Parked, PlanError, PlanOptions, Untimed, Verdict, plan, plan_with};
use leeway_shared::report::robot::word_answer;
use leeway_shared::scene::{HandleAxis, Kind, KindSource, Obstacle, Panel, Part, Scene, Sigma};

const FOLDED: [f64; 7] = [0.0, -1.2, 0.0, -2.7, 0.0, 1.6, 0.785];
const USUAL: Sigma = Sigma { out: 0.004, right: 0.009, up: 0.009, yaw: 0.02, radius: 0.012, dof: Some(4.0) };

/// Drawers at these places along a run of units.
fn drawers(places: &[f64], sigma: Sigma) -> Scene {
    let mut scene = Scene::from_json(
        r#"{"parts": [{"kind": "drawer", "handle": [0, 0, 0], "yaw": 0, "handle_axis": "horizontal",
                       "panel": {"left": 0.24, "right": 0.24, "below": 0.09, "above": 0.09}}],
            "boxes": [{"center": [-0.33, 0, 0.44], "size": [0.62, 4, 0.88]}]}"#,
    )
    .unwrap();
    let drawer = |&y: &f64| Part { handle: [0.04, y, 0.68], sigma: Some(sigma), ..scene.parts[0].clone() };
    scene.parts = places.iter().map(drawer).collect();
    scene
}

fn first(scene: &Scene) -> Answer {
    plan(scene, PlanOptions::default()).unwrap()
}

fn try_from(scene: &Scene, earlier: &Answer, options: PlanOptions) -> Result<Answer, PlanError> {
    let parked = Parked::from_json(&serde_json::to_string(earlier).unwrap())?;
    plan_with(Robot::panda(), scene, options, Some(&parked), &Untimed).map(|answer| word_answer(answer, Skin::Command))
}

fn from(scene: &Scene, earlier: &Answer) -> Answer {
    try_from(scene, earlier, PlanOptions::default()).unwrap()
}

#[track_caller]
fn assert_is(answer: &Answer, verdict: Verdict, code: &str) {
    assert!(answer.verdict == verdict && answer.reason_codes.iter().any(|it| it == code), "{}", answer.reason);
}

#[test]
fn a_near_look_that_misses_the_hinge_keeps_the_first_ones() {
    let door = |right, below, sigma| {
        let mut scene = drawers(&[0.0], sigma);
        scene.parts[0].kind = Kind::RightHinged;
        scene.parts[0].handle_axis = HandleAxis::Vertical;
        scene.parts[0].panel = Panel { left: 0.05, right, below, above: 0.14 };
        scene
    };
    let far = first(&door(0.4, 0.52, USUAL));
    let near = door(0.26, 0.22, Sigma { right: 0.004, up: 0.004, radius: 0.08, ..USUAL });
    let second = from(&near, &far);
    assert_is(&second, Verdict::Go, "follow_joints");
    let panel = second.scene.unwrap().parts[0].panel;
    assert!((panel.right - 0.4).abs() < 0.005 && panel.below == 0.52, "{panel:?}");

    // A plan of release 0.1.0 carries no scene.
    assert_eq!(from(&near, &Answer { scene: None, ..far }).scene.unwrap().parts, near.parts);
}

#[test]
fn a_stool_that_only_the_first_look_saw_still_blocks() {
    let mut far = drawers(&[0.0], Sigma { right: 0.02, ..USUAL });
    far.boxes.push(Obstacle { center: [0.3, 0.41, 0.39], size: [0.3, 0.3, 0.78], yaw: 0.0 });
    let near = drawers(&[0.055], USUAL);
    let earlier = first(&far);
    let [forgetful, mindful] = [near.clone(), Scene { boxes: far.boxes, ..near }].map(|near| from(&near, &earlier));
    assert_is(&forgetful, Verdict::Infeasible, "part_blocked");
    assert_eq!(forgetful.can_open, mindful.can_open);
    assert!(forgetful.reason.contains("(0.30, 0.41, 0.39)") && mindful.reason.contains("boxes[1]"));
}

#[test]
fn a_vague_look_confirms_nothing_however_good_the_first_was() {
    let earlier = first(&drawers(&[0.0], Sigma { out: 0.002, right: 0.004, up: 0.004, ..USUAL }));
    let vague = from(&drawers(&[0.0], Sigma { out: 0.02, right: 0.02, up: 0.03, ..USUAL }), &earlier);
    assert_is(&vague, Verdict::LookAgain, "vague_look");
    assert!(vague.plans[0].opens.low > 0.9);
    assert_is(&from(&drawers(&[0.002], USUAL), &vague), Verdict::Go, "follow_joints");
}

#[test]
fn a_row_that_has_shifted_is_never_go_however_often_it_is_seen() {
    let earlier = first(&drawers(&[0.0, -0.48, 0.48], USUAL));
    let moved = from(&drawers(&[0.435, -0.045, 0.915], USUAL), &earlier);
    assert_is(&moved, Verdict::LookAgain, "other_frame");
    assert_is(&from(&drawers(&[0.436, -0.044, 0.916], USUAL), &moved), Verdict::LookAgain, "other_frame");
    // Alone, that handle's error is large and no more.
    assert!(!from(&drawers(&[-0.045], USUAL), &earlier).reason_codes.contains(&"other_frame".into()));

    let reordered = from(&drawers(&[0.483, 0.003, 0.963], USUAL), &earlier);
    assert_is(&reordered, Verdict::Go, "follow_joints");
    assert_eq!(reordered.part.index, 1);
}

#[test]
fn each_new_look_sharpens_the_belief_and_a_repeated_one_does_not() {
    let scale = |answer: &Answer| answer.scene.as_ref().unwrap().parts[0].sigma.unwrap().right;
    let one = first(&drawers(&[0.0], USUAL));
    assert_eq!(scale(&from(&drawers(&[0.0], USUAL), &one)), USUAL.right);
    let two = from(&drawers(&[0.004], USUAL), &one);
    let three = from(&drawers(&[-0.002], USUAL), &two);
    assert!(scale(&three) < scale(&two) && scale(&two) < 0.8 * USUAL.right);
    assert_eq!(from(&drawers(&[0.004], USUAL), &three).scene, three.scene);
}

#[test]
fn the_robots_own_body_is_no_obstacle() {
    let mut scene = drawers(&[0.0], USUAL);
    let earlier = first(&scene);
    let best = &earlier.plans[0];
    let base = best.strategy.base.affine();
    let on_column = |turn: f64| base.transform_point3(DVec3::new(0.15 * turn.cos(), 0.15 * turn.sin(), -0.05));
    scene.points = [0.0, 2.0, 4.0].map(|turn| on_column(turn).as_vec3().into()).into();
    assert_is(&from(&scene, &earlier), Verdict::Go, "follow_joints");

    // The camera sees the elbow of an arm that waits where the pull will end.
    let posture = best.joints.last().unwrap();
    let elbow = Robot::panda().posture(&Robot::panda().limited(posture.iter().copied())).base_from_link[4];
    scene.points.push(base.as_affine3a().transform_point3(Vec3::from(elbow.translation)).into());
    assert_is(&from(&scene, &earlier), Verdict::Infeasible, "may_be_own_arm");
    let start = Some(posture.iter().map(|&position| position.into()).collect());
    let told = try_from(&scene, &earlier, PlanOptions { start, ..PlanOptions::default() }).unwrap();
    assert!(told.scene.unwrap().points.is_empty());

    // An arm that is somewhere else excuses nothing.
    let folded =
        try_from(&scene, &earlier, PlanOptions { start: Some(FOLDED.into()), ..PlanOptions::default() }).unwrap();
    assert!(folded.plans.first().is_none_or(|plan| plan.strategy.seed != best.strategy.seed));
}

#[test]
fn parked_takes_the_real_base_with_no_error_and_finds_a_seed_for_it() {
    let scene = drawers(&[0.0], Sigma { out: 0.002, right: 0.004, up: 0.004, ..USUAL });
    let earlier = first(&scene);
    let planned = earlier.plans[0].strategy.clone();
    let rough = PlanOptions { parking_sigma: 0.05, ..PlanOptions::default() };
    let at = |parked| try_from(&scene, &earlier, PlanOptions { parked: Some(parked), ..rough.clone() });
    assert_is(&try_from(&scene, &earlier, rough.clone()).unwrap(), Verdict::LookAgain, "low_odds");

    let [x, y, z] = planned.base.position;
    let near = at([x + 0.01, y, z, planned.base.yaw + 0.02]).unwrap();
    assert_is(&near, Verdict::Go, "follow_joints");
    assert!(near.plans[0].strategy.base.position == [x + 0.01, y, z] && near.plans[0].strategy.seed == planned.seed);

    let turned = [0.8, 0.1, 0.5, 0.6];
    let mut stored = earlier.clone();
    stored.plans[0].strategy.base.position = [0.8, 0.1, 0.5];
    stored.plans[0].strategy.base.yaw = 0.6;
    assert_is(&from(&scene, &stored), Verdict::Infeasible, "strategy_fails");
    let reseeded = at(turned).unwrap();
    assert_is(&reseeded, Verdict::Go, "follow_joints");
    assert_eq!(reseeded.plans[0].strategy.base, stored.plans[0].strategy.base);

    assert_eq!(at([x, y, 0.0, 0.0]).unwrap_err().code(), "parked_at_wrong_height");
    assert_eq!(at([x, y, z, 90.0]).unwrap_err().code(), "parked_out_of_range");
    let alone = plan(&scene, PlanOptions { parked: Some(turned), ..rough });
    assert!(alone.unwrap_err().sentence(Skin::Command).contains("--from"));
}

#[test]
fn a_robot_that_says_where_it_stands_opens_nearly_all_the_way_rather_than_not_at_all() {
    let mut scene = drawers(&[0.0], Sigma { out: 0.002, right: 0.004, up: 0.004, ..USUAL });
    let earlier = first(&scene);
    let base = earlier.plans[0].strategy.base;
    let [x, y, z] = base.position;
    let parked = PlanOptions { parked: Some([x, y, z, base.yaw]), ..PlanOptions::default() };
    // A peg that the front meets after 0.285 m of its 0.3.
    scene.boxes.push(Obstacle { center: [0.29, -0.2 * y.signum(), 0.6], size: [0.01; 3], yaw: 0.0 });
    assert_is(&from(&scene, &earlier), Verdict::Infeasible, "part_blocked");
    let nearly = try_from(&scene, &earlier, parked.clone()).unwrap();
    assert!(nearly.part.opening == Some(0.9) && nearly.reason.contains("90% of the way"), "{}", nearly.reason);
    assert_is(&from(&scene, &nearly), Verdict::Go, "opens_partly");
    let mut cleared = nearly.clone();
    cleared.scene.as_mut().unwrap().boxes.retain(|it| it.size[0] > 0.01);
    let whole = from(&Scene { boxes: scene.boxes[..1].into(), ..scene.clone() }, &cleared);
    assert!(whole.verdict == Verdict::Go && whole.part.opening.is_none(), "{}", whole.reason);
    assert_is(
        &try_from(&scene, &earlier, PlanOptions { opening: Some(1.0), ..parked.clone() }).unwrap(),
        Verdict::Infeasible,
        "part_blocked",
    );

    scene.boxes[1].center[0] = 0.22;
    assert_is(&try_from(&scene, &earlier, parked).unwrap(), Verdict::Infeasible, "part_blocked");
}

#[test]
fn a_start_alone_opens_less_where_the_whole_pull_has_no_trajectory() {
    let mut scene = drawers(&[0.0], USUAL);
    let panel = Panel { left: 0.55, right: 0.05, below: 0.05, above: 0.05 };
    scene.parts[0] = Part { kind: Kind::LeftHinged, panel, sigma: None, ..scene.parts[0].clone() };
    let options = PlanOptions { start: Some(FOLDED.into()), ..PlanOptions::default() };
    let earlier = plan(&scene, options.clone()).unwrap();
    // Specks that the hand grazes between the last two waypoints, and at neither.
    let beyond = scene.parts[0].frame(19.0 / 18.0);
    scene.points =
        [-0.035, 0.035].map(|up| beyond.transform_point3(DVec3::new(0.0, -0.035, up)).as_vec3().into()).into();
    let whole = try_from(&scene, &earlier, PlanOptions { opening: Some(1.0), ..options.clone() }).unwrap();
    assert!(whole.reason_codes == ["no_trajectory"] && whole.plans[0].opens.estimate == 0.0, "{}", whole.reason);
    let nearly = try_from(&scene, &earlier, options).unwrap();
    assert!(nearly.trajectory.is_some() && nearly.part.opening.is_some(), "{}", nearly.reason);
}

#[test]
fn a_damaged_scene_in_the_plan_is_refused() {
    let scene = drawers(&[0.0], USUAL);
    let mut earlier = first(&scene);
    let refusal =
        |earlier: &Answer| try_from(&scene, earlier, PlanOptions::default()).unwrap_err().sentence(Skin::Command);
    earlier.scene.as_mut().unwrap().parts[0].sigma = Some(Sigma { dof: Some(0.0), ..USUAL });
    assert!(refusal(&earlier).contains("in its `scene`, parts[0].sigma.dof"));
    earlier.scene.as_mut().unwrap().parts.clear();
    assert!(refusal(&earlier).contains("must have 1 to"));
}

const VAGUE: Sigma = Sigma { out: 0.01, right: 0.02, up: 0.02, yaw: 0.035, radius: 0.025, dof: Some(4.0) };
const SHARP: Sigma = Sigma { out: 0.002, right: 0.004, up: 0.004, yaw: 0.008, radius: 0.005, dof: Some(4.0) };

/// The left leaf, whose handle is `y` to the right, and the right leaf.
fn double_door(y: f64, sigma: Sigma) -> Scene {
    let mut scene = drawers(&[y, y + 0.06], sigma);
    for (leaf, (kind, left, right)) in
        scene.parts.iter_mut().zip([(Kind::LeftHinged, 0.4, 0.028), (Kind::RightHinged, 0.028, 0.4)])
    {
        (leaf.kind, leaf.handle_axis) = (kind, HandleAxis::Vertical);
        leaf.panel = Panel { left, right, below: 0.5, above: 0.1 };
    }
    scene
}

/// Shallow drawers at these heights.
fn stack(heights: &[f64], sigma: Sigma) -> Scene {
    let mut scene = drawers(&vec![0.0; heights.len()], sigma);
    for (drawer, &height) in scene.parts.iter_mut().zip(heights) {
        (drawer.handle[2], drawer.panel.below, drawer.panel.above) = (height, 0.048, 0.048);
    }
    scene
}

#[test]
fn the_planned_leaf_is_found_though_the_other_is_nearer_and_is_missed_when_it_is_not_there() {
    let earlier = first(&double_door(0.04, VAGUE));
    let mut near = double_door(0.0, SHARP);
    for part in [None, Some(0)] {
        let second = try_from(&near, &earlier, PlanOptions { part, ..PlanOptions::default() }).unwrap();
        assert_eq!((second.part.index, second.part.kind), (0, Kind::LeftHinged));
        let doubts = ["other_handle", "other_frame", "ambiguous_part"];
        assert!(!second.reason_codes.iter().any(|code| doubts.contains(&code.as_str())), "{}", second.reason);
    }

    near.parts.remove(0);
    let missed = from(&near, &earlier);
    for answer in [&missed, &from(&near, &missed)] {
        assert!(answer.verdict != Verdict::Go && answer.reason_codes[0] == "part_not_seen", "{}", answer.reason);
        assert_eq!(answer.part.kind, Kind::LeftHinged);
    }
}

#[test]
fn a_stack_of_drawers_is_matched_as_a_whole_and_is_not_go_where_two_matches_fit() {
    let near = stack(&[0.7, 0.6, 0.8], SHARP);
    let whole = from(&near, &first(&stack(&[0.752, 0.652, 0.852], VAGUE)));
    assert!(whole.verdict == Verdict::Go && whole.part.index == 0, "{}", whole.reason);
    assert_is(&from(&near, &first(&stack(&[0.71, 0.61], VAGUE))), Verdict::Go, "follow_joints");

    let earlier = first(&stack(&[0.755, 0.655], VAGUE));
    let unsure = from(&near, &earlier);
    assert!(unsure.reason.contains("part 2 of this look, or part 0"), "{}", unsure.reason);
    let forgetful = Answer { scene: None, ..earlier.clone() };
    for answer in [&unsure, &from(&near, &unsure), &from(&near, &forgetful)] {
        assert_is(answer, Verdict::LookAgain, "ambiguous_part");
    }
    let told = try_from(&near, &unsure, PlanOptions { part: Some(0), ..PlanOptions::default() }).unwrap();
    assert!(told.verdict == Verdict::Go && (told.part.handle[2] - 0.7).abs() < 0.01, "{}", told.reason);
}

#[test]
fn looks_that_differ_on_the_bar_are_not_go_until_another_settles_it() {
    let upright = |sigma| {
        let mut scene = drawers(&[0.002], sigma);
        scene.parts[0].handle_axis = HandleAxis::Vertical;
        scene
    };
    let split = from(&upright(SHARP), &first(&drawers(&[0.0], USUAL)));
    for answer in [&split, &from(&upright(SHARP), &split), &first(split.scene.as_ref().unwrap())] {
        assert!(answer.verdict != Verdict::Go && answer.reason_codes.contains(&"disputed_axis".into()));
    }
    let settled = from(&drawers(&[0.001], SHARP), &split);
    assert_is(&settled, Verdict::Go, "follow_joints");
    assert_eq!(settled.scene.unwrap().parts[0].handle_axis, HandleAxis::Horizontal);

    let overruled = from(&drawers(&[0.0], SHARP), &first(&upright(VAGUE))).scene.unwrap().parts.remove(0);
    assert!(overruled.handle_axis == HandleAxis::Horizontal && !overruled.is_axis_disputed());
}

#[test]
fn two_given_kinds_are_go_only_once_the_call_chooses() {
    let mut near = drawers(&[0.002], SHARP);
    let earlier = first(&drawers(&[0.0], USUAL));
    near.parts[0].kind = Kind::LeftHinged;
    let torn = from(&near, &earlier);
    for answer in [&torn, &from(&near, &torn), &from(&near, &Answer { scene: None, ..earlier.clone() })] {
        assert!(answer.verdict != Verdict::Go && answer.reason_codes[0] == "conflicting_kind", "{}", answer.reason);
    }
    let chosen = PlanOptions { kind: Some(Kind::Drawer), ..PlanOptions::default() };
    assert_is(&try_from(&near, &earlier, chosen).unwrap(), Verdict::Go, "follow_joints");
    near.parts[0].kind_source = KindSource::Inferred;
    assert_is(&from(&near, &earlier), Verdict::Go, "follow_joints");
}

#[test]
fn a_lone_part_far_from_the_first_estimate_is_planned_for_as_seen_and_is_not_go() {
    let near = stack(&[0.55], SHARP);
    let second = from(&near, &first(&stack(&[0.7], SHARP)));
    assert_eq!((second.part.handle, second.verdict), (near.parts[0].handle, Verdict::LookAgain), "{}", second.reason);
}
