//! ROS's `sensor_msgs/CameraInfo`, as camera_calibration saves it, as `ros2 topic echo` and `rostopic echo` print it, or
//! as JSON.

use glam::{DVec2, UVec2};
use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::scene::Distortion;
use serde_json::Value;
use yaml_rust2::Yaml;

use super::CameraError;
use crate::nesting;

/// Only so many messages of a long recording are read.
const MAX_MESSAGES: usize = 20;
/// An image is taken for a resized one if its sides were scaled alike within this share.
const MAX_STRETCH: f64 = 0.01;
const CAMERA_MATRIX: [&str; 3] = ["k", "K", "camera_matrix"];

/// One camera's calibration, for the image that its driver publishes: after its region of interest and its binning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraInfo {
    /// `None` if the file doesn't say.
    size: Option<[u32; 2]>,
    /// `[fx, fy, cx, cy]` of the raw image, and of the rectified one.
    raw: [f64; 4],
    rectified: [f64; 4],
    distortion: Distortion,
    /// Whether the image is a region of the sensor's, so that its principal point may lie anywhere.
    pub(crate) is_crop: bool,
}

impl CameraInfo {
    /// Reads a file of one message, or of several that agree.
    pub fn parse(text: &str) -> Result<Self, CameraError> {
        let read = |document: Result<Value, CameraError>| Self::of(message(&document?).ok_or(CameraError::NoMatrix)?);
        // A recording may have warnings between its messages.
        let (whole, broken): (Vec<_>, Vec<_>) = documents(text).into_iter().map(read).partition(Result::is_ok);
        if whole.iter().any(|other| *other != whole[0]) {
            return Err(CameraError::SeveralCameras);
        }
        let mut answers = whole.into_iter().chain(broken);
        answers.find(|answer| *answer != Err(CameraError::NoMatrix)).unwrap_or(Err(CameraError::NoMatrix))
    }

    fn of(message: &Value) -> Result<Self, CameraError> {
        let matrix = |names: &[&str], field, columns: usize| match numbers(message, names, field)? {
            Some(all) if all.len() == 3 * columns => Ok(Some([all[0], all[columns + 1], all[2], all[columns + 2]])),
            Some(_) => Err(CameraError::BadField { field }),
            None => Ok(None),
        };
        let is_set = |lens: &[f64; 4]| lens[0] != 0.0;
        let raw = matrix(&CAMERA_MATRIX, "camera matrix", 3)?.filter(is_set);
        let rectified = matrix(&["p", "P", "projection_matrix"], "projection matrix", 4)?.filter(is_set);
        let raw = raw.or(rectified).ok_or(CameraError::Uncalibrated)?;
        let model = message["distortion_model"].as_str().unwrap_or_default().to_lowercase();
        let coefficients = numbers(message, &["d", "D", "distortion_coefficients"], "distortion")?
            .or(model.is_empty().then(Vec::new))
            .ok_or(CameraError::BadField { field: "distortion" })?;
        let is_pinhole = coefficients.iter().all(|&it| it == 0.0);
        if model.is_empty() && coefficients.len() == 4 && !is_pinhole {
            return Err(CameraError::UnnamedModel);
        }
        let distortion = Distortion::named(&model, &coefficients)
            .or(Distortion::named("", &[]).filter(|_| is_pinhole))
            .ok_or(CameraError::UnknownModel { model, coefficients: coefficients.len() })?;

        let pair = |within: &Value, names: [&str; 2]| {
            UVec2::from(names.map(|name| within[name].as_f64().unwrap_or(0.0) as u32))
        };
        let full = pair(message, ["width", "height"]).max(pair(message, ["image_width", "image_height"]));
        let binning = pair(message, ["binning_x", "binning_y"]).max(UVec2::ONE);
        let region = Some(pair(&message["roi"], ["width", "height"])).filter(|size| size.min_element() > 0);
        let corner = region.map_or(UVec2::ZERO, |_| pair(&message["roi"], ["x_offset", "y_offset"])).as_dvec2();
        let published =
            |[fx, fy, cx, cy]: [f64; 4]| scaled([fx, fy, cx - corner.x, cy - corner.y], binning.as_dvec2().recip());
        Ok(Self {
            size: Some(region.unwrap_or(full) / binning).filter(|size| size.min_element() > 0).map(Into::into),
            raw: published(raw),
            rectified: published(rectified.unwrap_or(raw)),
            distortion,
            is_crop: region.is_some_and(|region| region != full),
        })
    }

