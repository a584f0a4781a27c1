//! The odds from every place on the floor.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::grid::place;
use crate::host::Host;
use crate::planner::Planner;
use crate::planner::draws::Stream;
use crate::trial::Setup;

/// The map tries this many good strategies at each place, on this many draws.
const STRATEGIES: usize = 3;
const DRAWS: usize = 32;
/// How many places the map reaches around each sampled stance.
const PATCH_RADIUS: i32 = 10;

/// How well the robot does from one place on the floor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapCell {
    /// The base of the best strategy that was tried there.
    pub position: [f64; 3],
    /// The share of a few draws of the full error that it opened.
    pub success: f64,
}

impl Planner<'_> {
    /// Every place of the grid from which the estimate can be opened. For a robot of your own, these are the places
    /// around its best sampled stances.
    pub fn floor_map(&self, host: &impl Host) -> Vec<MapCell> {
        if self.obstruction().is_some() {
            return Vec::new();
        }
        self.in_best_gait(host, |planner| planner.map_in_gait(host))
    }

    fn map_in_gait(&self, host: &impl Host) -> Vec<MapCell> {
        let screened = match self.sampled {
            Some(_) => self.screen(host, &self.sampled_choices(host, PATCH_RADIUS)).into(),
            None => self.whole_grid(host),
        };
        let mut by_place: BTreeMap<Option<usize>, Vec<Setup>> = BTreeMap::new();
        for choice in screened.iter().filter(|it| it.fault.is_none()).map(|it| it.choice) {
            by_place.entry(choice.cell.map(|(stance, _)| place(stance))).or_default().push(choice.setup);
        }
        let spread = |good: Vec<Setup>| good.iter().copied().step_by(good.len().div_ceil(STRATEGIES)).collect();
        let tried: Vec<Vec<Setup>> = by_place.into_values().map(spread).collect();
        let draws = self.importance_samples(&mut self.random(Stream::Map), DRAWS);
        let mut shares = self.shares(host, &tried.concat(), &draws).into_iter();
        let best = |setups: Vec<Setup>| {
            let cells =
                setups.iter().zip(shares.by_ref()).map(|(it, success)| MapCell { position: it.base.position, success });
            cells.max_by(|a, b| a.success.total_cmp(&b.success))
        };
        tried.into_iter().filter_map(best).collect()
    }
}
