//! The same objects in every label format.

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, RgbImage};
use serde_json::Value;

use crate::simulated::{CLASSES, SIZE, Simulated};
use crate::support::{Ran, Scratch, leeway, number, numbers};

const IMAGES: usize = 30;

/// Writes a file for each image, from a line for each object's class and box.
fn write(scratch: &Scratch, data: &Simulated, path: &str, wrap: &str, line: impl Fn(usize, [f64; 4]) -> String) {
    for image in 0..IMAGES {
        let lines = data
            .annotations(image)
            .map(|own| line(number(&own["category_id"]) as usize - 1, numbers(&own["bbox"]).try_into().unwrap()));
        scratch.write(
            &path.replace('*', &format!("{image:06}")),
            wrap.replace('*', &lines.collect::<Vec<_>>().join("\r\n")),
        );
    }
}

fn prepared() -> (Scratch, Simulated) {
    let (scratch, data) = (Scratch::new(), Simulated::new(IMAGES, 1));
    let data = data.rows(|row| row["category_name"] = CLASSES[number(&row["category_id"]) as usize - 1].into());
    scratch.write("results.json", data.results.to_string());
    let [width, height] = SIZE.map(f64::from);
    write(&scratch, &data, "set/labels/val/*.TXT", "\u{feff}*", |class, [x, y, w, h]| {
        format!("{class}.0\t{} {} {} {}", (x + w / 2.0) / width, (y + h / 2.0) / height, w / width, h / height)
    });
    std::fs::create_dir_all(scratch.path("set/images/val")).unwrap();
    (0..IMAGES).for_each(|image| {
        RgbImage::new(SIZE[0], SIZE[1]).save(scratch.path(&format!("set/images/val/{image:06}.png"))).unwrap()
    });
    scratch.write("set/data.yaml", format!("path: /on/another/machine\nval: ../images/val # held out\nnames:\n  0: car\n  1: '{}'\n  2: Traffic_Light\n", CLASSES[1]));
    write(&scratch, &data, "kitti/label_2/*.txt", "*\n\n", |class, [x, y, w, h]| {
        format!(
            "{} 0 0 0 {x} {y} {} {} 0 0 0 0 0 0 0{}",
            CLASSES[class],
            x + w,
            y + h,
            if class == 0 { " 1.0" } else { "" }
        )
    });
    let size = format!("<annotation><size><width>{width}</width><height>{height}</height></size>*</annotation>");
    write(&scratch, &data, "voc/Annotations/*.xml", &size, |class, [x, y, w, h]| {
        let edges = format!("<xmin>{x:.1}</xmin><ymin>{y}</ymin><xmax>{}</xmax><ymax>{}</ymax>", x + w, y + h);
        format!("<object><name>{}</name><bndbox>{edges}</bndbox></object>", CLASSES[class].replace('<', "&lt;"))
    });
    scratch.write("voc/ImageSets/Main/val.txt", "000001\n");
    (scratch, data)
}

fn calibrate(scratch: &Scratch, labels: &str, flags: &[&str]) -> Ran {
    let [labels, results, out] = [labels, "results.json", "profile.json"].map(|name| scratch.path(name));
    leeway(
        &[&["calibrate", "--labels", &labels, "--detections", &results, "--out", &out, "--gate", "score"], flags]
            .concat(),
    )
}

fn counts(ran: &Ran) -> Value {
    ran.json()["outcome"]["counts"].take()
}

#[test]
fn every_format_is_recognised_and_gives_the_same_outcome() {
    let (scratch, data) = prepared();
    let (clean, images) = (counts(&data.calibrate(&scratch, &["--gate", "score"])), scratch.path("set/images/val"));
    for labels in ["labels.json", "set/data.yaml", "set/labels/val", "kitti/label_2", "kitti", "voc/Annotations", "voc"]
    {
        assert_eq!(counts(&calibrate(&scratch, labels, &[])), clean, "{labels}");
        assert_eq!(counts(&calibrate(&scratch, labels, &["--images", &images])), clean, "{labels} with images");
    }
    write(&scratch, &data, "set/labels/train/*.txt", "", |_, _| String::new());
    assert_eq!(counts(&calibrate(&scratch, "set", &["--images", &images])), clean, "splits that share file names");
    scratch.write("set/labels/classes.txt", CLASSES.join("\r\n"));
    std::fs::remove_file(scratch.path("set/data.yaml")).unwrap();
    assert_eq!(counts(&calibrate(&scratch, "set", &["--images", &scratch.path("set")])), clean);
    calibrate(&scratch, "labels.json", &["--images", &images, "--report", &scratch.path("r.html")]).json();
    assert!(std::fs::read_to_string(scratch.path("r.html")).unwrap().contains("data:image/jpeg;base64,/9j/"));
}

#[test]
fn an_empty_file_makes_boxes_false_a_missing_one_is_counted_and_dont_care_ignores_them() {
    let (scratch, data) = prepared();
    let boxes = crate::support::items(&data.results).iter().filter(|row| row["image_id"] == 3).count() as f64;
    let judged = || {
        let ran = calibrate(&scratch, "kitti", &["--images", &scratch.path("set/images")]);
        (
            ["correct", "false"].map(|kind| {
                number(&counts(&ran)[format!("{kind}_kept")]) + number(&counts(&ran)[format!("{kind}_removed")])
            }),
            ran.err,
        )
    };
    let path = "kitti/label_2/000003.txt";
    std::fs::remove_file(scratch.path(path)).unwrap();
    let ([correct, wrong], said) = judged();
    assert!(boxes > 0.0 && said.contains("1 images have no label file, such as val/000003.png"), "{said}");
    scratch.write(path, "");
    assert_eq!(judged().0, [correct, wrong + boxes]);
    scratch.write(path, "DontCare -1 -1 -10 0 0 256 128 -1 -1 -1 -1000 -1000 -1000 -10");
    assert_eq!(judged().0, [correct, wrong]);
    scratch.write(path, "\nCar 0 0 0 5 5 NaN 9 0 0 0 0 0 0 0");
    calibrate(&scratch, "kitti", &[]).refused(1, "000003.txt: line 2: NaN is not a number");
}

#[test]
fn labels_that_ignore_an_images_rotation_or_need_its_size_are_refused() {
    let (scratch, _) = prepared();
    let mut encoder = PngEncoder::new(std::fs::File::create(scratch.path("set/images/val/000002.png")).unwrap());
    encoder.set_exif_metadata(b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".into()).unwrap();
    encoder.write_image(&RgbImage::new(SIZE[0], SIZE[1]), SIZE[0], SIZE[1], ExtendedColorType::Rgb8).unwrap();
    calibrate(&scratch, "voc", &["--images", &scratch.path("set/images/val")])
        .refused(1, "000002.png is 128x256 but its labels say 256x128: width and height are swapped");
    std::fs::remove_dir_all(scratch.path("set/images")).unwrap();
    calibrate(&scratch, "set/labels/val", &[]).refused(1, "add --images");
    assert_eq!(calibrate(&scratch, "kitti", &["--group-by", "prefix"]).json()["groups"], 1);
}
