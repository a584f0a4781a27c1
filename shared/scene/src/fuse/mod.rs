//! Combines looks at one room into one belief, which is itself a [`Scene`].
//!
//! [`fuse`] takes any number of scenes. [`Comparison`] is one step of it: it pairs the parts of two scenes, tests whether
//! they are in one frame, and fuses them. [`fuse_by_part`] takes two scenes that aren't in one frame.

mod anchored;
mod frame;
mod kind;
mod matching;
mod obstacles;
mod pairing;
mod part;
mod student;

use glam::DAffine3;
use leeway_core::pose::Pose;

pub use self::anchored::fuse_by_part;
use self::matching::Matching;
pub use self::pairing::SAME_HANDLE;
use self::part::Estimate;
use crate::lift::levelled;
use crate::scene::MAX_EARLIER_VIEWS;
pub use crate::scene::Mismatch;
use crate::{
    Finding, Floor, FloorSource, Kind, NoteCode, Obstacle, Part, SCENE_VERSION, Scene, SceneError, Sight, View,
};

/// The most scenes that [`fuse`] takes, and the most parts that they may show.
const MAX_SCENES: usize = 1000;
const MAX_PARTS: usize = 1000;
const UNMOVED: Pose = Pose { position: [0.0; 3], yaw: 0.0 };

/// One scene from all of these, which are in the order in which they were taken. Parts keep the order of their first
/// sighting. A scene that isn't in the frame of those before it is left out, with a [`Finding::OtherFrame`].
pub fn fuse(scenes: &[Scene]) -> Result<Scene, SceneError> {
    let check = |scene: &Scene| match scene.parts.len() {
        0..=MAX_PARTS => scene.check(),
        _ => Err(SceneError::TooManyParts { limit: MAX_PARTS }),
    };
    if scenes.len() > MAX_SCENES {
        return Err(SceneError::TooManyScenes { limit: MAX_SCENES });
    }
    for (index, scene) in scenes.iter().enumerate() {
        check(scene).map_err(|cause| SceneError::InScene { index, cause: cause.into() })?;
    }
    let mut belief = scenes.first().ok_or(SceneError::NothingToFuse)?.clone();
    for (index, scene) in scenes.iter().enumerate().skip(1) {
        let [earlier, newer] = [levelled(&belief, scene), levelled(scene, &belief)];
        let comparison = Comparison::new(earlier.as_ref().unwrap_or(&belief), newer.as_ref().unwrap_or(scene));
        match comparison.mismatch() {
            None => belief = comparison.fused(None),
            Some(sign) => {
                belief.findings.push(Finding::OtherFrame { scene: index, sign });
                belief.add_note(NoteCode::OtherFrame);
            }
        }
        check(&belief)?;
    }
    Ok(Scene { version: Some(SCENE_VERSION), ..belief })
}

/// A scene, and what its depth cameras saw.
struct Look<'a> {
    scene: &'a Scene,
    sights: Vec<Sight>,
}

impl<'a> Look<'a> {
    fn new(scene: &'a Scene) -> Self {
        let sights = if scene.is_plain_photo() { Vec::new() } else { Sight::all(scene, DAffine3::IDENTITY) };
        Self { scene, sights }
    }

    /// Whether it has any obstacle but a plain photo's.
    fn is_measured(&self) -> bool {
        !self.measured_points().is_empty() || !self.measured_boxes().is_empty() || !self.sights.is_empty()
    }

    /// Whether its obstacles and its floor are a plain photo's, and give way to the `other` look's.
    fn yields_to(&self, other: &Self) -> bool {
        self.scene.is_plain_photo() && other.is_measured()
    }

    fn measured_points(&self) -> &'a [[f32; 3]] {
        if self.scene.is_plain_photo() { &[] } else { &self.scene.points }
    }

    fn is_pictured(&self) -> bool {
        self.scene.camera.is_some()
    }

    fn estimate(&self, index: usize) -> Estimate<'_> {
        Estimate {
            part: &self.scene.parts[index],
            is_pictured: self.is_pictured(),
            is_plain_photo: self.scene.is_plain_photo(),
            sights: &self.sights,
        }
    }

    fn measured_boxes(&self) -> &'a [Obstacle] {
        if self.scene.is_plain_photo() { &[] } else { &self.scene.boxes }
    }
}

/// Two scenes that have passed [`Scene::check`], with their parts paired.
pub struct Comparison<'a> {
    earlier: Look<'a>,
    newer: Look<'a>,
    matching: Matching,
}

impl<'a> Comparison<'a> {
    /// Pairs the parts.
    pub fn new(earlier: &'a Scene, newer: &'a Scene) -> Self {
        let matching = Matching::new(&earlier.parts, &newer.parts);
        Self { earlier: Look::new(earlier), newer: Look::new(newer), matching }
    }

    /// Takes the user's word that these two are one part, unless the scenes plainly show otherwise.
    pub fn settle(&mut self, earlier: usize, newer: usize) {
        self.matching.settle((earlier, newer));
    }

    /// If it is in doubt which of the newer scene's parts this earlier one is: the likeliest, and the next if there is one.
    pub fn rivals(&self, earlier: usize) -> Option<(usize, Option<usize>)> {
        let likeliest = self.matching.likeliest(earlier, None).filter(|_| self.matching.is_unsure_of(earlier))?;
        Some((likeliest, self.matching.likeliest(earlier, Some(likeliest))))
    }

    /// The newer scene's part that is this part of the earlier one.
    pub fn counterpart(&self, earlier: usize) -> Option<usize> {
        matching::counterpart(self.matching.pairs(), earlier)
    }

