//! Odd annotations and lists of classes.

use serde_json::{Value, json};

use super::{QUICK, calibrate, judged, write_yolo};
use crate::simulated::{CLASSES, Simulated};
use crate::support::{Scratch, items, number, numbers};

#[test]
fn a_box_dragged_backwards_is_turned_over_and_an_empty_one_is_set_aside() {
    let (scratch, data) = (Scratch::new(), Simulated::new(40, 1));
    let clean = judged(&data.calibrate(&scratch, &QUICK));
    let drag = |own: &mut Value| {
        let [x, y, width, height] = numbers(&own["bbox"]).try_into().unwrap();
        own["bbox"] = json!([x, y + height, width, -height]);
    };
    let mut odd = data.clone();
    let annotations = odd.labels["annotations"].as_array_mut().unwrap();
    annotations[..3].iter_mut().for_each(drag);
    let first = annotations[0].clone();
    annotations.extend(
        [json!([]), Value::Null, json!([-1, -1, -1, -1])]
            .map(|bbox| json!({"image_id": first["image_id"], "category_id": first["category_id"], "bbox": bbox})),
    );
    let ran = odd.calibrate(&scratch, &QUICK);
    assert_eq!(judged(&ran), clean);
    assert!(
        ran.err.contains("3 of the labels' boxes") && ran.err.contains("3 of the labels' annotations"),
        "{}",
        ran.err
    );
    data.entries("annotations", drag).calibrate(&scratch, &QUICK).refused(1, "may be in another order");
    // Objects that are labelled with no place make no box false.
    let unplaced = data.entries("annotations", |own| {
        if number(&own["image_id"]) < 10.0 {
            own["bbox"].take();
        }
    });
    let [correct, wrong] = judged(&unplaced.calibrate(&scratch, &QUICK));
    assert!(correct < clean[0] && wrong <= clean[1]);
}

#[test]
fn a_data_yaml_may_give_only_the_number_of_classes() {
    let (scratch, data) = (Scratch::new(), Simulated::new(40, 2));
    write_yolo(&scratch, &data);
    scratch.write("data.yaml", "val: images/val\nnc: 3");
    let ran = calibrate(&scratch, "data.yaml", &["results.json"], &[]);
    assert!(ran.json()["classes"]["class_2"].is_object());
    assert_eq!(judged(&ran), judged(&data.calibrate(&scratch, &QUICK)));
}

#[test]
fn a_difficult_object_excuses_a_box_that_matches_it_and_none_that_merely_lies_inside() {
    let (scratch, mut data) = (Scratch::new(), Simulated::new(40, 3));
    let clean = judged(&data.calibrate(&scratch, &QUICK));
    let object = |class: &str, [x, y, w, h]: [f64; 4], difficult: u8| {
        let edges = format!("<xmin>{x}</xmin><ymin>{y}</ymin><xmax>{}</xmax><ymax>{}</ymax>", x + w, y + h);
        let name = class.replace('<', "&lt;");
        format!("<object><name>{name}</name><difficult>{difficult}</difficult><bndbox>{edges}</bndbox></object>")
    };
    for image in 0..40 {
        let own = |own: &Value| {
            object(CLASSES[number(&own["category_id"]) as usize - 1], numbers(&own["bbox"]).try_into().unwrap(), 0)
        };
        let objects: String = data.annotations(image).map(own).collect();
        let difficult = object(CLASSES[0], [300.0, 0.0, 100.0, 100.0], 1);
        scratch.write(&format!("voc/{image:06}.xml"), format!("<annotation>{objects}{difficult}</annotation>"));
    }
    let rows = [[301, 1, 99, 99], [320, 20, 20, 20]]
        .map(|bbox| json!({"image_id": 0, "category_id": 1, "bbox": bbox, "score": 0.9}));
    data.results = [items(&data.results), &rows].concat().into();
    let named = data.rows(|row| row["category_name"] = CLASSES[number(&row["category_id"]) as usize - 1].into());
    scratch.write("results.json", named.results.to_string());
    assert_eq!(judged(&calibrate(&scratch, "voc", &["results.json"], &[])), [clean[0], clean[1] + 1.0]);
}

#[cfg(target_os = "linux")]
#[test]
fn fields_that_are_not_used_take_no_memory() {
    let (scratch, data) = (Scratch::new(), Simulated::new(40, 4));
    let model = crate::toy::labelled_set(&scratch, "own.onnx", "", 0, &[crate::toy::NAMES]);
    let server = crate::support::Server::with(&["--model", &model]);
    let peak_after = |list: &str| {
        let labels = data.entries(list, |own| own["unused"] = "@".into()).labels.to_string();
        let labels = labels.replacen("\"@\"", &format!("[{}0]", "0,".repeat(8 << 20)), 1);
        let results = data.results.to_string();
        let fields = [("labels", labels.as_bytes()), ("detections", results.as_bytes())];
        assert_eq!(server.post_form("/v1/calibrate?gate=score", &fields).0, 200);
        let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.0.id())).unwrap();
        status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<usize>().unwrap() >> 10
    };
    // As JSON values, the list of 16 MB would take 256.
    let [annotations, images, categories] = ["annotations", "images", "categories"].map(peak_after);
    assert!(categories < annotations + 150, "{annotations}, {images} and {categories} MB");
}
