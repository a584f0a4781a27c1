//! The errors of fronts' headings on rendered depth, in radians, and the model that is fitted on them.

use glam::DVec3;
use leeway_shared::calibrate::split::FOLDS;
use leeway_shared::core::runner::Runner;
use leeway_shared::core::ufc::Ufc;
use leeway_shared::scene::lift::surface::Surface;
use leeway_shared::scene::lift::yaw::YawModel;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::ablation::{ErrorModel, ErrorSample, Study, scale_per_sigma, spread};
use super::render::RenderedFront;
use crate::ResearchError;

/// The yaw's largest errors are foreseeable, and a fit without them gives those fronts too small a sigma.
const DEPLOYED: ErrorModel = ErrorModel::CappedOutliers;
const MEMBERS: usize = 5;
/// A view from farther round than this is oblique.
pub(super) const OBLIQUE: f64 = 0.6;
const FAR: f64 = 2.0;

/// The kinds of view that the fronts are split by.
pub(super) const VIEWS: [&str; 6] =
    ["Within 34° of head-on", "More oblique", "Front in full view", "Front clipped", "Within 2 m", "Farther"];

/// Headings' errors, with each model's predictions.
pub struct YawStudy {
    pub(super) study: Study<1>,
    pub(super) rendered: usize,
    /// Fitted on all of them. The built-in one gives a scene's `sigma.yaw`.
    pub model: YawModel,
}

impl YawStudy {
    /// Renders this many fronts, half of them doors, and fits each one's plane as a scene does.
    pub fn measure(fronts: usize, seed: u64, runner: &impl Runner) -> Result<Self, ResearchError> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let seeds: Vec<(usize, u64)> = (0..fronts).map(|image| (image, random.random())).collect();
        let cases = runner.each("rendered fronts", &seeds, |&(image, seed)| case(image, seed));
        let study = Study::new(cases.into_iter().flatten().collect(), DEPLOYED, seed, runner);
        let scale_per_sigma = scale_per_sigma(study.of(DEPLOYED).map(|(_, prediction)| prediction))
            .ok_or(ResearchError::NoPlane { fronts })?;
        let rows = study.cases.iter().map(|case| (DEPLOYED.inputs(case), case.error)).collect();
        Ok(Self {
            model: YawModel { scale_per_sigma, ufc: Ufc::fit_as(DEPLOYED.form(), rows, 1, seed) },
            study,
            rendered: fronts,
        })
    }

    /// Each error, with the scale that the built-in model gives it.
    pub fn under_the_built_in_model(&self) -> impl Iterator<Item = (f64, f64)> {
        self.study.cases.iter().map(|case| (case.error[0].into(), YawModel::built_in().scale(case.signals.clone())))
    }
}

/// `None` where a scene would leave the front out.
fn case(image: usize, seed: u64) -> Option<ErrorSample<1>> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let is_door = image % 2 == 1;
    let fold = image / 2 % FOLDS;
    let shot = RenderedFront::new(is_door, &mut random);
    let heading = |surface: &Surface| [(shot.world_from_camera * surface.plane.normal).truncate().to_angle() as f32];
    let surface = Surface::fit(&shot.on_panel, &shot.by_handle, shot.up)?;
    let mut again = |points: &[DVec3]| points.iter().filter_map(|_| points.choose(&mut random)).copied().collect();
    let members = (0..if fold == 0 { MEMBERS } else { 0 }).filter_map(|_| {
        let [on_panel, by_handle]: [Vec<DVec3>; 2] = [again(&shot.on_panel), again(&shot.by_handle)];
        Some(heading(&Surface::fit(&on_panel, &by_handle, shot.up)?))
    });
    let splits = [shot.bearing.abs() > OBLIQUE, shot.is_clipped, shot.range > FAR];
    Some(ErrorSample {
        image,
        fold,
        is_door,
        error: heading(&surface),
        is_near: true,
        location: shot.location,
        signals: surface.signals(),
        features: Vec::new(),
        spread: spread(&members.collect::<Vec<_>>()),
        views: VIEWS.chunks(2).zip(splits).map(|(pair, is)| pair[usize::from(is)]).collect(),
    })
}
