//! Large made-up labels and results, shaped as a detector's on COCO are.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use serde_json::{Value, json};

use crate::support::Scratch;

/// A square image of this side holds `OBJECTS`.
const SIDE: f64 = 640.0;
const OBJECTS: usize = 7;

/// What to make.
#[derive(Clone, Copy)]
pub struct CocoLike {
    pub images: usize,
    /// In each image.
    pub boxes: usize,
    pub classes: usize,
    /// An image's area and its number of objects are this many times the usual.
    pub area: usize,
    pub seed: u64,
}

/// A class and `[left, top, width, height]`.
type Placed = (usize, [f64; 4]);

impl CocoLike {
    /// The labels and the results, as files whose names start with `name`.
    pub fn write(self, scratch: &Scratch, name: &str) -> [String; 2] {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let (mut annotations, mut results) = (Vec::new(), Vec::new());
        for image in 1..=self.images {
            let objects: Vec<Placed> = (0..OBJECTS * self.area).map(|_| self.object(&mut random)).collect();
            for &(class, bbox) in &objects {
                annotations.push(json!({
                    "id": annotations.len() + 1, "image_id": image, "category_id": class,
                    "bbox": bbox, "area": (bbox[2] * bbox[3]).round(), "iscrowd": 0,
                }));
            }
            for place in 0..self.boxes {
                let ((class, bbox), score) = self.detection(&objects, place, &mut random);
                results.push(json!({"image_id": image, "category_id": class, "bbox": bbox, "score": score}));
            }
        }
        let labels = json!({
            "images": (1..=self.images).map(|id| json!({ "id": id })).collect::<Value>(),
            "categories": (1..=self.classes).map(|id| json!({ "id": id, "name": format!("class {id}") })).collect::<Value>(),
            "annotations": annotations,
        });
        [("labels", labels), ("results", results.into())]
            .map(|(kind, content)| scratch.write(&format!("{name}.{kind}.json"), content.to_string()))
    }

    /// A few classes are common, and most are rare.
    fn object(self, random: &mut Xoshiro256PlusPlus) -> Placed {
        let class = 1 + (random.random::<f64>().powi(3) * self.classes as f64) as usize;
        let [width, height] = [(); 2].map(|()| 20.0 * 12_f64.powf(random.random()));
        let side = SIDE * (self.area as f64).sqrt();
        let [left, top] = [width, height].map(|own| random.random_range(0.0..side - own));
        (class, [left, top, width, height].map(hundredths))
    }

    /// The first boxes lie on the objects. Of the rest, half lie on them again, more loosely, and half on nothing.
    fn detection(self, objects: &[Placed], place: usize, random: &mut Xoshiro256PlusPlus) -> (Placed, f64) {
        let (target, harder) = match place {
            _ if place < objects.len() => (objects[place], 0.0),
            _ if random.random_bool(0.5) => (objects[place % objects.len()], 1.2),
            _ => (self.object(random), 1.5),
        };
        let mut normal = || random.sample::<f64, _>(StandardNormal);
        let hardness = harder + 0.6 * normal();
        let (class, [left, top, width, height]) = target;
        let [x, y, wider, taller] = [(); 4].map(|()| 0.06 * hardness.exp().min(5.0) * normal());
        let bbox = [left + x * width, top + y * height, width * wider.exp(), height * taller.exp()];
        let score = 1.0 / (1.0 + (2.5 * hardness - 1.0 + normal()).exp());
        ((class, bbox.map(hundredths)), (score * 1e5).ceil() / 1e5)
    }
}

fn hundredths(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}
