//! Pairs the labels' classes with a detector's, by name.

use std::collections::BTreeMap;

use leeway_core::bbox::BBox;
use leeway_core::json_scalar::Id;
use leeway_gate::class_names::plain_name;
use serde::Deserialize;

use super::{ANY_CLASS, LabelError, Object, Role, rows};
use crate::notes::InputNote;

/// A user's pairs of a label's name and a detector's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct ClassMap(Vec<[String; 2]>);

impl TryFrom<String> for ClassMap {
    type Error = LabelError;

    fn try_from(text: String) -> Result<Self, LabelError> {
        Self::parse(&text)
    }
}

impl ClassMap {
    /// Reads `Pedestrian=person,Van=car`, the same with one pair a line, or a JSON object of such pairs.
    #[cfg_attr(target_family = "wasm", inline)]
    pub fn parse(text: &str) -> Result<Self, LabelError> {
        if text.trim_start().starts_with('{') {
            let pairs: BTreeMap<String, Id> =
                serde_json::from_str(text).map_err(|why| LabelError::ClassMapNotJson { reason: why.to_string() })?;
            return Ok(Self(pairs.into_iter().map(|(label, class)| [label, class.to_string()]).collect()));
        }
        let pairs = rows(&text.replace(',', "\n"), |words| {
            let pair = words.join(" ");
            Ok(pair.split_once('=').map(|(label, class)| [label, class].map(|name| name.trim().to_owned())).ok_or(pair))
        })?;
        let pairs: Result<_, String> = pairs.into_iter().collect();
        pairs.map(Self).map_err(|entry| LabelError::ClassMapNotPairs { entry })
    }

    /// The names on either side of its pairs.
    pub(crate) fn names(&self) -> NameIndex {
        NameIndex::new(self.0.as_flattened())
    }

    /// The pairs of a whole number and one of these labels.
    pub(crate) fn ids(&self, labels: &[String]) -> Vec<(Id, String)> {
        let index = NameIndex::new(labels);
        let read = |label: &String, id: &String| {
            Some((id.as_str().into(), labels[index.place(label)?].clone())).filter(|(id, _)| matches!(id, Id::Whole(_)))
        };
        self.0.iter().filter_map(|[left, right]| read(left, right).or_else(|| read(right, left))).collect()
    }
}

/// What becomes of the objects with one label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mapping {
    Class(usize),
    /// A region to ignore, for every class.
    Ignore,
    /// The detector has no class for them.
    Unknown,
}

/// The labels' classes in a detector's terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassMatch {
    mappings: Vec<Mapping>,
    /// For each of the detector's classes, whether the labels cover it.
    pub labelled: Vec<bool>,
}

/// The place of a name among `classes`, whatever its case.
pub fn place_of(classes: &[String], name: &str) -> Option<usize> {
    let name = plain_name(name);
    classes.iter().position(|class| plain_name(class) == name)
}

/// [`place_of`] for many names.
pub(crate) struct NameIndex(BTreeMap<String, usize>);

impl NameIndex {
    pub fn new(names: &[String]) -> Self {
        let mut places = BTreeMap::new();
        for (place, name) in names.iter().enumerate() {
            places.entry(plain_name(name)).or_insert(place);
        }
        Self(places)
    }

    pub fn place(&self, name: &str) -> Option<usize> {
        self.0.get(&plain_name(name)).copied()
    }

    pub fn has(&self, name: &str) -> bool {
        self.place(name).is_some()
    }
}

impl ClassMatch {
    /// `class_of` places a name among the detector's `classes`. The map comes first, and a pair may stand either way round.
    pub fn new(
        labels: &[String],
        classes: &[String],
        class_of: impl Fn(&str) -> Option<usize>,
        map: &ClassMap,
    ) -> Result<Self, LabelError> {
        let mut mappings: Vec<Mapping> =
            labels.iter().map(|name| class_of(name).map_or(Mapping::Unknown, Mapping::Class)).collect();
        let mapping = |name: &str| {
            class_of(name).map(Mapping::Class).or((plain_name(name) == "ignore").then_some(Mapping::Ignore))
        };
        let index = NameIndex::new(labels);
        // Labels that differ only in their spelling go by the first of them.
        let firsts: Vec<Option<usize>> = labels.iter().map(|name| index.place(name)).collect();
        for [left, right] in &map.0 {
            let read = |label: &String, class: &String| index.place(label).zip(mapping(class));
            match read(left, right)
                .or_else(|| read(right, left).filter(|_| mapping(right).is_none() || mapping(right) == mapping(left)))
            {
                Some((label, mapping)) => {
                    let alike = firsts.iter().zip(&mut mappings).filter(|(first, _)| **first == Some(label));
                    alike.for_each(|(_, own)| *own = mapping);
                }
                // One map serves many sets of labels, of which some lack a class.
                None if mapping(right).is_some() => {}
                None => {
                    return Err(LabelError::ClassMapUnknownClass {
                        label: left.clone(),
                        class: right.clone(),
                        classes: classes.to_vec(),
                    });
                }
            }
        }
        let mut labelled = vec![false; classes.len()];
        for mapping in &mappings {
            if let &Mapping::Class(class) = mapping
                && class < classes.len()
            {
                labelled[class] = true;
            }
        }
        Ok(Self { mappings, labelled })
    }

