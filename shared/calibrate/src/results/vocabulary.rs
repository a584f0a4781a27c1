//! What a results file's category ids stand for.

use std::collections::BTreeMap;

use leeway_core::json_scalar::Id;
use leeway_gate::class_names::{COCO_CLASSES, plain_name};
use leeway_gate::matching::Matching;

use super::file::{ResultCategory, Results};
use super::overlaps::ClassOverlaps;
use crate::error::ResultsError;
use crate::id_shift::shifted_ids;
use crate::labels::{ClassMap, ClassMatch, Labels, NameIndex, Units};
use crate::notes::InputNote;
use crate::numbering::Numbering;

/// How results are paired with labels.
#[derive(Clone, Debug, Default)]
pub struct Pairing {
    /// What the category ids count; `None` for the labels' own ids.
    pub numbering: Option<Numbering>,
    /// Names that differ.
    pub class_map: ClassMap,
    /// Of boxes with objects.
    pub matching: Matching,
}

impl Numbering {
    /// Each id's class name under this numbering.
    fn names(self, labels: &Labels) -> Vec<(Id, String)> {
        let from = |first: i64| (first..).map(Id::Whole);
        let coco = COCO_CLASSES.iter().map(|(_, name)| name.to_string());
        match self {
            Self::Labels => labels.class_ids.iter().cloned().zip(labels.classes.clone()).collect(),
            Self::From0 => from(0).zip(labels.classes.clone()).collect(),
            Self::From1 => from(1).zip(labels.classes.clone()).collect(),
            Self::Less1 => {
                let less =
                    |(id, name)| if let Id::Whole(id @ 1..) = id { Some((Id::Whole(id - 1), name)) } else { None };
                Self::Labels.names(labels).into_iter().filter_map(less).collect()
            }
            Self::Coco80 => from(0).zip(coco).collect(),
            Self::Coco91 => COCO_CLASSES.iter().map(|&(id, _)| Id::Whole(id as i64)).zip(coco).collect(),
        }
    }
}

/// A detector's class names, and each category id's place among them.
#[derive(Clone, Debug, Default)]
pub(super) struct Vocabulary {
    pub classes: Vec<String>,
    pub ids: BTreeMap<Id, usize>,
    /// Whether the names are the results' own.
    pub has_names: bool,
}

impl Vocabulary {
    /// A category that `names` lacks goes by its own name, or else by its id.
    fn new(names: Vec<(Id, String)>, categories: &[ResultCategory]) -> Self {
        let own = categories
            .iter()
            .map(|ResultCategory { id, name }| (id.clone(), name.clone().unwrap_or_else(|| id.to_string())));
        let mut names = BTreeMap::from_iter(names);
        for (id, name) in own {
            names.entry(id).or_insert(name);
        }
        let mut vocabulary = Self::default();
        let mut places = BTreeMap::new();
        for (id, name) in names {
            let place = *places.entry(plain_name(&name)).or_insert_with(|| {
                vocabulary.classes.push(name);
                vocabulary.classes.len() - 1
            });
            vocabulary.ids.insert(id, place);
        }
        vocabulary
    }

    /// An id that the map pairs with a label takes that label's name, whatever the numbering says.
    fn under(numbering: Numbering, categories: &[ResultCategory], labels: &Labels, map: &ClassMap) -> Self {
        let is_category = |id: &Id| categories.iter().any(|category| category.id == *id);
        let mapped: Vec<(Id, String)> =
            map.ids(&labels.classes).into_iter().filter(|(id, _)| is_category(id)).collect();
        let taken = NameIndex::new(&Vec::from_iter(mapped.iter().map(|(_, name)| name.clone())));
        let mut names = numbering.names(labels);
        names.retain(|(_, name)| !taken.has(name));
        Self::new([names, mapped].concat(), categories)
    }

