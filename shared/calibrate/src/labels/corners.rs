//! The text labels of VOC-style mAP scripts: one file an image, and rows of a name and four corners.

use leeway_core::bbox::BBox;

use super::{LabelError, Named, Role, coordinate, name_and_numbers, rows};
use crate::error::LineFault;

/// Whether a text file's first row is of this format.
pub fn is_corners(text: &str) -> bool {
    let first = super::lines(text).find(|line| !line.trim().is_empty()).unwrap_or_default();
    matches!(row(&Vec::from_iter(first.split_whitespace())), Ok(_) | Err(LineFault::NotANumber { .. }))
}

/// Rows of `name left top right bottom` in pixels. The word `difficult` may follow.
pub fn parse(text: &str) -> Result<Vec<Named>, LabelError> {
    rows(text, row)
}

fn row(words: &[&str]) -> Result<Named, LineFault> {
    let (words, role) = words.strip_suffix(&["difficult"]).map_or((words, Role::Truth), |rest| (rest, Role::Difficult));
    let (name @ [_, ..], &[left, top, right, bottom]) = name_and_numbers(words) else {
        return Err(LineFault::NotACornersRow);
    };
    let bbox = BBox([coordinate(left)?, coordinate(top)?, coordinate(right)?, coordinate(bottom)?]);
    Ok(Named { name: Some(name.join(" ")), bbox, role })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_may_have_spaces_and_objects_may_be_difficult() {
        let light = Named { name: Some("red light".into()), bbox: BBox([1.0, 2.0, 30.5, 40.0]), role: Role::Truth };
        let text = "\nred light 1 2 30.5 40\r\nred light\t1 2 30.5 40 difficult";
        assert_eq!(parse(text), Ok(vec![light.clone(), Named { role: Role::Difficult, ..light }]));
        assert_eq!([text, "0 1 2 3 4", "car 0.9 1 2 3 4"].map(is_corners), [true, false, false]);
    }
}
