//! Parts of sentences that errors of labels and of results share.

use std::fmt;

use leeway_core::message::Skin;

/// A convention for boxes that COCO's `[left, top, width, height]` in pixels is mistaken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoxFormat {
    /// Shares of the image's size.
    Normalised,
    /// `xyxy`.
    Corners,
    /// `cxcywh`.
    Centred,
}

impl fmt::Display for BoxFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Normalised => "shares of the image, from 0 to 1",
            Self::Corners => "corners, [left, top, right, bottom]",
            Self::Centred => "a centre and a size",
        })
    }
}

/// What the JSON parser couldn't read, with the likely cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JsonFault {
    /// The parser's own message.
    reason: String,
    /// `NaN` or `Infinity`, which Python writes and JSON lacks, if the parser stopped at one.
    non_finite: Option<&'static str>,
    is_cut_off: bool,
}

impl JsonFault {
    pub(crate) fn new(json: &str, error: &serde_json::Error) -> Self {
        let line = json.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
        let non_finite = ["NaN", "Infinity"].into_iter().find(|word| rest.starts_with(word));
        Self { reason: error.to_string(), non_finite, is_cut_off: error.is_eof() }
    }
}

impl fmt::Display for JsonFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)?;
        match self.non_finite {
            Some(word) => write!(f, " ({word} is not a number that JSON has)"),
            None if self.is_cut_off => f.write_str(" (the file is empty or cut off)"),
            None => Ok(()),
        }
    }
}

/// A sentence that holds no name of the user's, for a skin. The page says what a field holds, in place of its name.
pub(crate) fn plain(skin: Skin, sentence: impl fmt::Display) -> String {
    const WORDS: [(&str, &str); 9] = [
        ("missing field ", "it has no "),
        ("category_name", "class name"),
        ("category_id", "class"),
        ("image_id", "image"),
        ("file_name", "file name"),
        ("shape_type", "kind of shape"),
        ("bbox_relative", "box"),
        ("bbox", "box"),
        ("`", ""),
    ];
    let words = if skin == Skin::Page { &WORDS[..] } else { &[] };
    words.iter().fold(sentence.to_string(), |text, (field, word)| text.replace(field, word))
}

/// The parser's message, for JSON that is not a whole file of the user's, where a line and column would mislead.
pub fn without_position(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(reason, _)| reason).into()
}

/// The first names, for a message.
pub fn list(names: &[String]) -> String {
    const SHOWN: usize = 12;
    let more = if names.len() > SHOWN { format!(" and {} more", names.len() - SHOWN) } else { String::new() };
    format!("{}{more}", names[..names.len().min(SHOWN)].join(", "))
}
