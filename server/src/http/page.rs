//! The page's files. Those of this release are open to every site, so that the element can be embedded anywhere.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

use anyhow::Context;
use axum::Router;
use axum::body::Bytes;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, Method, StatusCode, Uri, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, any, get};
use flate2::Compression;
use flate2::bufread::GzEncoder;
use leeway_engine::files::sha256;
use leeway_shared::gate::GateRequest;
use leeway_shared::gate::views::Views;
use leeway_shared::report::site::{MANIFEST, Site};
use tokio::sync::OnceCell;
use tower_http::cors::{Any, CorsLayer};

use super::error::ApiError;
use super::loaded::Which;
use super::queue::Lane;
use super::{App, guard};
use crate::flags::gate::ViewsFlag;
use crate::site;
use crate::site::assets::Assets;
use crate::site::stored::{self, StandIns};
use crate::site::{OPENING_BUDGET, ResultMaker, assets};

/// Each file is read or worked out, and compressed, once: when it is first asked for.
pub struct PageFiles {
    assets: Assets,
    site: Site,
    stand_ins: StandIns,
    files: BTreeMap<String, OnceCell<ServedFile>>,
}

#[derive(Clone)]
struct ServedFile {
    bytes: Bytes,
    gzipped: Bytes,
    tag: String,
}

impl PageFiles {
    /// The files of `static/`, and the results of these samples.
    pub fn new(assets: Assets, samples: Site, stand_ins: StandIns) -> Self {
        let site = Site { api: Some(".".into()), ..samples };
        let results = site::results(&site).flat_map(|it| [stored::path(&it.address), it.address]);
        let paths = assets::paths().into_iter().chain(results).chain([MANIFEST.into()]);
        Self { files: paths.map(|path| (path, OnceCell::new())).collect(), assets, site, stand_ins }
    }
}

/// The stored file that answers for the result at `path`, for want of the model that would work it out.
fn stand_in(app: &App, path: &str) -> Option<String> {
    let PageFiles { site, stand_ins, .. } = &app.page;
    stand_ins.serve(site, path, app.ready().is_ok()).then(|| stored::path(path))
}

async fn load(app: &Arc<App>, path: &str) -> Result<ServedFile, ApiError> {
    let result = site::results(&app.page.site).find(|result| result.address == path);
    let bytes: Bytes = if path == MANIFEST {
        serde_json::to_vec(&app.page.site)?.into()
    } else if let Some(result) = result {
        let own = app.clone();
        let path = result.path.to_owned();
        let views = ViewsFlag { views: result.has_tiles.then_some(Views::Tiles) };
        let work = move |_: &_| {
            let loaded = &own.ready()?.loaded;
            let first = loaded.find(&Which { views, ..Which::default() }, |_| true)?;
            // Anyone may read the kitchens of a server whose first model is built in, so those take the built-in model too.
            let parts = loaded.models.iter().find(|it| it.builds_scenes() && (it.is_built_in || !first.is_built_in));
            let request = first.is_built_in.then(|| GateRequest { budget: OPENING_BUDGET, ..GateRequest::default() });
            let maker = ResultMaker { detector: &first.engine, request };
            Ok(maker.compute(&path, || parts.map(|it| &it.engine).context("no parts model is loaded"))?)
        };
        app.ready()?.queues.join(Lane::Networks)?.run(work).await?.into()
    } else if path.starts_with(stored::FOLDER) {
        let path = path.to_owned();
        tokio::task::spawn_blocking(move || stored::read(&path)).await??.into()
    } else {
        Bytes::from_owner(app.page.assets.read(path)?)
    };
    let finish = move || {
        let mut gzipped = Vec::new();
        GzEncoder::new(&bytes[..], Compression::best()).read_to_end(&mut gzipped)?;
        Ok(ServedFile { tag: format!("W/\"{:.16}\"", sha256(&bytes)), gzipped: gzipped.into(), bytes })
    };
    tokio::task::spawn_blocking(finish).await?
}

/// One of the page's files. Its loading outlives its caller, or any stranger could have it done again and again.
async fn loaded(app: Arc<App>, path: String) -> Result<ServedFile, ApiError> {
    tokio::spawn(async move { app.page.files[&path].get_or_try_init(|| load(&app, &path)).await.cloned() }).await?
}

/// Works out the photo that the page opens on, so that its first visitor doesn't wait. A failure shows when it is asked for.
pub async fn prepare(app: Arc<App>) {
    if let Some(photo) = app.page.site.photos.first() {
        drop(loaded(app.clone(), photo.result.clone()).await);
    }
}

/// The samples' results. What a user's own model or profile says is guarded as the API is.
pub fn results(app: &Arc<App>) -> Router<Arc<App>> {
    let guard = async |State(app): State<Arc<App>>, request: Request, next: Next| {
        let is_stored = stand_in(&app, &request.uri().path()[1..]).is_some();
        if !is_stored && !app.ready()?.loaded.models.first().is_some_and(|first| first.is_built_in) {
            app.guard.check_origin(request.headers())?;
            app.guard.check_caller(&request)?;
        }
        Ok::<_, ApiError>(next.run(request).await)
    };
    let routes = Router::new().route(&format!("/{}{{file}}", site::RESULTS_FOLDER), get(file));
    routes.route_layer(from_fn_with_state(app.clone(), guard)).layer(guard::cors())
}

/// All else, for any site. A page that holds a key may send it along, which costs a preflight.
pub fn open_files() -> MethodRouter<Arc<App>> {
    let cors = CorsLayer::new().allow_origin(Any).allow_methods([Method::GET]).allow_headers([header::AUTHORIZATION]);
    any(file).layer(cors)
}

async fn file(State(app): State<Arc<App>>, method: Method, uri: Uri, asked: HeaderMap) -> Result<Response, ApiError> {
    // Only a path that is spelled as `results` has it may name a result, or this would be a way round its guard.
    let path = uri.path().strip_prefix('/').filter(|path| !path.is_empty()).unwrap_or("index.html");
    if !app.page.files.contains_key(path) || !matches!(method, Method::GET | Method::HEAD) {
        return Err(ApiError::new(
            StatusCode::NOT_FOUND,
            "no_such_route",
            format!("there is no {method} {}", uri.path()),
        ));
    }
    let source = stand_in(&app, path).unwrap_or(path.into());
    let ServedFile { bytes, gzipped, tag } = loaded(app, source).await?;
    let encodings = asked.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let takes_gzip = encodings.split(',').any(|encoding| encoding.trim() == "gzip");
    let kind = mime_guess::from_path(path).first_or_octet_stream();
    let is_result = path.starts_with(site::RESULTS_FOLDER);
    let headers = [
        (header::CONTENT_TYPE, kind.as_ref()),
        (header::ETAG, &tag),
        (header::VARY, "accept-encoding"),
        (header::CACHE_CONTROL, if is_result { "private, no-cache" } else { "no-cache" }),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    let open = [(HeaderName::from_static("cross-origin-resource-policy"), "cross-origin")];
    let headers = (headers, (!is_result).then_some(open));
    Ok(match asked.get(header::IF_NONE_MATCH) {
        Some(known) if *known == tag => (StatusCode::NOT_MODIFIED, headers, ()).into_response(),
        _ if takes_gzip => (headers, [(header::CONTENT_ENCODING, "gzip")], gzipped).into_response(),
        _ => (headers, bytes).into_response(),
    })
}
