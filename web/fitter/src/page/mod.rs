//! What the page's Calibrate view asks of its worker: to [`sort`] the visitor's files, and to [`run`] on them.

mod dropped;
mod findings;
mod job;
mod kind;
mod labels;
mod sample;
mod sorting;
#[cfg(test)]
mod tests;

use anyhow::{Result, anyhow};
use js_sys::{Array, Error, Function, Object, Reflect, Uint8Array};
use leeway_calibrate::labels::ClassMap;
use leeway_core::message::{Explain, Skin};
use leeway_dataset::MissingLabels;
use leeway_report::evaluation;
use leeway_report::role::FileRole;
use wasm_bindgen::prelude::*;

use self::dropped::{Contents, Dropped, InMemory};
use self::job::{Choices, Outcome};
use crate::{no_crop, parse_options, runner};

#[wasm_bindgen]
extern "C" {
    /// The worker's files, each by its place among the paths that come with them.
    pub type Files;

    #[wasm_bindgen(method, catch, js_name = text)]
    fn read_text(this: &Files, place: usize) -> Result<String, Error>;

    #[wasm_bindgen(method, catch, js_name = start)]
    fn read_start(this: &Files, place: usize, bytes: usize) -> Result<Vec<u8>, Error>;

    #[wasm_bindgen(method)]
    fn size(this: &Files, place: usize) -> f64;
}

impl Contents for Files {
    fn text(&self, place: usize) -> Result<String> {
        self.read_text(place).map_err(|why| anyhow!(String::from(why.message())))
    }

    fn start(&self, place: usize, bytes: usize) -> Result<Vec<u8>> {
        self.read_start(place, bytes).map_err(|why| anyhow!(String::from(why.message())))
    }

    fn length(&self, place: usize) -> u64 {
        self.size(place) as u64
    }
}

/// The error with all of its causes, in the page's words.
fn sentence(error: &anyhow::Error) -> String {
    let links =
        error.chain().map(|link| explained(link).map_or_else(|| link.to_string(), |it| it.sentence(Skin::Page)));
    Vec::from_iter(links.filter(|link| !link.is_empty())).join(": ")
}

fn explained<'a>(link: &'a (dyn std::error::Error + 'static)) -> Option<&'a dyn Explain> {
    leeway_calibrate::explained(link).or(leeway_dataset::explained(link)).or(leeway_gate::explained(link))
}

fn object(fields: &[(&str, JsValue)]) -> Object {
    let object = Object::new();
    fields.iter().for_each(|(name, value)| drop(Reflect::set(&object, &(*name).into(), value)));
    object
}

fn array(texts: &[String]) -> JsValue {
    Array::from_iter(texts.iter().map(JsValue::from)).into()
}

/// Tells files apart by their content. It gives the `roles`, and a `refusal` if some file can't be used.
#[wasm_bindgen]
pub fn sort(paths: Vec<String>, files: &Files) -> Object {
    let (roles, refusal) = sorting::sort(&paths, files);
    let roles = Vec::from_iter(roles.into_iter().map(|role| role as u8));
    object(&[("roles", Uint8Array::from(&roles[..]).into()), ("refusal", refusal.into())])
}

/// Fits, measures or filters, as the files' roles allow. With no file it takes a made-up detector's.
#[wasm_bindgen]
pub fn run(
    paths: Vec<String>,
    roles: &[u8],
    files: &Files,
    options: &str,
    class_map: &str,
    missing_labels: &str,
    progress: &Function,
) -> Result<Object, Error> {
    let mut options = parse_options(options)?;
    options.class_map = ClassMap::parse(class_map).map_err(|why| Error::new(&why.sentence(Skin::Page)))?;
    let missing_labels = match missing_labels {
        "background" => Some(MissingLabels::Background),
        "skip" => Some(MissingLabels::Skip),
        _ => None,
    };
    let choices = Choices { options, missing_labels };
    let sample = paths.is_empty().then(|| InMemory(sample::files().map(String::into_bytes).into()));
    let dropped = match &sample {
        Some(sample) => {
            Dropped::new(&["labels".into(), "results".into()], &[FileRole::Labels, FileRole::Results], sample)
        }
        None => Dropped::new(&paths, &Vec::from_iter(roles.iter().copied().map(FileRole::of)), files),
    };
    let outcome = job::run(&dropped, &choices, &runner(progress)).map_err(|why| Error::new(&sentence(&why)))?;
    let Outcome { profile, report, rows, kept_rows, counts: [kept, all], warnings, notes } = outcome;
    let report = report.as_ref();
    let findings = report.map(|report| findings::of(&report.evaluation)).unwrap_or_default();
    Ok(object(&[
        ("profile", profile.map(|profile| serde_json::to_string(&profile).unwrap_throw()).into()),
        ("report", report.map(|report| serde_json::to_string(report).unwrap_throw()).into()),
        ("html", report.map(|report| evaluation::html(report, no_crop)).into()),
        ("article", report.map(|report| evaluation::article(report, no_crop)).into()),
        ("style", evaluation::STYLE.into()),
        ("rows", Uint8Array::from(&rows[..]).into()),
        ("keptRows", Uint8Array::from(&kept_rows[..]).into()),
        ("kept", kept.into()),
        ("all", all.into()),
        ("findings", array(&findings)),
        ("warnings", array(&warnings)),
        ("notes", array(&notes)),
    ]))
}
