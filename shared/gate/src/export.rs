//! Detections in the formats of labelling and training tools. JSON holds names as they are; XML and lists of lines
//! can't hold every character, and get them [`legible`].

use leeway_core::json_scalar::Id;
use serde::Serialize;
use serde_json::{Value, json};

use crate::detection::{Detection, Detections};

/// Where Label Studio serves the files under its `LOCAL_FILES_DOCUMENT_ROOT`.
pub const LABEL_STUDIO_FILES: &str = "/data/local-files/?d=";

/// A detector's class names, and each one's id in COCO files.
#[derive(Clone, Copy, Debug)]
pub struct Categories<'a> {
    /// The names.
    pub names: &'a [String],
    /// The ids.
    pub ids: &'a [usize],
}

impl Categories<'_> {
    fn place(self, detection: &Detection) -> usize {
        self.names.iter().position(|name| *name == detection.label).unwrap_or_default()
    }
}

/// A name with each character that XML forbids, or that ends a line, spelled out as `\n` or `\u{1b}`. Unlike a
/// placeholder, that keeps two such names apart.
pub fn legible(name: &str) -> String {
    let mut text = String::new();
    for letter in name.chars() {
        if letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}') {
            text.extend(letter.escape_default());
        } else {
            text.push(letter);
        }
    }
    text
}

/// One name a line.
pub fn lines<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    names.into_iter().map(|name| legible(name) + "\n").collect()
}

/// For XML's text and attributes.
fn escaped(name: &str) -> String {
    html_escape::encode_quoted_attribute(&legible(name)).into_owned()
}

fn name(image: &Detections) -> &str {
    image.image.as_deref().unwrap_or_default()
}

/// One row of COCO results, with Leeway's fields.
#[derive(Debug, Serialize)]
pub struct ResultRow {
    image_id: Value,
    file_name: String,
    category_id: usize,
    category_name: String,
    bbox: [f32; 4],
    score: f32,
    risk: Option<f32>,
    keep: Option<bool>,
    sigma: Option<[f32; 4]>,
    interval: Option<crate::detection::Interval>,
}

/// An image's rows. Its id is its file's `stem`: a number if it is one, as COCO names its files.
pub fn coco_results(image: &Detections, stem: &str, categories: Categories<'_>) -> Vec<ResultRow> {
    let row = |detection @ &Detection { bbox, score, risk, keep, sigma, interval, .. }: &Detection| ResultRow {
        image_id: stem.parse::<u64>().map_or_else(|_| json!(stem), |id| json!(id)),
        file_name: name(image).into(),
        category_id: categories.ids[categories.place(detection)],
        category_name: detection.label.clone(),
        bbox: [bbox.0[0], bbox.0[1], bbox.width(), bbox.height()],
        score,
        risk,
        keep,
        sigma,
        interval,
    };
    image.detections.iter().map(row).collect()
}

/// The boxes that [pass](Detections::passes) in these images, each given with its id, as COCO labels. A size of 0 is
/// unknown, and is left out.
pub fn coco_labels(images: &[(Id, &Detections)], categories: Categories<'_>) -> Value {
    let hundredths = |x: f32| (f64::from(x) * 100.0).round() / 100.0;
    let boxes = images.iter().flat_map(|(id, image)| {
        image.detections.iter().filter(|detection| image.passes(detection)).map(move |detection| (id, detection))
    });
    let annotations = boxes.zip(1..).map(|((image, detection @ Detection { bbox, .. }), id): ((&Id, _), usize)| {
        json!({
            "id": id, "image_id": image, "category_id": categories.ids[categories.place(detection)], "iscrowd": 0,
            "bbox": ([bbox.0[0], bbox.0[1], bbox.width(), bbox.height()].map(hundredths)), "area": hundredths(bbox.area()),
        })
    });
    let listed = images.iter().map(|(id, image)| match image.width {
        0 => json!({"id": id, "file_name": name(image)}),
        width => json!({"id": id, "file_name": name(image), "width": width, "height": image.height}),
    });
    json!({
        "info": {"description": "Model-labelled: a detector's boxes that passed Leeway's gate"},
        "licenses": [],
        "images": listed.collect::<Value>(),
        "annotations": annotations.collect::<Value>(),
        "categories": categories.ids.iter().zip(categories.names).map(|(id, name)| json!({"id": id, "name": name})).collect::<Value>(),
    })
}

/// YOLO's rows for the boxes that [pass](Detections::passes).
pub fn yolo(image: &Detections, categories: Categories<'_>) -> String {
    let row = |detection: &Detection| {
        let bbox = detection.bbox.scaled([image.width, image.height].map(|side| (side as f32).recip()));
        format!(
            "{} {:.6} {:.6} {:.6} {:.6}\n",
            categories.place(detection),
            bbox.center()[0],
            bbox.center()[1],
            bbox.width(),
            bbox.height()
        )
    };
    image.detections.iter().filter(|detection| image.passes(detection)).map(row).collect()
}

/// A path as it stands in an address.
pub fn url_path(path: &str) -> String {
    const ENCODED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    percent_encoding::utf8_percent_encode(path, ENCODED).to_string()
}

