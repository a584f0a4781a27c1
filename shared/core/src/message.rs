//! How an error is told to each kind of user.

use serde::Serialize;

/// The interface through which a user meets Leeway. Each spells an option in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skin {
    /// The Rust library: `min_success`.
    Rust,
    /// The command line: `--min-success`.
    Command,
    /// The HTTP API's query: `min-success`.
    Route,
    /// The JavaScript library: `minSuccess`.
    JavaScript,
    /// The page, whose visitor knows no option's name: `min success`.
    Page,
}

impl Skin {
    /// An option's name, from its kebab-case form.
    pub fn option(self, name: &str) -> String {
        match self {
            Self::Rust => format!("`{}`", name.replace('-', "_")),
            Self::Command => format!("--{name}"),
            Self::Route => name.into(),
            Self::Page => name.replace('-', " "),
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
            Self::Command | Self::Page => " ",
            Self::Route => "=",
            Self::Rust | Self::JavaScript => ": ",
        };
        format!("{}{separator}{value}", self.option(name))
    }
}

/// A typed error, note or reason.
pub trait Explain {
    /// Its kind in snake case, which stays the same in later releases.
    fn code(&self) -> &'static str;

    /// Its sentence for a user of this skin.
    fn sentence(&self, skin: Skin) -> String;

    /// Both.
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

/// Implements `Display` and `Error` for types that implement [`Explain`], in the words of [`Skin::Rust`].
#[macro_export]
macro_rules! explained_error {
    ($($error:ty),+) => {$(
        impl std::fmt::Display for $error {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&$crate::message::Explain::sentence(self, $crate::message::Skin::Rust))
            }
        }

        impl std::error::Error for $error {}
    )+};
}

/// `95.2%`.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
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
}
