//! What a profile may and may not promise.

mod classes;
mod cut;
mod misses;
mod triage;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::simulated::Simulated;

/// Labels and results, made box by box.
struct Maker {
    random: Xoshiro256PlusPlus,
    objects: Vec<Value>,
    rows: Vec<Value>,
}

impl Maker {
    fn new(seed: u64) -> Self {
        Self { random: Xoshiro256PlusPlus::seed_from_u64(seed), objects: Vec::new(), rows: Vec::new() }
    }

    /// A row with a score in this range, most often near its middle, and if it is `correct` an object under it.
    fn add(&mut self, image: usize, class: usize, correct: bool, [low, high]: [f64; 2]) {
        let truth = [0.0..500.0, 0.0..350.0, 40.0..110.0, 40.0..110.0].map(|range| self.random.random_range(range));
        let bbox = truth.map(|number: f64| number + self.random.random_range(0.0..3.0));
        let score = (self.random.random_range(low..high) + self.random.random_range(low..high)) / 2.0;
        self.rows.push(json!({"image_id": image, "category_id": class, "bbox": bbox, "score": score}));
        if correct {
            self.objects
                .push(json!({"id": self.objects.len(), "image_id": image, "category_id": class, "bbox": truth}));
        }
    }

    /// `classes` have ids from 1.
    fn finish(&self, images: usize, classes: &[&str]) -> Simulated {
        let images: Value = (0..images).map(|id| json!({"id": id, "width": 640, "height": 480})).collect();
        let categories: Value =
            classes.iter().zip(1..).map(|(name, id): (_, u8)| json!({"id": id, "name": name})).collect();
        Simulated {
            labels: json!({"images": images, "annotations": self.objects, "categories": categories}),
            results: self.rows.clone().into(),
        }
    }
}
