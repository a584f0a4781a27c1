//! A model hub and the caches in front of it, as Hugging Face's variables describe them.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::download::{Download, MEGABYTE, Partial, Patience, SecretUrl, Token};
use super::error::ModelError;
use super::weights::{FILE, Pinned};
use crate::files::write_atomically;

/// The hub where none is named.
pub const DEFAULT_HUB: &str = "https://huggingface.co";

/// Where weights are downloaded from, and where they are looked for first.
#[derive(Clone, Debug)]
pub struct Hub {
    /// Such as `https://huggingface.co`.
    pub endpoint: SecretUrl,
    /// Where downloads land, as `OWNER/NAME/model.safetensors`.
    pub cache: PathBuf,
    /// The cache of Hugging Face's own clients, which is only read.
    pub hugging_face_cache: Option<PathBuf>,
    /// Sent to the endpoint alone.
    pub token: Option<Token>,
    /// Whether downloads are forbidden.
    pub is_offline: bool,
    /// How long a download waits.
    pub patience: Patience,
}

impl Hub {
    /// One that no variable affects.
    pub fn new(endpoint: SecretUrl, cache: PathBuf) -> Self {
        Self {
            endpoint,
            cache,
            hugging_face_cache: None,
            token: None,
            is_offline: false,
            patience: Patience::default(),
        }
    }

    /// With `HF_TOKEN`, `HF_HUB_OFFLINE` and Hugging Face's cache, as `huggingface_hub` reads them.
    pub fn with_variables(self) -> Self {
        let is_true = |text: String| ["1", "ON", "YES", "TRUE"].contains(&text.to_uppercase().as_str());
        Self {
            hugging_face_cache: hugging_face_cache(),
            token: env::var("HF_TOKEN").ok().and_then(|text| Token::new(&text)),
            is_offline: env::var("HF_HUB_OFFLINE").is_ok_and(is_true),
            ..self
        }
    }

    /// The file's bytes, verified.
    pub(super) fn read(&self, pinned: &Pinned<'_>) -> Result<Vec<u8>> {
        let path = pinned.path_in(&self.cache);
        match pinned.read(&path) {
            Ok(bytes) => return Ok(bytes),
            Err(why) if path.exists() => tracing::warn!("{} is damaged: {why:#}", path.display()),
            Err(_) => {}
        }
        let mut copies = self.hugging_face_cache.iter().flat_map(|cache| copies(cache, pinned));
        if let Some(bytes) = copies.find_map(|copy| pinned.read(&copy).ok()) {
            tracing::info!("{} is in Hugging Face's cache", pinned.id);
            // The copy is only for those who take this folder to another machine.
            write_atomically(&path, &bytes).ok();
            return Ok(bytes);
        }
        ensure!(!self.is_offline, ModelError::Offline { id: pinned.id.into(), path });
        let not_cached = |cause| ModelError::WeightsNotCached { cause };
        let started = path.with_file_name(format!("{:.16}.part", pinned.sha256));
        let mut partial = Partial::open(started, pinned.bytes).map_err(|why| not_cached(why.into()))?;
        let [left, all] = [pinned.bytes.saturating_sub(partial.length()), pinned.bytes].map(|it| it.div_ceil(MEGABYTE));
        let amount = if left < all { format!("the last {left} of {all} MB") } else { format!("{all} MB") };
        tracing::info!("fetching {} ({amount}) into {}", pinned.id, self.cache.display());
        let failed = |cause| ModelError::DownloadFailed { id: pinned.id.into(), file: FILE, cause };
        self.download(pinned, &mut partial).map_err(failed)?;
        write_atomically(&path, partial.bytes()).map_err(not_cached)?;
        Ok(partial.take())
    }

    /// Leaves the pinned file in `partial`. If what an earlier run left turns out to be wrong, it starts again, once.
    fn download(&self, pinned: &Pinned<'_>, partial: &mut Partial) -> Result<()> {
        let url = self.endpoint.join(&pinned.path_on_hub());
        let token = self.token.as_ref();
        let mut download = Download { url, name: pinned.id, length: pinned.bytes, token, patience: self.patience };
        loop {
            let is_resumed = partial.length() > 0;
            download.complete(partial)?;
            let Err(cause) = pinned.verify(partial.bytes()) else { return Ok(()) };
            partial.truncate(0)?;
            ensure!(is_resumed, ModelError::WrongDownload { url: download.url, cause });
        }
    }
}

fn hugging_face_cache() -> Option<PathBuf> {
    let folder = |variable: &str| {
        let path = PathBuf::from(env::var_os(variable).filter(|path| !path.is_empty())?);
        path.strip_prefix("~").map_or(Some(path.clone()), |rest| Some(env::home_dir()?.join(rest)))
    };
    let caches = || folder("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    let home = || folder("HF_HOME").or_else(|| Some(caches()?.join("huggingface")));
    folder("HF_HUB_CACHE").or_else(|| folder("HUGGINGFACE_HUB_CACHE")).or_else(|| Some(home()?.join("hub")))
}

/// Where Hugging Face's clients may have put the file. A blob is named by its hash. Where there are no symbolic links the
/// file lies in a snapshot, which may be of any revision.
fn copies(cache: &Path, pinned: &Pinned<'_>) -> Vec<PathBuf> {
    let repository = cache.join(format!("models--{}", pinned.id.replace('/', "--")));
    let snapshots = fs::read_dir(repository.join("snapshots")).into_iter().flatten().flatten();
    let blob = repository.join("blobs").join(pinned.sha256);
    [blob].into_iter().chain(snapshots.map(|snapshot| snapshot.path().join(FILE))).collect()
}
