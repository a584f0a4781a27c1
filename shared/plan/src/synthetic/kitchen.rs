//! Random kitchens to learn from and to study: a run of units with one part to open, among furniture.

use leeway_scene::{HandleAxis, Kind, KindSource, Obstacle, Panel, Part, Scene, Sigma};
use rand::{Rng, RngExt};

/// The units' fronts lie in the plane x = 0, and the part is exact but carries a typical sigma.
pub fn kitchen(kind: Kind, random: &mut impl Rng) -> Scene {
    let mut between = |low: f64, high: f64| random.random_range(low..high);
    let block = |x: [f64; 2], y: [f64; 2], z: [f64; 2]| Obstacle {
        center: [x, y, z].map(|[low, high]| (low + high) / 2.0),
        size: [x, y, z].map(|[low, high]| (high - low).abs()),
        yaw: 0.0,
    };
    let worktop = between(0.86, 0.94);
    let shelf = between(1.35, 1.5);
    let recess = between(-0.3, -0.2);
    let run = [-2.5, 2.5];
    let mut boxes = vec![
        block([-0.7, -0.6], run, [0.0, 2.6]),
        block([-0.6, -0.021], run, [0.0, worktop - 0.03]),
        block([-0.6, between(0.0, 0.03)], run, [worktop - 0.03, worktop]),
        block([-0.6, recess - 0.021], run, [shelf, shelf + 0.75]),
    ];
    for side in [-1.0, 1.0] {
        if between(0.0, 1.0) < 0.25 {
            let gap = between(0.6, 1.4);
            boxes.push(block([0.0, 2.2], [side * gap, side * (gap + 0.6)], [0.0, worktop]));
        }
    }
    if between(0.0, 1.0) < 0.5 {
        let aisle = between(0.9, 1.5);
        let start = between(-1.6, 0.0);
        boxes.push(block([aisle, aisle + 0.9], [start, start + 1.6], [0.0, between(0.72, 0.95)]));
    }
    if between(0.0, 1.0) < 0.4 {
        let center = [between(0.8, 1.3), between(-1.1, 1.1), 0.43];
        boxes.push(Obstacle { center, size: [0.42, 0.42, 0.86], yaw: between(0.0, 1.6) });
    }

    let width = between(0.3, 0.65);
    let inset = between(0.04, 0.08);
    let on_wall = match kind {
        Kind::Drawer | Kind::BottomHinged => false,
        Kind::LeftHinged | Kind::RightHinged => between(0.0, 1.0) < 0.35,
        Kind::TopHinged => between(0.0, 1.0) < 0.6,
    };
    let (height, bottom, top) = match kind {
        Kind::Drawer => {
            let height = between(0.25, worktop - 0.1);
            (height, height - between(0.06, 0.15), height + 0.06)
        }
        Kind::TopHinged if on_wall => (shelf + inset, shelf, shelf + between(0.25, 0.45)),
        Kind::BottomHinged | Kind::TopHinged => {
            let tall = between(0.28, 0.55);
            let bottom = between(0.35, 1.15);
            if bottom + tall > worktop - 0.04 {
                // It is built into a tall unit, which the worktop doesn't cross.
                boxes[2] = block([-0.6, -0.021], [-width / 2.0 - 0.02, width / 2.0 + 0.02], [0.0, shelf + 0.75]);
            }
            (bottom + if kind == Kind::TopHinged { inset } else { tall - inset }, bottom, bottom + tall)
        }
        _ if on_wall => (shelf + between(0.06, 0.2), shelf, shelf + 0.75),
        _ => (between(0.55, worktop - 0.12), 0.12, worktop - 0.05),
    };
    let left = match kind {
        Kind::Drawer | Kind::BottomHinged | Kind::TopHinged => width / 2.0,
        Kind::LeftHinged => width - inset,
        Kind::RightHinged => inset,
    };
    let bar_is_usually_level = !matches!(kind, Kind::LeftHinged | Kind::RightHinged);
    let usual_axis = between(0.0, 1.0) < 0.8;
    let scale = between(-0.8, 0.8).exp();
    let [out, right, up, yaw, radius] = [0.007, 0.014, 0.014, 0.02, 0.018].map(|sigma| scale * sigma);
    let part = Part {
        kind,
        kind_source: KindSource::Given,
        kind_probabilities: None,
        handle: [Part::default_standoff() + if on_wall { recess } else { 0.0 }, 0.0, height],
        yaw: 0.0,
        handle_axis: if usual_axis == bar_is_usually_level { HandleAxis::Horizontal } else { HandleAxis::Vertical },
        axis_dissent: 0,
        handle_shape: None,
        panel: Panel { left, right: width - left, below: height - bottom, above: top - height },
        standoff: Part::default_standoff(),
        travel: Part::default_travel(),
        swing: Part::default_swing(),
        sigma: Some(Sigma { out, right, up, yaw, radius, dof: Some(4.0) }),
        shared_sigma: None,
        looks: Vec::new(),
        picture: None,
    };
    Scene { parts: vec![part], boxes, ..Scene::default() }
}
