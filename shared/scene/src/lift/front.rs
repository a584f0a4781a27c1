//! One drawer's or door's front in space: its plane, its edges, its handle, and their errors.

use glam::{DAffine3, DVec2, DVec3, Vec2};
use leeway_core::bbox::BBox;
use leeway_core::statistics::SCENE_DOF;

use super::camera::{DepthView, depth_noise, rounded};
use super::plane::Plane;
use super::sightings::Sighting;
use super::surface::Surface;
use super::turn::Turn;
use super::yaw::YawModel;
use crate::{HandleAxis, Kind, KindSource, Panel, Part, PartInPicture, Sigma};

/// Depth rarely shows a handle, so its distance from the face is the usual one, give or take this.
pub(crate) const STANDOFF_SIGMA: f64 = 0.007;
/// The error of an edge that is hidden, out of the picture, or of an untrusted box: pixel errors are those of correct boxes.
pub(super) const UNSEEN_EDGE_SIGMA: f64 = 0.08;
/// The error of a handle that comes within [`NEAR_BORDER`] of the picture's side, and so may be cut off.
const CUT_HANDLE_SIGMA: f64 = 0.05;
const NEAR_BORDER: f32 = 0.03;
/// A real sensor's two cameras disagree sideways by this share of the distance from the optical axis. This and
/// [`CUT_HANDLE_SIGMA`] are fitted on the first half of 7-Scenes RedKitchen.
const LENS_ERROR: f64 = 0.02;
/// A real sensor's headings err by more than rendered ones. This is the upper bound of the factor on that same half.
pub const REAL_YAW_FACTOR: f64 = 2.1;
/// What hides an edge is looked for in a strip this wide, just past it.
const STRIP_PAST_EDGE: f64 = 0.08;
/// A front reaches at least this far past its handle, wherever its box ends.
pub(super) const MIN_EDGE: f64 = 0.03;
/// Fronts larger than this, from the handle, are mistakes.
const MAX_EDGE: f64 = 2.5;

/// One measured front, in the depth camera's frame.
pub(super) struct Front {
    pub handle: DVec3,
    pub panel: Panel,
    /// Whether the left, top, right and bottom edges are hidden or out of the picture.
    pub unseen: [bool; 4],
    pub axis: HandleAxis,
    pub normal: DVec3,
    /// With no `radius`.
    pub sigma: Sigma,
    /// The `radius` for a hinge on the left, top, right and bottom.
    pub radius_sigmas: [f64; 4],
    pub picture: PartInPicture,
}

/// A front's plane with axes on it, right and up, from the foot of its handle.
struct Face<'a> {
    view: &'a DepthView,
    plane: Plane,
    origin: DVec3,
    right: DVec3,
    up: DVec3,
    turn: Turn,
}

impl Face<'_> {
    fn pixel(&self, place: DVec2) -> DVec2 {
        self.view.pixel(self.origin + self.right * place.x + self.up * place.y)
    }

    /// Pixels a metre, going right and going up.
    fn gradient(&self, place: DVec2) -> glam::DMat2 {
        let [right, up] = DVec2::AXES.map(|axis| (self.pixel(place + axis * 1e-3) - self.pixel(place)) * 1e3);
        glam::DMat2::from_cols(right, up)
    }

    /// The distances to the left, top, right and bottom of the upright rectangle that `bbox` stands for. People box a
    /// front that is seen in perspective through the middles of its sides, not around its corners, and the detector
    /// learns that. So each side moves until its middle lies on the box's edge.
    fn rectangle(&self, bbox: BBox) -> [f64; 4] {
        let mut sides = [MIN_EDGE; 4];
        for edge in (0..4).cycle().take(4 * 30) {
            let [left, top, right, bottom] = sides;
            let (x, y) = ((right - left) / 2.0, (top - bottom) / 2.0);
            let middle = DVec2::from([(-left, y), (x, top), (right, y), (x, -bottom)][edge]);
            let of_box = self.turn.edge(edge);
            let axis = self.turn.edge(edge) % 2;
            let room_px = (f64::from(bbox.0[of_box]) - self.pixel(middle)[axis]) * if of_box < 2 { -1.0 } else { 1.0 };
            let room = room_px / self.gradient(middle).col(edge % 2)[axis].abs().max(1.0);
            sides[edge] = (sides[edge] + 0.3 * room).clamp(MIN_EDGE, MAX_EDGE);
        }
        sides
    }
}

