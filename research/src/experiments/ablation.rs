//! Fits each of the paper's models of an error, and gives every error a prediction from a fit that didn't see its image.

use leeway_shared::core::mlp::Inputs;
use leeway_shared::core::runner::Runner;
use leeway_shared::core::statistics::{mean, quantile};
use leeway_shared::core::ufc::{Form, Output, Ufc, trimmed};
use leeway_shared::gate::profile::INTERVAL_LEVEL;

use super::student::half_width;

/// One estimate of `N` coordinates, with its error and all that a model may read.
pub struct ErrorSample<const N: usize> {
    pub image: usize,
    pub fold: usize,
    pub is_door: bool,
    /// The estimate less the truth.
    pub error: [f32; N],
    /// Whether a profile is fitted on errors as large as this.
    pub is_near: bool,
    /// Its box, over the image's size.
    pub location: [f32; 4],
    pub signals: Vec<f32>,
    pub features: Vec<f32>,
    /// The deviation over five estimators, where none of them saw the image.
    pub spread: Option<[f32; N]>,
    /// The kinds of view that it is among.
    pub views: Vec<&'static str>,
}

/// A model of the error. All but the first three differ from [`Self::Ufc`] in one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorModel {
    Ufc,
    Ensemble,
    NoInput,
    Location,
    Features,
    MeanOnly,
    MeanAndDeviation,
    Outliers,
    CappedOutliers,
    NearOnly,
}

impl ErrorModel {
    /// In the order of their declaration.
    pub const ALL: [Self; 10] = [
        Self::Ufc,
        Self::Ensemble,
        Self::NoInput,
        Self::Location,
        Self::Features,
        Self::MeanOnly,
        Self::MeanAndDeviation,
        Self::Outliers,
        Self::CappedOutliers,
        Self::NearOnly,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ufc => "UfC",
            Self::Ensemble => "Ensemble",
            Self::NoInput => "No input",
            Self::Location => "Location",
            Self::Features => "Patch features alone",
            Self::MeanOnly => "Mean only",
            Self::MeanAndDeviation => "Mean and deviation",
            Self::Outliers => "With outliers",
            Self::CappedOutliers => "With outliers, their pull capped",
            Self::NearOnly => "Fitted within 16 px",
        }
    }

    pub fn form(self) -> Form {
        match self {
            Self::MeanOnly => Form { output: Output::Mean, ..Form::USUAL },
            Self::MeanAndDeviation => Form { output: Output::Both, ..Form::USUAL },
            Self::Outliers => Form { kept_share: 1.0, hardest_pull: f32::INFINITY, ..Form::USUAL },
            Self::CappedOutliers => Form { kept_share: 1.0, ..Form::USUAL },
            _ => Form::USUAL,
        }
    }

    pub fn inputs<const N: usize>(self, case: &ErrorSample<N>) -> Inputs<'_> {
        let (signals, appearance) = match self {
            Self::Location => (case.location.into(), &[][..]),
            Self::Features => (Vec::new(), &case.features[..]),
            _ => (case.signals.clone(), &case.features[..]),
        };
        Inputs { signals, appearance, class: 0 }
    }

    fn learns_from<const N: usize>(self, case: &ErrorSample<N>) -> bool {
        case.is_near || self != Self::NearOnly
    }
}

/// What a model says of one case.
#[derive(Clone, Copy)]
pub struct Prediction<const N: usize> {
    /// The error less the predicted mean.
    pub residual: [f32; N],
    /// The Gaussian's deviation.
    pub sigma: [f32; N],
    /// The scale of the Student t whose 90% interval covers that share in the other folds.
    pub scale: Option<[f32; N]>,
}

impl<const N: usize> Prediction<N> {
    /// The Gaussian's negative log-likelihood, as a mean over the coordinates.
    pub fn nll(&self) -> f32 {
        let each = self.residual.iter().zip(self.sigma).map(|(miss, sigma)| sigma.ln() + 0.5 * (miss / sigma).powi(2));
        each.sum::<f32>() / N as f32 + 0.5 * std::f32::consts::TAU.ln()
    }
}

/// Errors of one sort, and each model's predictions.
pub struct Study<const N: usize> {
    pub cases: Vec<ErrorSample<N>>,
    /// The model whose scales a scene states.
    pub deployed: ErrorModel,
    /// By model and case.
    predictions: Vec<Vec<Option<Prediction<N>>>>,
}

