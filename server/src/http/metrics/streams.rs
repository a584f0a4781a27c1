//! What `/v1/filter` has seen under each profile, for its running check of drift and its metrics. It holds counts and
//! hashes, and no row or name of a request's.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use leeway_engine::files::sha256;
use leeway_shared::calibrate::results::{FilterWarning, Filtered};
use leeway_shared::core::statistics::mean;
use leeway_shared::gate::Warning;
use leeway_shared::gate::profile::Profile;
use leeway_shared::gate::watch::{DriftWatch, SeenBox};

/// The share rejected and the mean risk are of this many images.
pub const RECENT_IMAGES: usize = 200;
/// Of the profiles that requests send, only so many of the latest are followed.
const MAX_SENT_PROFILES: usize = 32;

/// Where a request's profile came from.
pub enum Source<'a> {
    /// The server loaded it, under this name.
    Loaded(&'a str),
    /// The request sent this text.
    Sent(&'a str),
}

/// The most recently used are first.
#[derive(Default)]
pub struct Streams(Mutex<VecDeque<Arc<Stream>>>);

/// The images that were filtered with one profile.
pub struct Stream {
    /// A sent profile goes by the start of its SHA-256.
    pub name: String,
    is_sent: bool,
    /// The mean risk of its labelled boxes.
    pub calibration_risk: f64,
    seen: Mutex<Seen>,
}

pub struct Seen {
    pub watch: DriftWatch,
    /// Of every image so far.
    pub all: Tally,
    recent: VecDeque<Tally>,
}

/// Of judged boxes.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub kept: u64,
    pub rejected: u64,
    pub risk_sum: f64,
}

impl Tally {
    fn of(item: &SeenBox) -> Self {
        Self { kept: item.keep.into(), rejected: (!item.keep).into(), risk_sum: item.risk.into() }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            kept: self.kept + other.kept,
            rejected: self.rejected + other.rejected,
            risk_sum: self.risk_sum + other.risk_sum,
        }
    }
}

impl Streams {
    /// The stream of this profile, which is new if it has none.
    pub fn of(&self, source: Source<'_>, profile: &Profile) -> Arc<Stream> {
        let (name, is_sent) = match source {
            Source::Loaded(name) => (name.to_owned(), false),
            Source::Sent(text) => (format!("sha256:{}", &sha256(text.as_bytes())[..16]), true),
        };
        let is_it = |stream: &Arc<Stream>| stream.name == name && stream.is_sent == is_sent;
        // A new one takes a pass over the profile, for which no other request should wait.
        let stream = self.all().into_iter().find(is_it);
        let stream = stream.unwrap_or_else(|| Arc::new(Stream::new(name.clone(), is_sent, profile)));
        let mut streams = lock(&self.0);
        let stream = streams.iter().position(is_it).and_then(|place| streams.remove(place)).unwrap_or(stream);
        streams.push_front(stream.clone());
        let mut sent = 0;
        streams.retain(|stream| {
            sent += usize::from(stream.is_sent);
            !stream.is_sent || sent <= MAX_SENT_PROFILES
        });
        stream
    }

    pub fn all(&self) -> Vec<Arc<Stream>> {
        lock(&self.0).iter().cloned().collect()
    }
}

impl Stream {
    fn new(name: String, is_sent: bool, profile: &Profile) -> Self {
        let calibration_risk = mean(profile.evidence.judged_rows().map(|row| row.risk.into())).unwrap_or(f64::NAN);
        let seen = Seen { watch: DriftWatch::new(&profile.evidence), all: Tally::default(), recent: VecDeque::new() };
        Self { name, is_sent, calibration_risk, seen: Mutex::new(seen) }
    }

    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        lock(&self.seen)
    }

    /// Takes in a request's images, and adds the stream's warnings to its own.
    pub fn follow(&self, filtered: &mut Filtered<'_>, profile: &Profile) {
        let has = |is_it: fn(&Warning) -> bool| {
            filtered.warnings.iter().any(|warning| matches!(warning, FilterWarning::Gate(own) if is_it(own)))
        };
        // A file whose own cut was found has a gate and risks for that cut, which the calibration's don't compare with.
        let is_cut = has(|warning| matches!(warning, Warning::ScoreCut(_)));
        let has_drifted = has(|warning| matches!(warning, Warning::Drift(_)));
        for image in &filtered.images {
            // One image at a time, so that a long file doesn't hold up the metrics.
            self.seen().add(image, !is_cut);
        }
        if !is_cut && !has_drifted {
            filtered.warnings.extend(self.seen().watch.warnings(profile).into_iter().map(FilterWarning::Gate));
        }
    }
}

impl Seen {
    fn add(&mut self, image: &[SeenBox], is_watched: bool) {
        let tally = image.iter().map(Tally::of).fold(Tally::default(), Tally::plus);
        self.all = self.all.plus(tally);
        self.recent.push_front(tally);
        self.recent.truncate(RECENT_IMAGES);
        if is_watched {
            self.watch.observe(image);
        }
    }

    /// Of the latest [`RECENT_IMAGES`].
    pub fn recent(&self) -> Tally {
        self.recent.iter().copied().fold(Tally::default(), Tally::plus)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
