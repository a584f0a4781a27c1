//! An exported site's detector, on tract as it comes: one thread, and none of the server's own nodes.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use image::RgbImage;
use leeway_gate::candidate::ModelIdentity;
use leeway_gate::decode::onnx::{OnnxReading, Recipe};
use leeway_gate::detection::Detections;
use leeway_gate::profile::{Profile, detections};
use tract_onnx::prelude::{Framework, IntoRunnable, TypedModel};

use crate::error::NetworkError;
use crate::plans::{TractPlan, TractPlans};
use crate::runner::{OnnxRunner, planes};
use crate::views::look_again;

/// A network that is whole in one file.
pub struct Portable {
    identity: ModelIdentity,
    recipe: Recipe,
    runner: OnnxRunner,
}

impl Portable {
    /// `network` is an ONNX file.
    pub fn new(OnnxReading { identity, recipe, classes }: OnnxReading, mut network: &[u8]) -> Result<Self> {
        let prepare =
            |model: TypedModel| -> Result<TractPlan> { Ok(Arc::new(model.into_optimized()?.into_runnable()?)) };
        let proto =
            tract_onnx::onnx().proto_model_for_read(&mut network).map_err(|cause| NetworkError::Damaged { cause })?;
        let runner = OnnxRunner::new(&proto, || Ok(Box::new(TractPlans::by_size(&proto, Path::new(""), prepare)?)))?;
        Ok(Self { identity, recipe: Recipe { classes, ..recipe }, runner })
    }

    /// Detects, and judges each box by the profile's own budget.
    pub fn detect(&self, name: String, picture: &RgbImage, profile: &Profile) -> Result<Detections> {
        let classes: Vec<String> = self.recipe.classes.iter().map(|(_, name)| name.clone()).collect();
        profile.check_model(&self.identity, &classes)?;
        let gate = profile.evidence.gate(&profile.default)?;
        let run = |picture: &RgbImage| {
            let (letterbox, input) = planes(&self.recipe, picture)?;
            self.runner.table(&self.recipe, &letterbox, &input).map(|table| (table, letterbox))
        };
        let (table, letterbox) = run(picture)?;
        let found = self.recipe.candidates(&table, &letterbox);
        let votes = |view: &RgbImage, _| run(view).map(|(table, letterbox)| self.recipe.votes(&table, &letterbox));
        let (found, views) = look_again(profile.second_look.as_ref(), picture, found, votes)?;
        Ok(Detections {
            image: Some(name),
            width: picture.width(),
            height: picture.height(),
            model: self.identity.name.clone(),
            device: "cpu".into(),
            views,
            detections: detections(&found, &classes, Some((profile, &gate))),
            gate: Some(gate),
        })
    }
}
