//! What every route of the API has in common. Its handler and its OpenAPI entry both follow from its [`Call`].

use std::sync::Arc;

use axum::Json;
use axum::body::HttpBody;
use axum::extract::{FromRequestParts, Path, Request, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use leeway_shared::report::site::PAGE_WORDING;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use super::body::{Field, Uploads};
use super::error::ApiError;
use super::queue::{Caller, Lane};
use super::{App, Loaded, query};

/// A route. Its fields are its query's parameters.
pub trait Call: clap::Args + Send + 'static {
    /// With `{*id}` for a part that may hold slashes.
    const PATH: &str;
    const SUMMARY: &str;
    /// A call of it with curl, where `$LEEWAY` is the server.
    const EXAMPLE: &str;
    /// With none it is a GET, which is light and answered at once.
    const FIELDS: &[Field] = &[];
    /// Whether a field may be sent more than once.
    const FIELDS_REPEAT: bool = false;
    /// Where a POST waits.
    const LANE: Lane = Lane::Networks;
    type Answer: Reply;

    /// Refuses what can be refused before the body is read. `id` is the path's, if it has one.
    fn check(&mut self, _loaded: &Loaded, _id: Option<String>) -> Result<(), ApiError> {
        Ok(())
    }

    /// The schema of a JSON body, if it takes one, with an example.
    fn json_body(_schemas: &mut SchemaGenerator) -> Option<Value> {
        None
    }

    fn answer(self, context: &Context<'_>) -> Result<Self::Answer, ApiError>;
}

/// What a call works with.
pub struct Context<'a> {
    pub app: &'a App,
    pub loaded: &'a Loaded,
    pub uploads: &'a Uploads,
    pub caller: &'a Caller,
}

/// What a call gives.
pub trait Reply: IntoResponse {
    /// OpenAPI's `content` for it.
    fn content(schemas: &mut SchemaGenerator) -> Value;
}

impl<T: JsonSchema + serde::Serialize> Reply for Json<T> {
    fn content(schemas: &mut SchemaGenerator) -> Value {
        json!({"application/json": {"schema": schemas.subschema_for::<T>()}})
    }
}

pub async fn handle<C: Call>(State(app): State<Arc<App>>, request: Request) -> Result<Response, ApiError> {
    let is_of_page = request.headers().get(header::ACCEPT).is_some_and(|accepted| accepted == PAGE_WORDING);
    respond::<C>(app, request).await.map_err(|why| if is_of_page { why.for_visitor() } else { why })
}

async fn respond<C: Call>(app: Arc<App>, request: Request) -> Result<Response, ApiError> {
    let (mut head, body) = request.into_parts();
    let mut call = query::options::<C>(&head.uri)?;
    let ready = app.ready()?;
    let id = Option::<Path<String>>::from_request_parts(&mut head, &())
        .await
        .map_err(|why| ApiError::wrong_call("bad_path", why.body_text()))?;
    call.check(&ready.loaded, id.map(|id| id.0))?;
    let answer = |app: &App, uploads: Uploads, caller: &Caller| {
        let context = Context { app, loaded: &app.ready()?.loaded, uploads: &uploads, caller };
        call.answer(&context).map(IntoResponse::into_response)
    };
    if C::FIELDS.is_empty() {
        return answer(&app, Uploads::default(), &Caller::default());
    }
    app.bodies.check(body.size_hint().lower())?;
    let place = ready.queues.join(C::LANE)?;
    let uploads = app.bodies.read(Request::from_parts(head, body), C::FIELDS, C::FIELDS_REPEAT).await?;
    place.run(move |caller| answer(&app, uploads, caller)).await
}