impl Front {
    /// `None` where the depth shows no upright plane around the handle.
    pub fn fit(view: &DepthView, up: DVec3, turn: Turn, handle: &Sighting, panel: &Sighting) -> Option<Self> {
        let around = |bbox: BBox, margin: f32| {
            let (low, high) = (Vec2::from_slice(&bbox.0) - margin, Vec2::from_slice(&bbox.0[2..]) + margin);
            move |point: &DVec3| {
                view.pixel(*point).as_vec2().cmpge(low).all() && view.pixel(*point).as_vec2().cmple(high).all()
            }
        };
        let margin = 0.03 * view.color_size[0].max(view.color_size[1]) as f32;
        let nearby: Vec<DVec3> = view.points().filter(around(panel.bbox, margin)).collect();
        let on_panel: Vec<DVec3> = nearby.iter().copied().filter(around(panel.bbox, 0.0)).collect();
        let by_handle: Vec<DVec3> = on_panel.iter().copied().filter(around(handle.bbox, margin)).collect();
        let surface = Surface::fit(&on_panel, &by_handle, up)?;
        let plane = surface.plane;

        let standoff = Part::default_standoff();
        let ray = view.ray(Vec2::from(handle.bbox.center()).as_dvec2());
        let grasp = plane.meet(view.color_origin, ray, standoff)?;
        let face = Face { view, plane, origin: grasp - plane.normal * standoff, right: surface.right(), up, turn };
        let sides = face.rectangle(panel.bbox);
        if sides.contains(&MAX_EDGE) {
            return None;
        }
        let unseen = std::array::from_fn(|edge| is_unseen(&face, panel.bbox, sides, edge, &nearby));

        // An error of the plane or the standoff slides the handle along its ray; one in pixels slides it on the face.
        let yaw = REAL_YAW_FACTOR * YawModel::built_in().scale(surface.signals());
        let facing = ray.dot(plane.normal).abs();
        let out = surface.offset_sigma().hypot(yaw * (surface.middle - grasp).dot(face.right)).hypot(STANDOFF_SIGMA);
        let along_ray = (out / facing).hypot(depth_noise(grasp.z));
        let metres = face.gradient(DVec2::ZERO).inverse();
        let is_near = near_border(handle.bbox, view.color_size, NEAR_BORDER);
        let by_pixels = |axis: usize| {
            let is_cut = is_near[turn.edge(axis)] || is_near[turn.edge(axis + 2)];
            let seen = (metres.row(axis) * Vec2::from(handle.scale_px).as_dvec2()).length();
            seen.hypot(if is_cut { CUT_HANDLE_SIGMA } else { 0.0 })
        };
        // The picture's axis that runs across the front.
        let across = turn.edge(0) % 2;
        let right = by_pixels(0).hypot(along_ray * ray.dot(face.right)).hypot(LENS_ERROR * grasp[across]);
        let radius = |edge: usize| {
            let (on_face, in_picture) = (edge % 2, turn.edge(edge) % 2);
            let place = [DVec2::NEG_X, DVec2::Y, DVec2::X, DVec2::NEG_Y][edge] * sides[edge];
            let seen = f64::from(panel.scale_px[in_picture]) / face.gradient(place).col(on_face)[in_picture].abs();
            by_pixels(on_face).hypot(if unseen[edge] || !panel.is_trusted() {
                seen.max(UNSEEN_EDGE_SIGMA)
            } else {
                seen
            })
        };
        let sigma = Sigma {
            out: along_ray * facing,
            right,
            up: by_pixels(1).hypot(along_ray * ray.dot(up)),
            yaw,
            radius: 0.0,
            dof: Some(SCENE_DOF),
        };

        // The handle's box is what a bar of this length and height would fill.
        let bar = face.gradient(DVec2::ZERO).abs().inverse()
            * Vec2::new(handle.bbox.width(), handle.bbox.height()).as_dvec2();
        let [left, above, right, below] = sides.map(rounded);
        Some(Self {
            handle: grasp,
            panel: Panel { left, right, below, above },
            unseen,
            axis: if bar.y > bar.x { HandleAxis::Vertical } else { HandleAxis::Horizontal },
            normal: plane.normal,
            sigma,
            radius_sigmas: std::array::from_fn(radius),
            picture: PartInPicture {
                handle_px: handle.bbox.center(),
                sigma_px: handle.scale_px,
                panel_px: panel.bbox,
                score: handle.score,
            },
        })
    }

