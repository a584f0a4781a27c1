//! The running check for drift, on streams whose truth is known.

use leeway_shared::core::bbox::BBox;
use leeway_shared::gate::watch::{DriftWatch, SeenBox};
use leeway_shared::gate::{Evidence, HeldOutBox};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

struct Camera(Xoshiro256PlusPlus);

impl Camera {
    fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// Of 1 to 11 boxes whose risks go together. `ease` is 1 in calibration, and less in harder scenes.
    fn scene(&mut self, ease: f32) -> Vec<SeenBox> {
        let power = ease * self.0.random_range(0.4..2.5);
        let count = self.0.random_range(1..12);
        let mut item = |_| {
            let risk = self.0.random_range(0.01_f32..0.99).powf(power);
            let [x, y] = [0; 2].map(|_| self.0.random_range(0.0..500.0));
            let side = self.0.random_range(20.0..140.0);
            let bbox = BBox([x, y, x + side, y + side]);
            SeenBox { class: self.0.random_range(0..2), score: 1.0 - 0.9 * risk, bbox, risk, keep: true }
        };
        by_score((0..count).map(&mut item).collect())
    }

    /// The next frame of a video: the boxes move, their scores flicker, and a weak one may be missed.
    fn frame(&mut self, scene: &[SeenBox], shift: f32) -> Vec<SeenBox> {
        let mut seen = |item: &SeenBox| {
            let risk = (item.risk + self.0.random_range(-0.04..0.04)).clamp(0.0, 1.0);
            let bbox = BBox(item.bbox.0.map(|edge| edge + shift + self.0.random_range(-1.5..1.5)));
            (risk < 0.8 || self.0.random_bool(0.8)).then_some(SeenBox { risk, score: 1.0 - 0.9 * risk, bbox, ..*item })
        };
        by_score(scene.iter().filter_map(&mut seen).collect())
    }

    /// Of so many scenes, each labelled in `frames` equal images.
    fn calibration(&mut self, scenes: usize, frames: usize) -> Evidence {
        let all: Vec<Vec<SeenBox>> = (0..scenes).flat_map(|_| vec![self.scene(1.0); frames]).collect();
        let boxes = all.iter().zip(0..).flat_map(|(boxes, image)| boxes.iter().map(move |item| (image, item)));
        let row = |(image, item): (u32, &SeenBox)| {
            (
                HeldOutBox {
                    image,
                    class: item.class as u32,
                    risk: item.risk,
                    correct: 0,
                    ignored: 0,
                    loose: Default::default(),
                },
                item.score,
            )
        };
        let (rows, scores) = boxes.map(row).unzip();
        let groups = (0..all.len()).map(|image| image / frames).collect();
        Evidence { classes: vec![String::new(); 2], images: all.len(), rows, scores, groups, ..Default::default() }
    }
}

fn by_score(mut boxes: Vec<SeenBox>) -> Vec<SeenBox> {
    boxes.sort_by(|a, b| b.score.total_cmp(&a.score));
    boxes
}

/// The place of the first frame at which it warns.
fn first_alarm(watch: &mut DriftWatch, mut frames: impl Iterator<Item = Vec<SeenBox>>) -> Option<usize> {
    frames.position(|frame| {
        watch.observe(&frame);
        watch.drift().is_some() || watch.suspected_cut(|score| score).is_some()
    })
}

#[test]
fn long_streams_like_a_small_calibration_hardly_ever_warn() {
    let warns = |&seed: &u64| {
        let mut camera = Camera::new(seed);
        let mut watch = DriftWatch::new(&camera.calibration(if seed % 2 == 0 { 50 } else { 500 }, 1));
        let alarm = first_alarm(&mut watch, (0..2_000).map(|_| camera.scene(1.0)));
        assert!(alarm.is_some() || watch.scenes() > 1_700, "only {} counted", watch.scenes());
        alarm.is_some()
    };
    assert!((0..100).filter(warns).count() <= 1);
}

#[test]
fn videos_and_cameras_that_take_turns_raise_no_alarm() {
    for (seed, cameras) in (0..20).zip([1, 6].into_iter().cycle()) {
        let mut camera = Camera::new(seed);
        let mut watch = DriftWatch::new(&camera.calibration(500, 1));
        for _ in 0..12 / cameras {
            let scenes: Vec<Vec<SeenBox>> = (0..cameras).map(|_| camera.scene(1.0)).collect();
            let frames = (0..300 * cameras).map(|step| camera.frame(&scenes[step % cameras], (step / cameras) as f32));
            assert_eq!(first_alarm(&mut watch, frames), None, "seed {seed}");
        }
        assert!(watch.scenes() <= 20, "12 scenes counted as {}", watch.scenes());
    }
}

#[test]
fn drift_either_way_is_found_soon_however_late_it_comes_and_then_clears() {
    for (seed, (before, ease, within)) in (0..).zip([(0, 0.3, 60), (0, 3.0, 60), (0, 0.55, 200), (20_000, 0.3, 120)]) {
        let mut camera = Camera::new(seed);
        let mut watch = DriftWatch::new(&camera.calibration(500, 1));
        assert_eq!(first_alarm(&mut watch, (0..before).map(|_| camera.scene(1.0))), None);
        assert!(first_alarm(&mut watch, (0..within).map(|_| camera.scene(ease))).is_some(), "seed {seed}");
        (0..100).for_each(|_| watch.observe(&camera.scene(ease)));
        let drift = watch.drift().unwrap();
        assert!((drift.found - drift.expected) * f64::from(1.0 - ease).signum() > 0.1, "{drift:?}");
        (0..400).for_each(|_| watch.observe(&camera.scene(1.0)));
        assert_eq!(watch.drift(), None);
    }
}

#[test]
fn drift_is_found_in_video_too() {
    let mut camera = Camera::new(1);
    let mut watch = DriftWatch::new(&camera.calibration(200, 10));
    let clips = (0..80).flat_map(|_| {
        let scene = camera.scene(0.3);
        Vec::from_iter((0..30).map(|step| camera.frame(&scene, step as f32)))
    });
    assert!(first_alarm(&mut watch, clips).is_some());
}

#[test]
fn its_memory_stops_growing() {
    let mut camera = Camera::new(2);
    let mut watch = DriftWatch::new(&camera.calibration(100, 1));
    let [early, late] = [500, 5_000].map(|frames| {
        (0..frames).for_each(|_| watch.observe(&camera.scene(1.0)));
        serde_json::to_vec(&watch).unwrap().len() as f64
    });
    assert!(late < 1.1 * early, "{early} {late}");
}
