//! A plan's chance of success, and what holds it down.

use serde::{Deserialize, Serialize};
use statrs::function::beta::inv_beta_reg;

/// A chance, with its 90% Clopper-Pearson interval over the draws that measured it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[expect(missing_docs, reason = "the names say it")]
pub struct Odds {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
}

/// One of the errors that a plan allows for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the fields of a sigma, and parking")]
pub enum ErrorSource {
    Out,
    Right,
    Up,
    Yaw,
    Radius,
    Parking,
}

/// What holds a plan's odds down.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Limit {
    /// The error without which the most failures would succeed.
    pub error: ErrorSource,
    /// Roughly what `opens` would be without it.
    pub opens_without: f64,
    /// And `success`.
    pub success_without: f64,
    /// The factor on every sigma of the part that would lift the odds past the bar, if any down to 0.1 would.
    pub sigma_factor: Option<f64>,
}

impl Odds {
    /// `hits` of `draws`, with the 90% Clopper-Pearson interval.
    pub fn of(hits: usize, draws: usize) -> Self {
        let (hits, misses) = (hits as f64, (draws - hits) as f64);
        let bound = |hits: f64, misses: f64| if hits > 0.0 { inv_beta_reg(hits, misses + 1.0, 0.05) } else { 0.0 };
        let [low, high] = [bound(hits, misses), 1.0 - bound(misses, hits)].map(|chance| (chance * 1e4).round() / 1e4);
        Self { estimate: hits / draws as f64, low, high }
    }

    /// 1 or 0, with no doubt.
    pub fn certain(happens: bool) -> Self {
        let chance = f64::from(happens);
        Self { estimate: chance, low: chance, high: chance }
    }

    /// The odds that an independent event of this chance happens too.
    pub fn times(self, chance: f64) -> Self {
        let [estimate, low, high] = [self.estimate, self.low, self.high].map(|it| (it * chance * 1e4).round() / 1e4);
        Self { estimate, low, high }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odds_have_the_textbook_interval() {
        // scipy.stats.binomtest(1900, 2000).proportion_ci(0.9)
        assert_eq!(Odds::of(1900, 2000), Odds { estimate: 0.95, low: 0.9412, high: 0.9578 });
        assert_eq!(Odds::of(2000, 2000), Odds { estimate: 1.0, low: 0.9985, high: 1.0 });
    }
}
