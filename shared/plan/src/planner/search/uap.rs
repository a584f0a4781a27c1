//! UAP (Gupta, Zhang and Gupta, 2024): re-ranks MPAO's shortlist on Gaussian samples around the estimate.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::screen::Screened;
use crate::host::Host;
use crate::planner::draws::{Draw, Errors, Stream};
use crate::planner::{Planner, Ranking};
use crate::trial::Setup;

const SAMPLES: usize = 20;

impl Planner<'_> {
    /// Ranks a shortlist by the share of samples that each opens. Their deviation is lambda times the part's sigma.
    pub(crate) fn rank_by_uap(&self, host: &impl Host, shortlist: Vec<Screened>) -> Ranking {
        // The fitted lambda is the built-in robot's. Any other samples the sigma as it is stated.
        let fitted = self.prior.map_or(1.0, |prior| prior.lambda);
        let lambda = self.options.lambda.unwrap_or(fitted);
        let mut random = self.random(Stream::Ranking);
        let mut gaussian = || random.sample::<f64, _>(StandardNormal);
        let mut sample = || Errors {
            part: std::array::from_fn(|_| lambda * gaussian()),
            parking: std::array::from_fn(|_| gaussian()),
            ..Errors::ZERO
        };
        let samples: Vec<Draw> = (0..SAMPLES).map(|_| self.unstopped_draw(&sample()).0).collect();
        let setups: Vec<Setup> = shortlist.iter().map(|it| it.choice.setup).collect();
        Ranking::by_share(shortlist, self.shares(host, &setups, &samples))
    }
}
