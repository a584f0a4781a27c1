//! Results as text files, with one row a box. They are turned into JSON rows, so every check applies to them too.
//!
//! | Rows | Written by |
//! |---|---|
//! | `class x y width height score`, in shares | YOLO's `save_txt` with `save_conf`. Also a polygon or key points before the score, and a track's id after it |
//! | `class score left top right bottom`, in pixels | VOC-style mAP scripts. The score may also come last |
//! | `image score left top right bottom` | The VOC development kit, in files such as `comp4_det_test_car.txt` |
//! | KITTI's 16 columns | KITTI's object benchmark |

use leeway_core::json_scalar::Id;
use serde::Serialize;

use crate::error::{InputName, LabelError, LineFault};
use crate::labels::{lines, name_and_numbers, shapes};

/// A share of the image is under this, even for a box that reaches out of it.
const MAX_SHARE: f64 = 2.0;
/// So many rows of one length, if that is not a turned box's, are key points and not polygons.
const MIN_ROWS_OF_KEY_POINTS: usize = 10;

struct Line<'a> {
    file: &'a TextFile<'a>,
    number: usize,
    /// The class, or in the VOC kit's files the image.
    subject: String,
    numbers: Vec<f64>,
}

/// One file of a run.
#[derive(Clone, Copy, Debug)]
pub struct TextFile<'a> {
    /// What an error calls it.
    pub path: &'a str,
    /// Its path within the run's folder, with no extension.
    pub stem: &'a str,
    /// What it holds.
    pub text: &'a str,
}

impl TextFile<'_> {
    fn base_name(&self) -> &str {
        self.stem.rsplit('/').next().unwrap_or_default()
    }

    /// The class of a file from the VOC development kit.
    fn voc_class(&self) -> Option<&str> {
        let (competition, rest) = self.base_name().split_once("det_")?;
        let (split, class) = rest.split_once('_')?;
        let is_voc = competition.is_empty() || competition.starts_with("comp");
        (is_voc && ["test", "val", "trainval", "train"].contains(&split)).then_some(class)
    }

    fn fault(&self, line: usize, cause: LineFault) -> LabelError {
        LabelError::AtLine { line, cause }.within(InputName::File(self.path.into()))
    }
}

#[derive(Serialize)]
struct Row<'a> {
    image_id: Id,
    file_name: &'a str,
    category_id: Id,
    #[serde(skip_serializing_if = "Option::is_none")]
    bbox: Option<[f64; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bbox_relative: Option<[f64; 4]>,
    score: f64,
}

/// What the numbers after the class are. One run's files agree in this.
#[derive(Clone, Copy)]
enum Columns {
    Yolo { has_track: bool, has_key_points: bool },
    Pixels { is_score_last: bool },
}

/// The files' boxes as a JSON list of rows, for [`Results::parse`](super::Results::parse) or [`filter()`](super::filter()).
pub fn rows_as_json(files: &[TextFile<'_>]) -> Result<String, LabelError> {
    let mut all = Vec::new();
    for file in files {
        for (number, line) in (1..).zip(lines(file.text)).filter(|(_, line)| !line.trim().is_empty()) {
            all.push(Line::read(file, number, line).map_err(|cause| file.fault(number, cause))?);
        }
    }
    let columns = Columns::of(&all);
    let rows = all.iter().map(|line| line.row(columns).map_err(|cause| line.file.fault(line.number, cause)));
    let rows: Vec<Row<'_>> = rows.collect::<Result<_, _>>()?;
    Ok(serde_json::to_string(&rows).expect("the rows hold only text and numbers"))
}

impl Columns {
    fn of(lines: &[Line<'_>]) -> Self {
        let is_yolo = |line: &Line<'_>| {
            line.subject.parse::<f32>().is_ok() && line.numbers.iter().take(4).all(|number| number.abs() < MAX_SHARE)
        };
        if 2 * lines.iter().filter(|line| is_yolo(line)).count() <= lines.len() {
            let is_score = |column: usize| {
                lines.iter().all(|line| line.numbers.get(column).is_some_and(|number| (0.0..=1.0).contains(number)))
            };
            return Self::Pixels { is_score_last: is_score(4) && !is_score(0) };
        }
        let lasts = || lines.iter().map(|line| line.numbers.last().copied().unwrap_or_default());
        let has_track = lasts().all(|last| last >= 1.0 && last.fract() == 0.0)
            && (lasts().any(|last| last > 1.0) || lines.iter().all(|line| line.numbers.len() % 2 == 0));
        let length = lines[0].numbers.len() - usize::from(has_track);
        let is_constant = lines.iter().all(|line| line.numbers.len() == lines[0].numbers.len());
        // A polygon and its score are an odd count, and a turned box and its score are 9.
        let is_no_polygon = length.is_multiple_of(2) || (length != 9 && lines.len() >= MIN_ROWS_OF_KEY_POINTS);
        Self::Yolo { has_track, has_key_points: is_constant && length > 5 && is_no_polygon }
    }
}

impl<'a> Line<'a> {
    fn read(file: &'a TextFile<'a>, number: usize, line: &str) -> Result<Self, LineFault> {
        let words: Vec<&str> = line.split_whitespace().collect();
        let (name, numbers) = words.split_at(name_and_numbers(&words).0.len().max(1));
        let read = |word: &&str| {
            word.parse()
                .ok()
                .filter(|x: &f64| x.is_finite())
                .ok_or_else(|| LineFault::NotANumber { word: (*word).into() })
        };
        Ok(Self { file, number, subject: name.join(" "), numbers: numbers.iter().map(read).collect::<Result<_, _>>()? })
    }

    fn row(&self, columns: Columns) -> Result<Row<'_>, LineFault> {
        let (file_name, class) = match self.file.voc_class() {
            Some(class) => (&*self.subject, class),
            None => (self.file.stem, &*self.subject),
        };
        let image_id = file_name.rsplit('/').next().unwrap_or_default().into();
        let row = Row { image_id, file_name, category_id: class.into(), bbox: None, bbox_relative: None, score: 0.0 };
        Ok(match columns {
            Columns::Yolo { has_track, has_key_points } => {
                let (bbox, score) = yolo(&self.numbers[..self.numbers.len() - usize::from(has_track)], has_key_points)?;
                Row { bbox_relative: Some(bbox.map(tidy)), score, ..row }
            }
            Columns::Pixels { is_score_last } => {
                let (bbox, score) = corners(&self.numbers, is_score_last)?;
                Row { bbox: Some(bbox.map(tidy)), score, ..row }
            }
        })
    }
}

