//! The lambda sweep and Table V: plans are made on one depth frame and a wrong estimate, and judged on the whole scene.
//!
//! The errors of the handle across and up, and of the yaw, are held-out ones. Those of the handle's distance and of the
//! hinge are simulated, and every method is told their true scale.

use leeway_shared::core::estimate::Estimate;
use leeway_shared::core::runner::Runner;
use leeway_shared::plan::synthetic::{Sensor, kitchen, partial_view};
use leeway_shared::plan::{Method, Odds, PlanOptions, Planner, Untimed};
use leeway_shared::scene::lift::yaw::REAL_YAW_FACTOR;
use leeway_shared::scene::{Kind, Scene, Sigma};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::StudentT;

use super::errors::HeldOutErrors;
use super::table::{Cell, ResultTable};

const LAMBDAS: [f64; 8] = [0.2, 0.4, 0.7, 1.0, 1.5, 2.0, 3.0, 5.0];
const KINDS: [Kind; 4] = [Kind::Drawer, Kind::LeftHinged, Kind::Drawer, Kind::RightHinged];
/// The scales of the simulated errors, in metres.
const OUT: f64 = 0.007;
const RADIUS: f64 = 0.015;
/// No scene may state more, in metres or radians.
const MAX_SIGMA: f64 = 2.0;

/// Which scale a planner is told.
#[derive(Clone, Copy)]
enum StatedSigma {
    Constant,
    Ufc,
}

/// One kitchen, whole and as seen.
struct KitchenTrial {
    truth: Scene,
    seen: Scene,
    sigmas: [Sigma; 2],
    seed: u64,
}

impl KitchenTrial {
    /// Even photos' errors serve to pick lambda, and odd ones' to test.
    fn new(errors: &HeldOutErrors, number: usize, is_test: bool, seed: u64) -> Option<Self> {
        let seed = seed.wrapping_add(1).wrapping_mul(1 << 32) + (2 * number + usize::from(is_test)) as u64;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let kind = KINDS[number % KINDS.len()];
        let is_drawn =
            |place: usize, is_door: bool| place % 2 == usize::from(is_test) && is_door == (kind != Kind::Drawer);
        let handles: Vec<_> = errors.handles.iter().filter(|it| is_drawn(it.image, it.is_door)).collect();
        // Rendered drawers and doors take turns, so they are dealt in pairs.
        let yaws: Vec<_> =
            errors.yaws.iter().enumerate().filter(|(place, it)| is_drawn(place / 2, it.is_door)).collect();
        let (handle, (_, yaw)) = (handles.choose(&mut random)?, yaws.choose(&mut random)?);

        let mut truth = kitchen(kind, &mut random);
        let mut seen = partial_view(&truth, Sensor::USUAL, &mut random)?;
        let width = truth.parts[0].panel.left + truth.parts[0].panel.right;
        let heavy = StudentT::new(errors.dof).ok()?;
        let sigma = |[right, up]: [f64; 2], yaw: f64| {
            let [right, up, yaw] = [width * right, width * up, REAL_YAW_FACTOR * yaw].map(|scale| scale.min(MAX_SIGMA));
            Sigma { out: OUT, right, up, yaw, radius: RADIUS, dof: Some(errors.dof) }
        };
        // These scales turn the held-out errors into metres, and into radians of a real sensor.
        seen.parts[0].sigma =
            Some(Sigma { out: OUT, right: width, up: width, yaw: REAL_YAW_FACTOR, radius: RADIUS, dof: None });
        let [right, up] = handle.error;
        seen.parts[0] = seen.parts[0].shifted([random.sample(heavy), right, up, yaw.error, random.sample(heavy)]);
        truth.parts[0].sigma = None;
        Some(Self { truth, seen, sigmas: [sigma(handle.constant, yaw.constant), sigma(handle.sigma, yaw.sigma)], seed })
    }

    fn is_door(&self) -> bool {
        self.truth.parts[0].kind != Kind::Drawer
    }

    /// Whether the best strategy for what was seen opens the true part in the whole scene.
    fn opens(&self, method: Method, stated: StatedSigma, lambda: Option<f64>) -> bool {
        let mut seen = self.seen.clone();
        seen.parts[0].sigma = Some(self.sigmas[stated as usize]);
        let options = PlanOptions { method: Some(method), lambda, seed: self.seed, ..PlanOptions::default() };
        let best = Planner::new(&seen, options.clone()).ok().and_then(|planner| planner.best(&Untimed));
        let judge = Planner::new(&self.truth, options).ok();
        best.zip(judge).is_some_and(|(best, judge)| judge.round(0, &[&best]).attempts[0].failure.is_none())
    }

