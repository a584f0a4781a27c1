//! Applies a profile to results whose category ids are numbered otherwise than those that it was fitted on.

use leeway_core::json_scalar::Id;
use leeway_gate::profile::Profile;

use super::file::Results;
use super::vocabulary::Pairing;
use crate::error::LabelError;
use crate::labels::Labels;
use crate::numbering::Numbering;

/// The profile that reads these results' ids as `pairing` says, just as [`for_measuring`](super::for_measuring) would.
/// With no labels, the profile's own classes and ids stand for theirs.
#[cfg_attr(target_family = "wasm", inline)]
pub fn renumbered(
    mut profile: Profile,
    mut results: Results,
    labels: Option<&Labels>,
    pairing: &Pairing,
) -> Result<Profile, LabelError> {
    let vocabulary = results.conform(&profile)?;
    let (class_ids, classes) =
        vocabulary.ids.iter().map(|(id, &class)| (id.clone(), vocabulary.classes[class].clone())).unzip();
    let own = Labels { classes, class_ids, ..Labels::default() };
    // Ids that it was fitted on and that start at 0 have had their one taken off already.
    let is_used = |&class: &usize| profile.evidence.rows.iter().any(|row| row.class as usize == class);
    let counts_from_0 = labels.is_none() && vocabulary.ids.get(&Id::Whole(0)).is_some_and(is_used);
    let numbering = pairing.numbering.filter(|&numbering| numbering != Numbering::Less1 || !counts_from_0);
    let pairing = Pairing { numbering, ..pairing.clone() };
    let vocabulary = vocabulary.renumbered(&results, labels.unwrap_or(&own), &pairing)?;
    if let Some(kind) = &mut profile.results {
        kind.has_names = vocabulary.has_names;
        kind.category_ids = vocabulary.ids.into_iter().collect();
    }
    Ok(profile)
}