    pub fn part(&self, world_from_camera: &DAffine3, kind: Kind, kind_source: KindSource) -> Part {
        // A part that may yet be called another kind keeps the largest error of the hinges that it may have.
        let [left, top, right, bottom] = self.radius_sigmas;
        let radius = match (kind, kind_source) {
            (Kind::Drawer, KindSource::Ambiguous) => left.max(right).max(top).max(bottom),
            (Kind::Drawer, _) | (_, KindSource::Ambiguous) => left.max(right),
            (Kind::LeftHinged, _) => left,
            (Kind::RightHinged, _) => right,
            (Kind::BottomHinged, _) => bottom,
            (Kind::TopHinged, _) => top,
        };
        let Sigma { out, right, up, yaw, dof, .. } = self.sigma;
        let [out, right, up, yaw, radius] = [out, right, up, yaw, radius].map(|sigma| rounded(sigma.min(2.0)));
        Part {
            kind,
            kind_source,
            handle: world_from_camera.transform_point3(self.handle).to_array().map(rounded),
            yaw: rounded(world_from_camera.transform_vector3(self.normal).truncate().to_angle()),
            handle_axis: self.axis,
            axis_dissent: 0,
            panel: self.panel,
            standoff: Part::default_standoff(),
            travel: Part::default_travel(),
            swing: Part::default_swing(),
            sigma: Some(Sigma { out, right, up, yaw, radius, dof }),
            shared_sigma: None,
            looks: Vec::new(),
            picture: Some(self.picture),
        }
    }
}

/// Whether each edge of a box lies within this share of the picture's side from its border.
fn near_border(bbox: BBox, size: [u32; 2], share: f32) -> [bool; 4] {
    std::array::from_fn(|edge| !(share..1.0 - share).contains(&(bbox.0[edge] / size[edge % 2] as f32)))
}

/// Whether each edge of a box is at the picture's border.
pub(super) fn at_border(bbox: BBox, size: [u32; 2]) -> [bool; 4] {
    near_border(bbox, size, 0.01)
}

/// Whether a panel's edge is at the picture's border, or something stands in front of what lies just past it.
fn is_unseen(face: &Face<'_>, bbox: BBox, [left, top, right, bottom]: [f64; 4], edge: usize, nearby: &[DVec3]) -> bool {
    if at_border(bbox, face.view.color_size)[face.turn.edge(edge)] {
        return true;
    }
    let mut past = 0;
    let mut hidden = 0;
    for &point in nearby {
        let Some(behind) = face.plane.meet(face.view.color_origin, point - face.view.color_origin, 0.0) else {
            continue;
        };
        let (x, y) = ((behind - face.origin).dot(face.right), (behind - face.origin).dot(face.up));
        let outside = [-x - left, y - top, x - right, -y - bottom];
        if (0..4).all(|other| {
            if other == edge { (0.0..STRIP_PAST_EDGE).contains(&outside[other]) } else { outside[other] < 0.0 }
        }) {
            past += 1;
            hidden += usize::from(face.plane.height(point) > 0.12);
        }
    }
    3 * hidden > past
}
