//! What each place in a picture looks like.

use leeway_core::bbox::BBox;

/// A coarse map over a whole picture. It is read after the fronts are found, so it serves any outline.
#[derive(Clone, Debug, PartialEq)]
pub struct Appearance {
    /// The picture's width and height.
    pub size: [u32; 2],
    /// Columns and rows of cells.
    pub grid: [usize; 2],
    /// Row by row, as in [`KindCues::appearance`](crate::KindCues::appearance).
    pub cells: Vec<[f32; 3]>,
}

impl Appearance {
    /// Half is the mean over the front, and half that by its handles, which is right even if the outline isn't.
    pub(super) fn of(&self, front: BBox, handles_px: &[[f32; 2]]) -> [f32; 3] {
        let cells_per_px = [0, 1].map(|axis| self.grid[axis] as f32 / self.size[axis] as f32);
        let mut total = [0.0; 3];
        self.add_mean(front.scaled(cells_per_px), 0.5, &mut total);
        for [x, y] in handles_px {
            let around = BBox::from_center([x * cells_per_px[0], y * cells_per_px[1]], [1.0; 2]);
            self.add_mean(around, 0.5 / handles_px.len() as f32, &mut total);
        }
        total
    }

    /// Each cell counts by how much of it lies within the box, which is in cells.
    fn add_mean(&self, within: BBox, weight: f32, total: &mut [f32; 3]) {
        let within = within.clipped(self.grid.map(|count| count as f32));
        for (index, cell) in self.cells.iter().enumerate() {
            let [x, y] = [index % self.grid[0], index / self.grid[0]].map(|it| it as f32);
            let share = within.intersection(BBox([x, y, x + 1.0, y + 1.0])) / within.area().max(f32::EPSILON);
            for (total, class) in total.iter_mut().zip(cell) {
                *total += weight * share * class;
            }
        }
    }
}
