mod doubts;
mod handles;
mod level_hinges;
mod obstacles;
mod opens;
mod robust;
mod second_look;
mod trajectory;
mod verdicts;

use fearless_simd::Level;
use glam::{Affine3A, DVec3, Vec3};
use leeway_shared::core::message::Skin;
use leeway_shared::core::pose::Pose;
use leeway_shared::core::runner::Runner;
use leeway_shared::plan::World;
use leeway_shared::plan::grid::{Prior, stances};
use leeway_shared::plan::robot::kinematics::Posture;
use leeway_shared::plan::robot::{Column, Robot};
use leeway_shared::plan::seq_ik::{Cause, solve_all};
use leeway_shared::plan::trial::{Motion, Start};
use leeway_shared::plan::{
    Answer, Effort, Host, Method, Parked, Plan, PlanOptions, Planner, Strategy, Untimed, Verdict, plan_with, synthetic,
};
use leeway_shared::report::robot::word_answer;
use leeway_shared::scene::{FreeFloor, Kind, KindSource, Obstacle, Scene, Sigma};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const KINDS: [Kind; 3] = [Kind::Drawer, Kind::LeftHinged, Kind::RightHinged];

/// The built-in priors were fitted on seeds 0 to 2.
fn kitchen(kind: Kind, seed: u64) -> Scene {
    synthetic::kitchen(kind, &mut Xoshiro256PlusPlus::seed_from_u64(100 + seed))
}

fn plan(scene: &Scene, options: PlanOptions) -> Answer {
    word_answer(leeway_shared::plan::plan(scene, options).unwrap(), Skin::Command)
}

fn from(scene: &Scene, strategy: &Strategy) -> Answer {
    from_parked(scene, &strategy.clone().into())
}

fn from_parked(scene: &Scene, parked: &Parked) -> Answer {
    let answer = plan_with(Robot::panda(), scene, PlanOptions::default(), Some(parked), &Untimed);
    word_answer(answer.unwrap(), Skin::Command)
}

fn posture(joints: &[f32]) -> Posture {
    Robot::panda().posture(&Robot::panda().limited(joints.iter().copied()))
}

fn world_from_base(plan: &Plan) -> Affine3A {
    plan.strategy.base.affine().as_affine3a()
}

/// Every sphere at every waypoint.
fn spheres(plan: &Plan) -> Vec<(Vec3, f32)> {
    let mut all = Vec::new();
    for links in plan.joints.iter().map(|joints| posture(joints).base_from_link) {
        for group in &Robot::panda().groups {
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
                    world_from_base(&plan) * posture(joints).base_from_hand,
                    scene.parts[0].frame(waypoint as f64 / 9.0),
                );
                assert!(
                    hand.transform_point3(Vec3::Z * Robot::panda().tool_offset).as_dvec3().distance(goal.translation)
                        < 2e-3
                );
                assert!(hand.transform_vector3(Vec3::NEG_Z).as_dvec3().distance(goal.x_axis) < 2e-3);
            }
        }
    }
    assert!(planned > 100);
}

#[test]
fn a_left_hinged_door_ends_square_to_its_face_on_the_left() {
    let part = kitchen(Kind::LeftHinged, 0).parts.remove(0);
    let (open, [x, _, z], radius) = (part.frame(1.0), part.handle, part.panel.left);
    assert!(open.translation.distance(DVec3::new(x - 0.04 + radius, -radius - 0.04, z)) < 1e-9);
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
        // A point on the robot's own base is dropped.
        if point.as_dvec3().distance(best.strategy.base.position.into()) < 0.22
            || point.z < best.strategy.base.position[2] as f32 + 0.03
            || part.owns(point.as_dvec3() - DVec3::from(part.handle))
        {
            continue;
        }
        let speck = Obstacle { center: point.as_dvec3().into(), size: [1e-5; 3], yaw: 0.7 };
        let with_point = Scene { points: vec![point.into(), [3.0, 1.0, 2.0]], ..exact.clone() };
        let with_box = Scene { boxes: [&exact.boxes[..], &[speck]].concat(), ..exact.clone() };
        if [&with_point, &with_box].iter().any(|scene| from(scene, &best.strategy).reason.contains("itself would hit"))
        {
            continue;
        }
        assert_eq!(from(&with_point, &best.strategy).plans.is_empty(), gap < 0.01, "a point at {gap}");
        assert_eq!(from(&with_box, &best.strategy).plans.is_empty(), gap < 0.0, "a box at {gap}");
        outcomes[usize::from(gap < 0.0)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 40), "{outcomes:?}");
}

