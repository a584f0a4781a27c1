//! Pairs the labels' classes with a detector's, by name.

use leeway_core::bbox::BBox;
use leeway_core::json_scalar::Id;
use leeway_gate::class_names::plain_name;

use super::{ANY_CLASS, LabelError, Object, Role, list, rows};

/// A user's pairs of a label's name and a detector's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ClassMap(Vec<[String; 2]>);

impl ClassMap {
    /// Reads `Pedestrian=person,Van=car`, the same with one pair a line, or a JSON object of such pairs.
    #[cfg_attr(target_family = "wasm", inline)]
    pub fn parse(text: &str) -> Result<Self, LabelError> {
        if text.trim_start().starts_with('{') {
            let pairs: std::collections::BTreeMap<String, Id> =
                serde_json::from_str(text).map_err(|why| LabelError(format!("the class map can't be read: {why}")))?;
            return Ok(Self(pairs.into_iter().map(|(label, class)| [label, class.to_string()]).collect()));
        }
        let pairs = rows(&text.replace(',', "\n"), |words| {
            let pair = words.join(" ");
            Ok(pair.split_once('=').map(|(label, class)| [label, class].map(|name| name.trim().to_owned())).ok_or(pair))
        })?;
        let pairs: Result<_, String> = pairs.into_iter().collect();
        pairs
            .map(Self)
            .map_err(|pair| LabelError(format!("the class map takes pairs such as Pedestrian=person, not `{pair}`")))
    }

    /// The pairs of a whole number and one of these labels.
    pub(crate) fn ids<'a>(&'a self, labels: &'a [String]) -> impl Iterator<Item = (Id, String)> + 'a {
        let read = |label: &String, id: &String| {
            Some((id.as_str().into(), labels[place_of(labels, label)?].clone()))
                .filter(|(id, _)| matches!(id, Id::Whole(_)))
        };
        self.0.iter().filter_map(move |[left, right]| read(left, right).or_else(|| read(right, left)))
    }
}

/// What becomes of the objects with one label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fate {
    Class(usize),
    /// A region to ignore, for every class.
    Ignore,
    /// The detector has no class for them.
    Unknown,
}

/// The labels' classes in a detector's terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassMatch {
    fates: Vec<Fate>,
    /// For each of the detector's classes, whether the labels cover it.
    pub labelled: Vec<bool>,
}

/// The place of a name among `classes`, whatever its case.
pub fn place_of(classes: &[String], name: &str) -> Option<usize> {
    let name = plain_name(name);
    classes.iter().position(|class| plain_name(class) == name)
}

impl ClassMatch {
    /// `class_of` places a name among the detector's `classes`. The map comes first, and a pair may stand either way round.
    pub fn new(
        labels: &[String],
        classes: &[String],
        class_of: impl Fn(&str) -> Option<usize>,
        map: &ClassMap,
    ) -> Result<Self, LabelError> {
        let mut fates: Vec<Fate> =
            labels.iter().map(|name| class_of(name).map_or(Fate::Unknown, Fate::Class)).collect();
        let fate =
            |name: &str| class_of(name).map(Fate::Class).or((plain_name(name) == "ignore").then_some(Fate::Ignore));
        for [left, right] in &map.0 {
            let read = |label: &String, class: &String| {
                Some((plain_name(label), fate(class)?)).filter(|_| place_of(labels, label).is_some())
            };
            match read(left, right)
                .or_else(|| read(right, left).filter(|_| fate(right).is_none() || fate(right) == fate(left)))
            {
                Some((label, fate)) => {
                    labels
                        .iter()
                        .zip(&mut fates)
                        .filter(|(name, _)| plain_name(name) == label)
                        .for_each(|(_, own)| *own = fate);
                }
                // One map serves many sets of labels, of which some lack a class.
                None if fate(right).is_some() => {}
                None => {
                    return Err(LabelError(format!(
                        "the class map has {left}={right}, but the detector has no class `{right}`; it has {}",
                        list(classes)
                    )));
                }
            }
        }
        let labelled = (0..classes.len()).map(|class| fates.contains(&Fate::Class(class))).collect();
        Ok(Self { fates, labelled })
    }