    /// The intrinsics and the distortion of an image of this size, which may have been resized. `option` names the file.
    pub(crate) fn lens(
        &self,
        option: &'static str,
        image: [u32; 2],
        is_rectified: bool,
    ) -> Result<([f64; 4], Option<Distortion>), CameraError> {
        let calibrated = self.size.unwrap_or(image);
        let scale = UVec2::from(image).as_dvec2() / UVec2::from(calibrated).as_dvec2();
        if (scale.x / scale.y - 1.0).abs() > MAX_STRETCH {
            return Err(CameraError::OtherShape { option, calibrated, image });
        }
        let (lens, distortion) = if is_rectified { (self.rectified, None) } else { (self.raw, Some(self.distortion)) };
        Ok((scaled(lens, scale), distortion))
    }
}

/// The middle of the first pixel is at 0, so its corner is what stays in place.
fn scaled([fx, fy, cx, cy]: [f64; 4], scale: DVec2) -> [f64; 4] {
    let moved = |middle: f64, scale: f64| middle * scale + (scale - 1.0) / 2.0;
    [fx * scale.x, fy * scale.y, moved(cx, scale.x), moved(cy, scale.y)]
}

fn documents(text: &str) -> Vec<Result<Value, CameraError>> {
    let json = serde_json::Deserializer::from_str(text).into_iter().map_while(Result::ok);
    let listed = json.flat_map(|value| if let Value::Array(all) = value { all } else { vec![value] });
    let json: Vec<Value> = listed.take(MAX_MESSAGES).collect();
    if json.iter().any(Value::is_object) {
        return json.into_iter().map(Ok).collect();
    }
    let lines: Vec<&str> = text.lines().collect();
    // OpenCV starts its files with a directive that is no YAML.
    let messages =
        lines.split(|line| line.trim_end().ends_with("---") && !line.starts_with('#') || line.starts_with("%YAML"));
    let mut messages: Vec<&[&str]> = messages.collect();
    // Interrupting `echo` cuts its last message off, perhaps between two fields.
    let is_whole = |lines: &&[&str]| lines.iter().any(|line| line.contains("do_rectify"));
    if messages.iter().any(is_whole) && !messages.last().is_some_and(is_whole) {
        messages.pop();
    }
    let read = |lines: &[&str]| {
        // Warnings may come before its first message.
        let start = lines.iter().position(|line| line.starts_with("header:")).unwrap_or(0);
        let start = if lines[..start].iter().any(|line| line.starts_with("WARN")) { start } else { 0 };
        match nesting::yaml(&lines[start..].join("\n")) {
            Ok(documents) => Ok(documents.first().map_or(Value::Null, json_of)),
            Err(why) => Err(CameraError::Unreadable { why: why.sentence(Skin::Rust) }),
        }
    };
    messages.into_iter().take(MAX_MESSAGES).map(read).collect()
}

fn json_of(yaml: &Yaml) -> Value {
    match yaml {
        Yaml::Hash(all) => all.iter().filter_map(|(key, value)| Some((key.as_str()?, json_of(value)))).collect(),
        Yaml::Array(all) => all.iter().map(json_of).collect(),
        Yaml::String(text) => text.as_str().into(),
        Yaml::Integer(number) => (*number as f64).into(),
        other => other.as_f64().into(),
    }
}

/// The message itself, or the one that a wrapper holds, as rosbridge's does.
fn message(document: &Value) -> Option<&Value> {
    let fields = document.as_object()?;
    if CAMERA_MATRIX.iter().any(|&name| fields.contains_key(name)) {
        return Some(document);
    }
    let mut inner = fields.values().filter_map(message);
    inner.next().filter(|_| inner.next().is_none())
}

/// A list, a list of rows, or a matrix with its `data`, under any of these names.
fn numbers(message: &Value, names: &[&str], field: &'static str) -> Result<Option<Vec<f64>>, CameraError> {
    let Some(value) = names.iter().find_map(|&name| message.get(name)) else { return Ok(None) };
    let rows = value.get("data").unwrap_or(value).as_array().ok_or(CameraError::BadField { field })?;
    let entries = rows.iter().flat_map(|row| row.as_array().map_or(std::slice::from_ref(row), Vec::as_slice));
    let number = |entry: &Value| entry.as_f64().or_else(|| entry.as_str()?.parse().ok()).filter(|it| it.is_finite());
    entries.map(number).collect::<Option<_>>().map(Some).ok_or(CameraError::BadField { field })
}

#[cfg(test)]
mod tests {
    use super::*;

