//! `leeway train`, and `calibrate` and `evaluate` of what it trains, on strips of the rendered kitchens.

use image::imageops::crop_imm;
use leeway_shared::core::bbox::BBox;
use serde_json::{Value, json};

use crate::support::{Ran, Scratch, command, items, leeway, number, own, weights};

const STRIP: [u32; 2] = [640, 200];

/// Writes 24 strips with YOLO labels, which are the built-in model's kept boxes, and gives the same labels as COCO.
fn strips(scratch: &Scratch) -> Value {
    let (mut images, mut annotations) = (Vec::new(), Vec::new());
    scratch.write("classes.txt", "\u{feff}Cabinet_Door\r\nHandle\r\nsink\r\n");
    std::fs::create_dir(scratch.path("images")).unwrap();
    for kitchen in 1..=3 {
        let path = own(&format!("static/samples/kitchen-{kitchen}.jpg"));
        let (picture, found) =
            (image::open(&path).unwrap(), leeway(&["detect", &path, "--model", "parts", "--format", "json"]).json());
        for (x, y) in (0..8).map(|step| (20 * step, 160 + 10 * step)) {
            let (id, mut rows) = (images.len(), String::new());
            crop_imm(&picture, x, y, STRIP[0], STRIP[1])
                .to_image()
                .save(scratch.path(&format!("images/{id}.png")))
                .unwrap();
            images.push(json!({"id": id, "file_name": format!("{id}.png"), "width": STRIP[0], "height": STRIP[1]}));
            for detection in items(&found["detections"]).iter().filter(|detection| number(&detection["score"]) > 0.4) {
                let whole =
                    BBox(std::array::from_fn(|edge| number(&detection["box"][edge]) as f32 - [x, y][edge % 2] as f32));
                let (bbox, class) =
                    (whole.clipped(STRIP.map(|side| side as f32)), usize::from(detection["label"] == "handle"));
                if bbox.area() > 0.5 * whole.area() {
                    let share = bbox.scaled(STRIP.map(|side| (side as f32).recip()));
                    rows += &format!(
                        "{class} {} {} {} {}\r\n",
                        share.center()[0],
                        share.center()[1],
                        share.width(),
                        share.height()
                    );
                    annotations.push(json!({"image_id": id, "category_id": class, "bbox": [bbox.0[0], bbox.0[1], bbox.width(), bbox.height()]}));
                }
            }
            scratch.write(&format!("labels/{id}.txt"), rows);
        }
    }
    json!({"images": images, "annotations": annotations, "categories": [{"id": 0, "name": "panel"}, {"id": 1, "name": "handle"}]})
}

#[test]
fn a_trained_model_detects_and_can_be_calibrated_and_evaluated() {
    let scratch = Scratch::new();
    let coco = scratch.write("coco.json", strips(&scratch).to_string());
    let [images, labels, model, profile] =
        ["images", "labels", "own.safetensors", "own.profile.json"].map(|name| scratch.path(name));
    let fit = |verb: &str, labels: &str, flags: &[&str]| {
        let mut command = command();
        command.arg("--weights").arg(weights()).args(["--cache", &scratch.path("cache")]);
        // The strips slide over three pictures, and would rightly be taken for clips.
        Ran::of(command.args([verb, "--labels", labels, "--images", &images, "--group-by", "none"]).args(flags))
    };

    let trained = fit("train", &labels, &["--out", &model, "--epochs", "25", "--loss-attenuation", "--dropout", "3"]);
    let figures = trained.json();
    assert!(number(&figures["ap50"]["panel"]) > 0.5 && number(&figures["handles"]["ap"]) > 0.5, "{figures}");
    assert!(trained.err.contains("left out: sink"), "{}", trained.err);
    assert!(number(&figures["signals"]["epistemic_box"]["auroc"]) > 0.0, "{figures}");
    let mut with_clips = command();
    with_clips.arg("--weights").arg(weights()).args(["--cache", &scratch.path("cache"), "train", "--compare"]);
    let with_clips = Ran::of(with_clips.args(["--labels", &labels, "--images", &images, "--epochs=1", "--dropout=2"]));
    assert!(with_clips.code == 0 && with_clips.err.contains("video clips"), "{with_clips:?}");
    let compared = fit("train", &labels, &["--compare", "--epochs", "6", "--dropout", "2"]).json();
    assert_eq!(
        items(&compared["methods"]).iter().map(|row| &row["method"]).collect::<Vec<_>>(),
        ["baseline", "LA", "MC", "MC+LA"]
    );
    assert!(items(&compared["methods"]).iter().all(|row| number(&row["mean_iou"]) > 0.1), "{compared}");

    let detect = |flags: &[&str]| {
        leeway(&[&["detect", &scratch.path("images/0.png"), "--model", &model, "--format", "json"], flags].concat())
    };
    let (bare, judged) =
        (&detect(&[]).json()["detections"][0], &detect(&["--profile", &profile]).json()["detections"][0]);
    assert!(
        ["risk", "keep", "sigma", "interval"].iter().all(|field| bare[field].is_null() && !judged[field].is_null())
    );
    detect(&["--profile", &own("static/models/parts.profile.json")])
        .refused(1, "whose weights are not those of own.safetensors");

    fit("calibrate", &coco, &["--model", &model, "--out", &profile]).refused(1, "trained on all 24");
    assert!(fit("evaluate", &labels, &["--model", &model, "--profile", &profile]).err.contains("trained on 24"));
    // Without the profile beside it, nothing says what the model was trained on.
    std::fs::remove_file(&profile).unwrap();
    fit("calibrate", &coco, &["--model", &model, "--out", &coco]).refused(1, "is not a Leeway profile");
    fit("calibrate", &coco, &["--model", &model, "--out", &scratch.path("none.json"), "--remove", "0.999"])
        .refused(1, "It needs about");
    assert!(!std::fs::exists(scratch.path("none.json")).unwrap());
    let calibrated = fit("calibrate", &coco, &["--model", &model, "--out", &profile, "--keep", "0.8"]).json();
    assert_eq!(detect(&["--profile", &profile]).json()["gate"], calibrated["gate"]);
    let evaluated = fit("evaluate", &labels, &["--model", &model, "--profile", &profile]);
    assert!(evaluated.json()["images_fitted_on"] == 24 && evaluated.err.contains("flatter"));
    assert_eq!(evaluated.json()["ap50"], calibrated["ap50"], "YOLO and COCO labels of the same boxes");
}
