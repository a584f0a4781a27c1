//! Leeway tells you how far to trust each detection, and what to do about it. This crate is all of its mathematics. It
//! uses no files, network, clock or threads, so it runs natively and in wasm, and a seed fixes every result.
//!
//! | To | Start with |
//! |---|---|
//! | Fit a profile on a detector's results and their labels | [`calibrate::calibrate_coco`] |
//! | Keep or reject one image's boxes, with error bars | [`gate::profile::Profile::gate_boxes`] |
//! | Do that frame after frame, and watch for drift | [`calibrate::stream::StreamGate`] |
//! | Filter a results file, or measure a profile | [`calibrate::filter_coco`], [`calibrate::evaluate_coco`] |
//! | Turn detected fronts and handles into a scene | [`scene::lift`] |
//! | Plan how a robot opens a drawer or a door | [`plan::plan`], [`plan::plan_with`] |
//! | Word any of those answers, or draw a report | [`report`] |
//!
//! Boxes are in pixels. Space is in metres and radians, with z up and the floor at z = 0. To run a network on a
//! picture, or to read labels and robots from disk, use `leeway-engine`.
//!
//! # Calibrate
//!
//! A *profile* is what Leeway learns about one detector from labelled images that it wasn't trained on. The *budget*
//! here is to keep 95% of the correct boxes, and it holds on new images with about 90% confidence.
//!
//! ```
//! use leeway_shared::calibrate::{CalibrationOptions, calibrate_coco};
//! use leeway_shared::core::message::Skin;
//! use leeway_shared::core::runner::InTurn;
//! use leeway_shared::report::evaluation::Report;
#![doc = include_str!("made_up_detector.md")]
//! // `labels` and `results` are the text of two COCO files.
//! let options = CalibrationOptions { keep: Some(0.95), ..Default::default() };
//! let show_progress = InTurn(|step: &str, done, total| eprintln!("{step}: {done} of {total}"));
//! let (profile, measured) = calibrate_coco(&labels, &results, &options, &show_progress)?;
//!
//! let removed = measured.evaluation.outcome.shares.false_removed.ok_or("no box was false")?;
//! assert!(removed.estimate > 0.5);
//! println!("{}", Report::new(measured.evaluation, Vec::new(), Skin::Rust).summary[0]);
//! let stored = serde_json::to_string(&profile)?; // `Profile::from_json` and the command line read this.
//! # assert_eq!(leeway_shared::gate::profile::Profile::from_json(&stored)?.default, profile.default);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Gate one image's boxes
//!
//! One profile serves any budget. Give it all of an image's boxes together, since a box's risk depends on its neighbours.
//!
//! ```
//! use leeway_shared::gate::{Budget, GateRequest};
#![doc = include_str!("made_up_detector.md")]
//! # let quietly = leeway_shared::core::runner::Quietly;
//! # let (profile, _) = leeway_shared::calibrate::calibrate_coco(&labels, &results, &Default::default(), &quietly)?;
//!
//! let gate = profile.evidence.gate(&GateRequest { budget: Budget::Precision(0.9), ..Default::default() })?;
//!
//! let corners = [[40.0, 60.0, 120.0, 140.0], [400.0, 300.0, 480.0, 380.0]]; // left, top, right, bottom
//! let judged = profile.gate_boxes(&gate, &corners, &[0.95, 0.15], &[1, 1])?; // scores, category ids
//!
//! // A box is `None` if the labels lacked its class.
//! let [Some(sure), Some(doubtful)] = &judged[..] else { panic!("both are of a labelled class") };
//! assert!(sure.keep && !doubtful.keep && sure.risk < doubtful.risk);
//! println!("each edge is within {:?} px, nine times in ten", sure.margin_px);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Plan
//!
//! A *scene* lists parts to open, each with the error of its estimate, and obstacles. The answer says where the built-in
//! robot should park, and how likely that is to work.
//!
//! ```
//! use leeway_shared::plan::{PlanOptions, Verdict, plan};
//! use leeway_shared::scene::Scene;
//!
//! let scene = Scene::from_json(
//!     r#"{"parts": [{"kind": "drawer", "handle": [0.04, 0, 0.7], "yaw": 0, "handle_axis": "horizontal",
//!                    "panel": {"left": 0.25, "right": 0.25, "below": 0.08, "above": 0.08},
//!                    "sigma": {"out": 0.005, "right": 0.01, "up": 0.01, "yaw": 0.02}}],
//!         "boxes": [{"center": [-0.32, 0, 0.45], "size": [0.6, 3, 0.9]}]}"#,
//! )?;
//! let answer = plan(&scene, PlanOptions::default())?;
//!
//! assert_eq!(answer.verdict, Verdict::Go);
//! let best = &answer.plans[0];
//! assert!(best.success.low > 0.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Errors
//!
//! Errors, notes and reasons are enums. Each has a stable code and a sentence, through [`core::message::Explain`].

#[doc(inline)]
pub use leeway_calibrate as calibrate;
#[doc(inline)]
pub use leeway_core as core;
#[doc(inline)]
pub use leeway_gate as gate;
#[doc(inline)]
pub use leeway_plan as plan;
#[doc(inline)]
pub use leeway_report as report;
#[doc(inline)]
pub use leeway_scene as scene;
