//! The page's files. Those of this release are open to every site, so that the element can be embedded anywhere.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use leeway_shared::gate::GateRequest;
use leeway_shared::site::{MANIFEST, Site};
use tokio::sync::OnceCell;

use super::error::ApiError;
use super::{App, Served};
use crate::files::sha256;
use crate::site::assets::{self, Assets};
use crate::site::{self, Maker, OPENING_BUDGET};

/// Each file is read or worked out once, when it is first asked for.
pub struct Page {
    assets: Assets,
    site: Site,
    files: BTreeMap<String, OnceCell<File>>,
}

struct File {
    bytes: Bytes,
    tag: String,
}

fn maker(served: &Served) -> Maker<'_> {
    let request = served.is_built_in.then(|| GateRequest { budget: OPENING_BUDGET, ..GateRequest::default() });
    Maker { detector: &served.engine, request }
}

impl Page {
    pub fn new(assets: Assets, first: &Served) -> Self {
        let mut site = Site { api: Some(".".into()), ..maker(first).site() };
        site.model.name.clone_from(&first.name);
        let paths = assets::paths().into_iter().chain(site::results(&site).cloned()).chain([MANIFEST.into()]);
        Self { files: paths.map(|path| (path, OnceCell::new())).collect(), assets, site }
    }

    /// Whether it comes from the loaded models, and not from the binary alone.
    fn is_worked(&self, path: &str) -> bool {
        path == MANIFEST || site::results(&self.site).any(|result| result == path)
    }
}

async fn load(app: &Arc<App>, path: &str) -> Result<File, ApiError> {
    let bytes: Bytes = if path == MANIFEST {
        serde_json::to_vec(&app.page.site)?.into()
    } else if app.page.is_worked(path) {
        let (own, path) = (app.clone(), path.to_owned());
        let work = move || {
            let parts = own.models.iter().find(|served| served.builds_scenes()).map(|served| &served.engine);
            Ok(maker(&own.models[0]).work_out(&path, || parts.context("no parts model is loaded"))?)
        };
        app.networks.join()?.run(work).await?.into()
    } else {
        Bytes::from_owner(app.page.assets.read(path)?)
    };
    Ok(File { tag: format!("W/\"{:.16}\"", sha256(&bytes)), bytes })
}

/// Works out the photo that the page opens on, so that its first visitor doesn't wait. A failure shows when it is asked for.
pub async fn prepare(app: Arc<App>) {
    let path = &app.page.site.photos[0].result;
    drop(app.page.files[path].get_or_try_init(|| load(&app, path)).await);
}

pub async fn file(
    State(app): State<Arc<App>>,
    method: Method,
    uri: Uri,
    asked: HeaderMap,
) -> Result<Response, ApiError> {
    let path = Some(uri.path().trim_start_matches('/')).filter(|path| !path.is_empty()).unwrap_or("index.html");
    let cell = app.page.files.get(path).filter(|_| matches!(method, Method::GET | Method::HEAD));
    let cell =
        cell.ok_or_else(|| ApiError::new(StatusCode::NOT_FOUND, format!("there is no {method} {}", uri.path())))?;
    // What a user's own model or profile says is the API's to give.
    let is_private = app.page.is_worked(path) && !app.models[0].is_built_in;
    if is_private {
        app.guard.check_origin(&asked)?;
    }
    let File { bytes, tag } = cell.get_or_try_init(|| load(&app, path)).await?;
    let kind = mime_guess::from_path(path).first_or_octet_stream();
    let headers = [
        (header::CONTENT_TYPE, kind.as_ref()),
        (header::ETAG, tag),
        (header::CACHE_CONTROL, if is_private { "private, no-cache" } else { "no-cache" }),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    ];
    let mut response = match asked.get(header::IF_NONE_MATCH) {
        Some(known) if known == tag => (StatusCode::NOT_MODIFIED, headers).into_response(),
        _ => (headers, bytes.clone()).into_response(),
    };
    let (name, value) = match is_private {
        true => (header::VARY, "origin"),
        false => (HeaderName::from_static("cross-origin-resource-policy"), "cross-origin"),
    };
    response.headers_mut().insert(name, HeaderValue::from_static(value));
    Ok(response)
}
