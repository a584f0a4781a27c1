//! Label formats that Leeway doesn't read, told by their content so that a refusal can name a way to convert them.

/// A format that is refused by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ForeignFormat {
    /// What its users call it.
    pub name: &'static str,
    /// How to get from it to a format that is read.
    pub remedy: &'static str,
}

const EXPORT_COCO: &str = "export them from that tool as COCO";
const BY_ROBOFLOW: &str = "export or convert them to COCO, as Roboflow does";

/// Each format with words that all stand in the start of its files.
const MARKS: [(&[&str], &str, &str); 9] = [
    (
        &["ImageID", "LabelName", "XMin"],
        "Open Images' CSV",
        "convert them to COCO with `globox convert FILE.csv coco.json --format openimage --img_folder IMAGES \
         --save_fmt coco --coco_auto_ids`",
    ),
    (&["region_shape_attributes"], "the VGG Image Annotator's CSV", EXPORT_COCO),
    (&["\"shape_attributes\""], "the VGG Image Annotator's JSON", EXPORT_COCO),
    (&["\"rectanglelabels\""], "Label Studio's JSON", EXPORT_COCO),
    (&["\"classTitle\"", "\"exterior\""], "Supervisely's JSON", EXPORT_COCO),
    (&["\"box2d\""], "BDD100K's Scalabel JSON", "convert them to COCO with `python -m scalabel.label.to_coco`"),
    (&["\"coordinates\"", "\"label\"", "\"annotation"], "Create ML's JSON", BY_ROBOFLOW),
    (&["filename,", "xmin", "ymax"], "TensorFlow's CSV", BY_ROBOFLOW),
    (&["<annotation>", "<polygon>", "<pt>"], "LabelMe's older XML", "convert them to COCO, as Datumaro and CVAT do"),
];

/// The marks are sought within so many bytes.
const SOUGHT_BYTES: usize = 20_000;

impl ForeignFormat {
    /// The format of a file that couldn't be read, if it is a known one.
    pub fn of(text: &str) -> Option<Self> {
        let start = (0..=SOUGHT_BYTES).rev().find_map(|end| text.get(..end))?;
        let marked = MARKS.iter().find(|(marks, ..)| marks.iter().all(|mark| start.contains(mark)));
        let (name, remedy) = marked.map(|&(_, name, remedy)| (name, remedy)).or_else(|| by_columns(start))?;
        Some(Self { name, remedy })
    }
}

/// Formats with no header go by which words of their first row are numbers.
fn by_columns(text: &str) -> Option<(&'static str, &'static str)> {
    let first = text.lines().find(|line| !line.trim().is_empty())?;
    let kind = |word: &str| if word.trim().parse::<f32>().is_ok() { '0' } else { 'a' };
    let spaced: String = first.split_whitespace().map(kind).collect();
    let with_commas: String = first.split(',').map(kind).collect();
    if spaced.starts_with("00a00000000000000") {
        Some((
            "KITTI's tracking format",
            "write each frame's rows to a file of its own, without their first two columns, which gives KITTI's \
             object labels",
        ))
    } else if spaced == "00000000a0" || first.starts_with("imagesource:") {
        Some(("DOTA's format of turned boxes", "convert them with Ultralytics' `convert_dota_to_yolo_obb`"))
    } else if with_commas == "00000000" {
        Some(("VisDrone's format", "convert them to YOLO with the script in Ultralytics' VisDrone.yaml"))
    } else if with_commas.starts_with("000000000") {
        Some(("MOTChallenge's format", "convert them to COCO, as Datumaro and CVAT do"))
    } else {
        None
    }
}
