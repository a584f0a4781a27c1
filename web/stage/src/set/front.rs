//! The front that opens. Its face is cut from the photo; its edges, a drawer's box and the unit behind it are made up.

use std::rc::Rc;

use glam::{Affine3A, Mat4, UVec2, Vec2, Vec3, Vec4};
use leeway_raster::{Draw, Grid, Mesh, Texture, View};
use leeway_scene::{HandleAxis, Kind, Part, THICKNESS};

use super::Props;
use super::shapes::Shape;
use super::shells::METAL;
use crate::photo;

/// The colour of a front that no photo shows, and of the inside of a drawer or a unit.
const PLAIN: Vec4 = Vec4::new(0.93, 0.62, 0.33, 1.0);
const INSIDE: Vec3 = Vec3::new(0.82, 0.75, 0.64);
/// A drawer's box: its boards, how far it is set in from the front's edges, and its greatest height.
const BOARD: f32 = 0.012;
const INSET: f32 = 0.02;
const MAX_BOX_HEIGHT: f32 = 0.22;
/// A unit's depth, and about how far apart its shelves are.
const UNIT_DEPTH: f32 = 0.5;
const SHELF_SPACING: f32 = 0.33;
const CAVITY_TEXELS: u32 = 96;
/// A face that has turned square to where it was has lost this share of its light.
const TURNED_SHADE: f32 = 0.16;
const BACK_LIGHT: f32 = 0.74;

/// What stays the same as a front opens.
pub struct Front {
    /// Of its edges and its back.
    color: Vec4,
    handle: Rc<Mesh>,
    /// The photo, and the projection of the scene into it.
    photo: Option<(Rc<Texture>, Mat4)>,
}

impl Front {
    pub fn new(part: &Part, pictured: Option<(&Rc<Texture>, View)>) -> Self {
        let color = pictured.map_or(PLAIN, |(photo, view)| {
            let Grid { cells, .. } = photo::rectified(photo, &view, part);
            cells.iter().sum::<Vec4>() / cells.len() as f32
        });
        Self {
            color,
            handle: handle(part).into(),
            photo: pictured.map(|(photo, view)| (photo.clone(), view.projection())),
        }
    }

    /// With this share of the motion done.
    pub fn solids(&self, props: &Props, part: &Part, opened: f32) -> Vec<Draw> {
        let closed = part.closed().affine().as_affine3a();
        let frame = part.frame(opened.into()).as_affine3a();
        let [low, _, high, _] = part.corners().map(|corner| corner.as_vec3());
        let board = |from: Vec3, to: Vec3, tint: Vec4| {
            let placed = Affine3A::from_translation(from.midpoint(to)) * Affine3A::from_scale((to - from).abs());
            Draw { tint, is_lit: true, ..Draw::new(props.cube.clone(), frame * placed) }
        };
        let back = low.x - THICKNESS as f32;
        let mut solids = vec![
            board(low.with_x(back), high - Vec3::X * 1e-3, self.color),
            Draw { is_lit: true, ..Draw::new(self.handle.clone(), frame) },
        ];
        if let Some((photo, projection)) = &self.photo {
            let light = 1.0 - TURNED_SHADE * (1.0 - frame.x_axis.dot(closed.x_axis));
            let side = |placed: Affine3A, light: f32| Draw {
                tint: Vec3::splat(light).extend(1.0),
                texture: Some((photo.clone(), *projection * (closed * placed))),
                ..Draw::new(props.square.clone(), frame * placed)
            };
            // A door's back is given its face, dimmed and mirrored so that it looks the other way.
            let mirror = Affine3A::from_translation(Vec3::X) * Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0));
            let behind = Affine3A::from_translation(Vec3::NEG_X * (THICKNESS as f32 + 1e-3)) * face(part) * mirror;
            solids.push(side(face(part), light));
            solids.extend((part.kind != Kind::Drawer).then(|| side(behind, BACK_LIGHT)));
        }
        let mouth = low.x - opened * part.articulation().pull as f32;
        if mouth < back && (high - low).y.min((high - low).z) > 3.0 * INSET {
            let from = (low + INSET).with_x(mouth);
            let to = Vec3::new(back, high.y - INSET, (high.z - INSET).min(from.z + MAX_BOX_HEIGHT));
            let wood = INSIDE.extend(1.0);
            solids.push(board(from, to.with_y(from.y + BOARD), wood));
            solids.push(board(from.with_y(to.y - BOARD), to, wood));
            solids.push(board(
                from + Vec3::Y * BOARD,
                to.with_z(from.z + BOARD) - Vec3::Y * BOARD,
                (INSIDE * 0.7).extend(1.0),
            ));
        }
        solids
    }
}

