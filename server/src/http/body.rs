//! Reads a request's files, within limits of size, time and memory.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::http::{StatusCode, header};
use http_body_util::BodyExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout_at};

use super::error::ApiError;

/// A body earns a second more for each so many bytes that have come.
const MIN_BYTES_A_SECOND: usize = 32 << 10;
/// All the bodies that are held at once may be as large as this many of the largest.
const LARGEST_HELD: usize = 4;

/// The flags that bound what callers can cost.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// How many requests of each kind may wait behind those that are running
    #[arg(long, value_name = "N", default_value_t = 32)]
    pub max_waiting: u16,
    /// The largest body, in megabytes. All bodies together may take four times that
    #[arg(long, value_name = "MB", default_value_t = 128, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub max_body: u16,
    /// How long a caller may take over a request's head, fall behind 32 KB/s with its body, or leave an answer unread
    #[arg(long, value_name = "SECONDS", default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..))]
    pub client_timeout: u16,
    /// How long the requests that were taken get to finish after SIGTERM
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    pub drain_timeout: u16,
}

impl Limits {
    fn max_bytes_held(self) -> usize {
        LARGEST_HELD * (usize::from(self.max_body) << 20)
    }

    pub(super) fn patience(self) -> Duration {
        Duration::from_secs(self.client_timeout.into())
    }
}

/// One of a route's files.
#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub is_required: bool,
    pub about: &'static str,
}

pub struct Upload {
    pub file_name: Option<String>,
    pub bytes: Bytes,
}

impl Upload {
    fn text(&self, field: &str) -> Result<String, ApiError> {
        leeway_engine::files::text(&self.bytes)
            .map_err(|why| ApiError::of_upload(anyhow::Error::from(why).context(field.to_owned())))
    }
}

/// A request's files, which count against the server's memory until this is dropped.
#[derive(Default)]
pub struct Uploads {
    files: Vec<(&'static str, Upload)>,
    _memory: Option<OwnedSemaphorePermit>,
}

impl Uploads {
    /// The field as text, if it was sent.
    pub fn text(&self, name: &str) -> Result<Option<String>, ApiError> {
        self.get(name).map(|_| self.required_text(name)).transpose()
    }

    pub fn required_text(&self, name: &str) -> Result<String, ApiError> {
        self.required(name)?.text(name)
    }

    /// Each upload of a field that may repeat.
    pub fn texts(&self, name: &str) -> impl Iterator<Item = Result<String, ApiError>> {
        self.files.iter().filter(move |(own, _)| *own == name).map(|(name, upload)| upload.text(name))
    }

    pub fn get(&self, name: &str) -> Option<&Upload> {
        self.files.iter().find(|(own, _)| *own == name).map(|(_, upload)| upload)
    }

    /// The upload, or an error that names its field.
    pub fn required(&self, name: &str) -> Result<&Upload, ApiError> {
        self.get(name)
            .ok_or_else(|| ApiError::wrong_call("missing_field", format!("the multipart field `{name}` is missing")))
    }
}

pub struct Bodies {
    limits: Limits,
    /// A permit is a byte.
    memory: Arc<Semaphore>,
}

impl Bodies {
    pub fn new(limits: Limits) -> Self {
        Self { limits, memory: Arc::new(Semaphore::new(limits.max_bytes_held())) }
    }

    /// Of all the requests that are being read, waiting or running.
    pub fn bytes_held(&self) -> usize {
        self.limits.max_bytes_held() - self.memory.available_permits()
    }

    /// Refuses a body that says it is too large.
    pub fn check(&self, bytes: u64) -> Result<(), ApiError> {
        let most = self.limits.max_body;
        let refusal = || {
            ApiError::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                "body_too_large",
                format!("a request may have at most {most} MB"),
            )
        };
        (bytes <= u64::from(most) << 20).then_some(()).ok_or_else(refusal)
    }

    fn take_memory(&self, bytes: usize) -> Result<OwnedSemaphorePermit, ApiError> {
        let full = |_| {
            ApiError::new(
                StatusCode::TOO_MANY_REQUESTS,
                "upload_memory_full",
                "large uploads have filled the queue; try again shortly",
            )
        };
        self.memory.clone().try_acquire_many_owned(bytes as u32).map_err(full)
    }

    /// Memory is taken for what has come, since a length costs nothing to declare.
    async fn bytes(&self, mut body: Body) -> Result<(Bytes, OwnedSemaphorePermit), ApiError> {
        let declared = body.size_hint().lower() as usize;
        drop(self.take_memory(declared)?);
        let mut bytes = Vec::with_capacity(declared);
        let mut memory = self.take_memory(0)?;
        let began = Instant::now();
        loop {
            let earned = Duration::from_secs_f64(bytes.len() as f64 / MIN_BYTES_A_SECOND as f64);
            let deadline = (began + earned).min(Instant::now()) + self.limits.patience();
            let slow = |_| ApiError::new(StatusCode::REQUEST_TIMEOUT, "body_too_slow", "the body came too slowly");
            let Some(frame) = timeout_at(deadline, body.frame()).await.map_err(slow)? else {
                return Ok((bytes.into(), memory));
            };
            let frame =
                frame.map_err(|why| ApiError::wrong_call("body_cut_off", format!("the body is cut off: {why}")))?;
            let chunk = frame.into_data().unwrap_or_default();
            self.check((bytes.len() + chunk.len()) as u64)?;
            memory.merge(self.take_memory(chunk.len())?);
            bytes.extend_from_slice(&chunk);
        }
    }

    /// The multipart fields of these names. A body that isn't multipart is the first of them.
    pub async fn read(&self, request: Request, fields: &[Field], may_repeat: bool) -> Result<Uploads, ApiError> {
        let (head, body) = request.into_parts();
        let (bytes, memory) = self.bytes(body).await?;
        let kind = head.headers.get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
        let mut uploads = Uploads { files: Vec::new(), _memory: Some(memory) };
        if kind.to_ascii_lowercase().starts_with("multipart/form-data") {
            let mut request = Request::from_parts(head, bytes.into());
            DefaultBodyLimit::disable().apply(&mut request);
            let mut form = Multipart::from_request(request, &())
                .await
                .map_err(|why| ApiError::wrong_call("bad_multipart", why.body_text()))?;
            while let Some(part) =
                form.next_field().await.map_err(|why| ApiError::wrong_call("bad_multipart", why.body_text()))?
            {
                let name = part.name().unwrap_or_default();
                let is_welcome = may_repeat || uploads.get(name).is_none();
                let Some(field) = fields.iter().find(|field| field.name == name && is_welcome) else {
                    let names = fields.iter().map(|field| field.name).collect::<Vec<_>>().join(", ");
                    let each = if may_repeat { "any number" } else { "one each" };
                    let takes = format!("this route takes {each} of {names}, and its options in the query");
                    return Err(ApiError::wrong_call(
                        "unknown_field",
                        format!("unknown or repeated field `{name:.80}`; {takes}"),
                    ));
                };
                let file_name = part.file_name().map(str::to_owned);
                let bytes = part.bytes().await.map_err(|why| ApiError::wrong_call("bad_multipart", why.body_text()))?;
                // A form sends a file that wasn't chosen as an empty part with no name.
                if !bytes.is_empty() || file_name.as_ref().is_some_and(|name| !name.is_empty()) {
                    uploads.files.push((field.name, Upload { file_name, bytes }));
                }
            }
        } else {
            uploads.files.push((fields[0].name, Upload { file_name: None, bytes }));
        }
        fields.iter().filter(|field| field.is_required).try_for_each(|field| uploads.required(field.name).map(drop))?;
        Ok(uploads)
    }
}