/// `[left, top, width, height]` and the score.
fn yolo(numbers: &[f64], has_key_points: bool) -> Result<([f64; 4], f64), LineFault> {
    let is_box = numbers.len() == 5 || (has_key_points && numbers.len() % 3 == 2);
    match *numbers {
        [] | [_] | [_, _] | [_, _, _] => Err(LineFault::NotAResultRow),
        [x, y, width, height, .., score] if is_box => Ok(([x - width / 2.0, y - height / 2.0, width, height], score)),
        [ref polygon @ .., score] if !has_key_points && polygon.len() % 2 == 0 => {
            let polygon: Vec<f32> = polygon.iter().map(|&number| number as f32).collect();
            let [left, top, right, bottom] = shapes::around(&polygon).unwrap_or_default().0.map(f64::from);
            Ok(([left, top, right - left, bottom - top], score))
        }
        _ => Err(LineFault::NoScore),
    }
}

/// The same from corners.
fn corners(numbers: &[f64], is_score_last: bool) -> Result<([f64; 4], f64), LineFault> {
    let (edges, score) = match numbers.len() {
        5 if is_score_last => (&numbers[..4], numbers[4]),
        5 => (&numbers[1..], numbers[0]),
        15 => (&numbers[3..7], numbers[14]),
        4 | 14 => return Err(LineFault::NoScore),
        _ => return Err(LineFault::NotAResultRow),
    };
    let bbox = [edges[0], edges[1], edges[2] - edges[0], edges[3] - edges[1]];
    if bbox[2] < 0.0 || bbox[3] < 0.0 { Err(LineFault::NotCorners) } else { Ok((bbox, score)) }
}

/// Without the digits that subtracting adds.
fn tidy(number: f64) -> f64 {
    (number * 1e7).round() / 1e7
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn first(stem: &str, text: &str) -> Result<Value, String> {
        let json = rows_as_json(&[TextFile { path: "a.txt", stem, text }]).map_err(|why| why.to_string())?;
        Ok(serde_json::from_str::<Value>(&json).unwrap()[0].take())
    }

    #[test]
    fn each_of_yolos_rows_gives_its_box() {
        let expected = json!({"image_id": 7, "file_name": "run/007", "category_id": 2, "score": 0.9,
            "bbox_relative": [0.25, 0.375, 0.5, 0.25]});
        let key_points = |count: usize| format!("2 0.5 0.5 0.5 0.25 {}0.9\n", "0.1 0.1 0.8 ".repeat(count));
        for text in [
            "2 0.5 0.5 0.5 0.25 0.9",
            "\r\n2.0\t0.5 0.5 0.5 0.25 0.9 1\r\n",
            "2 0.5 0.5 0.5 0.25 0.9 14\n2 0.5 0.5 0.5 0.25 1 3",
            "2 0.25 0.375 0.75 0.5 0.5 0.625 0.9",
            "2 0.25 0.5 0.5 0.375 0.75 0.5 0.5 0.625 0.9 5",
            &key_points(17),
            &key_points(4).repeat(10),
        ] {
            assert_eq!(first("run/007", text).as_ref(), Ok(&expected), "{text}");
        }
    }

    #[test]
    fn each_row_in_pixels_gives_its_box() {
        let expected = json!({"image_id": "a", "file_name": "a", "category_id": "red car", "score": 0.9,
            "bbox": [10.0, 20.0, 20.5, 20.0]});
        for (stem, text) in [
            ("a", "red car 0.9 10 20 30.5 40"),
            ("a", "red car 10 20 30.5 40 .9"),
            ("a", "red car -1 -1 -10 10 20 30.5 40 1 1 1 0 0 9 0 0.9"),
            ("comp4_det_test_red car", "a 0.9 10 20 30.5 40"),
        ] {
            assert_eq!(first(stem, text).as_ref(), Ok(&expected), "{text}");
        }
    }

    #[test]
    fn rows_with_no_score_or_with_sizes_are_refused() {
        for (text, cause) in [
            ("2 0.5 0.5 0.5 0.25", "save_conf"),
            ("2 0.5 0.5 0.5 0.25 3", "save_conf"),
            ("2 0.25 0.375 0.75 0.5 0.5 0.625", "save_conf"),
            (&format!("2 0.5 0.5 0.5 0.25 {}\n", "0.1 0.1 0.8 ".repeat(17)).repeat(10), "save_conf"),
            ("car 0.9 100 20 30 40", "left, top, right and bottom"),
            ("car 0.9 nan 20 30 40", "not a number"),
            ("2", "a row of results"),
        ] {
            let message = first("a", text).unwrap_err();
            assert!(message.starts_with("a.txt: line 1") && message.contains(cause), "{message}");
        }
    }
}
