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
pub(crate) mod height;
mod kind;
mod lengths;
pub mod lines;
mod marks;
pub(crate) mod obstacles;
mod outline;
mod outlined_plane;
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
mod straightening;
pub mod surface;
mod tracing;
mod turn;
mod undistortion;
mod wall;
mod worktop;
pub mod yaw;

use glam::DVec3;

pub use self::alignment::ColorImage;
use self::camera::DepthView;
pub use self::camera::{Intrinsics, Rig};
pub use self::correct::removed;
use self::face::Surfaces;
pub use self::floor::Ground;
pub use self::front::{EdgeChoices, PlaneError, edge_choices};
pub use self::height::levelled;
pub use self::kind::Appearance;
pub use self::lengths::{Length, given_lengths, with_length, without_length};
pub use self::outline::Outline;
pub use self::photo::{Lens, Photo, lift_photo};
pub use self::relief::{Cell, Relief};
pub use self::seen_shape::SeenShape;
pub use self::sightings::{MIN_HANDLE_SCORE, Sighting, Sightings};
use self::steadied::Steadied;
pub use self::straightening::{Straightening, corrected, outline, spanned, traced};
pub use self::tracing::Tracing;
pub use self::turn::Up;
pub use self::undistortion::Undistortion;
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
    let pairs = sightings.pairs();
    let panels: Vec<_> = pairs.iter().filter_map(|(_, panel)| Some(panel.as_ref()?.bbox)).collect();
    let (world_from_camera, floor) = floor::locate(&view, &patches, ground, &panels)?;
    let source = floor.source;
    let up = world_from_camera.matrix3.transpose() * DVec3::Z;
    scale::check(&view, &pairs, &world_from_camera, source)?;
    let findings = [color.and_then(|color| alignment::check(&view, color)), squareness::check(&patches, up)];
    let findings: Vec<Finding> = findings.into_iter().flatten().collect();
    let sensed = sensed::Sensed::new(&view, world_from_camera);
    let steadied =
        sightings.relief.as_ref().map(|relief| Steadied::new(&sensed, &view, relief, color, &world_from_camera));
    let surfaces = steadied.as_ref().map_or(&sensed as &dyn Surfaces, |steadied| steadied);
    let (fronts, left_out) = front::find(sightings, color, surfaces);
    let mut parts = parts::parts(&fronts, sightings.appearance.as_ref(), kind);
    height::restate(&mut parts, None, floor.sigma);
    let notes = [
        (source == FloorSource::Unknown, NoteCode::FloorNotInView),
        (source == FloorSource::Worktop, NoteCode::FloorFromWorktop),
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
        picked: None,
        boxes: Vec::new(),
        points,
        floor: Floor { free: Some(free), ..floor },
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
