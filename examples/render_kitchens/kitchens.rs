//! The sample kitchens, as boxes. The units' fronts lie in the plane x = 0 and face along x.

use glam::{Vec3, vec3};
use leeway_shared::scene::{HandleAxis, Kind};
use serde::Serialize;

use super::tracer::{Block, Finish};

/// What is true of one handle.
#[derive(Serialize)]
pub struct Truth {
    pub handle: [f32; 3],
    pub kind: Kind,
    pub handle_axis: HandleAxis,
    pub width: f32,
}

pub struct Kitchen {
    pub blocks: Vec<Block>,
    pub truths: Vec<Truth>,
    pub eye: Vec3,
    pub target: Vec3,
    fronts: Finish,
    handles: Finish,
    /// Whether the fronts have a raised frame.
    framed: bool,
}

const WHITE: Finish = Finish::Paint(vec3(0.82, 0.81, 0.78));
const DARK: Finish = Finish::Paint(vec3(0.025, 0.025, 0.028));
const STEEL: Finish = Finish::Metal(vec3(0.75, 0.75, 0.76));
const OAK: Finish = Finish::Wood(vec3(0.5, 0.3, 0.13));

impl Kitchen {
    fn block(&mut self, x: [f32; 2], y: [f32; 2], z: [f32; 2], finish: Finish) {
        self.blocks.push(Block { low: vec3(x[0], y[0], z[0]), high: vec3(x[1], y[1], z[1]), finish });
    }

    fn front(&mut self, y: [f32; 2], z: [f32; 2], kind: Kind) {
        let [left, right] = [y[0] + 0.004, y[1] - 0.004];
        let [bottom, top] = [z[0] + 0.004, z[1] - 0.004];
        let framed = self.framed && top - bottom > 0.25;
        self.block([-0.02, if framed { -0.008 } else { 0.0 }], [left, right], [bottom, top], self.fronts);
        if framed {
            let x = [-0.01, 0.0];
            let between = [left + 0.07, right - 0.07];
            for (y, z) in [
                ([left, between[0]], [bottom, top]),
                ([between[1], right], [bottom, top]),
                (between, [bottom, bottom + 0.07]),
                (between, [top - 0.07, top]),
            ] {
                self.block(x, y, z, self.fronts);
            }
        }
        let height = top - 0.15;
        let (handle, along, handle_axis) = match kind {
            Kind::Drawer => (vec3(0.04, (left + right) / 2.0, (bottom + top) / 2.0), Vec3::Y, HandleAxis::Horizontal),
            Kind::LeftHinged => (vec3(0.04, right - 0.045, height), Vec3::Z, HandleAxis::Vertical),
            Kind::RightHinged => (vec3(0.04, left + 0.045, height), Vec3::Z, HandleAxis::Vertical),
            Kind::BottomHinged | Kind::TopHinged => unreachable!("these kitchens have no oven and no flap"),
        };
        let posts =
            [-0.062, 0.062].map(|offset| (handle + along * offset - Vec3::X * 0.024, vec3(0.024, 0.005, 0.005)));
        for (middle, half) in posts.into_iter().chain([(handle, along * 0.075 + 0.007)]) {
            self.blocks.push(Block { low: middle - half, high: middle + half, finish: self.handles });
        }
        self.truths.push(Truth { handle: handle.into(), kind, handle_axis, width: right - left });
    }

