//! From detections to a scene, with a depth image or from a plain photo, and a person's corrections to it. Depth's
//! points are in its camera's frame (x right, y down, z forward) until the floor gives them a world.

mod alignment;
pub(crate) mod camera;
mod correct;
mod face;
mod floor;
mod front;
mod gauss_newton;
pub(crate) mod grip;
mod kind;
mod lengths;
pub mod lines;
mod marks;
pub(crate) mod obstacles;
mod outline;
mod parts;
mod patches;
mod photo;
mod plane;
mod predicted;
mod rectangle;
mod relief;
mod scale;
mod scaling;
mod seen;
mod seen_shape;
mod sensed;
mod sightings;
mod squareness;
mod steadied;
pub mod surface;
mod turn;
mod wall;
pub mod yaw;

use glam::DVec3;

pub use self::alignment::ColorImage;
use self::camera::DepthView;
pub use self::camera::{Intrinsics, Rig};
pub use self::correct::corrected;
use self::face::Surfaces;
pub use self::floor::Ground;
pub use self::front::{EdgeChoices, PlaneError, edge_choices};
pub use self::kind::Appearance;
pub use self::lengths::{Length, with_length};
pub use self::outline::{Outline, outline};
pub use self::photo::{Lens, Photo, lift_photo};
pub use self::relief::{Cell, Relief};
pub use self::seen_shape::SeenShape;
pub use self::sightings::{MIN_HANDLE_SCORE, Sighting, Sightings};
use self::steadied::Steadied;
pub use self::turn::Turn;
pub use crate::DepthImage;
use crate::{Finding, Floor, FloorSource, Kind, KindSource, NoteCode, SCENE_VERSION, Scene, SceneError};

/// Builds the scene. `kind`, if given, is that of every part. Without `color`, depth is taken to be aligned with it.
/// The sightings' relief fills the depth's holes, and steadies its poor fits.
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
    let pairs = sightings.pairs();
    scale::check(&view, &pairs, &world_from_camera, source)?;
    let findings = [color.and_then(|color| alignment::check(&view, color)), squareness::check(&patches, up)];
    let findings: Vec<Finding> = findings.into_iter().flatten().collect();
    let sensed = sensed::Sensed::new(&view, world_from_camera);
    let steadied =
        sightings.relief.as_ref().map(|relief| Steadied::new(&sensed, &view, relief, color, &world_from_camera));
    let surfaces = steadied.as_ref().map_or(&sensed as &dyn Surfaces, |steadied| steadied);
    let (fronts, left_out) = front::find(sightings, color, surfaces);
    let parts = parts::parts(&fronts, sightings.appearance.as_ref(), kind);
    let notes = [
        (source == FloorSource::Unknown, NoteCode::FloorNotInView),
        (sightings.handles.is_empty(), NoteCode::NoHandle),
        (parts.iter().any(|part| part.kind_source == KindSource::Ambiguous), NoteCode::AmbiguousKind),
        (left_out.no_front > 0, NoteCode::HandlesWithoutFront),
        (left_out.no_plane > 0, NoteCode::HandlesWithoutPlane),
    ];
    let (mut points, free) = obstacles::split(&view, &world_from_camera, source);
    points.extend(steadied.iter().flat_map(|steadied| steadied.filling(&fronts)));
    Ok(Scene {
        version: Some(SCENE_VERSION),
        parts,
        boxes: Vec::new(),
        points,
        floor: Floor { source, free: Some(free) },
        camera: Some(view.color_camera(&world_from_camera)),
        seen_depth: Some(seen::depth(&view)),
        earlier_views: Vec::new(),
        photo: None,
        left_out: left_out.if_any(),
        notes: Vec::new(),
        note_codes: findings.iter().copied().map(NoteCode::from).chain(NoteCode::that_apply(&notes)).collect(),
        findings,
    })
}
