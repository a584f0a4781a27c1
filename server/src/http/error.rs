//! The one place where errors become statuses.

use leeway_shared::core::message::Skin;
use std::fmt::Display;

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

/// Each status that an error may have, with its `error_type` and when it is given.
pub const KINDS: [(StatusCode, &str, &str); 11] = [
    (StatusCode::BAD_REQUEST, "bad_request", "A wrong parameter or field"),
    (StatusCode::UNAUTHORIZED, "unauthorized", "The server has an API key, and it wasn't given"),
    (
        StatusCode::FORBIDDEN,
        "forbidden",
        "An Origin or Host that isn't allowed, or a proxy before a server with no key",
    ),
    (StatusCode::NOT_FOUND, "not_found", "No such route, model, profile or robot"),
    (StatusCode::METHOD_NOT_ALLOWED, "bad_request", "A wrong method"),
    (StatusCode::REQUEST_TIMEOUT, "timeout", "The body came too slowly"),
    (StatusCode::PAYLOAD_TOO_LARGE, "too_large", "The body is over the limit"),
    (StatusCode::UNPROCESSABLE_ENTITY, "bad_input", "A file that can't be used, or a budget that can't be backed"),
    (StatusCode::TOO_MANY_REQUESTS, "overloaded", "The queue is full; see Retry-After"),
    (StatusCode::INTERNAL_SERVER_ERROR, "internal", "A fault in Leeway"),
    (StatusCode::SERVICE_UNAVAILABLE, "unavailable", "The models are loading; see Retry-After"),
];

/// The body of every error.
#[derive(Serialize, JsonSchema)]
pub struct Refusal {
    /// What went wrong and how to mend it.
    error: String,
    /// Its kind, for programs.
    error_type: &'static str,
}

/// What went wrong and how to mend it.
#[derive(Debug)]
pub struct ApiError {
    status: StatusCode,
    message: String,
}

impl ApiError {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        Self { status, message: format!("{message:#}") }
    }

    /// The call is wrong.
    pub fn bad_request(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    /// The call is right, and what it holds can't be used.
    pub fn bad_input(message: impl Display) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, message)
    }

    pub fn panicked() -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the request failed inside Leeway; the server's log has the cause")
    }
}

impl<E: Into<anyhow::Error>> From<E> for ApiError {
    fn from(error: E) -> Self {
        let error = error.into();
        let sentence = crate::errors::sentence(&error, Skin::Route);
        match crate::errors::cause(&error) {
            Some(cause) if cause.is_wrong_call() => Self::bad_request(sentence),
            Some(_) => Self::bad_input(sentence),
            None => {
                tracing::error!("{sentence}");
                Self::new(StatusCode::INTERNAL_SERVER_ERROR, sentence)
            }
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let error_type = KINDS.iter().find(|kind| kind.0 == self.status).map_or("internal", |kind| kind.1);
        let mut response = (self.status, Json(Refusal { error: self.message, error_type })).into_response();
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
