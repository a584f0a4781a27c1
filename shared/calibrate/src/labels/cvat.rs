//! CVAT's XML labels, "for images" and "for video": one file for a whole set.
//!
//! The file is read as a stream, since it may be large and may come from a stranger.

use std::str::from_utf8;

use leeway_core::bbox::BBox;
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::shapes::{self, Shape};
use super::{GroupBy, LabelError, Labels, Role, Units, coordinate};
use crate::error::LineFault;
use crate::notes::InputNote;

/// The most frames that a video may have. Frames with no box take no room in the file.
const MAX_FRAMES: usize = 200_000;
/// CVAT's own elements lie at most so deep.
const MAX_DEPTH: usize = 16;

/// What has been read so far.
#[derive(Default)]
struct Reading {
    /// Each label's name, and whether its shapes can have boxes.
    labels: Vec<(String, bool)>,
    images: Vec<Image>,
    /// The label of the track that is being read.
    track: String,
    video: Video,
    without_box: usize,
}

#[derive(Default)]
struct Image {
    name: String,
    size: [Option<f64>; 2],
    group: Option<String>,
    shapes: Vec<Shape>,
}

/// What a file "for video" has in place of images.
#[derive(Default)]
struct Video {
    tasks: usize,
    size: [Option<f64>; 2],
    frames: usize,
    start: usize,
    step: usize,
    /// Each with its frame's number.
    shapes: Vec<(usize, Shape)>,
}

/// Reads a labels file. The classes are in the task's order. A polygon, an ellipse, a mask, a cuboid or a turned box
/// gives its bounding box.
pub fn parse(xml: &str, group_by: &GroupBy) -> Result<Labels, LabelError> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut reading = Reading::default();
    reading.read(&mut reader, group_by).map_err(|cause| {
        let read = &xml.as_bytes()[..xml.len().min(reader.buffer_position() as usize)];
        LabelError::AtLine { line: read.split(|&byte| byte == b'\n').count(), cause }
    })?;
    let Reading { labels: listed, mut images, video, without_box, .. } = reading;
    if images.is_empty() {
        images = video.images()?;
    }
    if without_box > 0 && images.iter().all(|image| image.shapes.is_empty()) {
        return Err(LabelError::NoBoxes);
    }
    let groups: Vec<Option<String>> = images.iter_mut().map(|image| image.group.take()).collect();
    let images = images.into_iter().map(|it| (it.name, Units::stated(it.size), shapes::objects(it.shapes)));
    let listed = listed.into_iter().filter(|label| label.1).map(|label| label.0);
    let mut labels = Labels::from_listed(listed.collect(), images.collect())?;
    labels.images.iter_mut().zip(groups).for_each(|(image, group)| image.group = group.into());
    labels.check_file_names()?;
    labels.notes.extend((without_box > 0).then_some(InputNote::AnnotationsWithoutBox { count: without_box }));
    group_by.apply(&mut labels)?;
    Ok(labels)
}

impl Reading {
    fn read(&mut self, reader: &mut Reader<&[u8]>, group_by: &GroupBy) -> Result<(), LineFault> {
        let mut open: Vec<BytesStart<'_>> = Vec::new();
        loop {
            let element = match reader.read_event().map_err(not_xml)? {
                Event::Start(element) if open.len() < MAX_DEPTH => element,
                Event::Start(_) => return Err(not_xml("its elements are nested too deep")),
                Event::End(_) => {
                    open.pop();
                    continue;
                }
                Event::Eof if open.is_empty() => return Ok(()),
                Event::Eof => return Err(not_xml("the file is cut off")),
                _ => continue,
            };
            let parent = open.last().map_or("", tag);
            let is_field = matches!(
                (parent, tag(&element)),
                ("label", "name" | "type" | "parent")
                    | ("original_size", _)
                    | ("task" | "job", "size" | "start_frame" | "frame_filter")
            );
            if is_field {
                let text = reader.read_text(element.name()).map_err(not_xml)?;
                self.field(tag(&element), unescape(&text).map_err(not_xml)?.trim());
            } else {
                self.element(parent, &element, group_by)?;
                open.push(element);
            }
        }
    }

    fn field(&mut self, tag: &str, text: &str) {
        let count = text.trim_start_matches("step=").parse().unwrap_or(0);
        match (tag, self.labels.last_mut()) {
            ("name", _) => self.labels.push((text.into(), true)),
            ("type", Some(label)) => label.1 &= !matches!(text, "tag" | "points" | "polyline" | "skeleton"),
            ("parent", Some(label)) => label.1 &= text.is_empty(),
            ("width", _) => self.video.size[0] = Some(count as f64),
            ("height", _) => self.video.size[1] = Some(count as f64),
            ("size", _) => self.video.frames = count,
            ("start_frame", _) => self.video.start = count,
            ("frame_filter", _) => self.video.step = count,
            _ => {}
        }
    }

