use leeway_calibrate::results::Results;
use leeway_dataset::FileTree;
use leeway_report::role::FileRole::{self, *};
use serde_json::json;

use super::dropped::{Dropped, InMemory};
use super::job::Choices;
use super::{labels, sentence, sorting};

const YOLO_ROW: &str = "0 0.5 0.5 0.2 0.2\n";
const ROWS: &str = r#"[{"image_id": "a", "category_id": 0, "bbox": [10, 10, 5, 5], "score": 0.5}]"#;
/// The header of a PNG of 64x48.
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR\0\0\0\x40\0\0\0\x30\x08\0\0\0\0";

type Files<'a> = [(&'a str, &'a [u8])];

fn apart(files: &Files<'_>) -> (Vec<String>, InMemory) {
    (files.iter().map(|file| file.0.into()).collect(), InMemory(files.iter().map(|file| file.1.into()).collect()))
}

fn sort(files: &Files<'_>) -> (Vec<FileRole>, Option<String>) {
    let (paths, contents) = apart(files);
    sorting::sort(&paths, &contents)
}

fn coco(score: Option<f64>) -> String {
    let row = json!({"id": 1, "image_id": 1, "category_id": 1, "bbox": [10, 10, 5, 5], "score": score});
    json!({"images": [{"id": 1}], "categories": [{"id": 1, "name": "cat"}], "annotations": [row]}).to_string()
}

