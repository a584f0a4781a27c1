//! Labels and a detector's results whose truth is known.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::support::{Ran, Scratch, items, leeway};

pub const SIZE: [u32; 2] = [256, 128];
pub const CLASSES: [&str; 3] = ["Car", "<img src=x onerror=alert(1)>", "traffic light"];

/// COCO labels with category ids from 1, and results. The score tells a little, and a second box on an object is false.
#[derive(Clone)]
pub struct Simulated {
    pub labels: Value,
    pub results: Value,
}

impl Simulated {
    pub fn new(images: usize, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (mut annotations, mut results) = (Vec::new(), Vec::new());
        for (image, place) in (0..images).flat_map(|image| (0..4).map(move |place| (image, place))) {
            let class = random.random_range(1..=3);
            let truth = [
                64 * place + random.random_range(4..12),
                random.random_range(4..70),
                random.random_range(24..48),
                random.random_range(24..48),
            ];
            let (is_object, is_found) = (random.random_bool(0.8), random.random_bool(0.9));
            if is_object {
                annotations
                    .push(json!({"id": annotations.len(), "image_id": image, "category_id": class, "bbox": truth}));
            }
            let mut score = if is_object { random.random_range(350..1000) } else { random.random_range(300..800) };
            for _ in 0..usize::from(is_found) * (1 + usize::from(random.random_bool(0.25))) {
                let bbox = truth.map(|number| f64::from(100 * number + random.random_range(-200..200)) / 100.0);
                results.push(
                    json!({"image_id": image, "category_id": class, "bbox": bbox, "score": f64::from(score) / 1000.0}),
                );
                score -= 3;
            }
        }
        let images: Value = (0..images)
            .map(|id| json!({"id": id, "file_name": format!("{id:06}.png"), "width": SIZE[0], "height": SIZE[1]}))
            .collect();
        let categories: Value =
            CLASSES.iter().zip(1..).map(|(name, id): (_, u8)| json!({"id": id, "name": name})).collect();
        Self {
            labels: json!({"images": images, "annotations": annotations, "categories": categories}),
            results: results.into(),
        }
    }

    /// With each row of the results changed.
    pub fn rows(&self, change: impl FnMut(&mut Value)) -> Self {
        let mut changed = self.clone();
        changed.results.as_array_mut().unwrap().iter_mut().for_each(change);
        changed
    }

    /// With each entry of one of the labels' lists changed.
    pub fn entries(&self, list: &str, change: impl FnMut(&mut Value)) -> Self {
        let mut changed = self.clone();
        changed.labels[list].as_array_mut().unwrap().iter_mut().for_each(change);
        changed
    }

    pub fn annotations(&self, image: usize) -> impl Iterator<Item = &Value> {
        items(&self.labels["annotations"]).iter().filter(move |annotation| annotation["image_id"] == image)
    }

    /// Writes `labels.json` and `results.json`, and fits `profile.json`.
    pub fn calibrate(&self, scratch: &Scratch, flags: &[&str]) -> Ran {
        self.run("calibrate", scratch, &[&["--out", &scratch.path("profile.json")], flags].concat())
    }

    pub fn run(&self, verb: &str, scratch: &Scratch, flags: &[&str]) -> Ran {
        let (labels, results) = (
            scratch.write("labels.json", self.labels.to_string()),
            scratch.write("results.json", self.results.to_string()),
        );
        leeway(&[&[verb, "--labels", &labels, "--detections", &results], flags].concat())
    }

    /// By `profile.json`.
    pub fn filter(&self, scratch: &Scratch, flags: &[&str]) -> Ran {
        let results = scratch.write("batch.json", self.results.to_string());
        leeway(&[&["filter", "--detections", &results, "--profile", &scratch.path("profile.json")], flags].concat())
    }
}
