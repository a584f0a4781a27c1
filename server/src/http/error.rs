//! The one place where errors become statuses.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use leeway_shared::core::message::Skin;
use leeway_vision::error::NetworkError;
use schemars::JsonSchema;
use serde::Serialize;

use crate::errors;

/// A status that an error may have.
pub struct ErrorStatus {
    pub status: StatusCode,
    pub error_type: &'static str,
    /// One of the codes that come with it.
    pub example_code: &'static str,
    /// When it is given.
    pub when: &'static str,
}

const fn status(
    status: StatusCode,
    error_type: &'static str,
    example_code: &'static str,
    when: &'static str,
) -> ErrorStatus {
    ErrorStatus { status, error_type, example_code, when }
}

pub const STATUSES: [ErrorStatus; 11] = [
    status(StatusCode::BAD_REQUEST, "bad_request", "unknown_parameter", "A wrong parameter or field"),
    status(
        StatusCode::UNAUTHORIZED,
        "unauthorized",
        "api_key_needed",
        "The server has an API key, and it wasn't given",
    ),
    status(
        StatusCode::FORBIDDEN,
        "forbidden",
        "foreign_origin",
        "An Origin or Host that isn't allowed, or a proxy before a server with no key",
    ),
    status(StatusCode::NOT_FOUND, "not_found", "not_loaded", "No such route, model, profile or robot"),
    status(StatusCode::METHOD_NOT_ALLOWED, "bad_request", "wrong_method", "A wrong method"),
    status(StatusCode::REQUEST_TIMEOUT, "timeout", "body_too_slow", "The body came too slowly"),
    status(StatusCode::PAYLOAD_TOO_LARGE, "too_large", "body_too_large", "The body is over the limit"),
    status(
        StatusCode::UNPROCESSABLE_ENTITY,
        "bad_input",
        "damaged_image",
        "A file that can't be used, or a budget that can't be backed",
    ),
    status(StatusCode::TOO_MANY_REQUESTS, "overloaded", "queue_full", "The queue is full; see Retry-After"),
    status(StatusCode::INTERNAL_SERVER_ERROR, "internal", "internal", "A fault in Leeway"),
    status(StatusCode::SERVICE_UNAVAILABLE, "unavailable", "models_loading", "The models are loading; see Retry-After"),
];

/// The body of every error.
#[derive(Serialize, JsonSchema)]
pub struct Refusal {
    /// What went wrong and how to mend it.
    error: String,
    /// Its kind, which follows from the status.
    error_type: &'static str,
    /// Its cause, in snake case. It stays the same in later releases, while `error` may be reworded.
    code: &'static str,
}

/// What went wrong and how to mend it.
#[derive(Debug)]
pub struct ApiError {
    status: StatusCode,
    code: &'static str,
    sentence: String,
    /// The same for a visitor of the page, where the cause is typed.
    for_visitor: Option<String>,
}

impl ApiError {
    /// An error of the server's own. Convert a typed error with `?`, which words it for a route and keeps its code.
    pub fn new(status: StatusCode, code: &'static str, sentence: impl Into<String>) -> Self {
        Self { status, code, sentence: sentence.into(), for_visitor: None }
    }

    /// With the page's words for it, if those differ.
    pub fn or_for_visitor(self, for_visitor: Option<String>) -> Self {
        Self { for_visitor, ..self }
    }

    /// The same error in the page's words.
    pub fn for_visitor(mut self) -> Self {
        Self { sentence: self.for_visitor.take().unwrap_or(self.sentence), ..self }
    }

    /// The call is wrong.
    pub fn wrong_call(code: &'static str, sentence: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, code, sentence)
    }

    /// The call is right, and what it holds can't be used.
    pub fn unusable(code: &'static str, sentence: impl Into<String>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, code, sentence)
    }

    /// A failure to read what the caller sent. Unlike `?`, it blames the caller for a library's untyped error too.
    pub fn of_upload(error: impl Into<anyhow::Error>) -> Self {
        let error = error.into();
        match errors::cause(&error) {
            Some(_) => error.into(),
            None => Self::unusable("unreadable_upload", errors::sentence(&error, Skin::Route)),
        }
    }

    pub fn panicked() -> Self {
        let sentence = "the request failed inside Leeway; the server's log has the cause";
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "panicked", sentence)
    }
}

impl<E: Into<anyhow::Error>> From<E> for ApiError {
    fn from(error: E) -> Self {
        let error = error.into();
        let sentence = errors::sentence(&error, Skin::Route);
        // A caller can't send a network, so a fault in one is the server's.
        let is_of_network = error.chain().any(|link| link.is::<NetworkError>());
        let refusal = match errors::cause(&error) {
            Some(cause) if cause.is_wrong_call() => Self::wrong_call(cause.code(), sentence),
            Some(cause) if !is_of_network => Self::unusable(cause.code(), sentence),
            cause => {
                tracing::error!("{sentence}");
                Self::new(StatusCode::INTERNAL_SERVER_ERROR, cause.map_or("internal", |cause| cause.code()), sentence)
            }
        };
        Self { for_visitor: Some(errors::sentence(&error, Skin::Page)), ..refusal }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let error_type =
            STATUSES.iter().find(|kind| kind.status == self.status).map_or("internal", |kind| kind.error_type);
        let mut response =
            (self.status, Json(Refusal { error: self.sentence, error_type, code: self.code })).into_response();
        let (name, value) = match self.status {
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => (header::RETRY_AFTER, "2"),
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer"),
            // The page that was refused may read why, and tell its author what to do.
            StatusCode::FORBIDDEN => (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
            _ => return response,
        };
        response.headers_mut().insert(name, HeaderValue::from_static(value));
        response
    }
}

#[cfg(test)]
mod tests {
    use leeway_vision::error::PictureError;

    use super::*;

    #[test]
    fn the_typed_cause_gives_the_code_and_says_whose_fault_it_is() {
        let of = |error: ApiError| (error.status.as_u16(), error.code);
        let empty = anyhow::Error::new(PictureError::Empty).context("depth");
        assert_eq!(of(empty.into()), (422, "empty_image"));
        assert_eq!(of(NetworkError::OutputsDontFitLayout.into()), (500, "network_outputs"));
        assert_eq!(of(anyhow::anyhow!("untyped").into()), (500, "internal"));
        assert_eq!(of(ApiError::of_upload(anyhow::anyhow!("untyped"))), (422, "unreadable_upload"));
    }
}
