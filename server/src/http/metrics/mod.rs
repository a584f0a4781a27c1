//! What Prometheus reads.

pub mod streams;

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, PoisonError};

use leeway_shared::gate::detection::Detections;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use self::streams::{RECENT_IMAGES, Streams};
use super::{Ready, Served};

/// The `model` of a profile that was fitted on a results file.
const RESULTS: &str = "results";

type MetricLabels = Vec<(&'static str, String)>;
type Gauges = Family<MetricLabels, Gauge<f64, AtomicU64>>;

pub struct Metrics {
    requests: Family<MetricLabels, Counter>,
    seconds: Family<MetricLabels, Histogram, fn() -> Histogram>,
    /// What `/v1/filter` has seen.
    pub streams: Streams,
}

/// What a served model has found.
#[derive(Default)]
pub struct Recent {
    /// The risk of each box in its latest images, and whether it was kept.
    images: Mutex<VecDeque<Vec<(f32, bool)>>>,
    kept: Counter,
    rejected: Counter,
}

/// The encoder writes a label's value as it is, and a file's name may hold anything.
fn labels(model: &str, profile: &str) -> MetricLabels {
    let plain = |name: &str| name.replace(|letter: char| letter.is_control() || ['"', '\\'].contains(&letter), "_");
    vec![("model", plain(model)), ("profile", plain(profile))]
}

impl Metrics {
    pub fn new() -> Self {
        let buckets = || Histogram::new(exponential_buckets(0.005, 2.0, 15));
        Self {
            requests: Family::default(),
            seconds: Family::new_with_constructor(buckets),
            streams: Streams::default(),
        }
    }

    pub fn count_request(&self, route: &str, status: u16, seconds: f64) {
        self.requests.get_or_create(&vec![("route", route.into()), ("status", status.to_string())]).inc();
        // Refusals are instant, and would flatter the times just when the server is overloaded.
        if status < 400 {
            self.seconds.get_or_create(&vec![("route", route.into())]).observe(seconds);
        }
    }

    /// Counts the boxes of an image that was judged by the served profile.
    pub fn count_boxes(&self, served: &Served, found: &Detections) {
        let judged: Vec<(f32, bool)> = found.detections.iter().filter_map(|it| it.risk.zip(it.keep)).collect();
        served.recent.kept.inc_by(judged.iter().filter(|it| it.1).count() as u64);
        served.recent.rejected.inc_by(judged.iter().filter(|it| !it.1).count() as u64);
        let mut recent = served.recent.images.lock().unwrap_or_else(PoisonError::into_inner);
        recent.push_front(judged);
        recent.truncate(RECENT_IMAGES);
    }

    /// All metrics, as OpenMetrics text.
    pub fn text(&self, Ready { loaded, queues }: &Ready, upload_bytes: usize) -> Result<String, std::fmt::Error> {
        let mut registry = Registry::with_prefix("leeway");
        registry.register("requests", "Requests by route and status; 499 is a caller who went", self.requests.clone());
        registry.register("request_seconds", "How long a good answer took, with its wait", self.seconds.clone());
        registry.register("upload_bytes", "The bodies that are held in memory", ConstGauge::new(upload_bytes as u64));
        let boxes = Family::<MetricLabels, Counter>::default();
        registry.register("boxes", "Boxes by the gate's verdict", boxes.clone());
        let count = |labels: &MetricLabels, counts: [u64; 2]| {
            for (verdict, count) in ["kept", "rejected"].into_iter().zip(counts) {
                boxes.get_or_create(&[labels.clone(), vec![("verdict", verdict.into())]].concat()).inc_by(count);
            }
        };
        let [length, rejected, risk, expected, drift, cut] = [
            ("queue_length", "Requests that are being read, waiting or running"),
            ("rejected_share", "The share of boxes that were rejected, in the latest 200 images"),
            ("risk_mean", "Their mean risk"),
            ("calibration_risk_mean", "The mean risk of the profile's labelled boxes"),
            (
                "risk_drift",
                "The gap between those two sets' shares above a quartile of risk; 0 while chance explains it",
            ),
            ("score_cut_suspected", "1 while no filtered box has scored as low as the labelled ones did"),
        ]
        .map(|(name, help)| {
            let gauges = Gauges::default();
            registry.register(name, help, gauges.clone());
            gauges
        });
        for (lane, requests) in queues.lengths() {
            length.get_or_create(&vec![("queue", lane.into())]).set(requests as f64);
        }
        for (served, profile) in loaded.models.iter().filter_map(|it| Some((it, it.engine.profile.as_ref()?))) {
            let recent = served.recent.images.lock().unwrap_or_else(PoisonError::into_inner).clone();
            let risks: Vec<Vec<f32>> = recent.iter().map(|image| image.iter().map(|it| it.0).collect()).collect();
            let labels = labels(&served.name, &served.profile);
            count(&labels, [served.recent.kept.get(), served.recent.rejected.get()]);
            let mean = |all: Vec<f32>| all.iter().map(|&it| f64::from(it)).sum::<f64>() / all.len() as f64;
            for (gauges, value) in [
                (&rejected, mean(recent.iter().flatten().map(|it| f32::from(!it.1)).collect())),
                (&risk, mean(risks.concat())),
                (&expected, mean(profile.evidence.judged_rows().map(|row| row.risk).collect())),
                (&drift, profile.evidence.drift(&risks).map_or(0.0, |drift| drift.found - drift.expected)),
            ] {
                gauges.get_or_create(&labels).set(value);
            }
        }
        for stream in self.streams.all() {
            let labels = labels(RESULTS, &stream.name);
            let seen = stream.seen();
            count(&labels, [seen.all.kept, seen.all.rejected]);
            let recent = seen.recent();
            let recent_boxes = (recent.kept + recent.rejected) as f64;
            for (gauges, value) in [
                (&rejected, recent.rejected as f64 / recent_boxes),
                (&risk, recent.risk_sum / recent_boxes),
                (&expected, stream.calibration_risk),
                (&drift, seen.watch.drift().map_or(0.0, |drift| drift.found - drift.expected)),
                (&cut, f64::from(seen.watch.suspected_cut(|score| score).is_some())),
            ] {
                gauges.get_or_create(&labels).set(value);
            }
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry).map(|()| text)
    }
}