    /// As if all that the camera didn't see were free.
    fn ignoring_occlusion(mut self) -> Self {
        (self.seen.camera, self.seen.floor.free) = (None, None);
        self
    }
}

/// Whether it is a door, and whether each method opened it.
type TrialOutcome = (bool, Vec<bool>);

fn share(tried: &[TrialOutcome], is_door: bool, column: usize) -> Option<Estimate> {
    let opened: Vec<bool> = tried.iter().filter(|it| it.0 == is_door).map(|it| it.1[column]).collect();
    let Odds { estimate, low, high } = Odds::of(opened.iter().filter(|&&it| it).count(), opened.len());
    (!opened.is_empty()).then_some(Estimate { estimate, bounds: [low, high] })
}

/// Lambda is picked on half as many other kitchens as the `kitchens` that Table V tests on. Without real errors of the
/// handle there are no tables.
pub fn planning_tables(errors: &HeldOutErrors, kitchens: usize, seed: u64, runner: &impl Runner) -> Vec<ResultTable> {
    if errors.handles.is_empty() {
        return Vec::new();
    }
    let swept = runner.run("kitchens for lambda", kitchens / 2, |number| {
        let case = KitchenTrial::new(errors, number, false, seed)?;
        let settings =
            [StatedSigma::Constant, StatedSigma::Ufc].into_iter().flat_map(|stated| LAMBDAS.map(|it| (stated, it)));
        Some((case.is_door(), settings.map(|(stated, it)| case.opens(Method::Uap, stated, Some(it))).collect()))
    });
    let swept: Vec<TrialOutcome> = swept.into_iter().flatten().collect();
    let of = |is_door: bool, stated: StatedSigma, place: usize| {
        share(&swept, is_door, stated as usize * LAMBDAS.len() + place)
    };
    let columns = [
        (false, StatedSigma::Constant),
        (false, StatedSigma::Ufc),
        (true, StatedSigma::Constant),
        (true, StatedSigma::Ufc),
    ];
    let picked = columns.map(|(is_door, stated)| {
        let success = |place: &usize| of(is_door, stated, *place).map_or(0.0, |estimate| estimate.estimate);
        LAMBDAS[(0..LAMBDAS.len()).rev().max_by(|a, b| success(a).total_cmp(&success(b))).unwrap_or(0)]
    });
    let rows = LAMBDAS.iter().enumerate().map(|(place, lambda)| {
        (format!("Lambda {lambda}"), columns.map(|(is_door, stated)| Cell::Share(of(is_door, stated, place))).into())
    });
    let headings = ["Drawers, constant sigma", "Drawers, UfC's sigma", "Doors, constant sigma", "Doors, UfC's sigma"];
    let sweep =
        ResultTable::new(format!("The lambda sweep: UAP's success on {} kitchens", swept.len()), headings, rows);

    let tested = runner.run("kitchens for Table V", kitchens, |number| {
        let case = KitchenTrial::new(errors, number, true, seed)?;
        let is_door = case.is_door();
        let uap = |stated: StatedSigma| {
            case.opens(Method::Uap, stated, Some(picked[2 * usize::from(is_door) + stated as usize]))
        };
        let [mpao, robust] = [Method::Mpao, Method::Robust].map(|method| case.opens(method, StatedSigma::Ufc, None));
        let [constant, ufc] = [StatedSigma::Constant, StatedSigma::Ufc].map(uap);
        Some((
            is_door,
            vec![mpao, constant, ufc, robust, case.ignoring_occlusion().opens(Method::Robust, StatedSigma::Ufc, None)],
        ))
    });
    let tested: Vec<TrialOutcome> = tested.into_iter().flatten().collect();
    let names = [
        "MPAO".into(),
        format!("UAP, constant sigma (lambda {} and {})", picked[0], picked[2]),
        format!("UAP, UfC's sigma (lambda {} and {})", picked[1], picked[3]),
        "`robust`, UfC's sigma".into(),
        "`robust`, taking unseen space as free".to_owned(),
    ];
    let rows = names
        .into_iter()
        .enumerate()
        .map(|(column, name)| (name, [false, true].map(|is_door| Cell::Share(share(&tested, is_door, column))).into()));
    vec![
        sweep,
        ResultTable::new(format!("Table V: success on {} other kitchens", tested.len()), ["Drawers", "Doors"], rows),
    ]
}