#[test]
fn every_instruction_set_and_every_packing_agrees() {
    let mut scene = kitchen(Kind::RightHinged, 2);
    scene.points = (0..400).map(|n| [0.75, -1.0 + 0.02 * (n % 100) as f32, 0.9 + 0.02 * (n / 100) as f32]).collect();
    let (robot, part) = (Robot::panda(), &scene.parts[0]);
    let world = World::new(&scene, part, robot);
    let stances = stances(robot, Column::USUAL, &world, part).into_iter().flatten().step_by(3);
    let setups = stances
        .flat_map(|stance| Prior::of(part.kind).seeds.iter().map(move |&seed| stance.setup(seed, part.handle_axis)));
    let motion = Motion::new(&world, part);
    let trials: Vec<_> = setups.map(|setup| (Start::new(&world, setup), &motion)).collect();
    let widest = solve_all(Level::new(), robot, &world, &trials);
    let causes: Vec<_> = widest.iter().map(|outcome| outcome.fault.map(|fault| fault.cause)).collect();
    assert!(causes.contains(&None) && causes.contains(&Some(Cause::Obstacle)));
    assert!(
        trials
            .iter()
            .zip(&widest)
            .all(|(trial, packed)| solve_all(Level::new(), robot, &world, &[*trial])[0] == *packed)
    );

    let mut levels = vec![Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    levels.push(Level::new());
    for level in levels {
        let differing = solve_all(level, robot, &world, &trials)
            .iter()
            .zip(&widest)
            .filter(|(a, b)| a.fault.is_none() != b.fault.is_none())
            .count();
        assert!(differing <= trials.len() / 500, "{level:?}: {differing}");
    }
}

#[test]
fn the_odds_are_how_often_from_succeeds_and_each_method_beats_the_last() {
    let (mut stated, mut happened, mut random) = ([0.0; 3], [0.0; 3], Xoshiro256PlusPlus::seed_from_u64(1));
    for seed in 0..20 {
        let mut scene = kitchen(KINDS[1 + seed as usize % 2], seed);
        // The worktop ends with the units, or some drawn doors would lie within it, as no true one can.
        (scene.boxes[2].center[0], scene.boxes[2].size[0]) = (scene.boxes[1].center[0], scene.boxes[1].size[0]);
        for (index, method) in [Method::Mpao, Method::Uap, Method::Robust].into_iter().enumerate() {
            let Some(best) =
                plan(&scene, PlanOptions { method: Some(method), ..PlanOptions::default() }).plans.into_iter().next()
            else {
                continue;
            };
            stated[index] += best.success.estimate / 20.0;
            for _ in 0..50 {
                let truth = Scene { parts: vec![scene.parts[0].draw(&mut random)], ..scene.clone() };
                happened[index] += f64::from(!from(&truth, &best.strategy).plans.is_empty()) / 1000.0;
            }
        }
    }
    assert!((0..3).all(|index| (stated[index] - happened[index]).abs() < 0.04), "{stated:?} {happened:?}");
    assert!(happened[1] > happened[0] && stated[2] > stated[1] && happened[2] > happened[0], "{stated:?} {happened:?}");
}

#[test]
fn a_far_origin_changes_nothing() {
    let scene = kitchen(Kind::Drawer, 3);
    let (mut moved, shift) = (scene.clone(), Pose { position: [4e5, -5e6, 0.0], yaw: 2.5 });
    let pose = shift.then(scene.parts[0].closed());
    (moved.parts[0].handle, moved.parts[0].yaw) = (pose.position, pose.yaw);
    for solid in &mut moved.boxes {
        Pose { position: solid.center, yaw: solid.yaw } = shift.then(Pose { position: solid.center, yaw: solid.yaw });
    }
    let best = |method| {
        [&scene, &moved]
            .map(|scene| plan(scene, PlanOptions { method: Some(method), ..PlanOptions::default() }).plans.remove(0))
    };
    let [here, there] = best(Method::Robust);
    assert!((here.success.estimate - there.success.estimate).abs() < 0.01);
    let [here, there] = best(Method::Uap);
    assert!(DVec3::from(shift.then(here.strategy.base).position).distance(there.strategy.base.position.into()) < 1e-4);
    assert!((here.success.estimate - there.success.estimate).abs() < 0.002);
}

#[test]
fn from_never_moves_the_robot() {
    let scene = kitchen(Kind::Drawer, 5);
    let mut strategy = plan(&scene, PlanOptions::default()).plans.remove(0).strategy;
    strategy.base.position[1] += 0.001_234_567_891;
    assert_eq!(from(&scene, &strategy).plans[0].strategy, strategy);
    strategy.base.position[0] += 3.0;
    assert_eq!(from(&scene, &strategy).verdict, Verdict::Infeasible);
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
    let decode = |scene: &Scene| from_parked(scene, &parked);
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

    scene.parts[0].kind_source = KindSource::Inferred;
    assert_eq!(decode(&scene).part.kind, Kind::Drawer);

    scene.parts.remove(0);
    assert!(decode(&scene).verdict != Verdict::Go && decode(&scene).reason.contains("far from"));
    assert!(Parked::from_json(&printed.replace(r#""version":1"#, r#""version":2"#)).is_err());
}

#[test]
fn a_kept_planner_answers_a_new_sigma_and_method_as_a_new_one_does() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    let mut view =
        synthetic::partial_view(&kitchen(Kind::LeftHinged, 1), synthetic::Sensor::USUAL, &mut random).unwrap();
    let kept = Planner::new(&view, PlanOptions { method: Some(Method::Uap), ..PlanOptions::default() }).unwrap();
    let sigma = Sigma { right: 0.05, ..view.parts[0].sigma.unwrap() };
    let before = plan(&view, PlanOptions::default());
    view.parts[0].sigma = Some(sigma);
    let after = kept.clone().with_method(Method::Robust).with_sigma(Some(sigma)).unwrap().plan(&Untimed);
    let after = word_answer(after, Skin::Command);
    assert_eq!(after, Answer { scene: None, ..plan(&view, PlanOptions::default()) });
    assert_ne!(after.plans, before.plans);
    assert!(kept.with_sigma(Some(Sigma { up: 30.0, ..sigma })).is_err());
}

#[test]
fn a_glance_gives_one_plan_with_about_the_odds_of_the_full_search() {
    let mut stopped_early = 0;
    for (seed, kind) in (0..9).zip(KINDS.into_iter().cycle()) {
        let planner = Planner::new(&kitchen(kind, seed), PlanOptions::default()).unwrap();
        let [full, glance] = [Effort::FULL, Effort::GLANCE].map(|it| planner.clone().with_effort(it).plan(&Untimed));
        assert_eq!(glance.plans.len(), full.plans.len().min(1));
        for (glance, full) in glance.plans.iter().zip(&full.plans).map(|(glance, full)| (glance.opens, full.opens)) {
            assert!((glance.estimate - full.estimate).abs() < 0.025, "{glance:?} for {full:?}");
            let [width, full_width] = [glance, full].map(|odds| odds.high - odds.low);
            assert!(width <= 0.02_f64.max(1.2 * full_width), "{glance:?} for {full:?}");
            stopped_early += usize::from(width > 1.3 * full_width);
        }
    }
    assert!(stopped_early >= 3, "{stopped_early}");
}

#[test]
fn the_number_of_threads_changes_nothing() {
    struct Threads(usize);
    impl Runner for Threads {
        fn run<T: Send>(&self, what: &str, jobs: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
            Untimed.run(what, jobs, job)
        }
    }
    impl Host for Threads {
        fn now_ms(&self) -> f64 {
            0.0
        }

        fn threads(&self) -> usize {
            self.0
        }
    }
    let planner = Planner::new(&kitchen(Kind::RightHinged, 2), PlanOptions::default()).unwrap();
    let alone = planner.plan(&Untimed);
    assert!(!alone.plans.is_empty() && [2, 7, 64].iter().all(|&threads| planner.plan(&Threads(threads)) == alone));
}

#[test]
fn paired_rollouts_open_the_share_that_is_stated_and_put_the_robot_on_the_true_handle() {
    let mut scene = kitchen(Kind::BottomHinged, 1);
    scene.parts[0].sigma = Some(Sigma { out: 0.02, right: 0.03, up: 0.03, yaw: 0.04, radius: 0.03, dof: Some(4.0) });
    let planner = Planner::new(&scene, PlanOptions::default()).unwrap();
    let best = planner.plan(&Untimed).plans.remove(0);
    let sides = [None, Some(best.strategy)];
    let truths = planner.paired_rollouts(0..2000, &sides).truths;
    let share = truths.iter().filter(|truth| truth.opened == [false, true]).count() as f64 / 2000.0;
    assert!((share - best.opens.estimate).abs() < 0.04 && share < 0.9, "{share} against {:?}", best.opens);

    let number = truths.iter().position(|truth| truth.opened[1]).unwrap() as u64;
    let one = planner.paired_rollouts(number..number + 1, &sides);
    let last_link = Affine3A::from_cols_array(one.sides[1].as_ref().unwrap().rows[9].last().unwrap());
    let tool = (last_link * Robot::panda().last_from_hand).transform_point3(Vec3::Z * Robot::panda().tool_offset);
    assert!(tool.as_dvec3().distance(one.part.frame(1.0).translation) < 0.015);
}