    /// A profile's classes, for results whose ids the user says are numbered otherwise than those that it was fitted on.
    pub fn renumbered(mut self, results: &Results, labels: &Labels, pairing: &Pairing) -> Result<Self, ResultsError> {
        let index = NameIndex::new(&self.classes);
        if let Some(numbering) = pairing.numbering {
            let Self { classes, ids, .. } = Self::under(numbering, &results.categories, labels, &pairing.class_map);
            let ids = ids.into_iter().filter_map(|(id, own)| Some((id, index.place(&classes[own])?)));
            return Ok(Self { ids: ids.collect(), has_names: false, ..self });
        }
        let pairs = pairing.class_map.ids(&labels.classes).into_iter();
        let pairs: Vec<(Id, usize)> = pairs.filter_map(|(id, name)| Some((id, index.place(&name)?))).collect();
        let unmapped = results.categories.iter().filter(|category| pairs.iter().all(|pair| pair.0 != category.id));
        let in_use: Vec<usize> = unmapped.filter_map(|category| self.ids.get(&category.id).copied()).collect();
        // A pair gives a class another id only if its old one is free. Otherwise it makes one class of two labels.
        let is_free = |class: usize| !in_use.contains(&class);
        let is_confirmed = |id: &Id| pairs.iter().any(|pair| pair.0 == *id && self.ids.get(id) == Some(&pair.1));
        let moved: Vec<(Id, usize)> =
            pairs.iter().filter(|(id, class)| is_free(*class) && !is_confirmed(id)).cloned().collect();
        self.ids.extend(moved);
        self.check_ids(results).map(|()| self)
    }

    /// Refuses unnamed ids of which some lie outside a profile's, and nearly all would fit under another numbering.
    pub fn check_ids(&self, results: &Results) -> Result<(), ResultsError> {
        let mut rows = vec![0; results.categories.len()];
        results.rows.iter().for_each(|row| rows[row.candidate.class] += 1);
        let unnamed = results.categories.iter().zip(rows).filter_map(|(category, rows)| match category {
            &ResultCategory { id: Id::Whole(id), name: None } => Some((id, rows)),
            _ => None,
        });
        let all = results.rows.len();
        let shifted = shifted_ids(&unnamed.collect::<Vec<_>>(), all, |id| self.ids.contains_key(&Id::Whole(id)));
        shifted.map_or(Ok(()), |(shift, outside)| Err(ResultsError::IdsShiftedFromProfile { outside, all, shift }))
    }

    /// Names win where the results have them. Else the ids are the labels' own, and are refused if the boxes show
    /// another numbering. That one is taken, with a note, if either side's format leaves the numbering open: labels
    /// with no ids, YOLO's labels, or results that look like Ultralytics', whose `usual` numbering wins a tie.
    pub fn choose(
        categories: &[ResultCategory],
        labels: &Labels,
        overlaps: &ClassOverlaps,
        pairing: &Pairing,
        usual: Option<Numbering>,
    ) -> Result<(Self, Option<InputNote>), ResultsError> {
        let under = |numbering: Numbering| Self::under(numbering, categories, labels, &pairing.class_map);
        if let Some(numbering) = pairing.numbering {
            return Ok((under(numbering), None));
        }
        if categories.iter().all(|category| category.name.is_some()) {
            // A detector that numbers and names its classes as the labels do knows the others too, and missed them.
            let mut theirs = Numbering::Labels.names(labels);
            let is_theirs = |own: &ResultCategory| {
                theirs
                    .iter()
                    .any(|(id, name)| *id == own.id && own.name.as_deref().map(plain_name) == Some(plain_name(name)))
            };
            theirs.truncate(if categories.iter().all(is_theirs) { theirs.len() } else { 0 });
            let mut vocabulary = Self { has_names: true, ..Self::new(theirs, categories) };
            vocabulary.add_undetected(categories, labels, overlaps, &pairing.class_map);
            return Ok((vocabulary, None));
        }
        let agreeing = |numbering: Numbering| {
            let vocabulary = under(numbering);
            let matched =
                ClassMatch::new(&labels.classes, &vocabulary.classes, vocabulary.class_finder(), &pairing.class_map);
            (numbering, matched.map_or(0, |matched| overlaps.agreeing(&vocabulary.places(categories), &matched)))
        };
        let counts = Numbering::ALL.map(agreeing);
        let usual_count = counts.into_iter().find(|&(numbering, _)| Some(numbering) == usual);
        let is_own = |usual: Numbering| usual.names(labels) == Numbering::Labels.names(labels);
        let (expected, own) =
            usual_count.filter(|&(usual, count)| count >= counts[0].1.max(1) && !is_own(usual)).unwrap_or(counts[0]);
        let is_yolo = labels.images.iter().any(|image| image.units == Units::Shares);
        let taken = |numbering| {
            (under(numbering), (numbering != Numbering::Labels).then_some(InputNote::NumberingInferred { numbering }))
        };
        let total = overlaps.total();
        let (best, most) = counts.into_iter().rev().max_by_key(|&(_, count)| count).unwrap_or(counts[0]);
        if most < own + (total / 50).max(5) || 2 * most < total {
            Ok(taken(expected))
        } else if labels.class_ids.is_empty() || is_yolo || usual.is_some() {
            Ok(taken(best))
        } else {
            Err(ResultsError::IdsShiftedFromLabels { agreeing: own, all: total, best: most, numbering: best })
        }
    }

