use fearless_simd::Level;
use glam::{Affine3A, DVec3, Vec3};
use leeway_shared::plan::decode::{Cause, Motion, Start, decode};
use leeway_shared::plan::grid::{Prior, stances};
use leeway_shared::plan::world::World;
use leeway_shared::plan::{Answer, Host, Method, Parked, Plan, PlanOptions, Planner, Pose, Strategy, Verdict};
use leeway_shared::robot::TOOL_OFFSET;
use leeway_shared::robot::kinematics::Posture;
use leeway_shared::robot::spheres::GROUPS;
use leeway_shared::scene::{FloorSource, FreeFloor, Kind, KindSource, Obstacle, Scene};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

#[path = "../../examples/fit_strategies/kitchen.rs"]
mod kitchen;

const KINDS: [Kind; 3] = [Kind::Drawer, Kind::LeftHinged, Kind::RightHinged];

struct Untimed;

impl Host for Untimed {
    fn now_ms(&self) -> f64 {
        0.0
    }
}

/// The built-in priors were fitted on seeds 0 to 2.
fn kitchen(kind: Kind, seed: u64) -> Scene {
    kitchen::kitchen(kind, &mut Xoshiro256PlusPlus::seed_from_u64(100 + seed))
}

fn plan(scene: &Scene, options: PlanOptions) -> Answer {
    Planner::new(scene, options).unwrap().plan(&Untimed)
}

fn from(scene: &Scene, strategy: Strategy) -> Answer {
    Planner::new(scene, PlanOptions::default())
        .unwrap()
        .decode(&Untimed, &Parked { strategy, target: None, was_go: false })
}

fn world_from_base(plan: &Plan) -> Affine3A {
    plan.strategy.base.affine().as_affine3a()
}

/// Every sphere at every waypoint.
fn spheres(plan: &Plan) -> Vec<(Vec3, f32)> {
    let mut all = Vec::new();
    for links in plan.joints.iter().map(|joints| Posture::at(joints).base_from_link) {
        for group in GROUPS.iter() {
            let frame = world_from_base(plan) * links[group.link];
            all.extend(
                group.spheres.iter().map(|sphere| (frame.transform_point3(sphere.center.into()), sphere.radius)),
            );
        }
    }
    all
}

#[test]
fn the_tool_follows_the_handle() {
    let mut planned = 0;
    for (kind, seed) in KINDS.into_iter().flat_map(|kind| (0..8).map(move |seed| (kind, seed))) {
        let scene = kitchen(kind, seed);
        for plan in plan(&scene, PlanOptions::default()).plans {
            planned += 1;
            for (waypoint, joints) in plan.joints.iter().enumerate() {
                let (hand, goal) = (
                    world_from_base(&plan) * Posture::at(joints).base_from_hand,
                    scene.parts[0].pose(waypoint as f64 / 9.0),
                );
                assert!(hand.transform_point3(Vec3::Z * TOOL_OFFSET).as_dvec3().distance(goal.position.into()) < 2e-3);
                assert!(hand.transform_vector3(Vec3::NEG_Z).as_dvec3().distance(goal.affine().x_axis) < 2e-3);
            }
        }
    }
    assert!(planned > 100);
}

#[test]
fn a_left_hinged_door_ends_square_to_its_face_on_the_left() {
    let part = kitchen(Kind::LeftHinged, 0).parts.remove(0);
    let (open, [x, _, z], radius) = (part.pose(1.0), part.handle, part.panel.left);
    assert!(DVec3::from(open.position).distance(DVec3::new(x - 0.04 + radius, -radius - 0.04, z)) < 1e-9);
}

