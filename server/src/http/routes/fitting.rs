//! The routes that take results files.

use axum::Json;
use axum::http::header;
use axum::response::{AppendHeaders, IntoResponse, Response};
use leeway_shared::calibrate::labels::{ClassMap, GroupBy};
use leeway_shared::calibrate::results::{MissingResults, Numbering};
use leeway_shared::calibrate::{CalibrationOptions, calibrate_coco, filter_coco};
use leeway_shared::core::message::Skin;
use leeway_shared::gate::profile::Profile;
use leeway_shared::report::evaluation::{self, Report};
use leeway_shared::report::filter::warnings;
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::WARNING;
use crate::flags::gate::{BudgetFlags, FitFlags, MeasureFlags, UnjudgedFlag};
use crate::flags::named;
use crate::http::body::Field;
use crate::http::call::{Call, Context, Reply};
use crate::http::error::ApiError;
use crate::http::metrics::streams::Source;
use crate::http::queue::Lane;
use crate::http::{Loaded, loaded};

const DETECTIONS: Field = Field { name: "detections", is_required: true, about: "A detector's results, as COCO JSON" };

#[derive(clap::Args)]
pub struct CalibrateCall {
    #[command(flatten)]
    budget: BudgetFlags,
    #[command(flatten)]
    fit: FitFlags,
    #[command(flatten)]
    measures: MeasureFlags,
    /// Add every box's verdict and every missed object to the report, with the likeliest label errors first
    #[arg(long)]
    verdicts: bool,
    /// Labels' names with the detector's, such as Pedestrian=person,Van=car
    #[arg(long, value_parser = ClassMap::parse)]
    class_map: Option<ClassMap>,
    /// What the results' category ids count [default: by name, else the labels' ids]
    #[arg(long, value_parser = named::<Numbering>)]
    category_ids: Option<Numbering>,
    /// What a labelled image with no result is: missed, or skip if the detector wasn't run on it [default: missed; refused if too many]
    #[arg(long, value_parser = named::<MissingResults>)]
    missing_results: Option<MissingResults>,
    /// What marks the frames of one video: folder, prefix, none, or a field of the images [default: video_id]
    #[arg(long)]
    group_by: Option<GroupBy>,
    /// Seeds the folds and the networks [default: the server's]
    #[arg(long)]
    seed: Option<u64>,
}