#[test]
fn content_decides_and_names_do_not() {
    for (name, text, role) in [
        ("results_gt.json", &*coco(None), Labels),
        ("predictions.json", &coco(Some(1.0)), Labels),
        ("labels.json", &coco(Some(0.7)), Results),
        ("labels.txt", ROWS, Results),
        ("labels", "\n [ ]", Results),
        ("a.jsonl", "{\"image_id\": 1, \"score\": 1}\n{\"image_id\": 2, \"score\": 1}", Results),
        ("a.json", r#"{"info": {}, "images": [{"file": "a.jpg", "detections": []}]}"#, Results),
        ("cut.json", &coco(Some(0.7))[..100], Results),
        ("results.json", r#"{"leeway_profile": 3, "results": {}}"#, Profile),
        ("answer.json", r#"{"profile": {"leeway_profile": 3}, "report": {}}"#, Profile),
        ("results.xml", "<?xml version=\"1.0\"?><annotations></annotations>", Labels),
        ("comp4_det_test_car.txt", "a 0.9 10 20 30 40", Results),
        ("obj.names", "cat\ndog", Names),
        ("set.yml", "names: [cat]", Names),
    ] {
        assert_eq!(sort(&[(name, text.as_bytes())]), (vec![role], None), "{name}");
    }
}

#[test]
fn a_wrong_file_is_named_for_what_it_is_and_the_others_are_kept() {
    for (name, content, words) in [
        ("a.json", &br#"{"parts": []}"#[..], "a.json is a scene. Drop it on Plan"),
        ("a.json", br#"{"leeway_profile": 3, "results": null}"#, "Drop it on Detect"),
        ("a.json", br#"{"summary": [], "images": 7}"#, "a report's figures"),
        ("a.json", br#"[{"rectanglelabels": []}]"#, "Label Studio's JSON"),
        ("a.json", b"", "is empty"),
        ("a.zip", b"PK\x03\x04", "Unpack it"),
        ("a.onnx", b"\x08\x07", "is a model"),
        ("a.csv", b"ImageID,LabelName,XMin", "convert them to COCO or YOLO"),
        ("a.txt", YOLO_ROW.as_bytes(), "whole folder"),
        ("notes.txt", b"what I did today", "not rows"),
        ("readme.txt", b"what I did today", "not rows"),
    ] {
        let (roles, refusal) = sort(&[(name, content), ("rows.json", ROWS.as_bytes())]);
        assert!(roles[1] == Results && refusal.as_ref().is_some_and(|it| it.contains(words)), "{words}: {refusal:?}");
    }
    assert_eq!(sort(&[("a.png", PNG)]).1.unwrap(), "a.png is a photo. Drop it on Detect");
    let labels = coco(None);
    let (roles, refusal) = sort(&[("a.json", labels.as_bytes()), ("b.json", labels.as_bytes())]);
    assert!(roles == [Unused; 2] && refusal.unwrap().starts_with("a.json and b.json are both labels"));
}

#[test]
fn each_folder_of_text_is_labels_or_results_and_what_else_lies_there_is_let_be() {
    let files: &Files<'_> = &[
        ("set/labels/a.txt", YOLO_ROW.as_bytes()),
        ("set/labels/b.txt", b""),
        ("set/labels/c.txt", b"0 0.5 oops"),
        ("set/labels/classes.txt", b"cat"),
        ("set/labels/._a.txt", b"\0\x05"),
        ("set/labels.cache", b"\0"),
        ("set/images/a.png", PNG),
        ("run/labels/a.txt", b"0 0.5 0.5 0.2 0.2 0.9"),
        ("run/args.yaml", b"task: detect"),
    ];
    assert_eq!(sort(files), (vec![Labels, Labels, Labels, Names, Unused, Unused, Image, Results, Unused], None));
    assert_eq!(sort(&[files[7], ("run/predictions.json", ROWS.as_bytes())]), (vec![Unused, Results], None));
    assert_eq!(sort(&[(".cache/rows.json", ROWS.as_bytes())]), (vec![Results], None));
    assert!(sort(&files[8..]).1.unwrap().contains("no labels"));
}

/// The classes, the images' names and their sizes.
fn read(files: &Files<'_>) -> Result<String, String> {
    let (paths, contents) = apart(files);
    let dropped = Dropped::new(&paths, &sorting::sort(&paths, &contents).0, &contents);
    let read = labels::read(&dropped, &Results::parse(ROWS).unwrap(), &Choices::default());
    let (labelled, sizes) = read.map_err(|why| sentence(&why))?.unwrap();
    let names = Vec::from_iter(labelled.labels.images.iter().map(|it| it.file.rsplit('/').next().unwrap()));
    Ok(format!("{:?} {names:?} {sizes:?}", labelled.labels.classes))
}

#[test]
fn yolo_labels_find_their_names_and_images_however_their_folders_were_dropped() {
    let yaml = &b"path: /elsewhere\ntrain: ../train/images\nval: ../valid/images\nnames: [cat]"[..];
    let row = YOLO_ROW.as_bytes();
    let train: &Files<'_> = &[("set/train/labels/b.txt", row), ("set/train/images/b.png", PNG)];
    let whole = [&[("set/data.yaml", yaml), ("set/valid/labels/a.txt", row), ("set/valid/images/a.png", PNG)], train];
    for files in [
        &whole.concat()[..],
        &[("data.yaml", yaml), ("test/labels/a.txt", row), ("test/images/a.png", PNG), ("test/labels/z.txt", b"")],
        &[("data.yaml", yaml), ("truth/a.txt", row), ("truth/z.txt", b""), ("photos/a.png", PNG)],
        &[("labels/classes.txt", b"cat"), ("labels/a.txt", row), ("labels/z.txt", b""), ("images/a.png", PNG)],
        &[("set/classes.txt", b"cat"), ("set/a.txt", row), ("set/a.png", PNG)],
    ] {
        assert_eq!(read(files).as_deref(), Ok(r#"["cat"] ["a.png"] [[64, 48]]"#), "{}", files[1].0);
    }
    let on_train = read(&[&[("set/data.yaml", yaml)], train].concat()).unwrap_err();
    assert!(on_train.contains("training split"), "{on_train}");
    assert!(read(train).unwrap_err().contains("data.yaml or classes.txt"));
}

#[test]
fn an_images_size_is_that_of_its_upright_picture() {
    let jpeg = |orientation: u8| {
        let exif = [&b"Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"[..], &[orientation], &[0; 7]].concat();
        let frame = b"\xFF\xC0\0\x0B\x08\0\x30\0\x40\x01\x01\x11\0\xFF\xD9";
        [&b"\xFF\xD8\xFF\xE1\0"[..], &[exif.len() as u8 + 2], &exif, frame].concat()
    };
    let (paths, contents) = apart(&[("a.jpg", &jpeg(3)), ("b.jpg", &jpeg(6)), ("c.jpg", b"text")]);
    let tree = Dropped::new(&paths, &[Image; 3], &contents).tree(&[Image]);
    let sizes = paths.iter().map(|path| tree.image_size(path.as_ref()).ok());
    assert_eq!(Vec::from_iter(sizes), [Some([64, 48]), Some([48, 64]), None]);
}
