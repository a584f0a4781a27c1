//! A profile: all that calibration learned about one detector, as it is stored and applied.

pub mod estimator;
pub mod method;
pub mod neighbours;
pub mod results_kind;
pub mod risk;
pub mod score_cut;
pub mod signals;

use leeway_core::version::NewerVersion;
use serde::de::Error;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::budget::{Evidence, Gate, GateRequest};
use crate::candidate::{Candidates, ModelIdentity};
use crate::decode::parts;
use crate::detection::{Detection, Interval, Uncertainty};
use crate::failure_recognition::relative;
use crate::matching::Matching;
use crate::profile::estimator::{BoxEstimate, Estimator};
use crate::profile::method::GateMethod;
use crate::profile::results_kind::ResultsKind;
use crate::profile::risk::Platt;
use crate::views::{SecondLook, Views};

/// The format that this release writes, and the newest that it reads.
pub const PROFILE_VERSION: u32 = 3;
/// The format of the first release, and the oldest that is read.
const OLDEST_PROFILE_VERSION: u32 = 2;
/// The coverage of the error bars.
pub const INTERVAL_LEVEL: f64 = 0.9;

/// Error bars and risks for one detector, and the evidence from which any budget's gate follows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The format: see [`PROFILE_VERSION`].
    #[serde(rename = "leeway_profile")]
    pub version: u32,
    /// The only detector that it may be applied to.
    pub model: ModelIdentity,
    /// The least score among the boxes that it was fitted on.
    pub score_floor: f32,
    /// How many dropout passes the detector must run.
    pub passes: usize,
    /// The further views that its boxes must have had.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub second_look: Option<SecondLook>,
    /// Set if it was fitted on a results file, and so applies to those and not to a model.
    pub results: Option<ResultsKind>,
    /// How its boxes were judged.
    pub matching: Matching,
    /// What `risk` is calibrated from.
    pub method: GateMethod,
    /// The budget where a user gives none.
    pub default: GateRequest,
    /// What turns the estimator's raw outputs into calibrated ones.
    pub scaling: HeldOutScaling,
    /// The fitted networks and sums.
    pub estimator: Estimator,
    /// Read it through [`Self::center_class`], and set it through [`Self::with_center_class`].
    #[serde(rename = "center_class", default, skip_serializing_if = "Option::is_none")]
    pub stored_center_class: Option<usize>,
    /// The sorted fingerprints of the images that it was fitted on.
    pub fitted_on: Vec<String>,
    /// Their boxes, each with a risk from a fit that didn't see it.
    pub evidence: Evidence,
}

/// What held-out boxes say about the networks' raw outputs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldOutScaling {
    /// From log-odds to the risk.
    pub platt: Platt,
    /// Split conformal prediction's factor, from an edge's deviation to its margin.
    pub margin_per_sigma: f32,
    /// The same from a centre's deviation to its Student t scale.
    pub center_scale_per_sigma: f32,
}

impl HeldOutScaling {
    /// Calibrates a box's estimate, and the log-odds that the gate's method gives it.
    pub fn assess(self, estimate: &BoxEstimate, log_odds: f32) -> Assessment {
        Assessment {
            sigma_px: estimate.sigma_px,
            margin_px: estimate.sigma_px.map(|sigma| sigma * self.margin_per_sigma),
            center_scale_px: estimate
                .center_sigma_px
                .map(|sigmas| sigmas.map(|sigma| sigma * self.center_scale_per_sigma)),
            risk: self.platt.risk(log_odds),
        }
    }
}

/// What a profile says of one candidate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assessment {
    /// Each edge's deviation.
    pub sigma_px: [f32; 4],
    /// Each edge's half-width at [`INTERVAL_LEVEL`].
    pub margin_px: [f32; 4],
    /// For the [centre class](Profile::center_class), the scale of its centre's error as a Student t with 4 degrees of freedom, across and down.
    pub center_scale_px: Option<[f32; 2]>,
    /// The chance that it is false, averaged over IoU 0.50 to 0.75.
    pub risk: f32,
}

/// Why a profile can't be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProfileError {
    /// It is no profile, or not a whole one. This holds the JSON parser's message.
    Unreadable(String),
    /// Its parts disagree in size.
    Inconsistent,
    /// Its format is older than the first release's.
    Obsolete(u32),
    /// A later release wrote it.
    Newer(NewerVersion),
    /// It was fitted on a results file, and was given to a model.
    OfResults,
    /// It was fitted on a model with other weights or classes.
    OtherWeights {
        /// The name of the model that it was fitted on.
        fitted: String,
        /// The name of the one that it was given to.
        given: String,
    },
    /// It was fitted on the same weights with other preprocessing.
    OtherPreprocessing(ModelIdentity),
    /// It was fitted with other views than these, which were asked for, or with none.
    OtherViews(Views),
    /// It belongs to none of the models that a server was given.
    NotServed {
        /// The name of the model that it was fitted on.
        fitted: String,
    },
}

impl Profile {
    /// Reads a stored profile, or the one in an answer of `/v1/calibrate`.
    #[cfg_attr(target_family = "wasm", inline)]
    pub fn from_json(json: &str) -> Result<Self, ProfileError> {
        let is_known = |own: &Self| (OLDEST_PROFILE_VERSION..=PROFILE_VERSION).contains(&own.version);
        let usual = serde_json::from_str(json).ok().filter(is_known);
        let mut profile = usual.map_or_else(|| Self::by_header(json), Ok)?;
        let Evidence { classes, images, .. } = &profile.evidence;
        let whole = profile.estimator.is_whole(classes.len())
            && *images == profile.fitted_on.len()
            && profile.evidence.is_whole()
            && profile.stored_center_class.is_none_or(|class| class < classes.len())
            && profile.results.iter().flat_map(|kind| &kind.category_ids).all(|(_, class)| *class < classes.len());
        if !whole {
            return Err(ProfileError::Inconsistent);
        }
        if profile.evidence.unjudged.is_none() {
            profile.evidence.unjudged = Some(profile.evidence.infer_unjudged(profile.matching));
        }
        Ok(profile)
    }

