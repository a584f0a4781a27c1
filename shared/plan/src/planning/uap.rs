//! MPAO and UAP (Gupta, Zhang and Gupta, 2024).

use std::cmp::Reverse;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::draws::{Draw, Errors, Stream};
use super::planner::Ranking;
use super::screen::Screened;
use super::trial::Setup;
use super::{Host, Method, Planner};

const SHORTLIST: usize = 100;
const SAMPLES: usize = 20;

impl Planner<'_> {
    /// The top of the grid, with stances on seen floor first. If none is good, those of the whole grid that get farthest.
    pub(super) fn shortlist(&self, host: &impl Host) -> Vec<Screened> {
        let mut choices = self.choices(host, self.prior.all(), |_| true);
        choices.sort_by_key(|choice| !choice.on_seen_floor);
        let mut screened = self.screen(host, &choices[..choices.len().min(SHORTLIST)]);
        if screened.iter().all(|it| it.fault.is_some()) {
            screened = self.screen(host, &choices);
            screened.sort_by_key(|it| Reverse(it.progress()));
            screened.truncate(SHORTLIST);
        }
        screened
    }

    /// By the estimate alone for MPAO, and by Gaussian samples around it for UAP.
    pub(super) fn rank_shortlist(&self, host: &impl Host, screened: Vec<Screened>) -> Ranking {
        let shares = if self.options.method == Method::Uap {
            let (lambda, mut random) = (self.options.lambda.unwrap_or(self.prior.lambda), self.random(Stream::Ranking));
            let mut gaussian = || random.sample::<f64, _>(StandardNormal);
            let mut sample = || Errors {
                part: std::array::from_fn(|_| lambda * gaussian()),
                parking: std::array::from_fn(|_| gaussian()),
            };
            let samples: Vec<Draw> = (0..SAMPLES).map(|_| self.unstopped_draw(&sample()).0).collect();
            self.shares(host, &screened.iter().map(|it| it.choice.setup).collect::<Vec<Setup>>(), &samples)
        } else {
            screened.iter().map(|it| f64::from(it.fault.is_none())).collect()
        };
        let mut ranked: Vec<(Screened, f64)> = screened.into_iter().zip(shares).collect();
        ranked.sort_by(|a, b| b.0.choice.on_seen_floor.cmp(&a.0.choice.on_seen_floor).then(b.1.total_cmp(&a.1)));
        Ranking {
            best: ranked.iter().filter(|(it, _)| it.fault.is_none()).map(|(it, _)| it.choice.setup).collect(),
            all: ranked.iter().map(|(it, share)| (it.choice.setup, *share)).collect(),
        }
    }
}
