//! Whether the camera saw clear floor under a base.

use glam::{DVec2, Vec2};
use leeway_core::pose::Pose;
use leeway_scene::FreeFloor;

use crate::robot::{Footprint, Mount};

/// In cells. A disc this wide holds the middle of some cell wherever it lies.
const MIN_RADIUS: f64 = 0.71;

/// The cells of clear floor, sorted, so that a run of them along y is one slice.
#[derive(Clone, Debug)]
pub(crate) struct SeenFloor(FreeFloor);

impl SeenFloor {
    pub fn new(mut free: FreeFloor) -> Self {
        free.cells.sort_unstable();
        free.cells.dedup();
        Self(free)
    }

    /// Whether it has every cell whose middle lies under the base. A fixed base needs no floor.
    pub fn bears(&self, mount: &Mount, base: Pose) -> bool {
        match mount {
            Mount::Fixed(_) => true,
            Mount::Column(column) => self.bears_disc(base, column.radius.into()),
            Mount::Wheeled(wheels) => self.bears_disc(base, 0.0) && self.bears_footprint(base, &wheels.footprint),
        }
    }

    fn bears_disc(&self, base: Pose, radius: f64) -> bool {
        let radius = radius.max(MIN_RADIUS * self.0.cell);
        let half_chord = |x: f64| (radius * radius - x * x).max(0.0).sqrt();
        self.bears_shape(base, [-radius, radius], |x| [-half_chord(x), half_chord(x)])
    }

    fn bears_footprint(&self, base: Pose, footprint: &Footprint) -> bool {
        let heading = Vec2::from_angle(base.yaw as f32);
        let corners = footprint.corners().map(|corner| heading.rotate(corner).as_dvec2());
        let edges = || corners.iter().zip(corners.iter().cycle().skip(1));
        let chord = |x: f64| {
            let crossing = |(from, to): (&DVec2, &DVec2)| {
                ((from.x <= x) != (to.x <= x)).then(|| from.lerp(*to, (x - from.x) / (to.x - from.x)).y)
            };
            span(edges().filter_map(crossing))
        };
        self.bears_shape(base, span(corners.iter().map(|corner| corner.x)), chord)
    }

    /// For a convex shape around the base's place, by its extent along x, and its extent along y at each x.
    fn bears_shape(&self, base: Pose, along_x: [f64; 2], along_y: impl Fn(f64) -> [f64; 2]) -> bool {
        let FreeFloor { cell, cells } = &self.0;
        let [x, y, _] = base.position;
        let within = |origin: f64, [low, high]: [f64; 2]| {
            [((origin + low) / cell - 0.5).ceil() as i32, ((origin + high) / cell - 0.5).floor() as i32]
        };
        let [first, last] = within(x, along_x);
        (first..=last).all(|i| {
            let [from, to] = within(y, along_y((f64::from(i) + 0.5) * cell - x));
            let has_run = |start: usize| cells[start..].get(to.abs_diff(from) as usize) == Some(&[i, to]);
            from > to || cells.binary_search(&[i, from]).is_ok_and(has_run)
        })
    }
}

/// The least and the greatest.
fn span(numbers: impl Iterator<Item = f64>) -> [f64; 2] {
    numbers.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], number| [low.min(number), high.max(number)])
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::robot::{Column, Drive, Wheels};

    #[test]
    fn a_missing_cell_counts_just_when_its_middle_is_under_the_base() {
        let footprint = Footprint::around([(0.1, 0.17), (0.1, -0.17), (-0.3, 0.0)].map(|at| (at.into(), 0.02)));
        let wheels = Wheels { drive: Drive::Differential, height: 0.0, center: [0.0; 2], forward: 0.0, footprint };
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut borne = 0;
        for _ in 0..400 {
            let missing = [random.random_range(-5..5), random.random_range(-5..5)];
            let cells = (-12..12).flat_map(|j| (-12..12).map(move |i| [i, j])).filter(|&cell| cell != missing);
            let floor = SeenFloor::new(FreeFloor { cell: 0.05, cells: cells.collect() });
            let position = [random.random_range(-0.1..0.1), random.random_range(-0.1..0.1), 0.0];
            let base = Pose { position, yaw: random.random_range(-3.0..3.0) };
            let middle = (DVec2::from(missing.map(f64::from)) + 0.5).extend(0.0) * 0.05;
            let local = base.affine().inverse().transform_point3(middle).truncate().as_vec2();
            assert_eq!(floor.bears(&Mount::Wheeled(wheels), base), !footprint.holds(local, 0.0));
            assert_eq!(floor.bears(&Mount::Column(Column::USUAL), base), local.length() > Column::USUAL.radius);
            borne += usize::from(!footprint.holds(local, 0.0));
        }
        assert!((100..300).contains(&borne), "{borne}");
    }
}