    const CALIBRATION: &str = "image_width: 640\nimage_height: 480\ncamera_name: narrow_stereo\n\
        camera_matrix:\n  rows: 3\n  cols: 3\n  data: [ 520.,   0.,  318.5,\n     0.,  521.,  241.,\n     0.,  0.,  1. ]\n\
        distortion_model: plumb_bob\ndistortion_coefficients:\n  rows: 1\n  cols: 5\n  data: [-0.2, 0.05, 1e-03, 0, 0]\n\
        projection_matrix:\n  rows: 3\n  cols: 4\n  data: [480, 0, 317, 0, 0, 499, 242, 0, 0, 0, 1, 0]\n";
    const ROS_1: &str = "header: \n  seq: 7\n  frame_id: \"rgb\"\nheight: 480\nwidth: 640\ndistortion_model: \"plumb_bob\"\n\
        D: [-0.2, 0.05, 0.001, 0.0, 0.0]\nK: [520.0, 0.0, 318.5, 0.0, 521.0, 241.0, 0.0, 0.0, 1.0]\n\
        P: [480.0, 0.0, 317.0, 0.0, 0.0, 499.0, 242.0, 0.0, 0.0, 0.0, 1.0, 0.0]\nbinning_x: 0\nbinning_y: 0\n\
        roi: \n  x_offset: 0\n  y_offset: 0\n  height: 0\n  width: 0\n  do_rectify: False\n---\n";

    #[test]
    fn every_way_of_saving_it_gives_the_same_camera() {
        let ros_2 = ROS_1.to_lowercase().replace(" [", "\n- ").replace(", ", "\n- ").replace(']', "");
        let json = serde_json::to_string_pretty(&documents(&ros_2)[0].clone().unwrap()).unwrap();
        let expected = CameraInfo::parse(CALIBRATION).unwrap();
        let distortion = Distortion::PlumbBob([-0.2, 0.05, 0.001, 0.0, 0.0]);
        assert_eq!(expected.lens("", [640, 480], false), Ok(([520.0, 521.0, 318.5, 241.0], Some(distortion))));
        assert_eq!(expected.lens("", [640, 480], true), Ok(([480.0, 499.0, 317.0, 242.0], None)));
        let cut_at = |word: &str| format!("{ros_2}{ros_2}{}", &ros_2[..ros_2.find(word).unwrap()]);
        for text in [
            format!("%YAML:1.0\n---\n{}", CALIBRATION.replace("matrix:", "matrix: !!opencv-matrix")),
            format!("WARNING: no messages received and simulated time is active.\nIs /clock being published?\n{ROS_1}"),
            ROS_1.repeat(3).replace('\n', "\r\n"),
            format!("A message was lost!!!\n\ttotal count change:1\n\ttotal count: 1---\n{ros_2}"),
            cut_at("- 521"),
            cut_at("p:"),
            json.replace("  ", "\t"),
            format!("[{json}, {json}]"),
            format!("{{\"op\": \"publish\", \"msg\": {json}}}\n").repeat(2),
        ] {
            assert_eq!(CameraInfo::parse(&text), Ok(expected), "{text}");
        }
    }

    #[test]
    fn a_region_a_binning_and_a_resized_image_move_the_intrinsics() {
        let lens = |text: &str, size| CameraInfo::parse(text).unwrap().lens("camera-info", size, false).map(|it| it.0);
        let halved = Ok([260.0, 260.5, 159.0, 120.25]);
        assert_eq!(lens(ROS_1, [320, 240]), halved);
        let binned = ROS_1.replace("_x: 0", "_x: 2").replace("_y: 0", "_y: 2");
        assert_eq!(lens(&binned, [320, 240]), halved);
        let region = binned
            .replace("x_offset: 0", "x_offset: 100")
            .replace("height: 0\n  width: 0", "height: 200\n  width: 400");
        assert_eq!(lens(&region, [200, 100]), Ok([260.0, 260.5, 109.0, 120.25]));
        assert!(lens(ROS_1, [640, 360]).unwrap_err().to_string().contains("this resolution"));
        assert!(lens(ROS_1, [480, 640]).unwrap_err().to_string().contains("on its side"));
    }

    #[test]
    fn a_file_that_is_no_one_calibration_is_refused_by_its_cause() {
        for (text, cause) in [
            (String::new(), "no `k`"),
            ("525 525 320 240".into(), "no `k`"),
            ("k: [1, 2".into(), "not YAML"),
            (ROS_1.replace("521.0, ", ""), "camera matrix"),
            (ROS_1.replace("-0.2", ".nan"), "distortion"),
            (ROS_1.replace("520.0", "0").replace("480.0", "0"), "never calibrated"),
            (ROS_1.replace("plumb_bob", "omni"), "\"omni\""),
            (ROS_1.replace("plumb_bob", "").replace("0.001, 0.0, ", "0.001, "), "no `distortion_model`"),
            (format!("{ROS_1}{}", ROS_1.replace("520.0", "380.0")), "differing"),
        ] {
            assert!(CameraInfo::parse(&text).unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
