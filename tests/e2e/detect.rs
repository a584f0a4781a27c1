//! `leeway detect`.

use image::RgbImage;

use crate::support::{Scratch, items, leeway, number, numbers, own};

#[test]
fn a_photo_gets_boxes_error_bars_and_verdicts() {
    let found = leeway(&["detect", &own("static/samples/coffee.jpg"), "--format", "json", "--keep", "0.9"]).json();
    assert_eq!((number(&found["width"]), number(&found["gate"]["budget"]["keep"])), (600.0, 0.9));
    for detection in items(&found["detections"]) {
        assert_eq!(detection["keep"], number(&detection["risk"]) <= number(&found["gate"]["threshold"]));
        let (sigma, margin) = (numbers(&detection["sigma"]), numbers(&detection["interval"]["margin"]));
        assert!(
            number(&detection["score"]) >= 0.3 && (0..4).all(|edge| 0.0 < sigma[edge] && sigma[edge] < margin[edge])
        );
    }
    let cup = items(&found["detections"]).iter().find(|detection| detection["label"] == "cup").unwrap();
    assert!(cup["keep"] == true && (numbers(&cup["box"])[0] - 170.0).abs() < 15.0, "{cup}");
}

#[test]
fn a_folder_goes_on_past_bad_files_and_odd_sizes() {
    let (scratch, cat) = (Scratch::new(), std::fs::read(own("static/samples/cat.jpg")).unwrap());
    for junk in [".DS_Store", "._a.jpg", "Thumbs.db", "a.txt"] {
        scratch.write(junk, "junk");
    }
    scratch.write("a cut.jpg", &cat[..cat.len() / 2]);
    scratch.write("b chaté.PNG", &cat);
    RgbImage::new(1, 1).save(scratch.path("c.png")).unwrap();
    RgbImage::new(4000, 10).save(scratch.path("d.png")).unwrap();
    let ran = leeway(&["detect", &scratch.path(""), "--format", "json"]);
    assert!(
        ran.code == 1 && ran.err.contains("a cut.jpg: the JPEG file is cut off") && ran.err.contains("1 of 4"),
        "{ran:?}"
    );
    assert_eq!(ran.lines().iter().map(|found| number(&found["width"])).collect::<Vec<_>>(), [451.0, 1.0, 4000.0]);
    assert_eq!(ran.lines()[0]["detections"][0]["label"], "cat");
}

#[test]
fn the_table_and_coco_formats_say_the_same() {
    let photo = own("static/samples/cat.jpg");
    let rows = leeway(&["detect", &photo, "--format", "coco"]).json();
    assert!(rows[0]["image_id"] == "cat" && rows[0]["category_id"] == 17 && rows[0]["keep"] == true, "{rows}");
    let table = leeway(&["detect", &photo, "--threads", "1"]).out;
    assert!(table.contains("keep    cat") && table.contains(&format!("{:.3}", number(&rows[0]["risk"]))), "{table}");
}

#[test]
fn wrong_calls_exit_2_and_refusals_1() {
    let detect = |flags: &[&str]| leeway(&[&["detect", &own("static/samples/cat.jpg")], flags].concat());
    detect(&["--keep", "95"]).refused(2, "between 0 and 1");
    detect(&["--keep", "0.9", "--remove", "0.9"]).refused(2, "cannot be used with");
    detect(&["--iou", "0.52"]).refused(2, "0.5:0.75");
    detect(&["--remove", "0.99999"]).refused(1, "the best that they can back is --remove 0.99");
    detect(&["--profile", &own("static/models/parts.profile.json")]).refused(1, "the profile was fitted on");
    detect(&["--model", &own("Cargo.toml")]).refused(1, "not a whole model");
}

#[test]
fn few_images_on_many_threads_get_what_they_get_on_two() {
    let photos = ["cat", "coffee", "astronaut", "kitchen-1"].map(|name| own(&format!("static/samples/{name}.jpg")));
    let [many, two] = ["8", "2"].map(|threads| {
        let flags = ["detect", "--device", "cpu", "--format", "json", "--threads", threads];
        leeway(&[&flags[..], photos.each_ref().map(String::as_str).as_slice()].concat())
    });
    assert!(many.code == 0 && many.lines().len() == photos.len(), "{}", many.err);
    assert_eq!(many.out, two.out);
}

#[test]
fn cuda_never_falls_back() {
    let detect =
        |device: &str| leeway(&["detect", &own("static/samples/cat.jpg"), "--format", "json", "--device", device]);
    let auto = detect("auto");
    if auto.json()["device"] == "cuda" {
        assert_eq!(detect("cuda").json()["detections"][0]["label"], "cat");
    } else {
        assert!(auto.err.contains("runs on cpu: CUDA can't be used"), "{auto:?}");
        detect("cuda").refused(1, "--device cuda can't be used");
    }
}