    /// The places of the detector's classes that the labels don't cover.
    pub fn unjudged(&self) -> Vec<usize> {
        (0..self.labelled.len()).filter(|&class| !self.labelled[class]).collect()
    }

    /// The detector's class for one of the labels'.
    pub fn class(&self, label: usize) -> Option<usize> {
        if let Some(&Mapping::Class(class)) = self.mappings.get(label) { Some(class) } else { None }
    }

    /// What was left unmatched on each side; an error if nothing matches.
    pub fn notes(&self, labels: &[String], classes: &[String]) -> Result<Vec<InputNote>, LabelError> {
        if !self.labelled.contains(&true) {
            return Err(LabelError::NoCommonClass { labels: labels.to_vec(), classes: classes.to_vec() });
        }
        let unknown: Vec<String> = labels
            .iter()
            .zip(&self.mappings)
            .filter(|pair| *pair.1 == Mapping::Unknown)
            .map(|pair| pair.0.clone())
            .collect();
        let unlabelled: Vec<String> =
            classes.iter().zip(&self.labelled).filter(|pair| !pair.1).map(|pair| pair.0.clone()).collect();
        let mut notes = Vec::new();
        if !unknown.is_empty() {
            notes.push(InputNote::LabelsWithoutClass { labels: unknown });
        }
        if !unlabelled.is_empty() {
            notes.push(InputNote::ClassesWithoutLabels { classes: unlabelled });
        }
        Ok(notes)
    }

    /// One image's objects in the detector's classes, and the boxes of those that it has no class for.
    pub fn translate(&self, objects: &[Object]) -> (Vec<Object>, Vec<BBox>) {
        let mut known = Vec::new();
        let mut unknown = Vec::new();
        for object in objects {
            match self.mappings.get(object.class).copied().unwrap_or(Mapping::Ignore) {
                Mapping::Class(class) => known.push(Object { class, ..*object }),
                Mapping::Ignore => known.push(Object { class: ANY_CLASS, role: Role::Crowd, ..*object }),
                Mapping::Unknown => unknown.push(object.bbox),
            }
        }
        (known, unknown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matched(map: &str) -> Result<(Vec<Mapping>, Vec<InputNote>), LabelError> {
        let labels = ["Car", "Pedestrian", "Misc", "Tram"].map(String::from);
        let classes = ["person", "car", "dog"].map(String::from);
        let matched = ClassMatch::new(&labels, &classes, |name| place_of(&classes, name), &ClassMap::parse(map)?)?;
        Ok((matched.mappings.clone(), matched.notes(&labels, &classes)?))
    }

    #[test]
    fn every_spelling_of_a_map_pairs_the_same_classes() {
        for map in [
            "Pedestrian=person,misc=ignore,dog=car",
            "PERSON = pedestrian\r\n\r\nMisc=ignore",
            r#"{"Pedestrian": "person", "Misc": "ignore"}"#,
        ] {
            let (mappings, notes) = matched(map).unwrap();
            assert_eq!(mappings, [Mapping::Class(1), Mapping::Class(0), Mapping::Ignore, Mapping::Unknown], "{map}");
            let unknown = InputNote::LabelsWithoutClass { labels: vec!["Tram".into()] };
            assert_eq!(notes, [unknown, InputNote::ClassesWithoutLabels { classes: vec!["dog".into()] }]);
        }
        assert!(matched("Tram=trian").unwrap_err().to_string().contains("`trian`"));
        assert!(matched("Tram").unwrap_err().to_string().contains("pairs such as"));
    }
}
