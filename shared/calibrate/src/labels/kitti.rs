//! KITTI's text labels: one file an image, one row an object.

use leeway_core::bbox::BBox;

use super::{LabelError, Named, Role, coordinate, name_and_numbers, rows};
use crate::error::LineFault;

/// Whether a text file's first row is KITTI's, which starts with a name, and not YOLO's. `None` if it has no row.
pub fn is_kitti(text: &str) -> Option<bool> {
    Some(text.split_whitespace().next()?.parse::<f32>().is_err())
}

/// Rows of a name and 14 numbers, of which the 4th to 7th are the box's edges in pixels; a score may follow.
/// `DontCare` marks a region to ignore for every class.
pub fn parse(text: &str) -> Result<Vec<Named>, LabelError> {
    rows(text, |words| {
        let (name, numbers) = name_and_numbers(words);
        if name.is_empty() || !(14..=15).contains(&numbers.len()) {
            return Err(LineFault::NotAKittiRow);
        }
        let bbox =
            BBox([coordinate(numbers[3])?, coordinate(numbers[4])?, coordinate(numbers[5])?, coordinate(numbers[6])?]);
        let name = Some(name.join(" ")).filter(|name| !name.eq_ignore_ascii_case("DontCare"));
        Ok(Named { role: if name.is_none() { Role::Crowd } else { Role::Truth }, name, bbox })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_read_with_or_without_a_score() {
        let car = Named { name: Some("Car".into()), bbox: BBox([5.0, 6.5, 70.0, 80.0]), role: Role::Truth };
        let text = "Car 0 0 -1.5 5 6.5 70 80 1 1 4 0 1 9 0.1\r\n\r\nCar\t0 0 0 5 6.5 70 80 0 0 0 0 0 0 0 0.9\n\
                    DontCare -1 -1 -10 5 6.5 70 80 -1 -1 -1 -1000 -1000 -1000 -10";
        assert_eq!(parse(text), Ok(vec![car.clone(), car.clone(), Named { name: None, role: Role::Crowd, ..car }]));
        assert_eq!([text, "0 .5 .5 .1 .1", " \n"].map(is_kitti), [Some(true), Some(false), None]);
    }

    #[test]
    fn faults_name_their_line() {
        for (row, cause) in [("Car 1 2 3 4", "14 or 15"), ("Car 0 0 0 nan 9 5 5 0 0 0 0 0 0 0", "not a number")] {
            let message = parse(&format!("\n{row}")).unwrap_err().to_string();
            assert!(message.starts_with("line 2") && message.contains(cause), "{message}");
        }
    }
}