    /// The places of the detector's classes that the labels don't cover.
    pub fn unjudged(&self) -> Vec<usize> {
        (0..self.labelled.len()).filter(|&class| !self.labelled[class]).collect()
    }

    /// The detector's class for one of the labels'.
    pub fn class(&self, label: usize) -> Option<usize> {
        if let Some(&Fate::Class(class)) = self.fates.get(label) { Some(class) } else { None }
    }

    /// What was left unmatched on each side, in sentences; an error if nothing matches.
    pub fn notes(&self, labels: &[String], classes: &[String]) -> Result<Vec<String>, LabelError> {
        if !self.labelled.contains(&true) {
            return Err(LabelError(format!(
                "none of the labels' classes ({}) is one of the detector's ({}); pair them with --class-map LABEL=CLASS,...",
                list(labels),
                list(classes)
            )));
        }
        let unknown: Vec<&String> =
            labels.iter().zip(&self.fates).filter(|pair| *pair.1 == Fate::Unknown).map(|pair| pair.0).collect();
        let unlabelled: Vec<&String> =
            classes.iter().zip(&self.labelled).filter(|pair| !pair.1).map(|pair| pair.0).collect();
        let notes = [
            (unknown, "The detector has no class for these labels (--class-map pairs them), which are left out"),
            (
                unlabelled,
                "The labels lack these classes of the detector, whose boxes count as neither correct nor false",
            ),
        ];
        let notes = notes.into_iter().filter(|(names, _)| !names.is_empty());
        Ok(notes
            .map(|(names, what)| format!("{what}: {}.", names.into_iter().cloned().collect::<Vec<_>>().join(", ")))
            .collect())
    }

    /// One image's objects in the detector's classes, and the boxes of those that it has no class for.
    pub fn translate(&self, objects: &[Object]) -> (Vec<Object>, Vec<BBox>) {
        let (mut known, mut unknown) = (Vec::new(), Vec::new());
        for object in objects {
            match self.fates.get(object.class).copied().unwrap_or(Fate::Ignore) {
                Fate::Class(class) => known.push(Object { class, ..*object }),
                Fate::Ignore => known.push(Object { class: ANY_CLASS, role: Role::Crowd, ..*object }),
                Fate::Unknown => unknown.push(object.bbox),
            }
        }
        (known, unknown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matched(map: &str) -> Result<(Vec<Fate>, Vec<String>), LabelError> {
        let labels = ["Car", "Pedestrian", "Misc", "Tram"].map(String::from);
        let classes = ["person", "car", "dog"].map(String::from);
        let matched = ClassMatch::new(&labels, &classes, |name| place_of(&classes, name), &ClassMap::parse(map)?)?;
        Ok((matched.fates.clone(), matched.notes(&labels, &classes)?))
    }

    #[test]
    fn every_spelling_of_a_map_pairs_the_same_classes() {
        for map in [
            "Pedestrian=person,misc=ignore,dog=car",
            "PERSON = pedestrian\r\n\r\nMisc=ignore",
            r#"{"Pedestrian": "person", "Misc": "ignore"}"#,
        ] {
            let (fates, notes) = matched(map).unwrap();
            assert_eq!(fates, [Fate::Class(1), Fate::Class(0), Fate::Ignore, Fate::Unknown], "{map}");
            assert!(notes[0].ends_with(": Tram.") && notes[1].ends_with(": dog."), "{notes:?}");
        }
        assert!(matched("Tram=trian").unwrap_err().0.contains("`trian`"));
        assert!(matched("Tram").unwrap_err().0.contains("pairs such as"));
    }
}
