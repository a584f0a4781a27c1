//! Reads a request's options and files.

use axum::body::Bytes;
use axum::extract::{FromRequest, Multipart, Query, Request};
use axum::http::{StatusCode, Uri, header};
use clap::error::{ContextKind, ErrorKind};

use super::MOST_BYTES;
use super::error::ApiError;

/// Parses the query as the command line's flags, so that both have the same names, checks and defaults.
pub fn options<T: clap::Args>(uri: &Uri) -> Result<T, ApiError> {
    let Query(pairs) = Query::<Vec<(String, String)>>::try_from_uri(uri).map_err(ApiError::bad_request)?;
    let command = T::augment_args(clap::Command::new("").no_binary_name(true).disable_help_flag(true));
    let switch = |name: &str| {
        command.get_arguments().find(|flag| flag.get_long() == Some(name)).map(|flag| !flag.get_action().takes_values())
    };
    let mut flags = Vec::new();
    for (name, value) in &pairs {
        let flag = name.replace('_', "-");
        match (switch(&flag), value.to_lowercase().as_str()) {
            (None, _) => {
                let known: Vec<&str> = command.get_arguments().filter_map(clap::Arg::get_long).collect();
                return Err(ApiError::bad_request(format!(
                    "unknown parameter `{name}`; this route takes {}",
                    known.join(", ")
                )));
            }
            (Some(true), "" | "1" | "true") => flags.push(format!("--{flag}")),
            (Some(true), "0" | "false") => {}
            _ => flags.push(format!("--{flag}={value}")),
        }
    }
    command.try_get_matches_from(flags).and_then(|matches| T::from_arg_matches(&matches)).map_err(|mut why| {
        why.remove(ContextKind::Usage);
        let text = why.to_string().replace("error: ", "").replace("--", "").replace("argument", "parameter");
        let text = if why.kind() == ErrorKind::MissingRequiredArgument { text.replace('\n', "") } else { text };
        ApiError::bad_request(text.trim())
    })
}

/// One uploaded file.
pub struct Upload {
    pub file_name: Option<String>,
    pub bytes: Bytes,
}

/// The multipart fields of these names. A body that isn't multipart is the first of them.
pub async fn uploads<const N: usize>(request: Request, names: [&str; N]) -> Result<[Option<Upload>; N], ApiError> {
    let refused = |status: StatusCode, text: String| match status {
        StatusCode::PAYLOAD_TOO_LARGE => {
            ApiError::new(status, format!("a request may have at most {} MB", MOST_BYTES >> 20))
        }
        _ => ApiError::bad_request(text),
    };
    let [length, kind] =
        [header::CONTENT_LENGTH, header::CONTENT_TYPE].map(|name| request.headers().get(name)?.to_str().ok());
    if length.and_then(|length| length.parse::<usize>().ok()).is_some_and(|length| length > MOST_BYTES) {
        return Err(refused(StatusCode::PAYLOAD_TOO_LARGE, String::new()));
    }
    let mut found = [const { None }; N];
    if !kind.is_some_and(|kind| kind.starts_with("multipart/form-data")) {
        let bytes = Bytes::from_request(request, &()).await.map_err(|why| refused(why.status(), why.body_text()))?;
        found[0] = Some(Upload { file_name: None, bytes });
        return Ok(found);
    }
    let mut form = Multipart::from_request(request, &()).await.map_err(ApiError::bad_request)?;
    while let Some(field) = form.next_field().await.map_err(|why| refused(why.status(), why.body_text()))? {
        let name = field.name().unwrap_or_default();
        let Some(place) = names.iter().position(|known| *known == name).filter(|&place| found[place].is_none()) else {
            let takes = format!("this route takes one each of {}, and its options in the query", names.join(", "));
            return Err(ApiError::bad_request(format!("unknown or repeated field `{name}`; {takes}")));
        };
        let file_name = field.file_name().map(str::to_owned);
        let bytes = field.bytes().await.map_err(|why| refused(why.status(), why.body_text()))?;
        found[place] = Some(Upload { file_name, bytes });
    }
    Ok(found)
}

/// The upload, or an error that names its field.
pub fn required(upload: Option<Upload>, name: &str) -> Result<Upload, ApiError> {
    upload.ok_or_else(|| ApiError::bad_request(format!("the multipart field `{name}` is missing")))
}
