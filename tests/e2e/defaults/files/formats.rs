//! Other tools' formats of labels and results, each against the same boxes as COCO's.

use image::GrayImage;
use serde_json::{Value, json};

use super::{QUICK, calibrate, data_yaml, judged, write_yolo};
use crate::simulated::{CLASSES, SIZE, Simulated};
use crate::support::{Ran, Scratch, items, leeway, number, numbers};

const IMAGES: usize = 40;

/// Made-up data, and how many of its boxes are correct and false. Its profile is `profile.json`.
fn fitted(seed: u64) -> (Scratch, Simulated, [f64; 2]) {
    let (scratch, data) = (Scratch::new(), Simulated::new(IMAGES, seed));
    let clean = judged(&data.calibrate(&scratch, &QUICK));
    (scratch, data, clean)
}

fn class(row: &Value) -> usize {
    number(&row["category_id"]) as usize - 1
}

fn corners(row: &Value) -> [f64; 4] {
    let [x, y, width, height] = numbers(&row["bbox"]).try_into().unwrap();
    [x, y, x + width, y + height]
}

fn shares(row: &Value) -> [f64; 4] {
    std::array::from_fn(|place| number(&row["bbox"][place]) / f64::from(SIZE[place % 2]))
}

fn spaced(numbers: [f64; 4]) -> String {
    numbers.map(|number| number.to_string()).join(" ")
}

fn found(data: &Simulated, image: usize) -> impl Iterator<Item = &Value> {
    items(&data.results).iter().filter(move |row| row["image_id"] == image)
}

/// Writes a file for each image that has a box.
fn write_rows(scratch: &Scratch, folder: &str, data: &Simulated, line: impl Fn(&Value) -> String) {
    for image in (0..IMAGES).filter(|&image| found(data, image).next().is_some()) {
        scratch.write(
            &format!("{folder}/{image:06}.txt"),
            String::from_iter(found(data, image).map(|it| line(it) + "\n")),
        );
    }
}

fn save_txt(row: &Value) -> String {
    let [x, y, width, height] = shares(row);
    format!("{} {} {}", class(row), spaced([x + width / 2.0, y + height / 2.0, width, height]), row["score"])
}

fn filter(scratch: &Scratch, results: &str, flags: &[&str]) -> Ran {
    let [results, profile] = [results, "profile.json"].map(|name| scratch.path(name));
    leeway(&[&["filter", "--detections", &results, "--profile", &profile], flags].concat())
}

/// Rows in shares have the verdicts of those in pixels, and their error bars in shares.
#[track_caller]
fn assert_alike(in_shares: &[Value], in_pixels: &[Value]) {
    assert_eq!(in_shares.len(), in_pixels.len());
    for (own, other) in in_shares.iter().zip(in_pixels) {
        let sigma = number(&own["sigma"][1]) * f64::from(SIZE[1]);
        assert!(
            own["keep"] == other["keep"] && (sigma / number(&other["sigma"][1]) - 1.0).abs() < 0.01,
            "{own} {other}"
        );
    }
}

#[test]
fn ultralytics_predictions_and_text_folders_need_no_flag_and_share_a_profile() {
    let (scratch, data, clean) = fitted(1);
    write_yolo(&scratch, &data);
    data_yaml(&scratch, "elsewhere");
    let named = data.rows(|row| row["file_name"] = format!("{:06}.png", number(&row["image_id"])).into());
    scratch.write("predictions.json", named.results.to_string());
    scratch.write("older.json", data.results.to_string());
    write_rows(&scratch, "predict/labels", &data, save_txt);
    write_rows(&scratch, "tracked", &data, |row| save_txt(row) + " 7");
    for labels in ["data.yaml", "labels.json"] {
        for results in ["predict/labels", "predict", "tracked", "older.json", "predictions.json"] {
            assert_eq!(judged(&calibrate(&scratch, labels, &[results], &[])), clean, "{labels} {results}");
        }
    }
    let in_pixels = filter(&scratch, "predictions.json", &[]).json();
    assert_alike(items(&filter(&scratch, "predict/labels", &[]).json()), items(&in_pixels));
    let from_0 = |list| move |own: &mut Value| own[list] = json!(number(&own[list]) - 1.0);
    let labels = data.entries("annotations", from_0("category_id")).entries("categories", from_0("id")).labels;
    scratch.write("from-0.json", labels.to_string());
    assert_eq!(judged(&calibrate(&scratch, "from-0.json", &["predictions.json"], &[])), clean);

    write_rows(&scratch, "bare", &data, |row| save_txt(row).rsplit_once(' ').unwrap().0.into());
    calibrate(&scratch, "data.yaml", &["bare"], &[]).refused(1, "save_conf=True");
}