    fn element(&mut self, parent: &str, element: &BytesStart<'_>, group_by: &GroupBy) -> Result<(), LineFault> {
        match (parent, tag(element)) {
            ("", "annotations") | (_, "tag") => {}
            ("", root) => return Err(LineFault::NotCvat { root: root.into() }),
            (_, "task" | "job") => self.video.tasks += 1,
            ("annotations", "track") => self.track = required(element, "label")?,
            ("annotations", "image") => self.images.push(Image {
                name: required(element, "name")?.replace('\\', "/"),
                size: ["width", "height"].map(|side| attribute(element, side).ok()??.parse().ok()),
                group: group_by.field().and_then(|field| attribute(element, field).ok()?),
                shapes: Vec::new(),
            }),
            ("image" | "track", _) if attribute(element, "outside")?.is_some_and(|flag| flag == "1") => {}
            ("image" | "track", kind) => {
                let Some(bbox) = bounding_box(element)? else {
                    self.without_box += 1;
                    return Ok(());
                };
                let group = attribute(element, "group_id")?.and_then(|group| group.parse().ok());
                let piece_of = group.filter(|&group| group != 0 && matches!(kind, "polygon" | "mask"));
                let shape = |label| Shape { label: Some(label), bbox, role: Role::Truth, piece_of };
                match self.images.last_mut().filter(|_| parent == "image") {
                    Some(image) => image.shapes.push(shape(required(element, "label")?)),
                    None => self.video.shapes.push((number(element, "frame")? as usize, shape(self.track.clone()))),
                }
            }
            _ => {}
        }
        Ok(())
    }
}

impl Video {
    /// Its frames, under the names that CVAT exports them with.
    fn images(self) -> Result<Vec<Image>, LabelError> {
        let step = self.step.max(1);
        let place = |frame: usize| frame.saturating_sub(self.start) / step;
        let frames = self.shapes.iter().map(|shape| place(shape.0).saturating_add(1)).fold(self.frames, usize::max);
        if self.tasks > 1 || frames > MAX_FRAMES {
            return Err(LabelError::CvatVideos { max_frames: MAX_FRAMES });
        }
        let frame = |place: usize| Image {
            name: format!("frame_{:06}", self.start.saturating_add(place.saturating_mul(step))),
            size: self.size,
            ..Image::default()
        };
        let mut images: Vec<Image> = (0..frames).map(frame).collect();
        self.shapes.into_iter().for_each(|(frame, shape)| images[place(frame)].shapes.push(shape));
        Ok(images)
    }
}