/// A Label Studio task, with the boxes as a prediction. A box's score is one less its risk, and the task's is the least
/// of those. A box that isn't judged has no score. The image's address is `prefix` and its name.
pub fn label_studio_task(image: &Detections, prefix: &str) -> Value {
    let trust = |detection: &Detection| {
        (!image.is_unjudged(detection)).then(|| f64::from(detection.risk.map_or(detection.score, |risk| 1.0 - risk)))
    };
    let region = |(place, detection): (usize, &Detection)| {
        let bbox =
            detection.bbox.scaled([image.width, image.height].map(|side| 100.0 / side as f32)).clipped([100.0; 2]);
        let verdict = detection
            .keep
            .zip(detection.risk)
            .map(|(keep, risk)| format!("{}, risk {risk:.2}", if keep { "kept" } else { "rejected" }))
            .or_else(|| image.is_unjudged(detection).then(|| "not judged".into()));
        json!({
            "id": format!("box{place}"), "type": "rectanglelabels", "from_name": "label", "to_name": "image",
            "original_width": image.width, "original_height": image.height, "image_rotation": 0,
            "score": trust(detection), "meta": {"text": Vec::from_iter(verdict)},
            "value": {"x": bbox.0[0], "y": bbox.0[1], "width": bbox.width(), "height": bbox.height(), "rotation": 0, "rectanglelabels": [legible(&detection.label)]},
        })
    };
    json!({
        "data": {"image": format!("{prefix}{}", url_path(name(image)))},
        "predictions": [{
            "model_version": image.model,
            "score": image.detections.iter().filter_map(trust).fold(1.0, f64::min),
            "result": image.detections.iter().enumerate().map(region).collect::<Value>(),
        }],
    })
}

/// The labelling interface that those tasks need.
pub fn label_studio_interface(classes: &[String]) -> String {
    // Label Studio reads `$name` in a value as a field of the task. An alias is taken as it is, and is what results hold.
    let label = |class: &String| match escaped(class) {
        name if name.contains('$') => {
            format!("    <Label value=\"{}\" alias=\"{name}\"/>\n", name.replace('$', "\u{ff04}"))
        }
        name => format!("    <Label value=\"{name}\"/>\n"),
    };
    let labels: String = classes.iter().map(label).collect();
    format!(
        "<View>\n  <Image name=\"image\" value=\"$image\"/>\n  <RectangleLabels name=\"label\" toName=\"image\">\n{labels}  </RectangleLabels>\n</View>\n"
    )
}

/// "CVAT for images 1.1", with the frames in this order. Each judged box has the attributes `risk` and `keep`.
pub fn cvat(images: &[&Detections], classes: &[String]) -> String {
    let attributes = CVAT_ATTRIBUTES.map(|(name, kind)| {
        format!("<attribute><name>{name}</name><mutable>False</mutable><input_type>{kind}</input_type><default_value/><values/></attribute>")
    });
    let label = |class: &String| {
        format!("    <label><name>{}</name><attributes>{}</attributes></label>\n", escaped(class), attributes.concat())
    };
    let frame = |(id, image): (usize, &&Detections)| {
        let boxes = image.detections.iter().map(|Detection { label, bbox, risk, keep, .. }| {
            let [left, top, right, bottom] = bbox.0;
            let verdict = risk.zip(*keep).map(|(risk, keep)| {
                format!("<attribute name=\"risk\">{risk:.3}</attribute><attribute name=\"keep\">{keep}</attribute>")
            });
            format!(
                "    <box label=\"{}\" source=\"auto\" occluded=\"0\" xtl=\"{left:.2}\" ytl=\"{top:.2}\" xbr=\"{right:.2}\" ybr=\"{bottom:.2}\" z_order=\"0\">{}</box>\n",
                escaped(label),
                verdict.unwrap_or_default()
            )
        });
        let Detections { width, height, .. } = image;
        format!(
            "  <image id=\"{id}\" name=\"{}\" width=\"{width}\" height=\"{height}\">\n{}  </image>\n",
            escaped(name(image)),
            boxes.collect::<String>()
        )
    };
    format!(
        "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<annotations>\n  <version>1.1</version>\n  \
         <meta><task><size>{}</size><mode>annotation</mode><labels>\n{}  </labels></task></meta>\n{}</annotations>\n",
        images.len(),
        classes.iter().map(label).collect::<String>(),
        images.iter().enumerate().map(frame).collect::<String>()
    )
}

const CVAT_ATTRIBUTES: [(&str, &str); 2] = [("risk", "text"), ("keep", "checkbox")];

/// The labels that a CVAT task needs before [`cvat`]'s file is uploaded, for its "Raw" tab.
pub fn cvat_labels(classes: &[String]) -> Value {
    let attributes = CVAT_ATTRIBUTES.map(|(name, kind)| {
        // A box with no verdict takes the default, and must not look kept.
        let value = if kind == "checkbox" { "false" } else { "" };
        json!({"name": name, "input_type": kind, "mutable": false, "values": [value], "default_value": value})
    });
    classes.iter().map(|class| json!({"name": legible(class), "type": "rectangle", "attributes": attributes})).collect()
}