#[test]
fn an_obstacle_blocks_a_plan_just_when_it_meets_a_sphere() {
    let scene = kitchen(Kind::LeftHinged, 1);
    let best = plan(&scene, PlanOptions::default()).plans.remove(0);
    let (spheres, part, mut random) = (spheres(&best), &scene.parts[0], Xoshiro256PlusPlus::seed_from_u64(0));
    let exact = Scene { parts: vec![leeway_shared::scene::Part { sigma: None, ..part.clone() }], ..scene.clone() };
    let mut outcomes = [0; 2];
    for _ in 0..400 {
        let (center, radius) = spheres[random.random_range(0..spheres.len())];
        let point = center
            + Vec3::from(random.sample::<[f32; 3], _>(rand_distr::UnitSphere))
                * (radius + random.random_range(0.0..0.1));
        let gap = spheres.iter().map(|(center, radius)| center.distance(point) - radius).fold(f32::INFINITY, f32::min);
        if point.z < best.strategy.base.position[2] as f32 + 0.02
            || part.owns(point.as_dvec3() - DVec3::from(part.handle))
        {
            continue;
        }
        let speck = Obstacle { center: point.as_dvec3().into(), size: [1e-5; 3], yaw: 0.7 };
        let with_point = Scene { points: vec![point.into(), [3.0, 1.0, 2.0]], ..exact.clone() };
        let with_box = Scene { boxes: [&exact.boxes[..], &[speck]].concat(), ..exact.clone() };
        assert_eq!(from(&with_point, best.strategy).plans.is_empty(), gap < 0.01, "a point at {gap}");
        assert_eq!(from(&with_box, best.strategy).plans.is_empty(), gap < 0.0, "a box at {gap}");
        outcomes[usize::from(gap < 0.0)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 40), "{outcomes:?}");
}

