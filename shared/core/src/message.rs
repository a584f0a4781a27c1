//! How an error is told to each kind of user.

use serde::Serialize;

/// The interface through which a user meets Leeway. Each spells an option in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skin {
    /// The Rust library: `min_success`.
    Rust,
    /// The command line: `min-success` after two dashes.
    Command,
    /// The HTTP API's query: `min-success`.
    Route,
    /// The JavaScript library: `minSuccess`.
    JavaScript,
    /// The Python package: `min_success=1`.
    Python,
    /// The page, whose visitor knows no option's name: its control's label, or else `min success`.
    Page,
}

impl Skin {
    /// An option's name, from its kebab-case form.
    pub fn option(self, name: &str) -> String {
        match self {
            Self::Rust => format!("`{}`", name.replace('-', "_")),
            Self::Python => format!("`{}`", python_argument(name)),
            Self::Command => format!("--{name}"),
            Self::Route => name.into(),
            Self::Page => page_control(name).map_or_else(|| name.replace('-', " "), Into::into),
            Self::JavaScript => name.split('-').enumerate().fold(String::new(), |mut camel, (place, word)| {
                let (initial, rest) = word.split_at(usize::from(place > 0).min(word.len()));
                camel += &initial.to_ascii_uppercase();
                camel + rest
            }),
        }
    }

    /// An option with a value, as a user would give it.
    pub fn setting(self, name: &str, value: impl std::fmt::Display) -> String {
        let separator = match self {
            Self::Page if page_control(name).is_some() => return format!("“{value}” under {}", self.option(name)),
            Self::Command | Self::Page => " ",
            Self::Route => "=",
            Self::Rust | Self::JavaScript => ": ",
            Self::Python => {
                let value = value.to_string();
                let is_number = value.bytes().all(|letter| b"-.0123456789".contains(&letter));
                let quote = if is_number { "" } else { "\"" };
                return format!("{}={quote}{value}{quote}", python_argument(name));
            }
        };
        format!("{}{separator}{value}", self.option(name))
    }
}

/// What the page calls the control that sets an option.
fn page_control(name: &str) -> Option<&'static str> {
    Some(match name {
        "category-ids" => "“The results' class numbers”",
        "class-map" => "“Names that differ”",
        "current-threshold" => "“Your threshold today”",
        "group-by" => "“Frames of one video”",
        "iou" => "IoU",
        "missing-labels" => "“An image with no label file”",
        "missing-results" => "“An image with no result”",
        "per-class" => "“in each class”",
        _ => return None,
    })
}

/// A word that Python reserves takes an underscore.
fn python_argument(name: &str) -> String {
    match name {
        "detections" => "results".into(),
        "from" | "lambda" => format!("{name}_"),
        _ => name.replace('-', "_"),
    }
}

/// A typed error, note or reason.
pub trait Explain {
    /// Its kind in snake case, which stays the same in later releases.
    fn code(&self) -> &'static str;

    /// Its sentence for a user of this skin.
    fn sentence(&self, skin: Skin) -> String;

    /// Whether an option is at fault, and not a file.
    fn is_wrong_call(&self) -> bool {
        false
    }

    /// Its code and its sentence.
    fn message(&self, skin: Skin) -> Message {
        Message { code: self.code(), text: self.sentence(skin) }
    }
}

/// A sentence for people, with its code for programs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Message {
    /// See [`Explain::code`].
    pub code: &'static str,
    /// The sentence, which may be reworded in any release.
    pub text: String,
}

/// Lists a crate's error types, which implement [`Explain`]. They get `Display` and `Error` in the words of
/// [`Skin::Rust`], and the crate gets `explained`, by which another skin finds them in a chain of errors.
#[macro_export]
macro_rules! explained_errors {
    ($($(#[$condition:meta])* $error:ty),* $(,)?) => {
        $(
            $(#[$condition])*
            impl std::fmt::Display for $error {
                fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                    f.write_str(&$crate::message::Explain::sentence(self, $crate::message::Skin::Rust))
                }
            }

            $(#[$condition])*
            impl std::error::Error for $error {}
        )*

        /// The error as one that each skin can word, if it is this crate's.
        pub fn explained<'a>(error: &'a (dyn std::error::Error + 'static)) -> Option<&'a dyn $crate::message::Explain> {
            $(
                $(#[$condition])*
                if let Some(own) = error.downcast_ref::<$error>() {
                    return Some(own);
                }
            )*
            None
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_skin_spells_an_option_its_own_way() {
        let skins = [Skin::Rust, Skin::Command, Skin::Route, Skin::JavaScript, Skin::Page];
        let expected = ["`min_success`: 1", "--min-success 1", "min-success=1", "minSuccess: 1", "min success 1"];
        assert_eq!(skins.map(|skin| skin.setting("min-success", 1)), expected);
    }

    #[test]
    fn a_setting_is_valid_python() {
        assert_eq!(Skin::Python.setting("lambda", 0.5), "lambda_=0.5");
        assert_eq!(Skin::Python.setting("category-ids", "from-0"), r#"category_ids="from-0""#);
    }
}
