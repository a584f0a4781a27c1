//! YOLO's text labels: one file an image, one row an object.

use leeway_core::bbox::BBox;
use leeway_core::json_scalar::Id;

use super::{LabelError, LabelledImage, Labels, Object, Role, coordinate, lines, rows, shapes};
use crate::error::LineFault;

/// The lines of a `classes.txt` or `.names` file, up to its last name. A blank line gives an empty name.
pub fn parse_names(text: &str) -> Vec<String> {
    lines(text.trim_end()).map(|name| name.trim().to_owned()).collect()
}

/// What Ultralytics calls a class that has no name.
pub fn unnamed(class: usize) -> String {
    format!("class_{class}")
}

/// Gathers images whose rows were read with these names.
///
/// A blank line among the names keeps its number, since tools count lines. It is only spacing if the rows use that
/// number, and none past the count of the real names.
pub fn labels(mut classes: Vec<String>, images: Vec<LabelledImage>) -> Result<Labels, LabelError> {
    let used = || images.iter().flat_map(|image| &image.objects).map(|object| object.class);
    let named = classes.iter().filter(|name| !name.is_empty()).count();
    if used().any(|class| classes.get(class).is_some_and(String::is_empty)) && used().all(|class| class < named) {
        classes.retain(|name| !name.is_empty());
    }
    for (class, name) in classes.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
        *name = unnamed(class);
    }
    let class_ids = (0..).map(Id::Whole).take(classes.len()).collect();
    Labels { classes, class_ids, images, notes: Vec::new() }.turned_over()
}

/// What the files beside the labels say of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scheme {
    /// The names.
    pub classes: Vec<String>,
    /// Whether each box is followed by key points, which would otherwise pass for a polygon.
    pub has_key_points: bool,
}

/// Rows of `class x y width height`, then a score or key points, or of a class and a polygon, in shares of the image.
pub fn parse(text: &str, scheme: &Scheme) -> Result<Vec<Object>, LabelError> {
    rows(text, |words| row(words, scheme.classes.len(), scheme.has_key_points))
}

fn row(words: &[&str], classes: usize, has_key_points: bool) -> Result<Object, LineFault> {
    let numbers: Vec<f32> = words.iter().map(|word| coordinate(word)).collect::<Result<_, _>>()?;
    let (class, coordinates) = (numbers[0], &numbers[1..]);
    if class.fract() != 0.0 || !(0.0..classes as f32).contains(&class) {
        return Err(LineFault::ClassOutOfRange { class, classes });
    }
    let bbox = match *coordinates {
        [x, y, width, height] | [x, y, width, height, _] => BBox::from_center([x, y], [width, height]),
        [x, y, width, height, ref rest @ ..] if has_key_points || are_key_points(rest) => {
            BBox::from_center([x, y], [width, height])
        }
        _ if coordinates.len() >= 6 => shapes::around(coordinates).unwrap_or_default(),
        _ => return Err(LineFault::NotAYoloRow),
    };
    if bbox.0.iter().any(|edge| !(-0.5..=1.5).contains(edge)) {
        return Err(LineFault::BoxInPixels);
    }
    Ok(Object { class: class as usize, bbox: bbox.clipped([1.0; 2]), role: Role::Truth })
}

/// Whether these are threes of x, y and a visibility of 0, 1 or 2, and can't be a polygon's corners.
fn are_key_points(numbers: &[f32]) -> bool {
    let (points, rest) = numbers.as_chunks::<3>();
    rest.is_empty()
        && points
            .iter()
            .all(|point| point[2] == 2.0 || *point == [0.0; 3] || (point[2] == 1.0 && numbers.contains(&2.0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str, classes: usize) -> Result<Vec<Object>, LabelError> {
        super::parse(text, &Scheme { classes: vec![String::new(); classes], has_key_points: false })
    }

    #[test]
    fn every_spelling_of_a_row_gives_its_box() {
        let clean = vec![Object { class: 2, bbox: BBox([0.5, 0.25, 1.0, 0.75]), role: Role::Truth }];
        for text in [
            "2 0.75 0.5 0.5 0.5\n",
            "\r\n2.0\t0.75 0.5  0.5 0.5\r\n\r\n",
            "2 0.75 0.5 0.5 0.5 0.93",
            "2 0.75 0.5 0.5 0.5 0.6 0.3 2 0 0 0 0.7 0.4 1",
            "2 0.5 0.25 1.0004 0.25 0.6 0.75",
        ] {
            assert_eq!(parse(text, 3).as_ref(), Ok(&clean), "{text:?}");
        }
        assert_eq!(parse("0 .5 .5 .2 .2\r1 .5 .5 .2 .2\r", 3).unwrap().len(), 2);
    }

    #[test]
    fn a_blank_line_among_the_names_keeps_its_number_unless_the_rows_show_it_to_be_spacing() {
        let classes = |names: &str, rows: &str| {
            let names = parse_names(names);
            let image =
                LabelledImage::new(String::new(), crate::labels::Units::Shares, parse(rows, names.len()).unwrap());
            labels(names, vec![image]).unwrap().classes
        };
        assert_eq!(classes("cat\n\ndog\nbird\n\n", "2 .5 .5 .1 .1"), ["cat", "class_1", "dog", "bird"]);
        assert_eq!(classes("cat\n\ndog", "1 .5 .5 .1 .1\n2 .5 .5 .1 .1"), ["cat", "class_1", "dog"]);
        assert_eq!(classes("cat\r\r\ndog\r\r\n", "1 .5 .5 .1 .1"), ["cat", "dog"]);
    }

    #[test]
    fn faults_name_their_line() {
        for (text, cause) in
            [("3 .5 .5 .1 .1", "class 3"), ("0 50 60 10 10", "pixels"), ("0 nan 0 0 0", "not a number")]
        {
            let message = parse(&format!("\n{text}"), 3).unwrap_err().to_string();
            assert!(message.starts_with("line 2") && message.contains(cause), "{message}");
        }
    }
}