#[test]
fn boxes_in_shares_of_images_of_several_sizes_are_filtered_only_with_those_sizes() {
    let (scratch, mut data, _) = fitted(2);
    data.labels["images"].as_array_mut().unwrap().push(json!({"id": 99, "width": 900, "height": 900}));
    data.calibrate(&scratch, &QUICK).json();
    write_rows(&scratch, "predict/labels", &data, save_txt);
    filter(&scratch, "predict/labels", &[]).refused(1, "--images DIR");
    for image in 0..IMAGES {
        GrayImage::new(SIZE[0], SIZE[1]).save(scratch.write(&format!("predict/{image:06}.png"), "")).unwrap();
    }
    assert_alike(items(&filter(&scratch, "predict/labels", &[]).json()), items(&data.filter(&scratch, &[]).json()));
}

#[test]
fn text_with_names_and_corners_is_read_and_text_with_sizes_is_refused() {
    let (scratch, data, clean) = fitted(3);
    for image in 0..IMAGES {
        let line = |own: &Value| format!("{} {}\n", CLASSES[class(own)], spaced(corners(own)));
        scratch.write(&format!("truth/{image:06}.txt"), String::from_iter(data.annotations(image).map(line)));
    }
    let line = |row: &Value, bbox: [f64; 4]| format!("{} {} {}", CLASSES[class(row)], row["score"], spaced(bbox));
    write_rows(&scratch, "found", &data, |row| line(row, corners(row)));
    write_rows(&scratch, "sizes", &data, |row| line(row, numbers(&row["bbox"]).try_into().unwrap()));
    for labels in ["truth", "labels.json"] {
        assert_eq!(judged(&calibrate(&scratch, labels, &["found"], &[])), clean);
    }
    calibrate(&scratch, "truth", &["sizes"], &[]).refused(1, "not a width and a height");
}

#[test]
fn megadetectors_output_is_read_and_filtered_in_its_own_shape() {
    let (scratch, mut data, clean) = fitted(4);
    let in_pixels = data.filter(&scratch, &[]).json();
    let entry = |image: usize| {
        let detection =
            |row| json!({"category": (class(row) + 1).to_string(), "conf": row["score"], "bbox": shares(row)});
        json!({"file": format!("D:\\site\\{image:06}.png"), "detections": Value::from_iter(found(&data, image).map(detection))})
    };
    let mut images: Vec<Value> = (0..IMAGES).map(entry).collect();
    images.push(json!({"file": "broken.png", "failure": "image access failure", "detections": null}));
    images.extend((100..200).map(|id| json!({"file": format!("{id}.png"), "detections": []})));
    let names = json!({"1": CLASSES[0], "2": CLASSES[1], "3": CLASSES[2]});
    scratch.write("md.json", json!({"images": images, "detection_categories": names, "info": {"a": 1}}).to_string());

    // The blank images are marked as COCO Camera Traps does, and the broken one's object is no miss.
    let mut add = |list: &str, entry: Value| data.labels[list].as_array_mut().unwrap().push(entry);
    add("categories", json!({"id": 0, "name": "empty"}));
    add("images", json!({"id": 99, "file_name": "broken.png", "width": SIZE[0], "height": SIZE[1]}));
    add("annotations", json!({"image_id": 99, "category_id": 1, "bbox": [50, 50, 20, 20]}));
    for id in 100..200 {
        add("images", json!({"id": id, "file_name": format!("{id}.png"), "width": SIZE[0], "height": SIZE[1]}));
        add("annotations", json!({"image_id": id, "category_id": 0}));
    }
    scratch.write("cct.json", data.labels.to_string());
    let ran = calibrate(&scratch, "cct.json", &["md.json"], &[]);
    assert_eq!((judged(&ran), &ran.json()["images"]), (clean, &json!(IMAGES + 100)));
    assert!(ran.err.contains("1 of the 141 labelled images have no result, and are left out"), "{}", ran.err);
    assert!(!ran.err.contains("empty") && !ran.err.contains("set aside"), "{}", ran.err);

    Simulated::new(IMAGES, 4).calibrate(&scratch, &QUICK).json();
    let judged = filter(&scratch, "md.json", &[]).json();
    assert_eq!((&judged["info"], &judged["images"][IMAGES]), (&json!({"a": 1}), &images[IMAGES]));
    let rows = |file: &Value| -> Vec<Value> {
        items(&file["images"]).iter().filter_map(|it| it["detections"].as_array()).flatten().cloned().collect()
    };
    assert_alike(&rows(&judged), items(&in_pixels));
    let kept = rows(&filter(&scratch, "md.json", &["--kept-only"]).json());
    assert_eq!(kept, Vec::from_iter(rows(&judged).into_iter().filter(|row| row["keep"] == true)));
    assert!(filter(&scratch, "md.json", &[]).err.contains("the detector failed on 1 images"));

    scratch.write("cut.json", &std::fs::read(scratch.path("md.json")).unwrap()[..2000]);
    filter(&scratch, "cut.json", &[]).refused(1, "cut off");
}