impl CalibrateCall {
    fn options(&self, loaded: &Loaded) -> CalibrationOptions {
        self.fit.fill(CalibrationOptions {
            class_map: self.class_map.clone().unwrap_or_default(),
            category_ids: self.category_ids,
            missing_results: self.missing_results,
            group_by: self.group_by.clone().unwrap_or_default(),
            seed: self.seed.unwrap_or(loaded.seed),
            verdicts: self.verdicts,
            ..self.measures.fill(self.budget.options().into())
        })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Calibration {
    /// To be stored as it is.
    #[schemars(with = "Map<String, Value>")]
    profile: Profile,
    /// The figures, as `leeway calibrate` prints them.
    #[schemars(with = "Map<String, Value>")]
    report: Report,
    /// The same as a page.
    report_html: String,
}

impl Call for CalibrateCall {
    const PATH: &str = "/v1/calibrate";
    const SUMMARY: &str = "Fit a profile on a detector's results and their labels";
    const EXAMPLE: &str = r#"curl -F labels=@val.json -F detections=@results.json "$LEEWAY/v1/calibrate?keep=0.95""#;
    const FIELDS: &[Field] = &[Field { name: "labels", is_required: true, about: "COCO JSON" }, DETECTIONS];
    const LANE: Lane = Lane::Fits;
    type Answer = Json<Calibration>;

    fn check(&mut self, loaded: &Loaded, _: Option<String>) -> Result<(), ApiError> {
        let options = self.options(loaded);
        options.check_for_results()?;
        Ok(options.settings().map(drop)?)
    }

    fn answer(self, &Context { loaded, uploads, caller, .. }: &Context<'_>) -> Result<Self::Answer, ApiError> {
        let labels = uploads.required_text("labels")?;
        let results = uploads.required_text("detections")?;
        let (profile, measurement) = calibrate_coco(&labels, &results, &self.options(loaded), caller)?;
        let notes = measurement.messages(Skin::Route);
        let report = Report::new(measurement.evaluation, notes, Skin::Route);
        Ok(Json(Calibration { profile, report_html: evaluation::html(&report, |_| None), report }))
    }
}

#[derive(clap::Args)]
pub struct FilterCall {
    #[command(flatten)]
    budget: BudgetFlags,
    /// Give only the rows that the gate keeps
    #[arg(long)]
    kept_only: bool,
    #[command(flatten)]
    unjudged: UnjudgedFlag,
    /// A profile of a results file that /v1/info lists, where the request sends none [default: the first]
    #[arg(long)]
    profile: Option<String>,
}

/// An answer, with each warning as a header. The warnings must hold none of the user's text.
pub struct Warned<T>(pub T, pub Vec<String>);

impl<T: Reply> IntoResponse for Warned<T> {
    fn into_response(self) -> Response {
        (AppendHeaders(self.1.into_iter().map(|warning| (WARNING, warning))), self.0).into_response()
    }
}

impl<T: Reply> Reply for Warned<T> {
    fn content(schemas: &mut SchemaGenerator) -> Value {
        T::content(schemas)
    }
}

pub struct JudgedRows(Vec<u8>);

impl IntoResponse for JudgedRows {
    fn into_response(self) -> Response {
        ([(header::CONTENT_TYPE, "application/json")], self.0).into_response()
    }
}

impl Reply for JudgedRows {
    fn content(_: &mut SchemaGenerator) -> Value {
        let about = "The results as they were sent, with `risk`, `keep`, `sigma` and `interval` in each row. They are \
                     null for a class that the profile's labels lack. Each warning, such as drift, is a Leeway-Warning header. \
                     The check for drift runs across the calls with one profile, so each may hold a single frame.";
        json!({"application/json": {"schema": {"type": ["array", "object"], "description": about}}})
    }
}

impl Call for FilterCall {
    const PATH: &str = "/v1/filter";
    const SUMMARY: &str = "Add a risk, a verdict and error bars to each row of a results file";
    const EXAMPLE: &str =
        r#"curl -F profile=@mine.profile.json -F detections=@results.json "$LEEWAY/v1/filter?kept-only""#;
    const FIELDS: &[Field] = &[
        DETECTIONS,
        Field {
            name: "profile",
            is_required: false,
            about: "A profile of that detector's results, or the whole answer of /v1/calibrate. It is needed unless the server has one",
        },
    ];
    const LANE: Lane = Lane::Filters;
    type Answer = Warned<JudgedRows>;

    fn check(&mut self, loaded: &Loaded, _: Option<String>) -> Result<(), ApiError> {
        self.profile.iter().try_for_each(|name| loaded::named(&loaded.for_results, Some(name), "profile").map(drop))
    }

    fn answer(self, &Context { app, loaded, uploads, caller }: &Context<'_>) -> Result<Self::Answer, ApiError> {
        let text = uploads.text("profile")?;
        let sent = text.as_deref().map(Profile::from_json).transpose()?;
        let own = loaded.for_results.iter().find(|(name, _)| self.profile.as_ref().is_none_or(|asked| asked == name));
        let chosen = text.as_deref().map(Source::Sent).zip(sent.as_ref());
        let (source, profile) = chosen
            .or(own.map(|(name, profile)| (Source::Loaded(name), profile)))
            .ok_or_else(|| ApiError::wrong_call("missing_field", "the multipart field `profile` is missing"))?;
        let options = CalibrationOptions {
            keep_unjudged: self.unjudged.keep_unjudged,
            kept_only: self.kept_only,
            ..self.budget.options().into()
        };
        let rows = uploads.required_text("detections")?;
        let mut filtered = filter_coco(&rows, profile, &options, caller)?;
        app.metrics.streams.of(source, profile).follow(&mut filtered, profile);
        let mut json = Vec::new();
        filtered.write(&mut json, options.kept_only)?;
        Ok(Warned(JudgedRows(json), warnings(&filtered, Skin::Route).into_iter().map(|warning| warning.text).collect()))
    }
}