/// The opening that the front leaves, as it looks from `eye`.
pub fn cavity(props: &Props, part: &Part, eye: Vec3) -> Draw {
    let scene_from_face = part.closed().affine().as_affine3a() * face(part);
    let sides = Vec3::new(scene_from_face.x_axis.length(), scene_from_face.y_axis.length(), UNIT_DEPTH);
    let eye = scene_from_face.inverse().transform_point3(eye) * sides.with_z(1.0);
    let is_drawer = part.kind == Kind::Drawer;
    let storey = sides.y / if is_drawer { 1.0 } else { (sides.y / SHELF_SPACING).round().max(1.0) };
    let shade = |place: Vec2| {
        let entry = (place * sides.truncate()).extend(0.0);
        let floor = (entry.y / storey).floor() * storey;
        if (entry.y - floor).min(entry.x).min(sides.x - entry.x) < BOARD {
            return 0.62;
        }
        let ray = (entry - eye).normalize();
        let walls = Vec3::select(
            ray.cmpgt(Vec3::ZERO),
            Vec3::new(sides.x, floor + storey, 0.0),
            Vec3::new(0.0, floor, -UNIT_DEPTH),
        );
        let reaches = ((walls - entry) / ray).abs();
        let depth = -ray.z * reaches.min_element() / UNIT_DEPTH;
        [0.46, 0.58, 0.36][reaches.min_position()] * (1.0 - 0.55 * depth)
    };
    let dimming = if is_drawer { 0.4 } else { 1.0 };
    let texture = Grid::from_fn(UVec2::splat(CAVITY_TEXELS), |place| {
        Texture::pixel((INSIDE * dimming * shade(place)).extend(1.0))
    });
    Draw { texture: Some((texture.into(), Mat4::IDENTITY)), ..Draw::new(props.square.clone(), scene_from_face) }
}

/// A few balls along the front, which cast more of a shadow the farther it is open.
pub fn balls(part: &Part, opened: f32) -> impl Iterator<Item = Vec4> {
    let frame = part.frame(opened.into()).as_affine3a() * face(part);
    let radius = opened * frame.x_axis.length().min(frame.y_axis.length()) / 3.0;
    let places = [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]].into_iter().filter(move |_| radius > 0.0);
    places.map(move |[x, y]| frame.transform_point3(Vec3::new(x, y, 0.0)).extend(radius))
}

/// Takes the unit square to the face, in the part's frame: x to the right, y up, and z out by a metre.
pub fn face(part: &Part) -> Affine3A {
    let [low, _, high, _] = part.corners().map(|corner| corner.as_vec3a());
    let sides = (high - low).max(glam::Vec3A::splat(1e-3));
    Affine3A::from_cols(sides * glam::Vec3A::Y, sides * glam::Vec3A::Z, glam::Vec3A::X, low)
}

/// In the part's frame.
fn handle(part: &Part) -> Mesh {
    let [half_length, radius] = part.handle_half_size().map(|metres| metres as f32);
    let axis = if part.handle_axis == HandleAxis::Vertical { Vec3::Z } else { Vec3::Y };
    let end = axis * (half_length - radius).max(0.0);
    let post =
        |at: Vec3| Shape::Barrel(at.with_x(-part.standoff as f32).into(), at.into(), 0.7 * radius.min(0.008), 0.0);
    let mut mesh = Mesh::default();
    for shape in
        [Shape::Limb(end.extend(radius).into(), (-end).extend(radius).into()), post(end * 0.8), post(end * -0.8)]
    {
        shape.add_to(&mut mesh, Affine3A::IDENTITY, METAL);
    }
    mesh
}
