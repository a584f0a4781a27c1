//! One quantity with a Student t error: the posterior of two estimates of it, and how surprising their difference is.
//!
//! A product of Student t likelihoods has no closed form, so it is integrated. Unlike a product of Gaussians it widens
//! when the estimates disagree, and when they are far apart it sides with the sharper one.

use leeway_core::order;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// A Gaussian is taken to be a Student t with this many degrees of freedom.
const GAUSSIAN_DOF: f64 = 1e4;
/// The chances of a larger error at which a fitted Student t is to match a posterior: from about 1 scale to 6.
const TAILS: [f64; 6] = [0.3, 0.1, 0.03, 0.01, 0.003, 0.001];
/// The degrees of freedom that a fit chooses from.
const FITTED_DOFS: [f64; 12] = [1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 10.0, 15.0, 30.0];
/// Nodes lie at `sinh(u)` scales from an estimate, for even steps of `u` up to this: close in, and far into the tails.
const MAX_NODE: f64 = 8.0;
const POSTERIOR_STEPS: i32 = 160;
const DIFFERENCE_STEPS: i32 = 24;
const BISECTIONS: usize = 36;

/// An estimate of one quantity. A scale of zero is exact, and without `dof` the error is Gaussian.
#[derive(Clone, Copy, Debug)]
pub(super) struct Student {
    pub center: f64,
    pub scale: f64,
    pub dof: Option<f64>,
}

/// An estimate whose error has any shape.
#[derive(Clone, Copy, Debug)]
pub(super) struct Posterior {
    pub median: f64,
    /// The errors that are exceeded with the chances `TAILS`.
    errors: [f64; TAILS.len()],
}

/// Student's t of unit scale. `Part::check` has refused the `dof` that it doesn't take.
fn standard(dof: Option<f64>) -> StudentsT {
    StudentsT::new(0.0, 1.0, dof.unwrap_or(GAUSSIAN_DOF).clamp(1.0, GAUSSIAN_DOF)).expect("its dof is positive")
}

fn standard_errors(dof: Option<f64>) -> [f64; TAILS.len()] {
    let standard = standard(dof);
    TAILS.map(|tail| standard.inverse_cdf(1.0 - tail / 2.0))
}

impl Student {
    /// The logarithm of the density at `value` over that at the centre.
    pub fn log_likelihood(self, value: f64) -> f64 {
        let dof = self.dof.unwrap_or(GAUSSIAN_DOF).min(GAUSSIAN_DOF);
        -0.5 * (dof + 1.0) * (((value - self.center) / self.scale).powi(2) / dof).ln_1p()
    }

    fn nodes(self, steps: i32) -> impl Iterator<Item = f64> {
        let node = move |step: i32| (MAX_NODE * f64::from(step) / f64::from(steps)).sinh();
        (-steps..=steps).map(move |step| self.center + self.scale * node(step))
    }

    /// What this estimate says with no other.
    pub fn alone(self) -> Posterior {
        Posterior { median: self.center, errors: standard_errors(self.dof).map(|error| error * self.scale) }
    }

    /// The posterior under a flat prior, for independent errors. Of two exact estimates, `newer` stands.
    pub fn with(self, newer: Self) -> Posterior {
        if newer.scale == 0.0 {
            return newer.alone();
        }
        if self.scale == 0.0 {
            return self.alone();
        }
        if self.dof.is_none() && newer.dof.is_none() {
            let spread = self.scale.hypot(newer.scale);
            let center = self.center + (newer.center - self.center) * (self.scale / spread).powi(2);
            return Self { center, scale: self.scale * newer.scale / spread, dof: None }.alone();
        }
        let nodes = self.nodes(POSTERIOR_STEPS).chain(newer.nodes(POSTERIOR_STEPS)).collect();
        let cumulative = Cumulative::of(nodes, |value| self.log_likelihood(value) + newer.log_likelihood(value));
        let median = cumulative.median();
        Posterior { median, errors: TAILS.map(|tail| cumulative.error(median, tail)) }
    }

    /// The chance that two honest estimates lie at least this far apart. Neither may be exact.
    pub fn chance_so_far_apart(self, other: Self) -> f64 {
        let (sharp, vague) = if self.scale < other.scale { (self, other) } else { (other, self) };
        let apart = (self.center - other.center).abs();
        let vague_error = standard(vague.dof);
        let mut beyond = 0.0;
        let mut total = 0.0;
        for node in sharp.nodes(DIFFERENCE_STEPS) {
            let error = node - sharp.center;
            let weight = sharp.log_likelihood(node).exp() * error.hypot(sharp.scale);
            beyond += weight * vague_error.sf((apart - error) / vague.scale);
            total += weight;
        }
        (2.0 * beyond / total).min(1.0)
    }
}

