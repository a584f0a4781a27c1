//! The lengths that the visitor knows. The scene keeps each with the thing that it is of.

use leeway_scene::lift::{Length, given_lengths, with_length, without_length};

use super::{Draft, Editor, Refusal};
use crate::messages::Measure;

/// Each unit that may follow a number, and its metres. One that ends another comes after it.
const UNITS: [(&str, f64); 6] =
    [("cm", 0.01), ("mm", 0.001), ("m", 1.0), ("in", 0.0254), ("\"", 0.0254), ("ft", 0.3048)];

impl Measure {
    fn of(self, front: usize, metres: f64) -> Length {
        match self {
            Self::FrontWidth => Length::FrontWidth(front, metres),
            Self::FrontHeight => Length::FrontHeight(front, metres),
            Self::WorktopHeight => Length::WorktopHeight(metres),
            Self::CameraHeight => Length::CameraHeight(metres),
        }
    }
}

impl Draft {
    /// What was given for the picked front, or for the room.
    pub fn length(&self, measure: Measure) -> Option<f64> {
        given_lengths(&self.scene, self.picked).into_iter().find_map(|length| {
            let (Length::FrontWidth(_, metres)
            | Length::FrontHeight(_, metres)
            | Length::WorktopHeight(metres)
            | Length::CameraHeight(metres)) = length;
            (length == measure.of(self.picked, metres)).then_some(metres)
        })
    }

    /// Whether the picked front's width or height was given.
    pub fn has_front_length(&self) -> bool {
        [Measure::FrontWidth, Measure::FrontHeight].into_iter().any(|measure| self.length(measure).is_some())
    }

    /// With the lengths of an earlier look's front and worktop that this one lacks, as far as they fit its photo.
    pub(super) fn with_lengths_of(mut self, earlier: &Self) -> Self {
        for measure in [Measure::FrontWidth, Measure::FrontHeight, Measure::WorktopHeight] {
            let metres = earlier.length(measure).filter(|_| self.length(measure).is_none());
            if let Some(Ok(scene)) = metres.map(|metres| with_length(&self.scene, measure.of(self.picked, metres))) {
                self = self.with_scene(scene);
            }
        }
        self
    }
}

impl Editor {
    /// Gives a length of this front or of the room, beside all the others. A blank one is withdrawn.
    pub fn set_length(&mut self, front: usize, measure: Measure, typed: &str) -> Result<(), Refusal> {
        self.cancel();
        let scene = match typed.trim() {
            "" => without_length(&self.now.scene, measure.of(front, 0.0))?,
            typed => with_length(&self.now.scene, measure.of(front, metres(typed)?))?,
        };
        scene.check()?;
        if scene != *self.now.scene {
            self.commit(self.now.with_scene(scene));
        }
        Ok(())
    }
}

/// In metres unless it names a unit, with a point or a comma.
fn metres(typed: &str) -> Result<f64, Refusal> {
    let text = typed.to_ascii_lowercase().replace(',', ".");
    let named = UNITS.into_iter().find_map(|(unit, metres)| Some((text.strip_suffix(unit)?, metres)));
    let (number, unit) = named.unwrap_or((&text, 1.0));
    let number = number.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    let metres = number.map(|number| leeway_core::pose::rounded(number * unit));
    metres.ok_or_else(|| Refusal(format!("“{typed}” can't be read as a length: give one such as 0.45, 45 cm or 18 in")))
}
