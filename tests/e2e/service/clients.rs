//! Other people's programs against the server: Hugging Face's clients, and schemathesis.

use std::process::Command;

use serde_json::{Value, json};

use super::cat;
use crate::support::{Ran, Scratch, Server, items, node_module, number, numbers, own, python};
use crate::toy::{NAMES, labelled_set};

const IN_PYTHON: &str = "
import json, sys
from huggingface_hub import InferenceClient
url, photo = sys.argv[1:]
client = InferenceClient(model=url, token='sesame')
rows = lambda found: [[it.label, it.box.xmin, it.box.ymin, it.box.xmax, it.box.ymax] for it in found]
print(json.dumps([rows(client.object_detection(photo)), rows(client.object_detection(photo, threshold=0.95))]))";

const IN_JAVASCRIPT: &str = "
const [client, endpointUrl, photo] = process.argv.slice(1);
const { InferenceClient } = await import(client), { openAsBlob } = await import('node:fs');
const found = await new InferenceClient('sesame', { endpointUrl }).objectDetection({ inputs: await openAsBlob(photo) });
console.log(JSON.stringify(found.map(({ label, box }) => [label, box.xmin, box.ymin, box.xmax, box.ymax])));";

#[test]
fn hugging_faces_clients_get_the_kept_detections() {
    let Some((mut python, client)) = python().zip(node_module("@huggingface/inference/dist/esm/index.js")) else {
        return;
    };
    let (server, photo) = (Server::with(&["--api-key", "sesame"]), own("static/samples/astronaut.jpg"));
    let key = [("authorization", "Bearer sesame")];
    let (_, all) = crate::support::request(
        "POST",
        &format!("{}/v1/detect?keep=0.95", server.url),
        &key,
        &std::fs::read(&photo).unwrap(),
    );
    let kept_above = |score: f64| -> Value {
        let kept = items(&all["detections"]).iter().filter(|it| it["keep"] == true && number(&it["score"]) >= score);
        let row = |it: &Value| {
            Value::from_iter(
                [it["label"].clone()].into_iter().chain(numbers(&it["box"]).iter().map(|x| json!(x.round() as i32))),
            )
        };
        kept.map(row).collect()
    };
    assert!(
        items(&kept_above(0.95)).len() < items(&kept_above(0.0)).len()
            && items(&kept_above(0.0)).len() < items(&all["detections"]).len()
    );
    let url = format!("{}/models/facebook/detr-resnet-50?keep=0.95", server.url);
    assert_eq!(
        Ran::of(python.args(["-c", IN_PYTHON, &url, &photo])).json(),
        json!([kept_above(0.0), kept_above(0.95)])
    );
    let mut node = Command::new("node");
    assert_eq!(
        Ran::of(node.args(["--input-type=module", "-e", IN_JAVASCRIPT, &client, &url, &photo])).json(),
        kept_above(0.0)
    );
}

#[test]
fn a_typo_or_an_address_is_refused_by_name() {
    let server = Server::start();
    let sigma = std::fs::read_to_string(own("tests/fixtures/scene.json")).unwrap().replace("\"right\"", "\"rigth\"");
    for (path, body, status, cause) in [
        ("/models/detr", br#"{"inputs": "", "parameters": {"treshold": 0.9}}"#.to_vec(), 400, "`treshold`"),
        ("/models/detr", br#"{"inputs": "https://leeway.test/cat.jpg"}"#.into(), 422, "fetches no URL"),
        ("/models/detr?kep=0.9", cat(), 400, "`kep`"),
        ("/models/other/model", cat(), 404, "model=detr"),
        ("/v1/plan", sigma.into(), 422, "`rigth`"),
    ] {
        let (found, refusal) = server.post(path, &body);
        assert!(found == status && refusal["error"].as_str().unwrap().contains(cause), "{path}: {found} {refusal}");
    }
}

/// Its random files are never images, so real answers are checked against the document too.
const VALIDATE: &str = "
import schemathesis, sys
url, photo, depth, scene = sys.argv[1:]
schema = schemathesis.openapi.from_url(url + '/openapi.json')
import requests
for path, route, files in [
    ('/v1/detect', '/v1/detect?model=detr&per-class', {'image': photo}),
    ('/v1/scene', '/v1/scene?intrinsics=560,560,399.5,299.5', {'image': photo, 'depth': depth}),
    ('/v1/plan', '/v1/plan?trajectory&strategies&min-success=1', {'scene': scene}),
]:
    answer = requests.post(url + route, files={name: open(path, 'rb') for name, path in files.items()})
    answer.raise_for_status()
    schema[path]['POST'].validate_response(answer)";

#[test]
fn schemathesis_finds_no_fault_and_no_mismatch() {
    let Some((mut fuzzer, mut validator)) = python().zip(python()) else { return };
    let scratch = Scratch::new();
    let model = labelled_set(&scratch, "own.onnx", "", 1, &[NAMES]);
    let server = Server::with(&["--model", &model, "--model", "detr", "--model", "parts"]);
    // No schema can say that bytes must be an image, or that two budgets exclude each other.
    let flags = "--checks all --exclude-checks positive_data_acceptance --max-examples 10 --seed 1 --phases examples,coverage,fuzzing";
    fuzzer.args([
        "-c",
        "from schemathesis.cli import schemathesis; schemathesis()",
        "run",
        &format!("{}/openapi.json", server.url),
    ]);
    let ran = Ran::of(fuzzer.args(["--url", &server.url]).args(flags.split(' ')).current_dir(scratch.path("")));
    assert!(ran.code == 0 && ran.out.contains("Tested: 13"), "{}{}", ran.out, ran.err);
    let files =
        ["static/samples/kitchen-1.jpg", "static/samples/kitchen-1.depth.png", "tests/fixtures/scene.json"].map(own);
    let ran = Ran::of(validator.args(["-c", VALIDATE, &server.url]).args(files).current_dir(scratch.path("")));
    assert_eq!(ran.code, 0, "{}", ran.err);
}