/// `None` for points, lines and skeletons.
fn bounding_box(shape: &BytesStart<'_>) -> Result<Option<BBox>, LineFault> {
    let numbers = |names: &[&'static str]| names.iter().map(|name| number(shape, name)).collect::<Result<Vec<_>, _>>();
    let degrees = attribute(shape, "rotation")?.map_or(Ok(0.0), |text| coordinate(&text))?;
    let (sine, cosine) = degrees.to_radians().sin_cos();
    Ok(match tag(shape) {
        "box" => shapes::around(&numbers(&["xtl", "ytl", "xbr", "ybr"])?).map(|own| {
            let extent = |along: f32, across: f32| along * cosine.abs() + across * sine.abs();
            let size = [extent(own.width(), own.height()), extent(own.height(), own.width())];
            if degrees == 0.0 { own } else { BBox::from_center(own.center(), size) }
        }),
        "ellipse" => {
            let own = numbers(&["cx", "cy", "rx", "ry"])?;
            let extent = |along: f32, across: f32| 2.0 * (along * cosine).hypot(across * sine);
            Some(BBox::from_center([own[0], own[1]], [extent(own[2], own[3]), extent(own[3], own[2])]))
        }
        "mask" => {
            let own = numbers(&["left", "top", "width", "height"])?;
            Some(BBox([own[0], own[1], own[0] + own[2], own[1] + own[3]]))
        }
        "polygon" => {
            let points = required(shape, "points")?;
            let words = points.split([',', ';']).map(str::trim).filter(|word| !word.is_empty());
            shapes::around(&words.map(coordinate).collect::<Result<Vec<_>, _>>()?)
        }
        "cuboid" => shapes::around(&numbers(&[
            "xtl1", "ytl1", "xbl1", "ybl1", "xtr1", "ytr1", "xbr1", "ybr1", "xtl2", "ytl2", "xbl2", "ybl2", "xtr2",
            "ytr2", "xbr2", "ybr2",
        ])?),
        _ => None,
    })
}

fn tag<'a>(element: &'a BytesStart<'_>) -> &'a str {
    from_utf8(element.name().into_inner()).unwrap_or_default()
}

fn attribute(element: &BytesStart<'_>, name: &str) -> Result<Option<String>, LineFault> {
    let Some(found) = element.try_get_attribute(name).map_err(not_xml)? else { return Ok(None) };
    Ok(Some(unescape(from_utf8(&found.value).unwrap_or_default()).map_err(not_xml)?.into()))
}

fn required(element: &BytesStart<'_>, name: &'static str) -> Result<String, LineFault> {
    attribute(element, name)?.ok_or_else(|| LineFault::MissingAttribute { element: tag(element).into(), name })
}

fn number(element: &BytesStart<'_>, name: &'static str) -> Result<f32, LineFault> {
    coordinate(required(element, name)?.trim())
}

fn not_xml(reason: impl ToString) -> LineFault {
    LineFault::NotXml { reason: reason.to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LABELS: &str = "<labels><label><name>z &amp; y</name><attributes><attribute><name>risk</name></attribute>\
        </attributes></label><label><name>night</name><type>tag</type></label><label><name>a</name></label></labels>";

    fn file(task: &str, body: &str) -> Result<Labels, LabelError> {
        let xml =
            format!("<annotations><meta><task><name>mine</name>{task}{LABELS}</task></meta>\n{body}</annotations>");
        parse(&xml, &GroupBy::default())
    }

    #[test]
    fn each_shape_gives_its_bounding_box() {
        let body = r#"<image id="0" name="a\b.jpg" width="64" height="48">
            <box label="a" xtl="10" ytl="20" xbr="30" ybr="30"><attribute name="risk">1</attribute></box>
            <box label="a" xtl="15" ytl="15" xbr="25" ybr="35" rotation="90"/>
            <ellipse label="a" cx="20" cy="25" rx="5" ry="10" rotation="270"/>
            <mask label="a" rle="0, 200" left="10" top="20" width="20" height="10"/>
            <polygon label="z &amp; y" points="10,20;12,22;10,22" group_id="3"/>
            <polygon label="z &amp; y" points="30,30;28,28;28,30" group_id="3"/>
            <skeleton label="s"><points label="1" points="1,1"/></skeleton><tag label="night"/>
            </image><image id="1" name="blank.jpg"/>"#;
        let labels = file("", body).unwrap();
        assert_eq!(labels.classes, ["z & y", "a"]);
        assert_eq!(labels.notes, [InputNote::AnnotationsWithoutBox { count: 1 }]);
        let [first, blank] = &labels.images[..] else { panic!("{labels:?}") };
        assert_eq!((&*first.file, first.units, blank.objects.len()), ("a/b.jpg", Units::Pixels(Some([64, 48])), 0));
        assert_eq!(Vec::from_iter(first.objects.iter().map(|object| object.class)), [1, 1, 1, 1, 0]);
        assert!(first.objects.iter().all(|it| it.bbox.iou(BBox([10.0, 20.0, 30.0, 30.0])) > 0.9999), "{first:?}");
    }

    #[test]
    fn a_videos_tracks_are_spread_over_its_frames() {
        let task = "<size>4</size><start_frame>10</start_frame><frame_filter>step=5</frame_filter>\
            <original_size><width>64</width><height>48</height></original_size>";
        let shape =
            |frame, outside| format!(r#"<box frame="{frame}" outside="{outside}" xtl="5" ytl="5" xbr="9" ybr="9"/>"#);
        let labels = file(task, &format!(r#"<track label="a">{}{}</track>"#, shape(15, 0), shape(20, 1))).unwrap();
        let frames: Vec<_> = labels.images.iter().map(|image| (&*image.file, image.objects.len())).collect();
        assert_eq!(frames, [("frame_000010", 0), ("frame_000015", 1), ("frame_000020", 0), ("frame_000025", 0)]);
        assert_eq!(labels.images[0].units, Units::Pixels(Some([64, 48])));
    }

    #[test]
    fn faults_are_named() {
        for (body, cause) in [
            (r#"<image name="a"><box label="a" xtl="NaN"/></image>"#, "line 2: NaN is not a number"),
            (r#"<image name="a"><box label="a" xtl="1"/></image>"#, "line 2: the <box> has no `ytl`"),
            (r#"<image name="a"/><image name="a"/>"#, "two images have the file name a"),
            (r#"<track label="a"><box frame="1e9" xtl="5" ytl="5" xbr="9" ybr="9"/></track>"#, "CVAT for images"),
            (&"<a>".repeat(100_000), "too deep"),
        ] {
            let message = file("", body).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
        assert!(
            parse("<annotations><image name='a'>", &GroupBy::default()).unwrap_err().to_string().contains("cut off")
        );
    }
}