impl<const N: usize> Study<N> {
    pub fn new(cases: Vec<ErrorSample<N>>, deployed: ErrorModel, seed: u64, runner: &impl Runner) -> Self {
        let folds = cases.iter().map(|case| case.fold + 1).max().unwrap_or(0);
        let predictions = runner.run("models of the error", ErrorModel::ALL.len(), |model| {
            let (model, mut predictions) = (ErrorModel::ALL[model], vec![None; cases.len()]);
            (0..folds).for_each(|fold| predict(model, &cases, fold, seed, &mut predictions));
            let factor = |fold: usize| {
                let others = cases.iter().zip(&predictions).filter(|(case, _)| case.fold != fold);
                scale_per_sigma(others.filter_map(|(case, own)| own.filter(|_| model.learns_from(case))))
            };
            let factors: Vec<Option<f32>> = (0..folds).map(factor).collect();
            for (case, own) in cases.iter().zip(&mut predictions).filter_map(|(case, own)| Some((case, own.as_mut()?)))
            {
                own.scale = factors[case.fold].map(|factor| own.sigma.map(|sigma| sigma * factor));
            }
            predictions
        });
        Self { cases, deployed, predictions }
    }

    /// How many images the cases may come from.
    pub fn images(&self) -> usize {
        self.cases.iter().map(|case| case.image + 1).max().unwrap_or(0)
    }

    /// What a model says of case `index`, if it says anything.
    pub fn prediction(&self, model: ErrorModel, index: usize) -> Option<Prediction<N>> {
        self.predictions[model as usize][index]
    }

    /// The cases that a model says something of.
    pub fn of(&self, model: ErrorModel) -> impl Iterator<Item = (&ErrorSample<N>, Prediction<N>)> {
        self.cases.iter().zip(&self.predictions[model as usize]).filter_map(|(case, own)| Some((case, (*own)?)))
    }
}

/// The Student t's scale over the Gaussian's deviation, at which its interval covers what it says of these.
pub fn scale_per_sigma<const N: usize>(predictions: impl Iterator<Item = Prediction<N>>) -> Option<f32> {
    let ratios = predictions.flat_map(|own| (0..N).map(move |axis| own.residual[axis].abs() / own.sigma[axis]));
    Some(quantile(ratios.collect(), INTERVAL_LEVEL)? / half_width(INTERVAL_LEVEL) as f32)
}

/// Fills in one fold from the others. A model that would only repeat another says nothing.
fn predict<const N: usize>(
    model: ErrorModel,
    cases: &[ErrorSample<N>],
    fold: usize,
    seed: u64,
    all: &mut [Option<Prediction<N>>],
) {
    if (model == ErrorModel::Features && cases.iter().all(|case| case.features.is_empty()))
        || (model == ErrorModel::NearOnly && cases.iter().all(|case| case.is_near))
    {
        return;
    }
    let seen = cases.iter().filter(|case| case.fold != fold && model.learns_from(case));
    let rows: Vec<_> = seen.map(|case| (model.inputs(case), case.error)).collect();
    let usual = trimmed(rows.iter().map(|row| ((), row.1)).collect(), Form::USUAL.kept_share);
    let constant: [f32; N] = std::array::from_fn(|axis| {
        mean(usual.iter().map(|row| f64::from(row.1[axis]).powi(2))).unwrap_or(1.0).sqrt().max(1e-6) as f32
    });
    let net = (![ErrorModel::Ensemble, ErrorModel::NoInput].contains(&model))
        .then(|| Ufc::fit_as(model.form(), rows, 1, seed));
    for (case, own) in cases.iter().zip(all).filter(|(case, _)| case.fold == fold) {
        let (mean, sigma) = match net.as_ref().map(|net| net.gaussian(&model.inputs(case))) {
            Some((mean, sigma)) => (mean, Some(if model == ErrorModel::MeanOnly { constant } else { sigma })),
            None => ([0.0; N], if model == ErrorModel::Ensemble { case.spread } else { Some(constant) }),
        };
        let residual = std::array::from_fn(|axis| case.error[axis] - mean[axis]);
        *own = sigma.map(|sigma| Prediction { residual, sigma, scale: None });
    }
}

/// The sample deviation of an ensemble's estimates; `None` of fewer than two.
pub fn spread<const N: usize>(estimates: &[[f32; N]]) -> Option<[f32; N]> {
    let count = estimates.len() as f32;
    let deviation = |axis: usize| {
        let middle = estimates.iter().map(|own| own[axis]).sum::<f32>() / count;
        (estimates.iter().map(|own| (own[axis] - middle).powi(2)).sum::<f32>() / (count - 1.0)).sqrt().max(1e-6)
    };
    (estimates.len() >= 2).then(|| std::array::from_fn(deviation))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_likelihood_and_the_spread_are_scipys() {
        // -scipy.stats.norm.logpdf([1, -3], scale=[2, 0.5]).mean(); numpy.std([1, 2, 6], ddof=1)
        assert!((Prediction { residual: [1.0, -3.0], sigma: [2.0, 0.5], scale: None }.nll() - 9.981_439).abs() < 1e-5);
        assert!((spread(&[[1.0], [2.0], [6.0]]).unwrap()[0] - 2.645_751).abs() < 1e-5);
    }
}