    /// Units from left to right, each a width and what it is; a drawer stands for a stack of three.
    fn run(&mut self, units: &[(f32, Kind)], worktop: Finish, floor: Finish) {
        let length: f32 = units.iter().map(|unit| unit.0).sum();
        let run = [-length / 2.0, length / 2.0];
        self.block([-0.7, 6.0], [-5.0, 5.0], [-0.1, 0.0], floor);
        self.block([-0.7, -0.6], [-5.0, 5.0], [0.0, 2.7], WHITE);
        self.block([-0.6, -0.59], run, [0.9, 1.42], Finish::Tiles(vec3(0.8, 0.8, 0.78), [0.2, 0.1]));
        self.block([-0.6, -0.07], run, [0.0, 0.11], DARK);
        self.block([-0.6, 0.015], [run[0] - 0.03, run[1] + 0.03], [0.87, 0.91], worktop);
        self.block([-0.6, -0.021], run, [0.11, 0.87], DARK);
        self.block([-0.6, 0.0], [run[0] - 0.02, run[0]], [0.11, 0.87], self.fronts);
        self.block([-0.6, 0.0], [run[1], run[1] + 0.02], [0.11, 0.87], self.fronts);
        let mut left = run[0];
        for &(width, kind) in units {
            let y = [left, left + width];
            let splits: &[f32] = if kind == Kind::Drawer { &[0.11, 0.4, 0.68, 0.87] } else { &[0.11, 0.87] };
            splits.windows(2).for_each(|z| self.front(y, [z[0], z[1]], kind));
            left += width;
        }
        self.block([-0.5, -0.33], [run[0] + 0.25, run[0] + 0.53], [0.91, 1.09], STEEL);
        self.block([-0.58, -0.56], [run[1] - 0.75, run[1] - 0.5], [0.91, 1.27], OAK);
        for (index, color) in
            [vec3(0.6, 0.12, 0.08), vec3(0.75, 0.55, 0.1), vec3(0.8, 0.8, 0.75)].into_iter().enumerate()
        {
            let left = run[1] - 0.42 + 0.12 * index as f32;
            self.block([-0.54, -0.45], [left, left + 0.09], [0.91, 1.1 - 0.03 * index as f32], Finish::Paint(color));
        }
    }

    /// A table or stool on four legs.
    fn table(&mut self, x: [f32; 2], y: [f32; 2], height: f32) {
        self.block(x, y, [height - 0.035, height], OAK);
        for (x, y) in [x[0] + 0.02, x[1] - 0.06].into_iter().flat_map(|x| [(x, y[0] + 0.02), (x, y[1] - 0.06)]) {
            self.block([x, x + 0.04], [y, y + 0.04], [0.0, height - 0.035], OAK);
        }
    }
}

pub fn all() -> [Kitchen; 3] {
    use Kind::{Drawer, LeftHinged, RightHinged};
    let new = |eye, target, fronts, handles, framed| Kitchen {
        blocks: Vec::new(),
        truths: Vec::new(),
        eye,
        target,
        fronts,
        handles,
        framed,
    };
    let mut sage = new(vec3(1.95, 0.35, 1.3), vec3(0.0, 0.0, 0.42), Finish::Paint(vec3(0.33, 0.43, 0.33)), DARK, true);
    sage.run(
        &[(0.5, LeftHinged), (0.6, Drawer), (0.5, LeftHinged), (0.5, RightHinged)],
        OAK,
        Finish::Tiles(vec3(0.55, 0.52, 0.47), [0.45, 0.45]),
    );
    let mut oak = new(vec3(1.9, -0.7, 1.4), vec3(0.0, -0.05, 0.45), OAK, STEEL, true);
    oak.run(
        &[(0.55, Drawer), (0.45, LeftHinged), (0.45, RightHinged), (0.55, Drawer)],
        WHITE,
        Finish::Tiles(vec3(0.3, 0.31, 0.33), [0.6, 0.3]),
    );
    oak.table([0.75, 1.1], [0.45, 0.8], 0.5);
    let mut navy = new(
        vec3(2.0, 0.65, 1.35),
        vec3(0.0, 0.05, 0.45),
        Finish::Paint(vec3(0.06, 0.12, 0.24)),
        Finish::Metal(vec3(0.95, 0.7, 0.3)),
        false,
    );
    navy.run(
        &[(0.45, LeftHinged), (0.45, RightHinged), (0.7, Drawer), (0.5, RightHinged)],
        WHITE,
        Finish::Wood(vec3(0.6, 0.45, 0.28)),
    );
    navy.table([0.95, 1.7], [-1.5, -0.5], 0.74);
    [sage, oak, navy]
}
