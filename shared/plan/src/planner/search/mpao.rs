//! MPAO, the baseline of Gupta, Zhang and Gupta (2024): solves a shortlist of strategies for
//! the estimate, and trusts it. The grid's learned order stands in for the paper's network.

use leeway_core::order;

use super::memo::Listing;
use super::screen::{Order, Screened};
use crate::host::Host;
use crate::planner::{Planner, Ranking};

const SHORTLIST: usize = 100;

impl Planner<'_> {
    /// The top of the grid, with stances on seen floor first. If none is good, those of the whole grid that get farthest.
    pub(crate) fn shortlist(&self, host: &impl Host) -> Vec<Screened> {
        self.memoised(Listing::Shortlist, &|| self.screen_shortlist(host)).to_vec()
    }

    fn screen_shortlist(&self, host: &impl Host) -> Vec<Screened> {
        let mut choices = self.choices(host, Order::BestFirst, |_| true);
        choices.sort_by_cached_key(|choice| i64::from(!choice.on_seen_floor));
        let mut screened = self.screen(host, &choices[..choices.len().min(SHORTLIST)]);
        if screened.iter().all(|it| it.fault.is_some()) {
            screened = self.screen(host, &choices);
            screened.sort_by_cached_key(|it| -(it.progress() as i64));
            screened.truncate(SHORTLIST);
        }
        screened
    }
}

impl Ranking {
    /// Ranks a shortlist by whether each opens the estimate.
    pub(crate) fn by_mpao(shortlist: Vec<Screened>) -> Self {
        let shares = shortlist.iter().map(|it| f64::from(it.fault.is_none())).collect();
        Self::by_share(shortlist, shares)
    }

    /// Stances on seen floor come first, and then higher shares. Equals keep the shortlist's order.
    pub(super) fn by_share(shortlist: Vec<Screened>, shares: Vec<f64>) -> Self {
        let mut ranked: Vec<(Screened, f64)> = shortlist.into_iter().zip(shares).collect();
        ranked.sort_by_cached_key(|it| !order::wide(it.1));
        ranked.sort_by_cached_key(|it| i64::from(!it.0.choice.on_seen_floor));
        Self {
            best: ranked.iter().filter(|(it, _)| it.fault.is_none()).map(|(it, _)| it.choice.setup).collect(),
            all: ranked.iter().map(|(it, share)| (it.choice.setup, *share)).collect(),
        }
    }
}