    /// The place that this part of the newer scene has in [`Self::fused`].
    pub fn place_when_fused(&self, newer: usize) -> usize {
        let paired = self.matching.pairs().iter().find(|(_, after)| *after == newer).map(|&(before, _)| before);
        let paired_before = self.matching.pairs().iter().filter(|(_, after)| *after < newer).count();
        paired.unwrap_or(self.earlier.scene.parts.len() + newer - paired_before)
    }

    /// Whether both cameras have one place and one heading, as any two have whose poses weren't given.
    pub fn stood_still(&self) -> bool {
        frame::stood_still(&self.earlier, &self.newer)
    }

    /// The sign that the two aren't in one frame, if there is one.
    pub fn mismatch(&self) -> Option<Mismatch> {
        frame::mismatch(&self.earlier, &self.newer, self.matching.pairs())
    }

    /// Both as one: the earlier parts in their order, and then the new ones. `given` is an earlier part whose kind the
    /// user has given.
    pub fn fused(&self, given: Option<(usize, Kind)>) -> Scene {
        let (earlier, newer) = (self.earlier.scene, self.newer.scene);
        let parts = self.parts(given);
        let before: Vec<_> =
            self.matching.pairs().iter().map(|&(before, _)| (&earlier.parts[before], &parts[before])).collect();
        let after: Vec<_> =
            self.matching.pairs().iter().map(|&(before, after)| (&newer.parts[after], &parts[before])).collect();
        // Two photos differ in scale, so the points of both would show each surface twice.
        let is_replaced = self.newer.is_measured() || newer.is_plain_photo();
        let before =
            obstacles::following(if is_replaced { self.earlier.measured_points() } else { &earlier.points }, &before);
        let after = obstacles::following(if self.newer.yields_to(&self.earlier) { &[] } else { &newer.points }, &after);
        let is_measured = self.earlier.is_measured() || self.newer.is_measured();
        let lead = if self.is_led_by_newer() { newer } else { earlier };
        let is_written_anew = newer.camera.is_none() && !newer.parts.is_empty();
        let Floor { source, sigma, .. } = if is_written_anew { newer } else { lead }.floor;
        let new_findings = newer.findings.iter().filter(|finding| !earlier.findings.contains(finding));
        let mut scene = Scene {
            version: Some(SCENE_VERSION),
            points: obstacles::points(before, after, &self.newer.sights),
            boxes: obstacles::boxes(&self.earlier, &self.newer),
            floor: Floor { source, sigma, free: obstacles::free_floor(&self.earlier, &self.newer) },
            camera: lead.camera,
            seen_depth: lead.seen_depth.clone(),
            earlier_views: self.earlier_views(lead),
            findings: earlier.findings.iter().chain(new_findings).copied().collect(),
            parts,
            picked: earlier.picked,
            ..Scene::default()
        };
        let open = [
            (source == FloorSource::Unknown, NoteCode::FloorNotInView),
            (source == FloorSource::Worktop, NoteCode::FloorFromWorktop),
            (scene.parts.is_empty(), NoteCode::NoHandle),
            (scene.ambiguous_parts() > 0, NoteCode::AmbiguousKind),
            (scene.parts.iter().any(Part::is_axis_disputed), NoteCode::DisputedAxis),
            (!is_measured && (earlier.is_plain_photo() || newer.is_plain_photo()), NoteCode::ObstaclesAssumed),
        ];
        scene.note_codes =
            scene.findings.iter().copied().map(NoteCode::from).chain(NoteCode::that_apply(&open)).collect();
        scene
    }

    /// Whether the fused scene's `camera` is the newer one. It is the last to have measured depth, if any did.
    fn is_led_by_newer(&self) -> bool {
        !self.newer.sights.is_empty() || (self.newer.is_pictured() && self.earlier.sights.is_empty())
    }

    /// A part's `picture` is that of the fused scene's camera, or none.
    fn parts(&self, given: Option<(usize, Kind)>) -> Vec<Part> {
        let is_led_by_newer = self.is_led_by_newer();
        let known = self.earlier.scene.parts.iter().enumerate().map(|(index, part)| {
            let Some(after) = self.counterpart(index).map(|after| self.newer.estimate(after)) else {
                return Part { picture: part.picture.filter(|_| !is_led_by_newer), ..part.clone() };
            };
            let kind = given.filter(|&(of, _)| of == index).map(|(_, kind)| kind);
            let picture = if is_led_by_newer { after.part.picture } else { part.picture };
            Part { picture, ..part::fused(self.earlier.estimate(index), after, kind) }
        });
        let is_new = |index: &usize| self.matching.pairs().iter().all(|(_, after)| after != index);
        let new = (0..self.newer.scene.parts.len()).filter(is_new).map(|index| &self.newer.scene.parts[index]);
        known
            .chain(new.map(|part| Part { picture: part.picture.filter(|_| is_led_by_newer), ..part.clone() }))
            .collect()
    }

    /// Newest first. A view replaces an earlier one from the same pose.
    fn earlier_views(&self, lead: &Scene) -> Vec<View> {
        let mut views: Vec<View> = Vec::new();
        for view in [self.newer.scene, self.earlier.scene].into_iter().flat_map(Scene::views) {
            if Some(view.camera) != lead.camera && views.iter().all(|other| other.camera != view.camera) {
                views.push(view);
            }
        }
        views.truncate(MAX_EARLIER_VIEWS);
        views
    }
}