    /// Finds the profile and its version first, which takes a further pass over the text.
    #[cfg_attr(target_family = "wasm", inline)]
    fn by_header(json: &str) -> Result<Self, ProfileError> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object")]
        struct ProfileHeader<'a> {
            leeway_profile: Option<u32>,
            #[serde(borrow)]
            profile: Option<&'a RawValue>,
        }
        let unreadable = |why: serde_json::Error| ProfileError::Unreadable(why.to_string());
        let mut header: ProfileHeader<'_> = serde_json::from_str(json).map_err(unreadable)?;
        let within = header.profile.map(RawValue::get).filter(|_| header.leeway_profile.is_none());
        if let Some(within) = within {
            header = serde_json::from_str(within).map_err(unreadable)?;
        }
        let version = header.leeway_profile.ok_or_else(|| unreadable(Error::missing_field("leeway_profile")))?;
        NewerVersion::check("profile", version, PROFILE_VERSION).map_err(ProfileError::Newer)?;
        if version < OLDEST_PROFILE_VERSION {
            return Err(ProfileError::Obsolete(version));
        }
        serde_json::from_str(within.unwrap_or(json)).map_err(unreadable)
    }

    /// Refuses any detector but the one that it was fitted on. A model's name is free to change.
    pub fn check_model(&self, model: &ModelIdentity, classes: &[String]) -> Result<(), ProfileError> {
        let own = &self.model;
        if self.results.is_some() {
            Err(ProfileError::OfResults)
        } else if own.weights != model.weights || self.evidence.classes != classes {
            Err(ProfileError::OtherWeights { fitted: own.name.clone(), given: model.name.clone() })
        } else if own.preprocessing != model.preprocessing {
            Err(ProfileError::OtherPreprocessing(own.clone()))
        } else {
            Ok(())
        }
    }

    /// The views that it was fitted with.
    pub fn views(&self) -> Option<Views> {
        self.second_look.as_ref().map(|second_look| second_look.views)
    }

    /// Refuses any views but its own. `None` asks for nothing.
    pub fn check_views(&self, asked: Option<Views>) -> Result<(), ProfileError> {
        asked.filter(|&asked| self.views() != Some(asked)).map_or(Ok(()), |asked| Err(ProfileError::OtherViews(asked)))
    }

    /// The class that is located by its centre, as a keypoint is. Its boxes get error bars for that centre.
    ///
    /// The parts model's profiles don't store it, nor does any of release 0.1.0, so there it follows from the class names.
    pub fn center_class(&self) -> Option<usize> {
        self.estimator.center.as_ref()?;
        self.stored_center_class.or_else(|| parts::center_class_among(&self.evidence.classes))
    }

    /// Declares the class that the estimator's `center` network was fitted on.
    pub fn with_center_class(self, class: Option<usize>) -> Self {
        let implied = parts::center_class_among(&self.evidence.classes);
        let stored_center_class = class.filter(|_| self.estimator.center.is_some() && class != implied);
        Self { stored_center_class, ..self }
    }

    /// Whether boxes with this score were among those that it was fitted on. A file's lowest score lies a little above
    /// its detector's cut, so the next file's may be a little lower.
    pub fn covers(&self, score: f32) -> bool {
        score >= 0.9 * self.score_floor
    }

    /// A score on the scale of the detector's own, which may be logits.
    pub fn own_score(&self, score: f32) -> f32 {
        self.results.as_ref().map_or(score, |kind| kind.own_score(score))
    }

    /// One assessment for each candidate. It was checked only for the classes that the evidence [judges](Evidence::judges).
    pub fn assess(&self, image: &Candidates) -> Vec<Assessment> {
        let estimates = self.estimator.estimates_for(self.method, image, self.center_class());
        let assess = |(candidate, estimate)| {
            self.scaling.assess(estimate, self.estimator.log_odds(self.method, candidate, estimate))
        };
        image.items.iter().zip(&estimates).map(assess).collect()
    }
}

/// The candidates as users see them. Without a profile and its gate, and for a class that the profile's labels lack,
/// only what the detector itself says is filled in.
pub fn detections(image: &Candidates, classes: &[String], trust: Option<(&Profile, &Gate)>) -> Vec<Detection> {
    let assessments = trust.map(|(profile, _)| profile.assess(image)).unwrap_or_default();
    let detections = image.items.iter().enumerate().map(|(index, candidate)| {
        let is_judged = trust.is_some_and(|(profile, _)| profile.evidence.judges(candidate.class));
        let label = classes[candidate.class].clone();
        let assessment = assessments.get(index).filter(|_| is_judged);
        Detection {
            score: candidate.score,
            bbox: candidate.bbox,
            sigma: assessment.map(|assessment| assessment.sigma_px),
            interval: assessment.map(|assessment| Interval { level: INTERVAL_LEVEL, margin: assessment.margin_px }),
            uncertainty: Uncertainty {
                entropy: candidate.entropy,
                aleatoric: assessment.map(|assessment| relative(assessment.sigma_px, candidate.bbox)),
            },
            risk: assessment.map(|assessment| assessment.risk),
            keep: trust.zip(assessment).map(|((_, gate), assessment)| gate.keeps(&label, assessment.risk)),
            label,
        }
    });
    detections.collect()
}
