//! Migrates the scenes of release 0.1.0, whose sentences were their only record of how a photo was measured.
//!
//! This is the one place that recognises a sentence. These are frozen: they are what that release wrote.

use super::{FloorSource, FocalSource, LeftOut, Level, LevelOf, NoteCode, PhotoRecord, SCENE_VERSION, Scene};

/// Each sentence, or for one that holds numbers, its words before the first.
const SENTENCES: [(NoteCode, &str); 12] = [
    (
        NoteCode::FloorNotInView,
        "The floor isn't in view, so heights are a guess: give --camera-height or --camera-pose.",
    ),
    (NoteCode::NoHandle, "No handle was found: try a nearer view that shows a whole front."),
    (NoteCode::NoFront, "No front with a handle was found: give --corners and --handle, or try a nearer view."),
    (NoteCode::AmbiguousKind, "The picture doesn't settle the kind of "),
    (NoteCode::HandlesWithoutFront, "Handles left out because no front was found around them: "),
    (NoteCode::HandlesWithoutPlane, "Handles left out because the depth shows no upright front there: "),
    (NoteCode::LengthOfMeasuredFront, "The length is taken to be of the front around pixel "),
    (
        NoteCode::NoLength,
        "No length was given, so the front has a usual size: give --front-width, --front-height or --camera-height.",
    ),
    (NoteCode::FocalLengthEstimated, "The focal length is a guess, from a usual phone's: give --intrinsics."),
    (NoteCode::FocalLengthFromExif, "The focal length is from the photo's EXIF data: --intrinsics is more exact."),
    (
        NoteCode::FloorNotInPhoto,
        "A plain photo doesn't show the floor's height, so heights are a guess: give --camera-height.",
    ),
    (
        NoteCode::ObstaclesAssumed,
        "Nothing but the units behind the front is an obstacle, and no floor is known to be clear: give --depth.",
    ),
];

/// The errors of a photo that was measured by one front and by what is usual.
const SCALE_SIGMA: f64 = 0.25;
const TILT_SIGMA: f64 = 0.1;
const FLOOR_SIGMA: f64 = 0.2;

/// The code of one of those sentences, and what follows its fixed words.
fn recognise(note: &str) -> Option<(NoteCode, &str)> {
    SENTENCES.iter().find_map(|&(code, words)| Some((code, note.strip_prefix(words)?)))
}

/// Fills in the fields that the sentences stood for. A scene with codes, or with only its writer's notes, stays as it is.
pub(super) fn migrate(scene: &mut Scene) {
    let known: Vec<Option<(NoteCode, &str)>> = scene.notes.iter().map(|note| recognise(note)).collect();
    if !scene.note_codes.is_empty() || known.iter().all(Option::is_none) {
        return;
    }
    let rest_of = |cause: NoteCode| known.iter().flatten().find(|(code, _)| *code == cause).map(|(_, rest)| *rest);
    let has = |cause: NoteCode| rest_of(cause).is_some();
    let count = |cause: NoteCode| rest_of(cause).and_then(|rest| rest.trim_end_matches('.').parse().ok()).unwrap_or(0);
    if scene.is_plain_photo() && scene.photo.is_none() {
        let (focal_source, focal_sigma) = if has(NoteCode::FocalLengthEstimated) {
            (FocalSource::Estimated, 0.25)
        } else if has(NoteCode::FocalLengthFromExif) {
            (FocalSource::Exif, 0.05)
        } else {
            (FocalSource::Given, 0.01)
        };
        // The measured part is the one whose heading is known best.
        let yaw_sigma = |index: &usize| scene.parts[*index].sigma.unwrap_or_default().yaw;
        let measured_part = (0..scene.parts.len()).min_by(|a, b| yaw_sigma(a).total_cmp(&yaw_sigma(b))).unwrap_or(0);
        let height = scene.camera.map_or(0.0, |camera| camera.world_from_camera[2][3]);
        let is_given = scene.floor.source == FloorSource::Given;
        let floor = Level { of: LevelOf::Floor, height: 0.0, is_given: false, drop: height, sigma: FLOOR_SIGMA };
        let camera = is_given.then_some(Level { of: LevelOf::Camera, height, is_given, drop: 0.0, sigma: 0.0 });
        scene.photo = Some(PhotoRecord {
            focal_source,
            focal_sigma,
            tilt_sigma: TILT_SIGMA,
            scale_sigma: SCALE_SIGMA,
            measured_part,
            levels: [floor].into_iter().chain(camera).collect(),
            sides: Vec::new(),
        });
    }
    let left_out =
        LeftOut { no_front: count(NoteCode::HandlesWithoutFront), no_plane: count(NoteCode::HandlesWithoutPlane) };
    scene.left_out = scene.left_out.or(left_out.if_any());
    scene.note_codes = known.iter().map(|note| note.map_or(NoteCode::Custom, |(code, _)| code)).collect();
    scene.version = Some(SCENE_VERSION);
}
