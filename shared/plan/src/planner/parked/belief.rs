//! What a parked robot believes: its new look, with what the earlier plan's scene knew.

use std::borrow::Cow;

use leeway_scene::Scene;
use leeway_scene::fuse::Comparison;

use crate::answer::{Parked, PlanReason};
use crate::options::PlanOptions;

/// The scene to plan in.
pub(super) struct Belief<'a> {
    pub scene: Cow<'a, Scene>,
    /// With the part's place in `scene`.
    pub options: PlanOptions,
    /// The part's place in the new look.
    pub seen_as: usize,
    /// Why the new look may not be of the plan's part.
    pub doubt: Option<PlanReason>,
    /// Whether the look is known to be in the plan's frame, so that a later one may build on it.
    pub is_anchored: bool,
}

impl<'a> Belief<'a> {
    /// A `look` that has no such part is left as it is, for the planner to refuse.
    pub fn new(look: &'a Scene, parked: &Parked, given: PlanOptions) -> Self {
        let options = parked.options(look, given.clone());
        let nearest = options.part.unwrap_or(0);
        let other_handle = |index: usize| {
            look.parts.get(index).is_some_and(|part| parked.is_for_another(part)).then_some(PlanReason::OtherHandle)
        };
        let alone = Self {
            scene: Cow::Borrowed(look),
            options,
            seen_as: nearest,
            doubt: other_handle(nearest),
            is_anchored: true,
        };
        let Some(earlier) = parked.scene.as_ref().filter(|_| nearest < look.parts.len()) else { return alone };

        let comparison = Comparison::new(earlier, look);
        let planned = comparison.counterpart(0);
        let seen_as = given.part.or(planned).unwrap_or(nearest);
        let doubt = if planned == Some(seen_as) { other_handle(seen_as) } else { Some(PlanReason::OtherHandle) };
        if let Some(sign) = comparison.mismatch() {
            return Self { doubt: Some(PlanReason::OtherFrame(sign)), is_anchored: false, ..alone };
        }
        let index = comparison.place_when_fused(seen_as);
        Self {
            scene: Cow::Owned(comparison.fused(given.kind.map(|kind| (index, kind)))),
            options: PlanOptions { part: Some(index), kind: given.kind, ..alone.options },
            seen_as,
            doubt,
            is_anchored: index < earlier.parts.len(),
        }
    }
}
