//! A wall seen square on, as in an architect's elevation.
//!
//! Places in it are in metres from its top left corner, with x to the right and y down, so its boxes are `BBox`es.

use glam::{DVec3, Mat3, UVec2, Vec2, Vec3, Vec3A};
use leeway_core::bbox::BBox;

use crate::lift::alignment::ColorImage;
use crate::lift::wall::Wall;

/// The side of a cell, in metres.
pub(super) const CELL: f32 = 0.005;
/// A cell that covers many pixels averages at most this many along each side.
const MAX_SAMPLES: usize = 3;
/// The step of the grid on which the picture's footprint is found, in metres.
const FOOTPRINT_STEP: f32 = 0.06;

/// How a part of a plane lies in the picture.
#[derive(Clone, Copy)]
pub(super) struct Elevation {
    pixel_from_place: Mat3,
    place_from_pixel: Mat3,
    picture_size: Vec2,
    /// Columns and rows of cells.
    pub size: [usize; 2],
}

impl Elevation {
    /// The whole plane, with no cells, and with its origin at the wall's.
    pub fn of(wall: &Wall, picture_size: [u32; 2]) -> Self {
        let [fx, fy, cx, cy] = wall.lens.0;
        let origin = wall.in_camera(DVec3::ZERO);
        let [right, down, origin] = [wall.in_camera(DVec3::Y) - origin, wall.in_camera(-DVec3::Z) - origin, origin]
            .map(|it| DVec3::new(fx * it.x + (cx + 0.5) * it.z, fy * it.y + (cy + 0.5) * it.z, it.z).as_vec3());
        let pixel_from_place = Mat3::from_cols(right, down, origin);
        let picture_size = UVec2::from(picture_size).as_vec2();
        Self { pixel_from_place, place_from_pixel: pixel_from_place.inverse(), picture_size, size: [0; 2] }
    }

    /// With new places, which `old_from_new` maps to the present ones.
    pub fn warped(&self, old_from_new: Mat3) -> Self {
        let pixel_from_place = self.pixel_from_place * old_from_new;
        Self { pixel_from_place, place_from_pixel: pixel_from_place.inverse(), ..*self }
    }

