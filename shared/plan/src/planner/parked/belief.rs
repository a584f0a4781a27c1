//! What a parked robot believes: its new look, with what the earlier plan's scene knew.

use std::borrow::Cow;

use glam::DVec3;
use leeway_scene::fuse::{Comparison, SAME_HANDLE};
use leeway_scene::{Kind, KindSource, Part, Scene};

use crate::answer::{Parked, PlanReason};
use crate::options::PlanOptions;

/// With no errors to go by, the nearest handle is the plan's only if the next is this many times as far.
const MIN_RIVAL_DISTANCE: f64 = 2.0;

/// The scene to plan in.
pub(super) struct Belief<'a> {
    pub scene: Cow<'a, Scene>,
    /// With the part's place in `scene`.
    pub options: PlanOptions,
    /// The part's place in the new look, if it is there.
    pub seen_as: Option<usize>,
    /// Why the new look may not be of the plan's part.
    pub doubt: Option<PlanReason>,
    /// Whether the look is known to be in the plan's frame and of its part, so that a later one may build on it.
    pub is_anchored: bool,
}

impl<'a> Belief<'a> {
    /// A `look` that has no such part is left as it is, for the planner to refuse.
    pub fn new(look: &'a Scene, parked: &Parked, given: PlanOptions) -> Self {
        let options = parked.options(look, given.clone());
        let nearest = options.part.or(look.picked).unwrap_or(0);
        let alone =
            Self { scene: Cow::Borrowed(look), options, seen_as: Some(nearest), doubt: None, is_anchored: true };
        match &parked.scene {
            _ if nearest >= look.parts.len() => alone,
            Some(earlier) => alone.combined(look, earlier, &given),
            None => Self { doubt: doubt_without_scene(look, nearest, parked, &given), ..alone },
        }
    }

    /// From the belief of the `look` alone.
    fn combined(self, look: &Scene, earlier: &Scene, given: &PlanOptions) -> Self {
        let levelled = leeway_scene::lift::levelled(look, earlier);
        let look = levelled.as_ref().unwrap_or(look);
        let mut comparison = Comparison::new(earlier, look);
        if let Some(part) = given.part {
            comparison.settle(0, part);
        }
        if let Some(sign) = comparison.mismatch() {
            return Self { doubt: Some(PlanReason::OtherFrame(sign)), is_anchored: false, ..self };
        }
        if let Some((likeliest, rival)) = comparison.rivals(0).filter(|_| given.part.is_none()) {
            let options = PlanOptions { part: Some(likeliest), ..self.options };
            let doubt = Some(PlanReason::AmbiguousPart { likeliest, rival });
            return Self { options, seen_as: Some(likeliest), doubt, is_anchored: false, ..self };
        }

        let planned = &earlier.parts[0];
        let seen_as = given.part.or(comparison.counterpart(0));
        // A part of the same kind that the plan didn't know may be its own, which the first look placed far off.
        let may_be_planned = |nearest: usize| {
            look.parts[nearest].kind == planned.kind && comparison.place_when_fused(nearest) >= earlier.parts.len()
        };
        if seen_as.is_none() && self.seen_as.is_some_and(may_be_planned) {
            return Self { doubt: Some(PlanReason::OtherHandle), is_anchored: false, ..self };
        }
        let index = seen_as.map_or(0, |seen_as| comparison.place_when_fused(seen_as));
        // A photo's handle is often that far off, and the pairing has allowed for its errors.
        let is_far = |seen: &Part| {
            DVec3::from(planned.handle).distance(seen.handle.into()) > SAME_HANDLE && !earlier.is_plain_photo()
        };
        let doubt = match seen_as.map(|seen_as| &look.parts[seen_as]) {
            None => Some(PlanReason::PartNotSeen),
            Some(seen) if index != 0 || is_far(seen) => Some(PlanReason::OtherHandle),
            Some(seen) => conflict((planned.kind, planned.kind_source), seen, given),
        };
        // The plan's kind stays, so that the same look meets the same conflict again.
        let kind = given.kind.or((doubt == Some(PlanReason::ConflictingKind)).then_some(planned.kind));
        let mut scene = comparison.fused(kind.map(|kind| (index, kind)));
        let mut place = index;
        // A part that only a photo shows would be an obstacle in the wrong place.
        if earlier.is_plain_photo() && !scene.is_plain_photo() {
            for other in (1..earlier.parts.len()).rev().filter(|&other| comparison.counterpart(other).is_none()) {
                scene.parts.remove(other);
                place -= usize::from(other < index);
            }
        }
        Self {
            scene: Cow::Owned(scene),
            options: PlanOptions { part: Some(place), kind, ..self.options },
            seen_as,
            doubt,
            is_anchored: seen_as.is_some() && index < earlier.parts.len(),
        }
    }
}

/// For a plan that knows only its part's handle and kind.
fn doubt_without_scene(look: &Scene, index: usize, parked: &Parked, given: &PlanOptions) -> Option<PlanReason> {
    let target = parked.target?;
    let seen = &look.parts[index];
    if parked.is_for_another(seen) {
        return Some(PlanReason::OtherHandle);
    }
    let bound = MIN_RIVAL_DISTANCE * target.distance(seen);
    let is_rival = |&other: &usize| other != index && target.distance(&look.parts[other]) < bound;
    match (0..look.parts.len()).find(is_rival).filter(|_| given.part.is_none()) {
        Some(rival) => Some(PlanReason::AmbiguousPart { likeliest: index, rival: Some(rival) }),
        None => conflict((target.kind, target.kind_source), seen, given),
    }
}

/// The plan and the look were each given a kind, those differ, and this call doesn't choose.
fn conflict((kind, source): (Kind, KindSource), seen: &Part, given: &PlanOptions) -> Option<PlanReason> {
    let are_given = [source, seen.kind_source] == [KindSource::Given; 2];
    (are_given && kind != seen.kind && given.kind.is_none()).then_some(PlanReason::ConflictingKind)
}
