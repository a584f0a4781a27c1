//! Results files as people bring them.

use serde_json::{Value, json};

use crate::simulated::{CLASSES, Simulated};
use crate::support::{Scratch, items, leeway, number, numbers};

fn outcome(data: &Simulated, flags: &[&str]) -> Value {
    data.calibrate(&Scratch::new(), &[&["--gate", "score", "--keep", "0.9"], flags].concat()).json()["outcome"].take()
}

fn shifted(data: &Simulated, by: f64) -> Simulated {
    data.rows(|row| row["category_id"] = json!(number(&row["category_id"]) + by))
}

fn boxes(data: &Simulated, change: fn([f64; 4]) -> [f64; 4]) -> Simulated {
    data.rows(|row| row["bbox"] = json!(change(numbers(&row["bbox"]).try_into().unwrap())))
}

#[test]
fn every_spelling_gives_the_clean_files_outcome() {
    let data = Simulated::new(40, 1);
    let clean = outcome(&data, &[]);
    let mut reversed = data.clone();
    reversed.results.as_array_mut().unwrap().reverse();
    reversed.labels["images"].as_array_mut().unwrap().reverse();
    let renamed: Value =
        CLASSES.iter().zip(0..).map(|(name, id): (_, u8)| json!({"id": id, "name": name.to_uppercase()})).collect();
    let no_sizes = data.entries("images", |image| *image = json!({"id": image["id"]}));
    let next = |id: &mut Value| *id = json!((number(id) + 1.0) % 40.0);
    let renumbered =
        data.entries("images", |image| next(&mut image["id"])).entries("annotations", |own| next(&mut own["image_id"]));
    let in_folder = |data: &Simulated, folder: &str| {
        data.rows(|row| row["file_name"] = format!("/x/{folder}/{:06}.png", number(&row["image_id"])).into())
    };
    let mut two_folders = in_folder(&data, "val")
        .entries("images", |image| image["file_name"] = format!("val/{:06}.png", number(&image["id"])).into());
    two_folders
        .results
        .as_array_mut()
        .unwrap()
        .append(in_folder(&Simulated::new(40, 9), "train").results.as_array_mut().unwrap());
    let mut placeholder = shifted(&data, -1.0);
    placeholder.labels["categories"].as_array_mut().unwrap().push(json!({"id": 0, "name": "things"}));
    for (what, variant, flags) in [
        ("another order", reversed, &[][..]),
        ("no sizes or names", no_sizes, &[]),
        ("file stems that are other images' ids", renumbered, &[]),
        ("another folder's results among them", two_folders, &[]),
        ("a placeholder category", placeholder, &["--category-ids", "less-1"]),
        ("a class map for labels that aren't there", data.clone(), &["--class-map", "bus=car"]),
        (
            "ids as text and floats",
            shifted(&data, 0.0).rows(|row| row["image_id"] = row["image_id"].to_string().into()),
            &[],
        ),
        ("ids from 0, said so", shifted(&data, -1.0), &["--category-ids", "from-0"]),
        (
            "ids from 0, with names",
            Simulated {
                results: json!({"annotations": shifted(&data, -1.0).results, "categories": renamed}),
                ..data.clone()
            },
            &[],
        ),
        (
            "other ids, mapped",
            shifted(&data, 10.0),
            &["--class-map", &json!({"car": 11, CLASSES[1]: 12, "traffic_light": 13}).to_string()],
        ),
        (
            "names in rows",
            data.rows(|row| row["category_name"] = CLASSES[number(&row["category_id"].take()) as usize - 1].into()),
            &[],
        ),
        (
            "file names",
            data.rows(|row| {
                (row["file_name"], row["image_id"]) =
                    (format!("C:\\data\\{:06}.jpg", number(&row["image_id"])).into(), json!(5))
            }),
            &[],
        ),
    ] {
        assert_eq!(outcome(&variant, flags), clean, "{what}");
    }
    let scratch = Scratch::new();
    let saved = |name: &str, json: &Value| scratch.write(name, format!("\u{feff}{json:#}").replace('\n', "\r\n"));
    let (labels, results) = (saved("L.JSON", &data.labels), saved("R.JSON", &data.results));
    let ran = leeway(&[
        "calibrate",
        "--labels",
        &labels,
        "--detections",
        &results,
        "--out",
        &scratch.path("p"),
        "--gate",
        "score",
        "--keep",
        "0.9",
    ]);
    assert_eq!(ran.json()["outcome"], clean);
    let filter = |text: String| {
        leeway(&["filter", "--detections", &scratch.write("rows", text), "--profile", &scratch.path("p")]).json()
    };
    let rows = filter(data.results.to_string());
    assert_eq!(filter(items(&data.results).iter().map(|row| row.to_string() + "\n").collect()), rows, "one row a line");
    assert_eq!(
        filter(json!({"info": "kept", "annotations": data.results}).to_string()),
        json!({"info": "kept", "annotations": rows})
    );
}

