//! What a picture didn't settle, and what would.

use leeway_core::message::{Explain, Skin};
use leeway_scene::fuse::Mismatch;
use leeway_scene::{Finding, Kind, NoteCode, Part, Scene};

/// A note names the likely kinds of this many parts.
const MAX_PARTS_NAMED: usize = 3;

/// The scene with its notes in this skin's words. Its writer's own notes stay as they are.
pub fn word_scene(scene: Scene, skin: Skin) -> Scene {
    Scene { notes: note_sentences(&scene, skin), ..scene }
}

/// Each of the scene's notes in this skin's words.
pub fn note_sentences(scene: &Scene, skin: Skin) -> Vec<String> {
    let count = scene.notes.len().max(scene.note_codes.len());
    (0..count).map(|index| SceneNote { scene, index }.sentence(skin)).collect()
}

/// One note of a scene, which holds the numbers that the note quotes.
#[derive(Clone, Copy, Debug)]
pub struct SceneNote<'a> {
    /// The scene.
    pub scene: &'a Scene,
    /// The note's place in it.
    pub index: usize,
}

impl SceneNote<'_> {
    fn cause(&self) -> NoteCode {
        self.scene.note_codes.get(self.index).copied().unwrap_or(NoteCode::Custom)
    }

    /// `None` for a writer's own note, or one whose numbers the scene lacks.
    fn worded(&self, skin: Skin) -> Option<String> {
        let scene = self.scene;
        let name = |option: &str| scene_option(option, skin);
        Some(match self.cause() {
            NoteCode::Custom => return None,
            NoteCode::DisputedAxis if skin == Skin::Page => {
                "The looks differ on which way a handle runs: add a nearer look.".into()
            }
            cause @ (NoteCode::WrongFocalLength | NoteCode::UnalignedDepth | NoteCode::OtherFrame) => {
                let before = scene.note_codes[..self.index].iter().filter(|&&code| code == cause).count();
                finding(*scene.findings.iter().filter(|&&finding| NoteCode::from(finding) == cause).nth(before)?, skin)
            }
            NoteCode::FloorNotInView => {
                format!("The floor isn't in view, so heights are a guess: give {}.", height_or_pose(skin))
            }
            NoteCode::FloorFromWorktop => format!(
                "The floor isn't in view, so heights are taken from what looks like a worktop, to about {:.0} cm: give {}.",
                100.0 * f64::from(leeway_core::statistics::T4_AT_90) * scene.floor.sigma?,
                height_or_pose(skin)
            ),
            NoteCode::NoHandle => "No handle was found: try a nearer view that shows a whole front.".into(),
            NoteCode::NoFront => format!(
                "No front with a handle was found: give {} and {}, or try a nearer view.",
                name("corners"),
                name("handle")
            ),
            NoteCode::AmbiguousKind if skin == Skin::Page => format!(
                "The picture doesn't settle how {} of the {} fronts open: pick one, and choose under “How it opens”.{}",
                scene.ambiguous_parts(),
                scene.parts.len(),
                likely_kinds(scene, skin)
            ),
            NoteCode::AmbiguousKind => format!(
                "The picture doesn't settle the kind of {} of the {} parts: {}.{}",
                scene.ambiguous_parts(),
                scene.parts.len(),
                give_kind(skin),
                likely_kinds(scene, skin)
            ),
            NoteCode::DisputedAxis => format!(
                "The looks differ on whether the handle is horizontal or vertical, for {} of the {} parts: add a nearer \
                 look, or correct `handle_axis` in the scene that is wrong.",
                scene.parts.iter().filter(|part| part.is_axis_disputed()).count(),
                scene.parts.len()
            ),
            NoteCode::HandlesWithoutFront => {
                format!("Handles left out because no front was found around them: {}.", scene.left_out?.no_front)
            }
            NoteCode::HandlesWithoutPlane => format!(
                "Handles left out because the depth shows no upright front there: {}.",
                scene.left_out?.no_plane
            ),
            NoteCode::LengthOfMeasuredFront => {
                let front = scene.parts.get(scene.photo.as_ref()?.measured_part)?.picture?.panel_px;
                let [x, y] = front.center().map(|middle| middle as i32);
                format!("The length is taken to be of the front around pixel {x},{y}.")
            }
            NoteCode::NoLength => format!(
                "No length was given, so the room's size is an estimate: give {}, {}, {} or {}.",
                name("front-width"),
                name("front-height"),
                name("worktop-height"),
                name("camera-height")
            ),
            NoteCode::FocalLengthEstimated => format!(
                "The focal length is an estimate, to about {:.0}%: give {}.",
                100.0 * scene.photo.as_ref()?.focal_sigma,
                name("intrinsics")
            ),
            NoteCode::FocalLengthFromExif => {
                format!("The focal length is from the photo's EXIF data: {} is more exact.", name("intrinsics"))
            }
            NoteCode::FloorNotInPhoto => {
                format!("Heights above the floor are estimates: give {}.", name("camera-height"))
            }
            NoteCode::ObstaclesAssumed => format!(
                "Obstacles are estimated from the photo, and no floor is known to be clear: give {}.",
                name("depth")
            ),
        })
    }
}