#[test]
fn cvats_and_labelmes_labels_are_read() {
    let (scratch, data, clean) = fitted(5);
    let mut frames = String::new();
    for image in 0..IMAGES {
        let element = |own: &Value| {
            let (name, [left, top, right, bottom]) = (CLASSES[class(own)].replace('<', "&lt;"), corners(own));
            format!(r#"<box label="{name}" xtl="{left}" ytl="{top}" xbr="{right}" ybr="{bottom}"/>"#)
        };
        let boxes = String::from_iter(data.annotations(image).map(element));
        frames += &format!(r#"<image name="{image:06}.png" width="256" height="128">{boxes}</image>"#);
        let shape = |own| json!({"label": CLASSES[class(own)], "shape_type": "rectangle", "points": corners(own).as_chunks::<2>().0});
        let file = json!({"imagePath": "a.png", "shapes": Value::from_iter(data.annotations(image).map(shape))});
        scratch.write(&format!("labelme/{image:06}.json"), file.to_string());
    }
    scratch.write("cvat/annotations.xml", format!("<?xml version=\"1.0\"?><annotations>{frames}</annotations>"));
    let named = data.rows(|row| row["category_name"] = CLASSES[class(row)].into());
    scratch.write("named.json", named.results.to_string());
    for labels in ["cvat", "cvat/annotations.xml", "labelme"] {
        assert_eq!(judged(&calibrate(&scratch, labels, &["named.json"], &[])), clean, "{labels}");
    }
    calibrate(&scratch, "labelme/000000.json", &["named.json"], &[]).refused(1, "the folder of all of them");
    scratch.write("labelme/000001.json", "{\"version\": \"5");
    calibrate(&scratch, "labelme", &["named.json"], &[]).refused(1, "000001.json: not LabelMe labels");
}

#[test]
fn other_formats_are_refused_by_name_with_a_way_to_convert() {
    let (scratch, data, _) = fitted(6);
    for (file, text, name) in [
        ("a/boxes.csv", "ImageID,LabelName,XMin,XMax,YMin,YMax\n0,Car,0.1,0.2,0.1,0.2", "Open Images' CSV"),
        ("b/0000.txt", "0 1 Car 0 0 0 10 10 50 50 1 1 1 0 0 9 0", "KITTI's tracking"),
        ("c/gt.txt", "1,1,912,484,97,109,0,7,1", "MOTChallenge"),
        ("d/tasks.json", r#"[{"annotations": [{"result": [{"type": "rectanglelabels"}]}]}]"#, "Label Studio"),
    ] {
        scratch.write(file, text);
        for labels in [file, &file[..1]] {
            let ran = calibrate(&scratch, labels, &["results.json"], &[]);
            ran.refused(1, name);
            ran.refused(1, "doesn't read; ");
        }
    }
    let masks = data.rows(|row| row["segmentation"] = row.as_object_mut().unwrap().remove("bbox").unwrap());
    masks.calibrate(&scratch, &QUICK).refused(1, "pycocotools.mask.toBbox");
}
