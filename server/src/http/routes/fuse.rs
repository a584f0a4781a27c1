//! The route that fuses scenes.

use axum::Json;
use leeway_shared::core::message::Skin;
use leeway_shared::report::robot::word_scene;
use leeway_shared::scene::Scene;
use leeway_shared::scene::fuse::fuse;
use schemars::SchemaGenerator;
use serde_json::{Value, json};

use crate::http::body::Field;
use crate::http::call::{Call, Context};
use crate::http::error::ApiError;
use crate::http::queue::Lane;

#[derive(clap::Args)]
pub struct FuseCall {}

impl Call for FuseCall {
    const PATH: &str = "/v1/fuse";
    const SUMMARY: &str = "Combine scenes of one room, in one frame, into one";
    const EXAMPLE: &str = r#"curl -F scene=@scene.json -F scene=@closer.json "$LEEWAY/v1/fuse""#;
    const FIELDS: &[Field] = &[Field {
        name: "scene",
        is_required: true,
        about: "A scene or a list of scenes, as JSON. The field may repeat, oldest first",
    }];
    const FIELDS_REPEAT: bool = true;
    const LANE: Lane = Lane::Plans;
    type Answer = Json<Scene>;

    fn json_body(schemas: &mut SchemaGenerator) -> Option<Value> {
        let look = |y: f64| {
            json!({"parts": [{
                "kind": "drawer", "handle": [0.04, y, 0.7], "yaw": 0.0, "handle_axis": "horizontal",
                "panel": {"left": 0.25, "right": 0.25, "below": 0.1, "above": 0.1},
                "sigma": {"out": 0.01, "right": 0.01, "up": 0.01, "yaw": 0.02},
            }]})
        };
        Some(json!({"schema": schemas.subschema_for::<Vec<Scene>>(), "example": [look(0.0), look(0.01)]}))
    }

    fn answer(self, context: &Context<'_>) -> Result<Self::Answer, ApiError> {
        let mut scenes = Vec::new();
        for text in context.uploads.texts("scene") {
            scenes.extend(Scene::list_from_json(&text?)?);
        }
        Ok(Json(word_scene(fuse(&scenes)?, Skin::Route)))
    }
}
