//! Labels, results, and other text.

use leeway_engine::camera::CameraInfo;
use leeway_engine::files::text;
use leeway_shared::calibrate::labels::{
    self, ClassMap, ClassMatch, GroupBy, Labels, Named, Units, coco, corners, cvat, kitti, labelme, place_of, voc, yolo,
};
use leeway_shared::calibrate::results::text::{TextFile, rows_as_json};
use leeway_shared::calibrate::results::{Numbering, Pairing, Results, for_fitting};
use leeway_shared::core::runner::Quietly;
use leeway_shared::gate::matching::Matching;
use leeway_shared::scene::lift::Ground;

use crate::stored::{self, RESULTS};

const LABELS: &str = include_str!("../seeds/coco/labels.json");

/// Pairs them as by default, and with another numbering and matching. `None` if both are refused.
fn pair(results: &Results, labels: &Labels) -> Option<()> {
    let ways = [(None, Matching::Coco), (Some(Numbering::Coco80), Matching::Paper)];
    let paired = ways.map(|(numbering, matching)| {
        for_fitting(results.clone(), labels, &[], &Pairing { numbering, matching, ..Pairing::default() }, &Quietly)
            .is_ok()
    });
    paired.contains(&true).then_some(())
}

/// The boxes of one image's own file, in pixels.
fn place(file: String, units: Units, objects: Vec<Named>) -> Option<()> {
    let labels = Labels::from_named(vec![(file, units, objects)]).ok()?;
    labels.images[0].in_pixels(Some([640, 480])).ok().map(drop)
}

/// Also LabelMe's JSON.
pub fn coco(bytes: &[u8]) -> Option<()> {
    let json = text(bytes).ok()?;
    if labelme::is_labelme(&json) {
        return labelme::parse(&json).ok().and_then(|it| place(String::new(), it.units, it.objects));
    }
    let mut labels = labels::parse(&json, &GroupBy::Video).ok()?;
    GroupBy::Prefix.apply(&mut labels).ok();
    pair(&Results::parse(RESULTS).ok()?, &labels)
}

/// A form feed parts shards.
pub fn results(bytes: &[u8]) -> Option<()> {
    let json = text(bytes).ok()?;
    stored::filter(&json, &stored::PROFILE);
    let results =
        Results::of_shards(&json.split('\x0c').map(|shard| ("shard", shard)).collect::<Vec<_>>(), &Quietly).ok()?;
    pair(&results, &coco::parse(LABELS, &GroupBy::Video).ok()?)
}

/// Each input goes to all of the readers of words on lines: labels, results, class maps, and cameras' poses and calibrations.
pub fn rows(bytes: &[u8]) -> Option<()> {
    let text = text(bytes).ok()?;
    let classes = ["person", "car", "traffic light"].map(String::from);
    let scheme = |has_key_points| yolo::Scheme { classes: classes.to_vec(), has_key_points };
    let names = yolo::parse_names(&text);
    let matched = |map| ClassMatch::new(&names, &classes, |name| place_of(&classes, name), &map);
    let named = |objects| Labels::from_named(vec![(String::new(), Units::Pixels(None), objects)]);
    let read = [
        yolo::parse(&text, &scheme(false)).is_ok(),
        yolo::parse(&text, &scheme(true)).is_ok(),
        kitti::is_kitti(&text).is_some() && kitti::parse(&text).and_then(named).is_ok(),
        ClassMap::parse(&text).and_then(matched).is_ok(),
        corners::is_corners(&text) && corners::parse(&text).and_then(named).is_ok(),
        rows_as_json(&[TextFile { path: "1.txt", stem: "1", text: &text }]).is_ok_and(|it| Results::parse(&it).is_ok()),
        Ground::parse_pose(&text).is_ok(),
        CameraInfo::parse(&text).is_ok(),
    ];
    read.contains(&true).then_some(())
}

/// Also CVAT's XML.
pub fn voc(bytes: &[u8]) -> Option<()> {
    let xml = text(bytes).ok()?;
    let of_cvat = cvat::parse(&xml, &GroupBy::Video).ok().map(drop);
    voc::parse(&xml).ok().and_then(|it| place(it.file.unwrap_or_default(), it.units, it.objects)).or(of_cvat)
}

pub fn yaml(bytes: &[u8]) -> Option<()> {
    leeway_engine::dataset::scheme_in(&text(bytes).ok()?).map(drop)
}
