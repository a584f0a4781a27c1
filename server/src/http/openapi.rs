//! The OpenAPI document, which follows from each route's [`Call`], and the page that shows it.

use std::any::TypeId;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::http::{StatusCode, header};
use axum::response::Html;
use axum::routing::get;
use leeway_shared::calibrate::results::Numbering;
use leeway_shared::gate::failure_recognition::Scaling;
use leeway_shared::gate::matching::Matching;
use leeway_shared::gate::profile::method::GateMethod;
use leeway_shared::plan::Method;
use leeway_shared::scene::Kind;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};
use swagger_ui_dist::{ApiDefinition, OpenApiSource};

use super::App;
use super::body::Field;
use super::call::{Call, Reply};
use super::error::{ErrorStatus, Refusal, STATUSES};
use super::query::flags;

/// Swagger UI's own page repeats the request's address in its HTML, so only its two files are served.
const PAGE: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Leeway's API</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="docs/swagger-ui.css">
<main id="api"></main>
<script src="docs/swagger-ui-bundle.js"></script>
<script type="module" src="docs/start.js"></script>
</html>"#;

pub struct OpenApiDocument {
    paths: Map<String, Value>,
    schemas: SchemaGenerator,
    has_key: bool,
}

impl OpenApiDocument {
    pub fn new(has_key: bool) -> Self {
        let settings = SchemaSettings::draft2020_12().with(|it| it.definitions_path = "/components/schemas".into());
        let mut document = Self { paths: Map::new(), schemas: settings.into_generator(), has_key };
        let ok = json!({"description": "Yes", "content": {"application/json": {"schema": {"type": "object"}}}});
        for (path, summary) in [("live", "Whether the process answers"), ("ready", "Whether it takes requests")] {
            let responses = document.responses(ok.clone(), &[StatusCode::FORBIDDEN, StatusCode::SERVICE_UNAVAILABLE]);
            let operation = json!({"operationId": path, "summary": summary, "security": [], "responses": responses});
            document.paths.insert(format!("/health/{path}"), json!({"get": operation}));
        }
        document
    }

    pub fn add<C: Call>(&mut self) {
        let path = C::PATH.replace('*', "");
        let name = C::PATH.trim_start_matches("/v1").split('/').nth(1);
        let id = json!({"name": "id", "in": "path", "required": true, "schema": {"type": "string"}, "example": "detr",
            "description": "A model's name or id, such as facebook/detr-resnet-50"});
        let flags = flags::<C>();
        let parameters = flags.get_arguments().map(|flag| self.parameter(flag)).chain(path.contains('{').then_some(id));
        let parameters: Value = parameters.collect();
        let answer = json!({"description": "The answer", "content": C::Answer::content(&mut self.schemas)});
        let only_with_a_body = [
            StatusCode::REQUEST_TIMEOUT,
            StatusCode::PAYLOAD_TOO_LARGE,
            StatusCode::UNPROCESSABLE_ENTITY,
            StatusCode::TOO_MANY_REQUESTS,
        ];
        let errors = STATUSES.iter().map(|kind| kind.status).filter(|&status| status != StatusCode::METHOD_NOT_ALLOWED);
        let errors: Vec<StatusCode> =
            errors.filter(|it| !C::FIELDS.is_empty() || !only_with_a_body.contains(it)).collect();
        let mut operation = json!({
            "operationId": name, "summary": C::SUMMARY, "description": format!("```sh\n{}\n```", C::EXAMPLE),
            "parameters": parameters, "responses": self.responses(answer, &errors),
        });
        if !C::FIELDS.is_empty() {
            operation["requestBody"] = body(C::FIELDS, C::FIELDS_REPEAT, C::json_body(&mut self.schemas));
        }
        self.paths.insert(path, json!({if C::FIELDS.is_empty() { "get" } else { "post" }: operation}));
    }

