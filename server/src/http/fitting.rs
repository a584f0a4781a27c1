//! The routes that take results files.

use std::sync::Arc;

use anyhow::Context;
use axum::Json;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use leeway_shared::calibrate;
use leeway_shared::figures::Figures;
use leeway_shared::labels::{ClassMap, GroupBy, coco};
use leeway_shared::profile::Profile;
use leeway_shared::report;
use leeway_shared::results::{self, Numbering, Pairing, Results};
use serde::Serialize;

use super::App;
use super::error::ApiError;
use super::request::{options, required, uploads};
use crate::batch::Cores;
use crate::files::text;
use crate::options::{BudgetOptions, FitOptions, named};

pub async fn calibrate(State(app): State<Arc<App>>, request: Request) -> Result<Response, ApiError> {
    #[derive(clap::Args)]
    struct Options {
        #[command(flatten)]
        budget: BudgetOptions,
        #[command(flatten)]
        fit: FitOptions,
        #[arg(long, value_parser = ClassMap::parse)]
        class_map: Option<ClassMap>,
        #[arg(long, value_parser = named::<Numbering>)]
        category_ids: Option<Numbering>,
        #[arg(long)]
        group_by: Option<GroupBy>,
        #[arg(long)]
        seed: Option<u64>,
    }
    #[derive(Serialize)]
    struct Answer {
        profile: Profile,
        report: Figures,
        report_html: String,
    }
    let Options { budget, fit, class_map, category_ids, group_by, seed } = options(request.uri())?;
    let (settings, place) = (fit.settings(&budget, seed.unwrap_or(app.seed))?, app.fits.join()?);
    let [labels, detections] = uploads(request, ["labels", "detections"]).await?;
    let (labels, detections) = (required(labels, "labels")?, required(detections, "detections")?);
    let work = move || {
        let labels = coco::parse(&text(&labels.bytes), &group_by.unwrap_or_default()).context("labels")?;
        let results = Results::parse(&text(&detections.bytes)).context("detections")?;
        let pairing =
            Pairing { numbering: category_ids, class_map: class_map.unwrap_or_default(), matching: fit.matching };
        let (corpus, subject) = results::for_fitting(results, &labels, &[], &pairing)?;
        let (profile, report) = calibrate::calibrate(&corpus, subject, &settings, &Cores)?;
        Ok(Json(Answer { profile, report_html: report::html(&report, |_| None), report }).into_response())
    };
    place.run(work).await
}

pub async fn filter(State(app): State<Arc<App>>, request: Request) -> Result<Response, ApiError> {
    #[derive(clap::Args)]
    struct Options {
        #[command(flatten)]
        budget: BudgetOptions,
        #[arg(long)]
        kept_only: bool,
        #[arg(long)]
        profile: Option<String>,
    }
    let Options { budget, kept_only, profile: name } = options(request.uri())?;
    if name.is_some() && app.for_results.as_ref().map(|loaded| &loaded.0) != name.as_ref() {
        return Err(ApiError::new(
            axum::http::StatusCode::NOT_FOUND,
            "no such profile is loaded; /v1/info lists the one that is",
        ));
    }
    let place = app.fits.join()?;
    let [detections, profile] = uploads(request, ["detections", "profile"]).await?;
    let detections = required(detections, "detections")?;
    let work = move || {
        let sent = profile.map(|profile| Profile::from_json(&text(&profile.bytes))).transpose()?;
        let profile = sent.as_ref().or(app.for_results.as_ref().map(|loaded| &loaded.1));
        let profile = profile.ok_or_else(|| ApiError::bad_request("the multipart field `profile` is missing"))?;
        let (gate, json) = (budget.gate(profile)?, text(&detections.bytes));
        let (filtered, mut body) = (results::filter(&json, profile, &gate, &Cores).context("detections")?, Vec::new());
        filtered.write(&mut body, kept_only)?;
        let mut response = ([(header::CONTENT_TYPE, "application/json")], body).into_response();
        for warning in &filtered.warnings {
            response.headers_mut().append("leeway-warning", HeaderValue::from_str(warning)?);
        }
        Ok(response)
    };
    place.run(work).await
}
