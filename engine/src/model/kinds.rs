//! The kinds head: what each cell of DINOv2's features looks like. `tools/heads/kinds` trains it.
//!
//! The parts model learnt ovens and dishwashers as background, so this head also finds their doors.

use anyhow::Result;
use leeway_shared::core::bbox::BBox;
use leeway_shared::scene::lift::{Appearance, Sighting};

use super::exported_head::ExportedHead;
use super::parts::Features;
use super::runtime::floats;

/// Drawer, side-hinged door, appliance and no front.
const CLASSES: usize = 4;
const APPLIANCE: usize = 2;
/// A cell that is likelier than this to be on an appliance's door votes for that door's box.
const MIN_CHANCE_TO_VOTE: f32 = 0.5;
/// Votes that overlap by this IoU are for one door.
const MIN_AGREEMENT: f32 = 0.4;
/// A door needs this many votes, from this share of its cells, with this mean chance.
const MIN_VOTES: usize = 6;
const MIN_TURNOUT: f32 = 0.4;
const MIN_MEAN_CHANCE: f32 = 0.75;
/// On held-out rooms, about this share of those doors is wrong, and the others' edges err by this share of their side.
const DOOR_RISK: f32 = 0.25;
const EDGE_SHARE: f32 = 0.07;

/// The built-in one.
pub struct Kinds(ExportedHead);

/// One cell's guess at the door that it is on, in cells.
struct Vote {
    chance: f32,
    bbox: BBox,
}

impl Kinds {
    /// Reads it.
    pub fn load() -> Result<Self> {
        ExportedHead::load(leeway_models::KINDS_HEAD).map(Self)
    }

    /// What a picture of this size looks like, and the doors of its ovens and dishwashers.
    pub fn look(&self, features: &Features, size: [u32; 2]) -> Result<(Appearance, Vec<Sighting>)> {
        let grid = features.grid;
        let outputs = self.0.run(vec![features.tensor()?])?;
        let classes = floats(&outputs[..1])?;
        let reaches = floats(&outputs[1..])?;
        let classes = classes.as_chunks::<CLASSES>().0;
        let vote = |(cell, (classes, [left, top, right, bottom])): (usize, (&[f32; CLASSES], &[f32; 4]))| {
            let [x, y] = [cell % grid[0], cell / grid[0]].map(|index| index as f32 + 0.5);
            Vote { chance: classes[APPLIANCE], bbox: BBox([x - left, y - top, x + right, y + bottom]) }
        };
        let votes = classes.iter().zip(reaches.as_chunks().0).enumerate().map(vote).collect();
        let px_per_cell = [0, 1].map(|axis| size[axis] as f32 / grid[axis] as f32);
        let sighting = |door: Vote| {
            let bbox = door.bbox.scaled(px_per_cell).clipped(size.map(|side| side as f32));
            let scale_px = [bbox.width(), bbox.height()].map(|side| EDGE_SHARE * side);
            Sighting { bbox, score: door.chance, risk: DOOR_RISK, scale_px, shape: None }
        };
        let cells = classes.iter().map(|&[drawer, door, appliance, _]| [drawer, door, appliance]).collect();
        Ok((Appearance { size, grid, cells }, elected(votes).into_iter().map(sighting).collect()))
    }
}

/// Box voting: the surest vote gathers those that agree with it, and their mean is a door if enough do.
fn elected(mut votes: Vec<Vote>) -> Vec<Vote> {
    votes.retain(|vote| vote.chance > MIN_CHANCE_TO_VOTE);
    votes.sort_by(|a, b| a.chance.total_cmp(&b.chance));
    let mut doors = Vec::new();
    while let Some(surest) = votes.pop() {
        let mut agreeing: Vec<Vote> = votes.extract_if(.., |it| it.bbox.iou(surest.bbox) > MIN_AGREEMENT).collect();
        agreeing.push(surest);
        let count = agreeing.len() as f32;
        let chance = agreeing.iter().map(|vote| vote.chance).sum::<f32>() / count;
        let bbox = BBox(std::array::from_fn(|edge| agreeing.iter().map(|vote| vote.bbox.0[edge]).sum::<f32>() / count));
        if agreeing.len() >= MIN_VOTES && count > MIN_TURNOUT * bbox.area() && chance > MIN_MEAN_CHANCE {
            doors.push(Vote { chance, bbox });
        }
    }
    doors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stacked_ovens_are_two_doors_and_stray_votes_are_none() {
        let votes =
            |count: usize, chance: f32, bbox: [f32; 4]| (0..count).map(move |_| Vote { chance, bbox: BBox(bbox) });
        let upper = votes(20, 0.9, [0.0, 0.0, 6.0, 5.0]).chain(votes(20, 0.9, [1.0, 0.0, 7.0, 5.0]));
        let lower = votes(20, 0.8, [0.0, 5.0, 6.0, 10.0]);
        let few = votes(3, 0.99, [20.0, 0.0, 22.0, 2.0]);
        let sparse = votes(8, 0.99, [20.0, 10.0, 30.0, 20.0]);
        let unsure = votes(20, 0.6, [40.0, 0.0, 44.0, 5.0]);
        let doors = elected(upper.chain(lower).chain(few).chain(sparse).chain(unsure).collect());
        let boxes: Vec<[f32; 4]> = doors.iter().map(|door| door.bbox.0).collect();
        assert_eq!(boxes, [[0.5, 0.0, 6.5, 5.0], [0.0, 5.0, 6.0, 10.0]]);
    }
}