    fn responses(&mut self, answer: Value, errors: &[StatusCode]) -> Value {
        let schema = self.schemas.subschema_for::<Refusal>();
        let errors = STATUSES.iter().filter(|kind| errors.contains(&kind.status)).map(|kind| {
            let ErrorStatus { status, error_type, example_code, when } = kind;
            let example = json!({"error": when, "error_type": error_type, "code": example_code});
            let content = json!({"schema": schema, "example": example});
            (status.as_str().to_owned(), json!({"description": when, "content": {"application/json": content}}))
        });
        errors.chain([("200".into(), answer)]).collect::<Map<_, _>>().into()
    }

    fn parameter(&mut self, flag: &clap::Arg) -> Value {
        fn of<T: JsonSchema + 'static>() -> (TypeId, fn(&mut SchemaGenerator) -> schemars::Schema) {
            (TypeId::of::<T>(), SchemaGenerator::subschema_for::<T>)
        }
        let known = [
            of::<bool>(),
            of::<f64>(),
            of::<u64>(),
            of::<usize>(),
            of::<GateMethod>(),
            of::<Kind>(),
            of::<Matching>(),
            of::<Method>(),
            of::<Numbering>(),
            of::<Scaling>(),
        ];
        let schema = known.iter().find(|(kind, _)| flag.get_value_parser().type_id() == *kind);
        let schema = schema.map_or(json!({"type": "string"}), |(_, schema)| schema(&mut self.schemas).into());
        let form = flag.get_value_names().and_then(|names| names.first()).filter(|name| name.contains(','));
        let default = flag.get_default_values().first().map(|value| format!(" [default: {}]", value.display()));
        let help = flag.get_help().map(ToString::to_string).unwrap_or_default().replace("--", "");
        let description = format!(
            "{}{help}{}",
            form.map(|form| format!("{form}. ")).unwrap_or_default(),
            default.unwrap_or_default()
        );
        json!({"name": flag.get_long(), "in": "query", "description": description, "schema": schema})
    }

    pub fn finish(mut self) -> Value {
        json!({
            "openapi": "3.1.0",
            "info": {
                "title": "Leeway", "version": env!("CARGO_PKG_VERSION"),
                "description": format!("{}. Of `keep`, `remove`, `precision`, `recall`, `image-recall` and `miss-cost`, give one at most.", env!("CARGO_PKG_DESCRIPTION")),
            },
            "servers": [{"url": "."}],
            "paths": self.paths,
            "security": if self.has_key { json!([{"key": []}]) } else { json!([]) },
            "components": {
                "schemas": self.schemas.take_definitions(true),
                "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            },
        })
    }
}

fn body(fields: &[Field], may_repeat: bool, as_json: Option<Value>) -> Value {
    let file = |field: &Field| json!({"type": "string", "format": "binary", "description": field.about});
    let required: Vec<&str> = fields.iter().filter(|field| field.is_required).map(|field| field.name).collect();
    let files =
        |field: &Field| json!({"type": "array", "minItems": 1, "items": file(field), "description": field.about});
    let property = |field: &Field| (field.name.into(), if may_repeat { files(field) } else { file(field) });
    let properties: Map<String, Value> = fields.iter().map(property).collect();
    let form = json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
    let mut content = json!({"multipart/form-data": {"schema": form}});
    if required.len() == 1 {
        content["application/octet-stream"] = json!({"schema": file(&fields[0])});
    }
    as_json.into_iter().for_each(|it| content["application/json"] = it);
    json!({"required": true, "content": content})
}

pub fn pages(document: &Value) -> Router<Arc<App>> {
    let headers = [(header::CONTENT_TYPE, "application/json"), (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")];
    let definition = ApiDefinition { uri_prefix: "/docs", api_definition: OpenApiSource::Uri(""), title: None };
    let swagger = swagger_ui_dist::generate_routes(definition);
    Router::new()
        .route("/openapi.json", get((headers, Bytes::from(document.to_string()))))
        .route("/docs", get(Html(PAGE)))
        .route("/docs/start.js", get(([(header::CONTENT_TYPE, "text/javascript")], include_str!("docs.js"))))
        .route_service("/docs/swagger-ui.css", swagger.clone())
        .route_service("/docs/swagger-ui-bundle.js", swagger)
}