impl Posterior {
    pub fn is_wider_than(&self, other: &Self) -> bool {
        self.errors[0] > other.errors[0]
    }

    /// With a further, independent error. Quantiles add in squares, which is exact for Gaussians.
    pub fn widened(self, scale: f64, dof: Option<f64>) -> Self {
        let further = standard_errors(dof);
        Self { errors: std::array::from_fn(|tail| self.errors[tail].hypot(scale * further[tail])), ..self }
    }

    /// The scale that takes these errors of unit scale nearest its own, and the sum of squares that is left, both by
    /// least squares on the logarithms.
    fn fit(&self, standard: &[f64; TAILS.len()]) -> (f64, f64) {
        if self.errors[0] <= 0.0 {
            return (0.0, 0.0);
        }
        let logs: [f64; TAILS.len()] = std::array::from_fn(|tail| (self.errors[tail] / standard[tail]).ln());
        let mean = logs.iter().sum::<f64>() / TAILS.len() as f64;
        (mean.exp(), logs.iter().map(|log| (log - mean).powi(2)).sum())
    }
}

/// The scales, and the one `dof` for all of them, whose tails are nearest those of these posteriors.
pub(super) fn fitted<const N: usize>(posteriors: &[Posterior; N], is_gaussian: bool) -> ([f64; N], Option<f64>) {
    let fit = |dof: Option<f64>| {
        let standard = standard_errors(dof);
        let fits = posteriors.map(|posterior| posterior.fit(&standard));
        (fits.iter().map(|(_, residual)| residual).sum::<f64>(), fits.map(|(scale, _)| scale), dof)
    };
    let heavier = FITTED_DOFS.iter().filter(|_| !is_gaussian).map(|&dof| fit(Some(dof)));
    let (_, scales, dof) = heavier.fold(fit(None), |best, other| if other.0 < best.0 { other } else { best });
    (scales, dof)
}

/// A cumulative distribution, by the trapezoid rule.
struct Cumulative {
    nodes: Vec<f64>,
    shares: Vec<f64>,
}

impl Cumulative {
    fn of(mut nodes: Vec<f64>, log_density: impl Fn(f64) -> f64) -> Self {
        nodes.sort_by_cached_key(|&node| order::wide(node));
        let logs: Vec<f64> = nodes.iter().map(|&node| log_density(node)).collect();
        let peak = logs.iter().copied().fold(f64::MIN, f64::max);
        let mut total = 0.0;
        let mut sums = vec![0.0];
        for (ends, logs) in nodes.windows(2).zip(logs.windows(2)) {
            total += (ends[1] - ends[0]) * ((logs[0] - peak).exp() + (logs[1] - peak).exp());
            sums.push(total);
        }
        Self { nodes, shares: sums.into_iter().map(|sum| sum / total).collect() }
    }

    fn median(&self) -> f64 {
        interpolated(&self.shares, &self.nodes, 0.5)
    }

    /// The distance from `center` beyond which the share `tail` lies.
    fn error(&self, center: f64, tail: f64) -> f64 {
        let under = |value: f64| interpolated(&self.nodes, &self.shares, value);
        let [low, high] = [tail / 2.0, 1.0 - tail / 2.0].map(|share| interpolated(&self.shares, &self.nodes, share));
        let mut bracket = [0.0, (center - low).max(high - center)];
        for _ in 0..BISECTIONS {
            let error = bracket[0].midpoint(bracket[1]);
            let outside = 1.0 - under(center + error) + under(center - error);
            bracket[usize::from(outside < tail)] = error;
        }
        bracket[1]
    }
}

/// The polyline through these points at `x`, for rising `xs`. It is level past its ends.
fn interpolated(xs: &[f64], ys: &[f64], x: f64) -> f64 {
    match xs.partition_point(|&node| node < x) {
        0 => ys[0],
        next if next == xs.len() => ys[next - 1],
        next => ys[next - 1] + (ys[next] - ys[next - 1]) * (x - xs[next - 1]) / (xs[next] - xs[next - 1]),
    }
}
