//! What `leeway export` writes, and what it refuses.

use image::ImageEncoder;
use image::codecs::jpeg::JpegEncoder;

use crate::support::{INTRINSICS, Scratch, items, json_file, leeway, own};
use crate::toy::{NAMES, labelled_set};

/// The files under a folder that hold these bytes.
fn holding(folder: &str, secret: &[u8]) -> Vec<std::path::PathBuf> {
    let files = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    files
        .filter(|path| std::fs::read(path).is_ok_and(|bytes| bytes.windows(secret.len()).any(|it| it == secret)))
        .collect()
}

#[test]
fn own_photos_and_scenes_are_published_upright_with_no_metadata_and_no_path() {
    let (scratch, cat) = (Scratch::new(), image::open(own("static/samples/cat.jpg")).unwrap());
    let mut tagged = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut tagged, 95);
    encoder
        .set_exif_metadata(b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0where I live".into())
        .unwrap();
    encoder.encode_image(&cat.rotate270()).unwrap();
    let photos = [scratch.write("private folder/My Cat #1.JPG", &tagged), scratch.write("more/my cat ?1.jpg", &tagged)];
    let [color, depth] = ["jpg", "depth.png"].map(|ending| own(&format!("static/samples/kitchen-2.{ending}")));
    let scene =
        scratch.write("scene.json", leeway(&["scene", &color, "--depth", &depth, "--intrinsics", INTRINSICS]).out);
    let site = scratch.path("site");
    let flags = ["--images", &scratch.path("private folder"), &photos[1], "--scenes", &scene, &color, "--keep", "0.8"];
    assert_eq!(leeway(&[&["export", &site], &flags[..]].concat()).code, 0);

    assert!(holding(&site, b"where I live").is_empty() && holding(&site, b"private folder").is_empty());
    assert_eq!(holding(&scratch.path("more"), b"where I live").len(), 1);
    let (manifest, within) = (json_file(&format!("{site}/site.json")), |path: &serde_json::Value| {
        format!("{site}/{}", path.as_str().unwrap())
    });
    let [first, second] = items(&manifest["photos"]) else { panic!("{manifest}") };
    assert!(first["name"] == "My Cat #1" && first["picture"] != second["picture"]);
    let shown = image::open(within(&first["picture"])).unwrap();
    assert_eq!([shown.width(), shown.height()], [cat.width(), cat.height()]);
    let found = leeway(&["detect", &photos[0], "--keep", "0.8", "--format", "json"]).json();
    assert_eq!(json_file(&within(&first["result"]))["detections"], found["detections"]);
    assert_eq!(json_file(&within(&manifest["scenes"][0]["result"])), json_file(&scene));
    assert!(!std::fs::exists(format!("{site}/samples")).unwrap());

    std::fs::remove_file(&photos[1]).unwrap();
    assert_eq!(leeway(&["export", &site, "--images", &scratch.path(""), "--scenes", &scene]).code, 0);
    assert_eq!(items(&json_file(&format!("{site}/site.json"))["photos"]).len(), 1, "its own copies are no photos");

    scratch.write("site/CNAME", "mine");
    assert_eq!(leeway(&["export", &site, "--images", &photos[0], "--scenes", &scene]).code, 0);
    let is_there = |path: String| std::fs::exists(path).unwrap();
    assert!(
        is_there(format!("{site}/CNAME"))
            && is_there(within(&first["picture"]))
            && !is_there(within(&second["picture"]))
    );
    scratch.write("site/page.css", "my changes");
    leeway(&["export", &site, "--images", &photos[0], "--scenes", &scene]).refused(1, "page.css exists");
    assert_eq!(std::fs::read_to_string(scratch.path("site/page.css")).unwrap(), "my changes");

    let elsewhere = |flags: &[&str]| leeway(&[&["export", &scratch.path("other")], flags].concat());
    elsewhere(&["--scenes", &scene, &photos[0]]).refused(1, "not made from a photo of that size");
    elsewhere(&["--images", &scratch.write("scan.jpg", "%PDF-1.4")]).refused(1, "scan.jpg: this is a PDF");
    elsewhere(&["--api", "https://me:secret@leeway.test"]).refused(2, "with no key");
    elsewhere(&["--model", "own.onnx"]).refused(2, "--profile");
    assert!(!is_there(scratch.path("other/index.html")));
}

#[test]
fn a_model_is_published_only_when_asked_and_without_its_exporters_notes() {
    let scratch = Scratch::new();
    let model = labelled_set(&scratch, "own.onnx", "", 1, &[NAMES, ("description", "trained in /home/somebody")]);
    let (profile, site) = (scratch.path("profile.json"), scratch.path("site"));
    leeway(&[
        "calibrate",
        "--labels",
        &scratch.path("data.yaml"),
        "--model",
        &model,
        "--out",
        &profile,
        "--no-output-cache",
    ])
    .json();
    let export =
        ["export", &site, "--model", &model, "--profile", &profile, "--scenes", &own("tests/fixtures/scene.json")];
    let with = |flags: &[&str]| leeway(&[&export[..], flags].concat());
    let is_private = || {
        holding(&site, b"output0").is_empty()
            && !std::fs::exists(format!("{site}/model/profile.json")).unwrap()
            && json_file(&format!("{site}/site.json"))["detector"].is_null()
    };
    assert!(with(&["--private-model"]).code == 0 && is_private());
    assert_eq!(with(&["--publish-model"]).code, 0);
    assert!(holding(&site, b"output0").len() == 1 && holding(&site, b"somebody").is_empty());
    assert!(holding(&site, scratch.path("").as_bytes()).is_empty());
    assert!(with(&[]).code == 0 && is_private());
    with(&["--publish-model", "--private-model"]).refused(2, "cannot be used with");
}
