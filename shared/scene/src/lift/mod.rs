//! From detections to a scene, with a depth image or from a plain photo, and a person's corrections to it. Depth's
//! points are in its camera's frame (x right, y down, z forward) until the floor gives them a world.

mod alignment;
mod camera;
mod correct;
mod floor;
pub mod front;
mod gauss_newton;
pub mod kind;

mod obstacles;
mod outline;
mod patches;
mod photo;
mod plane;
mod rectangle;
mod scale;
mod seen;
mod squareness;
pub mod surface;
mod turn;
mod wall;
pub mod yaw;

use glam::DVec3;
use leeway_core::bbox::BBox;
use leeway_core::probability::sigmoid;

pub use self::alignment::ColorImage;
use self::camera::DepthView;
pub use self::camera::{Intrinsics, Rig};
pub use self::correct::{Length, corrected};
pub use self::floor::Ground;
pub use self::outline::{Outline, outline};
pub use self::photo::{Lens, Photo, lift_photo};
pub use self::turn::Turn;
pub use crate::DepthImage;
use crate::{Finding, Floor, FloorSource, Kind, KindSource, LeftOut, NoteCode, SCENE_VERSION, Scene, SceneError};

/// Handles that score less are passed over. A handle vouches for the panel that it lies on, so all panels count.
pub const MIN_HANDLE_SCORE: f32 = 0.3;
/// A panel that is less likely than this to hold a handle is not its panel.
const MIN_CHANCE_TO_HOLD: f32 = 0.1;

/// A detected handle or panel, in pixels of the colour image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    /// Where it is.
    pub bbox: BBox,
    /// The detector's confidence.
    pub score: f32,
    /// The chance that the box is false.
    pub risk: f32,
    /// The scale of its error as a Student t with 4 degrees of freedom: a handle's centre, or a panel's sides.
    pub scale_px: [f32; 2],
}

impl Sighting {
    /// Whether the box is more likely right than wrong.
    fn is_trusted(&self) -> bool {
        self.risk < 0.5
    }
}

/// The parts model's boxes that are worth lifting.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sightings {
    /// By falling score.
    pub handles: Vec<Sighting>,
    /// In any order.
    pub panels: Vec<Sighting>,
}

impl Sightings {
    /// The panel that is likeliest both to be real and, given its edges' errors, to hold this handle.
    fn panel_of(&self, handle: &Sighting) -> Option<&Sighting> {
        let chances = self.panels.iter().map(|panel| {
            let inside = |edge: usize| {
                let depth_px =
                    (handle.bbox.center()[edge % 2] - panel.bbox.0[edge]) * if edge < 2 { 1.0 } else { -1.0 };
                sigmoid(1.5 * depth_px / panel.scale_px[edge % 2])
            };
            (panel, (0..4).map(inside).product::<f32>())
        });
        let holders = chances.filter(|&(_, holds)| holds >= MIN_CHANCE_TO_HOLD);
        holders
            .map(|(panel, holds)| (panel, holds * (1.0 - panel.risk)))
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(panel, _)| panel)
    }

    /// Each handle with its panel, if it has one. Boxes that overlap on one panel are one long handle, seen twice.
    fn pairs(&self) -> Vec<(&Sighting, Option<&Sighting>)> {
        let mut pairs: Vec<(&Sighting, Option<&Sighting>)> = Vec::new();
        for handle in &self.handles {
            let panel = self.panel_of(handle);
            if !pairs.iter().any(|&(other, its)| its == panel && other.bbox.intersection(handle.bbox) > 0.0) {
                pairs.push((handle, panel));
            }
        }
        pairs
    }
}

/// Builds the scene. `kind`, if given, is that of every part. Without `color`, depth is taken to be aligned with it.
pub fn lift(
    sightings: &Sightings,
    color: Option<ColorImage<'_>>,
    depth: &DepthImage,
    rig: &Rig,
    ground: &Ground,
    kind: Option<Kind>,
) -> Result<Scene, SceneError> {
    let view = DepthView::new(depth, rig)?;
    let patches = patches::patches(&view);
    let (world_from_camera, source) = floor::locate(&view, &patches, ground)?;
    let up = world_from_camera.matrix3.transpose() * DVec3::Z;
    let mut parts = Vec::new();
    let mut left_out = LeftOut::default();
    let pairs = sightings.pairs();
    scale::check(&view, &pairs, &world_from_camera, source)?;
    let findings = [color.and_then(|color| alignment::check(&view, color)), squareness::check(&patches, up)];
    let findings: Vec<Finding> = findings.into_iter().flatten().collect();
    for &(handle, panel) in &pairs {
        let Some(panel) = panel else {
            left_out.no_front += 1;
            continue;
        };
        let Some(front) = front::Front::fit(&view, up, Turn::of(&world_from_camera), handle, panel) else {
            left_out.no_plane += 1;
            continue;
        };
        let shared = pairs.iter().filter(|(_, other)| *other == Some(panel)).count() > 1;
        let height = world_from_camera.transform_point3(front.handle).z;
        let (kind, kind_source) = kind
            .map_or_else(|| kind::infer(&front, height, shared, panel.is_trusted()), |kind| (kind, KindSource::Given));
        parts.push(front.part(&world_from_camera, kind, kind_source));
    }
    let notes = [
        (source == FloorSource::Unknown, NoteCode::FloorNotInView),
        (sightings.handles.is_empty(), NoteCode::NoHandle),
        (parts.iter().any(|part| part.kind_source == KindSource::Ambiguous), NoteCode::AmbiguousKind),
        (left_out.no_front > 0, NoteCode::HandlesWithoutFront),
        (left_out.no_plane > 0, NoteCode::HandlesWithoutPlane),
    ];
    let (points, free) = obstacles::split(&view, &world_from_camera, source);
    Ok(Scene {
        version: Some(SCENE_VERSION),
        parts,
        boxes: Vec::new(),
        points,
        floor: Floor { source, free: Some(free) },
        camera: Some(view.color_camera(&world_from_camera)),
        seen_depth: Some(seen::depth(&view)),
        photo: None,
        left_out: left_out.if_any(),
        notes: Vec::new(),
        note_codes: findings.iter().copied().map(NoteCode::from).chain(NoteCode::that_apply(&notes)).collect(),
        findings,
    })
}

/// To a tenth of a millimetre or milliradian.
fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}