impl Explain for SceneNote<'_> {
    fn code(&self) -> &'static str {
        self.cause().name()
    }

    fn sentence(&self, skin: Skin) -> String {
        self.worded(skin).or_else(|| self.scene.notes.get(self.index).cloned()).unwrap_or_default()
    }
}

/// An option of lifting. JavaScript and Python lift nothing: they get their scenes from the route and the command.
pub(super) fn scene_option(name: &str, skin: Skin) -> String {
    match skin {
        Skin::JavaScript => Skin::Route.option(name),
        Skin::Python => Skin::Command.option(name),
        _ => skin.option(name),
    }
}

/// What settles the floor. The page takes no pose.
pub(super) fn height_or_pose(skin: Skin) -> String {
    match skin {
        Skin::Page => "the camera's height".into(),
        _ => format!("{} or {}", scene_option("camera-height", skin), scene_option("camera-pose", skin)),
    }
}

pub(super) fn kind_name(kind: Kind) -> String {
    hinge_edge(kind).map_or("a drawer".into(), |edge| format!("a door hinged at the {edge}"))
}

pub(super) fn hinge_edge(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Drawer => None,
        Kind::LeftHinged => Some("left"),
        Kind::RightHinged => Some("right"),
        Kind::BottomHinged => Some("bottom"),
        Kind::TopHinged => Some("top"),
    }
}

/// A sentence on each of the first parts whose kind is open, each after a space.
fn likely_kinds(scene: &Scene, skin: Skin) -> String {
    let mut sentences = String::new();
    let open = scene.parts.iter().map(Part::likely_kinds).enumerate().filter(|(_, kinds)| !kinds.is_empty());
    for (index, kinds) in open.take(MAX_PARTS_NAMED) {
        let name = |&(kind, probability): &(Kind, f64)| format!("{} ({:.0}%)", kind_name(kind), 100.0 * probability);
        // The page counts from 1.
        let part = if skin == Skin::Page { format!("Front {}", index + 1) } else { format!("Part {index}") };
        sentences += &format!(" {part} may be {}.", kinds.iter().map(name).collect::<Vec<_>>().join(" or "));
    }
    sentences
}

pub(super) fn give_kind(skin: Skin) -> String {
    if skin == Skin::Page { "say how it opens, under Correct".into() } else { format!("give {}", skin.option("kind")) }
}

pub(super) fn finding(finding: Finding, skin: Skin) -> String {
    let name = |option: &str| scene_option(option, skin);
    match finding {
        Finding::WrongFocalLength { factor } if skin == Skin::Page => format!(
            "The walls aren't square to the floor, as they would be with a focal length {:.0}% of the one given: \
             check the camera's numbers.",
            100.0 * factor
        ),
        Finding::UnalignedDepth { offset_px } if skin == Skin::Page => format!(
            "The depth's edges lie about {offset_px:.0} pixels from the photo's: align the two, or give the depth \
             camera's own numbers."
        ),
        Finding::OtherFrame { sign, .. } if skin == Skin::Page => {
            format!("One look didn't line up with those before it, and was left out: {}.", mismatch(sign))
        }
        Finding::WrongFocalLength { factor } => format!(
            "The walls aren't square to the floor, as they would be with a focal length {:.0}% of the one given: \
             check {}, and {} if depth has its own.",
            100.0 * factor,
            name("intrinsics"),
            name("depth-intrinsics")
        ),
        Finding::UnalignedDepth { offset_px } => format!(
            "The depth's edges lie about {offset_px:.0} pixels from the colour image's: align depth to colour, or \
             give {} and {}.",
            name("depth-intrinsics"),
            name("color-offset")
        ),
        Finding::OtherFrame { scene, sign } => format!(
            "Scene {scene}, counting from 0, isn't in the frame of those before it and was left out: {}. Make each \
             scene with {}, or fuse without that one.",
            mismatch(sign),
            name("camera-pose")
        ),
    }
}

pub(super) fn mismatch(sign: Mismatch) -> &'static str {
    match sign {
        Mismatch::Parts => "its fronts lie farther from the earlier ones than their errors explain",
        Mismatch::Boxes => "its large boxes have all moved",
        Mismatch::Surfaces => "one look has surfaces where the other saw empty space",
        Mismatch::UnmovedCamera => "the view has changed, though the camera's pose hasn't",
    }
}
