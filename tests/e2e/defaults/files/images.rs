//! Which images are judged.

use super::{QUICK, calibrate, data_yaml, judged, retain, write_yolo};
use crate::simulated::{CLASSES, Simulated};
use crate::support::{Scratch, number};

#[test]
fn images_with_no_label_file_are_background_under_data_yaml_and_refused_where_that_is_unknown() {
    let (scratch, mut data) = (Scratch::new(), Simulated::new(60, 1));
    retain(&mut data.labels["annotations"], |own| number(&own["image_id"]) < 40.0);
    let truth = judged(&data.calibrate(&Scratch::new(), &QUICK));
    write_yolo(&scratch, &data);
    data_yaml(&scratch, "images/train");
    let run = |labels: &str, flags: &[&str]| calibrate(&scratch, labels, &["results.json"], flags);
    assert_eq!(judged(&run("data.yaml", &[])), truth);
    assert_eq!(judged(&run("data.yaml", &["--images", &scratch.path("images/val")])), truth);
    assert_eq!(judged(&run("labels/val", &[])), truth, "a folder beside its data.yaml");

    std::fs::rename(scratch.path("labels/val/000001.txt"), scratch.path("labels/val/000001.png.txt")).unwrap();
    run("data.yaml", &[]).refused(1, "000001.png.txt is nearly its name");
    std::fs::rename(scratch.path("labels/val/000001.png.txt"), scratch.path("labels/val/000001.txt")).unwrap();

    std::fs::remove_file(scratch.path("data.yaml")).unwrap();
    scratch.write("classes.txt", CLASSES.join("\n"));
    run("labels/val", &[]).refused(1, "of the 60 images have no label file");
    assert_eq!(judged(&run("labels/val", &["--missing-labels", "background"])), truth);
    let skipped = judged(&run("labels/val", &["--missing-labels", "skip"]));
    assert!(skipped[0] == truth[0] && skipped[1] < truth[1]);
    let labelled = data.clone();
    retain(&mut data.results, |row| labelled.annotations(number(&row["image_id"]) as usize).next().is_some());
    write_yolo(&scratch, &data);
    assert_eq!(judged(&run("labels/val", &[])), skipped, "results with no box on those images");
}

#[test]
fn images_that_the_train_split_has_too_are_left_out_unless_it_has_all() {
    let (scratch, data) = (Scratch::new(), Simulated::new(60, 2));
    write_yolo(&scratch, &data);
    let run = |train: &str| {
        data_yaml(&scratch, train);
        calibrate(&scratch, "data.yaml", &["results.json"], &[])
    };
    let same = run("images/val");
    assert!(same.json()["images"] == 60 && same.err.contains("overlap in all 60"), "{}", same.err);
    for image in 0..58 {
        let name = format!("{image:06}.png");
        let copy = std::fs::read(scratch.path(&format!("images/val/{name}"))).unwrap();
        scratch.write(&format!("images/train/{name}"), if image < 15 { &copy[..] } else { b"another picture" });
        scratch.write(&format!("images/most/{name}"), copy);
    }
    let some = run("images/train");
    assert!(some.json()["images"] == 45 && some.err.contains("overlap in 15 of the 60"), "{}", some.err);
    run("images/most").refused(1, "without the 58 images that the detector was trained on");
}

#[test]
fn the_train_split_is_refused_where_data_yaml_has_another_for_validation() {
    let scratch = Scratch::new();
    write_yolo(&scratch, &Simulated::new(60, 2));
    scratch.write("images/other/0.png", "another picture");
    let run = |val: &str| {
        scratch.write("data.yaml", format!("train: images/val\nval: {val}\nnc: 3"));
        calibrate(&scratch, "data.yaml", &["results.json"], &["--images", &scratch.path("images/val")])
    };
    run("images/other").refused(1, "all 60 of these images are in the `train` split");
    assert!(run("images/val").err.contains("overlap in all 60"));
}

#[test]
fn a_folder_that_lacks_some_images_changes_no_figure_of_a_results_file() {
    let (scratch, data) = (Scratch::new(), Simulated::new(40, 3));
    write_yolo(&scratch, &data);
    (0..20).for_each(|image| std::fs::remove_file(scratch.path(&format!("images/val/{image:06}.png"))).unwrap());
    let with_crops = data.calibrate(&scratch, &[&QUICK[..], &["--images", &scratch.path("images/val")]].concat());
    assert_eq!(judged(&with_crops), judged(&data.calibrate(&scratch, &QUICK)));
}

#[test]
fn results_of_only_some_images_are_refused_until_the_user_says_what_the_rest_are() {
    let (scratch, mut data) = (Scratch::new(), Simulated::new(100, 4));
    retain(&mut data.results, |row| number(&row["image_id"]) < 60.0);
    data.calibrate(&scratch, &QUICK).refused(1, "40 of the 100 labelled images have no result");
    let images =
        |how: &str| data.calibrate(&scratch, &["--gate", "score", "--missing-results", how]).json()["images"].take();
    assert!(images("missed") == 100 && images("skip") == 60);
    // A high cut empties many images too, but it also leaves many with one box.
    let mut cut = Simulated::new(200, 4);
    retain(&mut cut.results, |row| number(&row["score"]) > 0.85);
    assert!(cut.calibrate(&scratch, &QUICK).json()["notes"].to_string().contains("count as missed"));
}
