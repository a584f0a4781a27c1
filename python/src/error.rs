//! Errors as Python's exceptions, and warnings as it takes them.

use std::io;

use leeway_engine::error::{recognise, sentence};
use leeway_shared::core::message::{Message, Skin};
use pyo3::{PyErr, import_exception};

import_exception!(leeway.errors, LeewayError);
import_exception!(leeway.errors, OptionError);

/// Any error, which is raised in Python's words.
pub struct Raised(PyErr);

pub type Result<T> = std::result::Result<T, Raised>;

/// A warning's code and sentence.
pub type Told = (&'static str, String);

pub fn told(Message { code, text }: Message) -> Told {
    (code, text)
}

impl Raised {
    /// The value of an option can't be read.
    pub fn bad_option(name: &str, why: impl std::fmt::Display) -> Self {
        let (name, why) = (Skin::Python.option(name), why.to_string());
        let text = if why.starts_with(&name) { why } else { format!("{name}: {why}") };
        Self(OptionError::new_err((text, "bad_option")))
    }
}

impl<E: Into<anyhow::Error>> From<E> for Raised {
    fn from(error: E) -> Self {
        let error = error.into();
        let text = sentence(&error, Skin::Python);
        Self(match (error.chain().find_map(recognise), error.root_cause().downcast_ref::<io::Error>()) {
            (Some(cause), _) if cause.is_wrong_call() => OptionError::new_err((text, cause.code())),
            (Some(cause), _) => LeewayError::new_err((text, cause.code())),
            // PyO3 chooses the subclass of `OSError` by the kind.
            (None, Some(cause)) => io::Error::new(cause.kind(), text).into(),
            (None, None) => LeewayError::new_err((text, "failed")),
        })
    }
}

impl From<Raised> for PyErr {
    fn from(raised: Raised) -> Self {
        raised.0
    }
}
