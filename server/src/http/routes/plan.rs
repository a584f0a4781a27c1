//! The route that plans.

use axum::Json;
use leeway_engine::planning;
use leeway_shared::core::message::Skin;
use leeway_shared::plan::{Answer, Parked};
use leeway_shared::report::robot::word_answer;
use leeway_shared::scene::Scene;
use schemars::SchemaGenerator;
use serde_json::{Value, json};

use crate::flags::plan::PlanFlags;
use crate::http::Loaded;
use crate::http::body::Field;
use crate::http::call::{Call, Context};
use crate::http::error::ApiError;
use crate::http::loaded::named;
use crate::http::queue::Lane;

#[derive(clap::Args)]
pub struct PlanCall {
    #[command(flatten)]
    flags: PlanFlags,
    /// Seeds the samples [default: the server's]
    #[arg(long)]
    seed: Option<u64>,
    /// A robot that /v1/info lists [default: the first]
    #[arg(long)]
    robot: Option<String>,
}

impl Call for PlanCall {
    const PATH: &str = "/v1/plan";
    const SUMMARY: &str = "Rank strategies for opening a scene's part";
    const EXAMPLE: &str = r#"curl --data-binary @scene.json "$LEEWAY/v1/plan?part=0""#;
    const FIELDS: &[Field] = &[
        Field { name: "scene", is_required: true, about: "A scene, as JSON" },
        Field {
            name: "from",
            is_required: false,
            about: "An earlier answer. Its scene is combined with this one, and the motion is planned for its part from its base",
        },
    ];
    const LANE: Lane = Lane::Plans;
    type Answer = Json<Answer>;

    /// A wrong robot is a wrong call, as it is for the command.
    fn check(&mut self, loaded: &Loaded, _: Option<String>) -> Result<(), ApiError> {
        let names: Vec<&str> = loaded.robots.iter().map(|(name, _)| name.as_str()).collect();
        let advice = |_| {
            ApiError::wrong_call(
                "unknown_robot",
                format!("robot must be one that the server has loaded: {}", names.join(", ")),
            )
        };
        named(&loaded.robots, self.robot.as_ref(), "robot").map(drop).map_err(advice)
    }

    fn json_body(schemas: &mut SchemaGenerator) -> Option<Value> {
        let drawer = json!({
            "kind": "drawer", "handle": [0.04, 0.0, 0.7], "yaw": 0.0, "handle_axis": "horizontal",
            "panel": {"left": 0.25, "right": 0.25, "below": 0.1, "above": 0.1},
            "sigma": {"out": 0.01, "right": 0.01, "up": 0.01, "yaw": 0.02},
        });
        let example = json!({"parts": [drawer], "boxes": [{"center": [-0.32, 0.0, 0.45], "size": [0.6, 3.0, 0.9]}]});
        Some(json!({"schema": schemas.subschema_for::<Scene>(), "example": example}))
    }

    fn answer(self, &Context { loaded, uploads, .. }: &Context<'_>) -> Result<Self::Answer, ApiError> {
        let scene = Scene::from_json(&uploads.required_text("scene")?)?;
        let from = uploads.text("from")?.as_deref().map(Parked::from_json).transpose()?;
        let robot = named(&loaded.robots, self.robot.as_ref(), "robot")?;
        let options = self.flags.options(self.seed.unwrap_or(loaded.seed));
        Ok(Json(word_answer(planning::plan(robot, &scene, options, from.as_ref())?, Skin::Route)))
    }
}
