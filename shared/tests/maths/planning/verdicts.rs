use leeway_shared::plan::robot::Robot;
use leeway_shared::plan::{ErrorSource, Method, Parked, PlanOptions, Untimed, Verdict, plan_with};
use leeway_shared::scene::{FloorSource, FreeFloor, Kind, KindSource, Obstacle, Part, Scene, Sigma};

use super::{KINDS, kitchen, plan};

#[test]
fn go_needs_a_kind_a_floor_a_seen_stance_and_the_odds() {
    let mut sure = kitchen(Kind::Drawer, 4);
    sure.parts[0].sigma = None;
    let answer = |change: &dyn Fn(&mut Scene), options: PlanOptions| {
        let mut scene = sure.clone();
        change(&mut scene);
        let answer = plan(&scene, options.clone());
        (answer.verdict, answer.reason)
    };
    let unsure = |scene: &mut Scene| scene.parts[0].kind_source = KindSource::Ambiguous;
    let seen = |cells: Vec<[i32; 2]>| {
        move |scene: &mut Scene| scene.floor.free = Some(FreeFloor { cell: 0.05, cells: cells.clone() })
    };
    let patch = (9..19).flat_map(|i| (3..13).map(move |j| [i, j])).collect();
    let in_the_way = |scene: &mut Scene| scene.points = vec![[0.2, -0.11, scene.parts[0].handle[2] as f32 - 0.02]];
    let usual = PlanOptions::default;
    for ((verdict, reason), expected, cause) in [
        (answer(&|_| {}, usual()), Verdict::Go, "--from"),
        (answer(&unsure, usual()), Verdict::LookAgain, "--kind"),
        (answer(&unsure, PlanOptions { kind: Some(Kind::Drawer), ..usual() }), Verdict::Go, "--from"),
        (answer(&|scene| scene.floor.source = FloorSource::Unknown, usual()), Verdict::LookAgain, "--camera-height"),
        (answer(&seen(vec![]), usual()), Verdict::LookAgain, "didn't see"),
        (answer(&seen(patch), usual()), Verdict::Go, "--from"),
        (
            answer(&|scene| *scene = kitchen(Kind::LeftHinged, 1), PlanOptions { min_success: 1.0, ..usual() }),
            Verdict::LookAgain,
            "--min-success",
        ),
        (answer(&in_the_way, usual()), Verdict::Infeasible, "itself would hit"),
        (
            answer(&|scene| (scene.parts[0].handle[2], scene.floor.source) = (3.0, FloorSource::Unknown), usual()),
            Verdict::LookAgain,
            "--camera-height",
        ),
        (answer(&|scene| scene.parts[0].handle[2] = 3.0, usual()), Verdict::Infeasible, "reach"),
    ] {
        assert!(verdict == expected && reason.contains(cause), "{verdict:?}: {reason}");
    }
}

#[test]
fn look_again_names_the_error_that_matters_and_a_sigma_that_would_do() {
    let small = Sigma { out: 0.001, right: 0.001, up: 0.001, yaw: 0.002, radius: 0.001, dof: Some(4.0) };
    let mut scene = kitchen(Kind::LeftHinged, 1);
    for (sigma, parking_sigma, source, name) in [
        (Sigma { out: 0.08, ..small }, 0.0, ErrorSource::Out, "sigma.out"),
        (Sigma { right: 0.2, ..small }, 0.0, ErrorSource::Right, "sigma.right"),
        (Sigma { up: 0.3, ..small }, 0.0, ErrorSource::Up, "sigma.up"),
        (Sigma { yaw: 0.4, ..small }, 0.0, ErrorSource::Yaw, "sigma.yaw"),
        (Sigma { radius: 0.3, ..small }, 0.0, ErrorSource::Radius, "sigma.radius"),
        (small, 0.2, ErrorSource::Parking, "--parking-sigma"),
    ] {
        let options = PlanOptions { parking_sigma, ..PlanOptions::default() };
        scene.parts[0].sigma = Some(sigma);
        let answer = plan(&scene, options.clone());
        let limit = answer.limit.unwrap();
        assert!(
            answer.verdict == Verdict::LookAgain && limit.error == source && answer.reason.contains(name),
            "{}",
            answer.reason
        );
        assert_eq!(limit.sigma_factor.is_none(), source == ErrorSource::Parking, "{}", answer.reason);
        if let Some(factor) = limit.sigma_factor {
            let [out, right, up, yaw, radius] =
                [sigma.out, sigma.right, sigma.up, sigma.yaw, sigma.radius].map(|it| it * factor);
            scene.parts[0].sigma = Some(Sigma { out, right, up, yaw, radius, ..sigma });
            assert_eq!(plan(&scene, options).verdict, Verdict::Go, "{name} at {factor}");
        }
    }
}

/// The first thousandth of its motion at which the part's solid holds this point.
fn first_touch(part: &Part, point: [f64; 3]) -> f64 {
    let holds = |opened: &f64| {
        let solid = part.solid(*opened);
        (2.0 * solid.frame.inverse().transform_point3(point.into()).abs()).cmplt(solid.size).all()
    };
    (0..1000).map(|step| f64::from(step) / 1000.0).find(holds).unwrap()
}

#[test]
fn a_blocked_part_opens_only_as_far_as_the_obstacle_and_says_which() {
    for (kind, method) in KINDS.into_iter().zip([Method::Mpao, Method::Uap, Method::Robust]) {
        let mut scene = kitchen(kind, 4);
        scene.boxes.truncate(4);
        let part = scene.parts[0].clone();
        let center = part.solid(0.7).frame.translation.to_array();
        let center = if kind == Kind::Drawer { [0.2, 0.12, center[2] - 0.02] } else { center };
        scene.boxes.push(Obstacle { center, size: [0.002; 3], yaw: 0.3 });
        let options = PlanOptions { method: Some(method), ..PlanOptions::default() };
        let answer = plan(&scene, options.clone());
        let (can_open, touch) = (answer.can_open.unwrap(), first_touch(&part, center));
        assert!(answer.verdict == Verdict::Infeasible && answer.plans.is_empty() && answer.reason.contains("boxes[4]"));
        assert!(can_open < touch && can_open > touch - 0.15, "{kind:?}: {can_open} of {touch}: {}", answer.reason);

        let partly = plan(&scene, PlanOptions { opening: Some(can_open), ..options.clone() });
        assert_eq!(partly.plans[0].joints.len(), answer.partial.unwrap().joints.len());
        let parked = Parked::from_json(&serde_json::to_string(&partly).unwrap()).unwrap();
        let again = plan_with(Robot::panda(), &scene, options, Some(&parked), &Untimed).unwrap();
        assert_eq!(again.plans[0].joints, partly.plans[0].joints);
    }
}

#[test]
fn a_part_that_may_be_blocked_has_lower_odds() {
    let mut scene = kitchen(Kind::Drawer, 4);
    scene.parts[0].sigma = Some(Sigma { out: 0.01, ..Sigma::default() });
    let clear = plan(&scene, PlanOptions::default()).plans.remove(0);
    // The face stops at 0.3, so this is one deviation beyond it.
    scene.points = vec![[0.31, 0.11, scene.parts[0].handle[2] as f32 - 0.02]];
    let near = plan(&scene, PlanOptions::default()).plans.remove(0);
    assert!(clear.success.estimate > 0.99 && (near.success.estimate - 0.841).abs() < 0.025, "{near:?}");
}