#[test]
fn nonsense_is_refused_with_its_cause_and_no_profile() {
    let (scratch, data) = (Scratch::new(), Simulated::new(40, 2));
    let one = |field: &str, value: Value| {
        let mut changed = data.clone();
        changed.results[6][field] = value;
        changed
    };
    for (variant, cause) in [
        (Simulated { results: json!([]), ..data.clone() }, "no rows"),
        (Simulated { labels: data.results.clone(), ..data.clone() }, "this is a list"),
        (shifted(&data, -1.0), "--category-ids from-0"),
        (shifted(&data, 10.0), "Car=11"),
        (
            data.rows(|row| row["category_id"] = [1, 3, 2][number(&row["category_id"]) as usize - 1].into()),
            "traffic light=2",
        ),
        (boxes(&data, |[x, y, width, height]| [x, y, x + width, y + height]), "corners"),
        (
            boxes(&data, |[x, y, width, height]| [x + width / 2.0, y + height / 2.0, width, height]),
            "a centre and a size",
        ),
        (boxes(&data, |bbox| bbox.map(|number| number / 256.0)), "from 0 to 1"),
        (boxes(&data, |bbox| bbox.map(|number| number * 2.5)), "resized"),
        (data.rows(|row| row["image_id"] = json!(number(&row["image_id"]) + 100.0)), "none of the results' images"),
        (one("score", json!(87.5)), "row 7 (image 1) has the score 87.5"),
        (one("score", json!("NaN")), "row 7"),
        (one("bbox", json!([1, 1, -3, 4])), "negative size"),
        (one("bbox", json!([1, 1, 3])), "row 7 is not a result"),
    ] {
        variant.calibrate(&scratch, &[]).refused(1, cause);
    }
    assert!(!std::fs::exists(scratch.path("profile.json")).unwrap());
    // A detector that calls one class another, of which these images have none, is poor and not misread.
    let merged = |own: &mut Value| own["category_id"] = [1, 2, 2][number(&own["category_id"]) as usize - 1].into();
    let renamed = |own: &mut Value| own["category_id"] = [1, 3, 3][number(&own["category_id"]) as usize - 1].into();
    assert_eq!(
        data.rows(merged).entries("annotations", renamed).calibrate(&scratch, &["--category-ids", "labels"]).json()["classes"]
            ["traffic light"]["recall"],
        0.0
    );
    let stray = one("image_id", json!(999)).calibrate(&scratch, &[]);
    assert!(stray.json()["notes"][0].as_str().unwrap().starts_with("1 of the") && stray.err.contains("set aside"));
    boxes(&data, |[x, y, width, height]| [x, y, x + width, y + height]).filter(&scratch, &[]).refused(1, "corners");
}

#[test]
fn eighty_classes_against_ninety_one_are_caught_though_most_boxes_agree() {
    let (ids, eighty) = ([1, 3, 18], [1, 3, 17]);
    let renumber =
        |own: &mut Value, field: &str, ids: [u8; 3]| own[field] = ids[number(&own[field]) as usize - 1].into();
    let mut data = Simulated::new(40, 3).entries("annotations", |own| renumber(own, "category_id", ids));
    data.labels["categories"] = leeway_shared::gate::class_names::COCO_CLASSES
        .map(|(id, name)| json!({"id": id, "name": name}))
        .to_vec()
        .into();
    let wrong = data.rows(|row| renumber(row, "category_id", eighty));
    wrong.calibrate(&Scratch::new(), &[]).refused(1, "--category-ids from-1");
    assert_eq!(
        outcome(&wrong, &["--category-ids", "from-1"]),
        outcome(&data.rows(|row| renumber(row, "category_id", ids)), &[])
    );
}
