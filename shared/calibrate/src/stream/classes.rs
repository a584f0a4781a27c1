//! Places a frame's class ids among a profile's classes.
//!
//! One detector often has two numberings: Ultralytics counts from 0 in its loop, and from 1, or in COCO's 91 ids, in the
//! results that it saves. So a name decides wherever there is one.

use std::collections::BTreeMap;

use leeway_core::json_scalar::Id;
use leeway_gate::class_names::plain_name;
use leeway_gate::profile::results_kind::ResultsKind;

/// A profile's classes, by name and by id.
pub struct Classes {
    by_name: BTreeMap<String, usize>,
    by_id: BTreeMap<i64, usize>,
    /// Whether the names are the detector's own, so that any other name is another class.
    has_names: bool,
}

/// The same under one frame's names.
pub struct Named<'a> {
    classes: &'a Classes,
    /// Each named id's class.
    places: BTreeMap<i64, Option<usize>>,
    /// Whether a known name has another id than the profile has for it. No id is then trusted.
    is_renumbered: bool,
}

impl Classes {
    pub fn new(names: &[String], kind: &ResultsKind) -> Self {
        let whole = |(id, class): &(Id, usize)| if let &Id::Whole(id) = id { Some((id, *class)) } else { None };
        Self {
            by_name: names.iter().enumerate().rev().map(|(class, name)| (plain_name(name), class)).collect(),
            by_id: kind.category_ids.iter().filter_map(whole).collect(),
            has_names: kind.has_names,
        }
    }

    pub fn of_id(&self, id: i64) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    pub fn named(&self, names: &BTreeMap<i64, String>) -> Named<'_> {
        let places: BTreeMap<i64, Option<usize>> =
            names.iter().map(|(&id, name)| (id, self.by_name.get(&plain_name(name)).copied())).collect();
        let is_renumbered = places.iter().any(|(&id, &class)| class.is_some() && class != self.of_id(id));
        Named { classes: self, places, is_renumbered }
    }
}

impl Named<'_> {
    pub fn class_of(&self, id: i64) -> Option<usize> {
        match self.places.get(&id) {
            Some(&Some(class)) => Some(class),
            Some(None) if self.classes.has_names => None,
            _ => self.classes.of_id(id).filter(|_| !self.is_renumbered),
        }
    }

    /// Whether no name says how the ids are numbered.
    pub fn goes_by_ids(&self) -> bool {
        self.places.is_empty() || !self.classes.has_names && self.places.values().all(Option::is_none)
    }
}
