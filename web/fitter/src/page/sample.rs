//! A made-up detector and its labels, on which a visitor with no files can try calibration.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const IMAGES: usize = 300;
const SIZE: [f32; 2] = [640.0, 480.0];
const CLASSES: [&str; 3] = ["car", "person", "bicycle"];

/// The labels and the results, as COCO JSON. Small objects are found less surely and less exactly. Some are found twice,
/// or under two classes, and some boxes are of nothing.
pub fn files() -> [String; 2] {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut objects = Vec::new();
    let mut results = Vec::new();
    let row = |image: usize, class: usize, [x, y, width, height]: [f32; 4]| {
        format!(r#""image_id":{image},"category_id":{},"bbox":[{x:.1},{y:.1},{width:.1},{height:.1}]"#, class + 1)
    };
    for image in 0..IMAGES {
        for _ in 0..random.random_range(2..9) {
            let class = random.random_range(0..CLASSES.len());
            let ease = random.random::<f32>();
            let is_object = random.random_bool(0.8);
            let size = SIZE.map(|_| (24.0 + 150.0 * ease * ease) * random.random_range(0.7..1.4));
            let [x, y] = [0, 1].map(|axis| random.random_range(30.0..SIZE[axis] - size[axis] - 30.0));
            let truth = [x, y, size[0], size[1]];
            if is_object {
                objects.push(format!(r#"{{"id":{},{}}}"#, objects.len() + 1, row(image, class, truth)));
            }
            let mut score = random.random_range(0.3..0.7) + if is_object { 0.1 + 0.19 * ease } else { 0.0 };
            for again in 0..[0, 1, 1, 1, 1, 1, 1, 2, 2, 3][random.random_range(0..10)] {
                let spread = 0.03 + 0.07 * (1.0 - ease) + 0.04 * again as f32;
                let mut error = || (0..3).map(|_| random.random_range(-spread..spread)).sum::<f32>();
                let bbox = std::array::from_fn(|place| truth[place] + error() * size[place % 2]);
                let class = if again > 0 && random.random_bool(0.4) { (class + 1) % CLASSES.len() } else { class };
                results.push(format!(r#"{{{},"score":{score:.3}}}"#, row(image, class, bbox)));
                score *= random.random_range(0.75..1.0);
            }
        }
    }
    let [width, height] = SIZE;
    let images =
        (0..IMAGES).map(|id| format!(r#"{{"id":{id},"file_name":"{id}.jpg","width":{width},"height":{height}}}"#));
    let classes = CLASSES.iter().zip(1..).map(|(name, id): (_, u8)| format!(r#"{{"id":{id},"name":"{name}"}}"#));
    let [images, classes, objects, results] =
        [images.collect(), classes.collect(), objects, results].map(|rows: Vec<String>| rows.join(",\n"));
    [format!(r#"{{"categories":[{classes}],"images":[{images}],"annotations":[{objects}]}}"#), format!("[{results}]")]
}
