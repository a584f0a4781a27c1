//! Reads a request's options.

use std::error::Error;

use axum::extract::Query;
use axum::http::Uri;
use clap::error::{ContextKind, ErrorKind};

use leeway_shared::core::message::Skin;

use super::error::ApiError;

/// The definitions of a route's options.
pub fn flags<T: clap::Args>() -> clap::Command {
    T::augment_args(clap::Command::new("").no_binary_name(true).disable_help_flag(true))
}

/// Parses the query as the command line's flags, so that both have the same names, checks and defaults.
pub fn options<T: clap::Args>(uri: &Uri) -> Result<T, ApiError> {
    let Query(pairs) = Query::<Vec<(String, String)>>::try_from_uri(uri)
        .map_err(|why| ApiError::wrong_call("bad_query", why.body_text()))?;
    let command = flags::<T>();
    let switch = |name: &str| {
        command.get_arguments().find(|flag| flag.get_long() == Some(name)).map(|flag| !flag.get_action().takes_values())
    };
    let mut flags = Vec::new();
    for (name, value) in &pairs {
        let flag = name.replace('_', "-");
        match (switch(&flag), value.to_lowercase().as_str()) {
            (None, _) => {
                let known: Vec<&str> = command.get_arguments().filter_map(clap::Arg::get_long).collect();
                return Err(ApiError::wrong_call(
                    "unknown_parameter",
                    format!(
                        "unknown parameter `{name}`; this route takes {}",
                        if known.is_empty() { "none".into() } else { known.join(", ") }
                    ),
                ));
            }
            (Some(true), "" | "1" | "true") => flags.push(format!("--{flag}")),
            (Some(true), "0" | "false") => {}
            _ => flags.push(format!("--{flag}={value}")),
        }
    }
    command.try_get_matches_from(flags).and_then(|matches| T::from_arg_matches(&matches)).map_err(|mut why| {
        why.remove(ContextKind::Usage);
        // clap words its own errors, and only for a command line.
        let text = why.to_string().replace("error: ", "").replace("--", "").replace("argument", "parameter");
        let text = if why.kind() == ErrorKind::MissingRequiredArgument { text.replace('\n', "") } else { text };
        let code = match why.kind() {
            ErrorKind::MissingRequiredArgument => "missing_parameter",
            ErrorKind::ArgumentConflict => "conflicting_parameters",
            _ => "invalid_parameter",
        };
        ApiError::wrong_call(code, text.trim()).or_for_visitor(for_visitor(&why))
    })
}

/// A value that its parser refused, by the name of the page's field.
fn for_visitor(why: &clap::Error) -> Option<String> {
    let flag = why.get(ContextKind::InvalidArg)?.to_string();
    let name = Skin::Page.option(flag.trim_start_matches('-').split(' ').next()?);
    Some(format!("“{}” won't do for the {name}: {}", why.get(ContextKind::InvalidValue)?, why.source()?))
}