#[test]
fn every_instruction_set_and_every_packing_agrees() {
    let mut scene = kitchen(Kind::RightHinged, 2);
    scene.points = (0..400).map(|n| [0.75, -1.0 + 0.02 * (n % 100) as f32, 0.9 + 0.02 * (n / 100) as f32]).collect();
    let (part, world) = (&scene.parts[0], World::new(&scene, &scene.parts[0]));
    let stances = stances(part).into_iter().flatten().step_by(3);
    let strategies = stances
        .flat_map(|stance| Prior::of(part.kind).seeds.iter().map(move |seed| stance.strategy(seed, part.handle_axis)));
    let starts: Vec<Start> =
        strategies.map(|it| Start::new(&world, it.base, it.seed.map(|angle| angle as f32))).collect();
    let motion = Motion::new(&world, part);
    let trials: Vec<_> = starts.iter().map(|start| (start, &motion)).collect();
    let widest = decode(Level::new(), &world, &trials);
    assert!(
        widest.iter().any(Result::is_ok)
            && widest.iter().any(|result| result.is_err_and(|fault| fault.cause == Cause::Obstacle))
    );
    assert!(trials.iter().zip(&widest).all(|(trial, packed)| decode(Level::new(), &world, &[*trial])[0] == *packed));

    let mut levels = vec![Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    levels.push(Level::new());
    for level in levels {
        let differing =
            decode(level, &world, &trials).iter().zip(&widest).filter(|(a, b)| a.is_ok() != b.is_ok()).count();
        assert!(differing <= trials.len() / 500, "{level:?}: {differing}");
    }
}

#[test]
fn the_odds_are_how_often_from_succeeds_and_uap_raises_them() {
    let (mut stated, mut happened, mut random) = ([0.0; 2], [0.0; 2], Xoshiro256PlusPlus::seed_from_u64(1));
    for seed in 0..20 {
        let scene = kitchen(KINDS[1 + seed as usize % 2], seed);
        for (index, method) in [Method::Mpao, Method::Uap].into_iter().enumerate() {
            let Some(best) = plan(&scene, PlanOptions { method, ..PlanOptions::default() }).plans.into_iter().next()
            else {
                continue;
            };
            stated[index] += best.success.estimate / 20.0;
            for _ in 0..50 {
                let truth = Scene { parts: vec![scene.parts[0].draw(&mut random)], ..scene.clone() };
                happened[index] += f64::from(!from(&truth, best.strategy).plans.is_empty()) / 1000.0;
            }
        }
    }
    assert!((0..2).all(|index| (stated[index] - happened[index]).abs() < 0.04), "{stated:?} {happened:?}");
    assert!(happened[1] > happened[0], "{happened:?}");
}

#[test]
fn a_far_origin_changes_nothing() {
    let scene = kitchen(Kind::Drawer, 3);
    let (mut moved, shift) = (scene.clone(), Pose { position: [4e5, -5e6, 0.0], yaw: 2.5 });
    let pose = shift.then(scene.parts[0].pose(0.0));
    (moved.parts[0].handle, moved.parts[0].yaw) = (pose.position, pose.yaw);
    for solid in &mut moved.boxes {
        Pose { position: solid.center, yaw: solid.yaw } = shift.then(Pose { position: solid.center, yaw: solid.yaw });
    }
    let [here, there] = [scene, moved].map(|scene| plan(&scene, PlanOptions::default()).plans.remove(0));
    assert!(DVec3::from(shift.then(here.strategy.base).position).distance(there.strategy.base.position.into()) < 1e-4);
    assert!((here.success.estimate - there.success.estimate).abs() < 0.002);
}

#[test]
fn go_needs_a_kind_a_floor_a_seen_stance_and_the_odds() {
    let mut sure = kitchen(Kind::Drawer, 4);
    sure.parts[0].sigma = None;
    let answer = |change: &dyn Fn(&mut Scene), options: PlanOptions| {
        let mut scene = sure.clone();
        change(&mut scene);
        let answer = plan(&scene, options);
        (answer.verdict, answer.reason)
    };
    let unsure = |scene: &mut Scene| scene.parts[0].kind_source = KindSource::Ambiguous;
    let seen = |cells: Vec<[i32; 2]>| {
        move |scene: &mut Scene| scene.floor.free = Some(FreeFloor { cell: 0.05, cells: cells.clone() })
    };
    let patch = (9..19).flat_map(|i| (3..13).map(move |j| [i, j])).collect();
    let in_the_way = |scene: &mut Scene| scene.points = vec![[0.2, -0.11, scene.parts[0].handle[2] as f32 - 0.02]];
    let usual = PlanOptions::default();
    for ((verdict, reason), expected, cause) in [
        (answer(&|_| {}, usual), Verdict::Go, "--from"),
        (answer(&unsure, usual), Verdict::LookAgain, "--kind"),
        (answer(&unsure, PlanOptions { kind: Some(Kind::Drawer), ..usual }), Verdict::Go, "--from"),
        (answer(&|scene| scene.floor.source = FloorSource::Unknown, usual), Verdict::LookAgain, "--camera-height"),
        (answer(&seen(vec![]), usual), Verdict::LookAgain, "didn't see"),
        (answer(&seen(patch), usual), Verdict::Go, "--from"),
        (
            answer(&|scene| *scene = kitchen(Kind::LeftHinged, 1), PlanOptions { min_success: 1.0, ..usual }),
            Verdict::LookAgain,
            "--min-success",
        ),
        (answer(&in_the_way, usual), Verdict::LookAgain, "itself would hit"),
        (
            answer(&|scene| (scene.parts[0].handle[2], scene.floor.source) = (3.0, FloorSource::Unknown), usual),
            Verdict::Infeasible,
            "--camera-height",
        ),
        (answer(&|scene| scene.parts[0].handle[2] = 3.0, usual), Verdict::Infeasible, "reach"),
    ] {
        assert!(verdict == expected && reason.contains(cause), "{verdict:?}: {reason}");
    }
}

#[test]
fn from_never_moves_the_robot() {
    let scene = kitchen(Kind::Drawer, 5);
    let mut strategy = plan(&scene, PlanOptions::default()).plans[0].strategy;
    strategy.base.position[1] += 0.001_234_567_891;
    assert_eq!(from(&scene, strategy).plans[0].strategy, strategy);
    strategy.base.position[0] += 3.0;
    assert_eq!(from(&scene, strategy).verdict, Verdict::Infeasible);
}

#[test]
fn from_finds_its_part_again_in_a_second_look() {
    let mut scene = kitchen(Kind::Drawer, 4);
    scene.parts[0].sigma = None;
    let mut other = scene.parts[0].clone();
    other.handle[1] += 0.17;
    scene.parts.insert(0, other);
    let printed =
        serde_json::to_string(&plan(&scene, PlanOptions { part: Some(1), ..PlanOptions::default() })).unwrap();
    let parked = Parked::from_json(&printed).unwrap();
    let decode = |scene: &Scene| {
        Planner::new(scene, parked.options(scene, PlanOptions::default())).unwrap().decode(&Untimed, &parked)
    };
    assert_eq!(decode(&scene).part.index, 1);

    scene.parts.reverse();
    (scene.parts[0].kind, scene.parts[0].kind_source) = (Kind::LeftHinged, KindSource::Ambiguous);
    scene.floor.free = Some(FreeFloor { cell: 0.05, cells: vec![] });
    let closer = decode(&scene);
    assert_eq!(
        (closer.part.index, closer.part.kind, closer.verdict),
        (0, Kind::Drawer, Verdict::Go),
        "{}",
        closer.reason
    );

    scene.parts.remove(0);
    assert!(decode(&scene).verdict != Verdict::Go && decode(&scene).reason.contains("far from"));
    assert!(Parked::from_json(&printed.replace(r#""version":1"#, r#""version":2"#)).is_err());
}
