use glam::{DVec3, Vec3};
use leeway_shared::plan::PlanOptions;
use leeway_shared::plan::robot::{Robot, TOOL_OFFSET};

use super::{KINDS, kitchen, plan, posture, world_from_base};

#[test]
fn a_controllers_cubic_comes_straight_in_follows_the_handle_and_keeps_every_limit() {
    let mut timed = 0;
    for seed in 0..12 {
        let scene = kitchen(KINDS[seed as usize % 3], seed);
        let answer = plan(&scene, PlanOptions { trajectory: true, ..PlanOptions::default() });
        let (Some(trajectory), part) = (answer.trajectory, &scene.parts[0]) else { continue };
        let (best, points) = (&answer.plans[0], &trajectory.points);
        let tool = |positions: &[f64]| {
            let hand = posture(&positions.iter().map(|&at| at as f32).collect::<Vec<_>>()).base_from_hand;
            (world_from_base(best) * hand).transform_point3(Vec3::Z * TOOL_OFFSET).as_dvec3()
        };
        let out = |metres: f64| part.closed().affine().transform_point3(DVec3::X * metres);
        let shares = || (0..=400).map(|step| f64::from(step) / 400.0);
        let way: Vec<DVec3> =
            shares().map(|it| out(0.1 * it)).chain(shares().map(|it| part.frame(it).translation)).collect();
        assert!(tool(&points[0].positions).distance(out(0.1)) < 2e-3);
        assert!([&points[0], &points[points.len() - 1]].iter().all(|end| end.velocities == [0.0; 7]));
        assert!(
            best.joints.iter().all(|row| points.iter().any(|at| at
                .positions
                .iter()
                .zip(row)
                .all(|(a, &b)| *a == f64::from(b))))
        );

        for [a, b] in points.windows(2).map(|pair| [&pair[0], &pair[1]]) {
            let [from, to] =
                [a, b].map(|it| f64::from(it.time_from_start.sec) + 1e-9 * f64::from(it.time_from_start.nanosec));
            assert!(to > from);
            let cubic = |u: f64| {
                let at = |j: usize| {
                    let slopes = (to - from) * u * (1.0 - u) * ((1.0 - u) * a.velocities[j] - u * b.velocities[j]);
                    a.positions[j] + (b.positions[j] - a.positions[j]) * u * u * (3.0 - 2.0 * u) + slopes
                };
                (0..7).map(at).collect::<Vec<f64>>()
            };
            for u in (0..10).map(|step| f64::from(step) / 10.0) {
                let (now, next) = (cubic(u), cubic(u + 0.1));
                for ((now, next), joint) in now.iter().zip(next).zip(&Robot::panda().joints) {
                    assert!((next - now).abs() / (0.1 * (to - from)) < f64::from(joint.velocity));
                    assert!((joint.limits[0]..=joint.limits[1]).contains(&(*now as f32)));
                }
                let at = tool(&now);
                assert!(way.iter().any(|place| place.distance(at) < 4e-3), "kitchen {seed}");
            }
        }
        timed += 1;
    }
    assert!(timed >= 10, "{timed}");
}
