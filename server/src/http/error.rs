//! The one place where errors become statuses.

use std::fmt::Display;

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use leeway_shared::calibrate::CalibrationError;
use leeway_shared::gate::BudgetError;
use leeway_shared::labels::LabelError;
use leeway_shared::plan::PlanError;
use leeway_shared::profile::ProfileError;
use leeway_shared::scene::SceneError;
use serde_json::json;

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
}

impl<E: Into<anyhow::Error>> From<E> for ApiError {
    fn from(error: E) -> Self {
        let error = error.into();
        if matches!(error.downcast_ref(), Some(BudgetError::Invalid(_)))
            || matches!(error.downcast_ref(), Some(PlanError::Options(_)))
        {
            Self::bad_request(error)
        } else if error.is::<BudgetError>()
            || error.is::<PlanError>()
            || error.is::<SceneError>()
            || error.is::<LabelError>()
            || error.is::<CalibrationError>()
            || error.is::<ProfileError>()
        {
            Self::bad_input(error)
        } else {
            tracing::error!("{error:#}");
            Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let error_type = match self.status {
            StatusCode::BAD_REQUEST | StatusCode::METHOD_NOT_ALLOWED => "bad_request",
            StatusCode::FORBIDDEN => "forbidden",
            StatusCode::NOT_FOUND => "not_found",
            StatusCode::PAYLOAD_TOO_LARGE => "too_large",
            StatusCode::UNPROCESSABLE_ENTITY => "bad_input",
            StatusCode::TOO_MANY_REQUESTS => "overloaded",
            _ => "internal",
        };
        let mut response =
            (self.status, Json(json!({"error": self.message, "error_type": error_type}))).into_response();
        if self.status == StatusCode::TOO_MANY_REQUESTS {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("5"));
        }
        // The page that was refused may read why, and tell its author what to do.
        if self.status == StatusCode::FORBIDDEN {
            response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
        }
        response
    }
}
