//! Nonlinear least squares in a few unknowns, by Gauss-Newton.

const MAX_STEPS: usize = 30;
/// No unknown moves farther in one step, so each should be of the order of 1.
const MAX_STEP: f64 = 0.3;

/// The Gauss-Newton approximation of the cost near one point. `residuals` gives each residual over its deviation.
pub(super) struct Quadratic<const N: usize> {
    /// The sum of the squared residuals.
    pub cost: f64,
    /// Independent errors of the unknowns, a deviation each: the covariance is the sum of their outer products.
    pub errors: [[f64; N]; N],
    /// The logarithm of the root of that covariance's determinant.
    pub log_volume: f64,
    /// The step to its minimum.
    step: [f64; N],
}

impl<const N: usize> Quadratic<N> {
    /// Makes the Jacobian's columns orthonormal by Gram-Schmidt. With `J = QR`, the errors are the columns of `1 / R`.
    pub fn at(point: [f64; N], residuals: &dyn Fn(&[f64; N]) -> Vec<f64>) -> Self {
        const FINITE_DIFFERENCE: f64 = 1e-6;
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let add =
            |to: &mut [f64], factor: f64, what: &[f64]| to.iter_mut().zip(what).for_each(|(a, b)| *a += factor * b);
        let here = residuals(&point);
        let mut found = Self { cost: dot(&here, &here), errors: [[0.0; N]; N], log_volume: 0.0, step: [0.0; N] };
        let mut columns: Vec<Vec<f64>> = Vec::new();
        for unknown in 0..N {
            let mut nudged = point;
            let mut error = [0.0; N];
            nudged[unknown] += FINITE_DIFFERENCE;
            error[unknown] = FINITE_DIFFERENCE;
            let mut column = residuals(&nudged);
            add(&mut column, -1.0, &here);
            for (earlier, its_error) in columns.iter().zip(&found.errors) {
                let along = dot(&column, earlier);
                add(&mut column, -along, earlier);
                add(&mut error, -along, its_error);
            }
            let length = dot(&column, &column).sqrt();
            column.iter_mut().chain(&mut error).for_each(|x| *x /= length);
            add(&mut found.step, -dot(&column, &here), &error);
            found.log_volume += error[unknown].ln();
            found.errors[unknown] = error;
            columns.push(column);
        }
        found
    }
}

/// The minimum that lies downhill of `point`. A step that doesn't lower the cost is halved.
pub(super) fn minimum<const N: usize>(mut point: [f64; N], residuals: &dyn Fn(&[f64; N]) -> Vec<f64>) -> [f64; N] {
    for _ in 0..MAX_STEPS {
        let Quadratic { cost, step, .. } = Quadratic::at(point, residuals);
        let longest = step.iter().fold(0.0, |longest, x| x.abs().max(longest));
        let shares = [1.0, 0.5, 0.25, 0.1, 0.02].map(|share| share * (MAX_STEP / longest).min(1.0));
        let mut trials = shares.into_iter().map(|share| std::array::from_fn(|n| point[n] + share * step[n]));
        match trials.find(|trial| residuals(trial).iter().map(|x| x * x).sum::<f64>() < cost - 1e-4) {
            Some(better) => point = better,
            None => break,
        }
    }
    point
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_gets_the_textbook_fit_and_covariance() {
        let residuals = |[offset, slope]: &[f64; 2]| {
            [(0.0, 1.0), (1.0, 0.0), (2.0, 2.0)].map(|(x, y)| (offset + slope * x - y) / 0.5).to_vec()
        };
        let best = minimum([-2.0, 3.0], &residuals);
        let Quadratic { cost, errors, log_volume, .. } = Quadratic::at(best, &residuals);
        let covariance = |i: usize, j: usize| errors.iter().map(|error| error[i] * error[j]).sum::<f64>();
        let found = [best[0], best[1], cost, covariance(0, 0), covariance(0, 1), covariance(1, 1), log_volume];
        let truth = [0.5, 0.5, 6.0, 5.0 / 24.0, -0.125, 0.125, -0.5 * 96.0_f64.ln()];
        assert!(found.iter().zip(truth).all(|(found, truth)| (found - truth).abs() < 1e-5), "{found:?}");
    }
}