    /// Adds the labels' classes that no row names. The detector may only have missed them, and a later row of such a name
    /// must be judged, or the boxes that a budget counts would go unkept.
    ///
    /// A label stays out if the detector seems to have another name for it: the class map pairs it, no name is common to
    /// both sides, or its objects lie under boxes of a class that the labels lack.
    fn add_undetected(
        &mut self,
        categories: &[ResultCategory],
        labels: &Labels,
        overlaps: &ClassOverlaps,
        map: &ClassMap,
    ) {
        let [labelled, mapped] = [NameIndex::new(&labels.classes), map.names()];
        let is_labelled = |name: &String| labelled.has(name) || mapped.has(name);
        if !self.classes.iter().any(is_labelled) {
            return;
        }
        let is_foreign: Vec<bool> = categories.iter().map(|category| !category.name.iter().any(is_labelled)).collect();
        let is_known: Vec<bool> =
            labels.classes.iter().map(String::as_str).map(self.class_finder()).map(|class| class.is_some()).collect();
        let mut added = BTreeMap::new();
        for (label, name) in labels.classes.iter().enumerate() {
            if !is_known[label]
                && !mapped.has(name)
                && !overlaps.lies_under(label, &is_foreign)
                && added.insert(plain_name(name), label).is_none()
            {
                self.classes.push(name.clone());
            }
        }
    }

    /// Makes sure that id 0 has a class. Later text results are then never taken for a shift of these.
    pub fn count_from_0(&mut self) {
        self.ids.entry(Id::Whole(0)).or_insert_with(|| {
            self.classes.push("0".into());
            self.classes.len() - 1
        });
    }

    /// Gives the class with a name, or else with that id.
    pub fn class_finder(&self) -> impl Fn(&str) -> Option<usize> {
        let index = NameIndex::new(&self.classes);
        move |name| index.place(name).or_else(|| self.ids.get(&name.into()).copied())
    }

    /// Each category's class, by its name or else by its id. Each unknown one gets a number of its own,
    /// past the classes.
    pub fn places(&self, categories: &[ResultCategory]) -> Vec<usize> {
        let index = NameIndex::new(&self.classes);
        let place = |(place, ResultCategory { id, name }): (usize, &ResultCategory)| {
            let named = name.as_ref().and_then(|name| index.place(name));
            named
                .or_else(|| self.ids.get(id).copied().filter(|_| !self.has_names || name.is_none()))
                .unwrap_or(self.classes.len() + place)
        };
        categories.iter().enumerate().map(place).collect()
    }
}