    /// With cells for as much of `region` as the picture shows, and a margin.
    pub fn cropped(&self, region: BBox) -> Self {
        let [columns, rows] = [region.width(), region.height()].map(|side| (side / FOOTPRINT_STEP) as usize + 1);
        let corner = Vec2::new(region.0[0], region.0[1]);
        let grid = (0..columns * rows).map(|at| Vec2::new((at % columns) as f32, (at / columns) as f32));
        let shown = grid.map(|step| corner + step * FOOTPRINT_STEP).filter(|&place| self.shows(place));
        let bounds = shown.map(|place| [place; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [low, high] = bounds.unwrap_or([corner; 2]);
        let margin = 1.5 * FOOTPRINT_STEP;
        let size = ((high - low + 2.0 * margin) / CELL).to_array().map(|cells| cells as usize);
        Self { size, ..self.warped(Mat3::from_translation(low - margin)) }
    }

    /// The middle of its cells.
    pub fn middle(&self) -> Vec2 {
        Vec2::from(self.size.map(|cells| cells as f32 * CELL / 2.0))
    }

    pub fn pixel_from_place(&self) -> Mat3 {
        self.pixel_from_place
    }

    /// `None` behind the camera.
    pub fn pixel(&self, place: Vec2) -> Option<Vec2> {
        dehomogenised(self.pixel_from_place * place.extend(1.0))
    }

    /// `None` if the pixel's ray runs away from the plane.
    pub fn place(&self, pixel: Vec2) -> Option<Vec2> {
        dehomogenised(self.place_from_pixel * pixel.extend(1.0))
    }

    /// Whether a place is in the picture.
    pub fn shows(&self, place: Vec2) -> bool {
        self.pixel(place).is_some_and(|pixel| pixel.cmpge(Vec2::ZERO).all() && pixel.cmplt(self.picture_size).all())
    }

    /// The rectangle whose sides' middles a box of the picture runs through.
    pub fn rectangle(&self, bbox: BBox) -> Option<BBox> {
        let mut sides = [0.0; 4];
        for (edge, side) in sides.iter_mut().enumerate() {
            *side = self.place(side_middle(bbox, edge))?[edge % 2];
        }
        Some(BBox(sides)).filter(|it| it.width() > 0.0 && it.height() > 0.0)
    }

    /// The box of the picture that runs through the middles of a rectangle's sides.
    pub fn bbox(&self, rectangle: BBox) -> Option<BBox> {
        let middles: Option<Vec<Vec2>> = (0..4).map(|edge| self.pixel(side_middle(rectangle, edge))).collect();
        Some(around(middles?).clipped(self.picture_size.into()))
    }

    /// The box of the picture that holds all of its cells.
    pub fn footprint(&self) -> BBox {
        let [width, height] = self.size.map(|cells| cells as f32 * CELL);
        let corners = [[0.0, 0.0], [width, 0.0], [0.0, height], [width, height]].map(|it| self.pixel(it.into()));
        let corners: Option<Vec<Vec2>> = corners.into_iter().collect();
        around(corners.unwrap_or(vec![Vec2::ZERO, self.picture_size])).clipped(self.picture_size.into())
    }

    /// How far a step of one pixel can move a place, along x and y.
    pub fn pixel_size(&self, place: Vec2) -> Vec2 {
        let moved = |step: Vec2| Some(self.place(self.pixel(place)? + step)? - place);
        let [across, down] = Vec2::AXES.map(|step| moved(step).unwrap_or(Vec2::ONE));
        (across * across + down * down).map(f32::sqrt)
    }

    /// Each cell's red, green and blue, row by row; `None` outside the picture.
    pub fn colors(&self, color: ColorImage<'_>) -> Vec<Option<Vec3A>> {
        let [columns, rows] = self.size;
        let samples =
            ((CELL / self.pixel_size(self.middle()).min_element() / 1.5).round() as usize).clamp(1, MAX_SAMPLES);
        let offsets: Vec<Vec2> = (0..samples * samples)
            .map(|at| (Vec2::new((at % samples) as f32, (at / samples) as f32) + 0.5) / samples as f32)
            .collect();
        let cell = |corner: Vec2| {
            let sample = |offset: &Vec2| bilinear(color, self.pixel((corner + *offset) * CELL)?);
            Some(offsets.iter().map(sample).sum::<Option<Vec3A>>()? / offsets.len() as f32)
        };
        let mut colors = Vec::with_capacity(rows * columns);
        for row in 0..rows {
            colors.extend((0..columns).map(|column| cell(Vec2::new(column as f32, row as f32))));
        }
        colors
    }
}

fn dehomogenised(point: Vec3) -> Option<Vec2> {
    (point.z > 0.01).then(|| point.truncate() / point.z)
}

fn bilinear(color: ColorImage<'_>, pixel: Vec2) -> Option<Vec3A> {
    let [width, height] = color.size.map(|side| side as usize);
    let from_first = pixel - 0.5;
    let (x, y) = (from_first.x as usize, from_first.y as usize);
    if from_first.min_element() < 0.0 || x >= width - 1 || y >= height - 1 {
        return None;
    }
    let row = |y: usize| {
        let pair = &color.rgb[3 * (y * width + x)..][..6];
        let [left, right] = [0, 3].map(|at| Vec3A::new(pair[at].into(), pair[at + 1].into(), pair[at + 2].into()));
        left.lerp(right, from_first.x - x as f32)
    };
    Some(row(y).lerp(row(y + 1), from_first.y - y as f32))
}

/// The middle of a box's left, top, right or bottom side.
pub(super) fn side_middle(bbox: BBox, edge: usize) -> Vec2 {
    let mut middle = bbox.center();
    middle[edge % 2] = bbox.0[edge];
    middle.into()
}

/// The least box that holds these points.
pub(super) fn around(points: impl IntoIterator<Item = Vec2>) -> BBox {
    let (low, high) = points.into_iter().fold((Vec2::MAX, Vec2::MIN), |(low, high), it| (low.min(it), high.max(it)));
    BBox([low.x, low.y, high.x, high.y])
}

/// A box with each side moved out.
pub(super) fn grown(bbox: BBox, margin: Vec2) -> BBox {
    BBox(std::array::from_fn(|edge| bbox.0[edge] + outward(edge) * margin[edge % 2]))
}

/// How far inside a box a point lies; below 0 outside.
pub(super) fn inset(bbox: BBox, point: Vec2) -> f32 {
    (0..4).map(|edge| outward(edge) * (bbox.0[edge] - point[edge % 2])).fold(f32::INFINITY, f32::min)
}

/// The sign of a step out through the left, top, right or bottom side.
pub(super) fn outward(edge: usize) -> f32 {
    if edge < 2 { -1.0 } else { 1.0 }
}
