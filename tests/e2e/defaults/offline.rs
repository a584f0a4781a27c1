//! `serve` with no network, and none of the built-in weights.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Process, Scratch, command, items, own, request};
use crate::toy::{NAMES, labelled_set, picture};

#[test]
fn a_server_of_ones_own_model_or_results_profile_loads_nothing_else() {
    let scratch = Scratch::new();
    let model = labelled_set(&scratch, "own.onnx", "", 0, &[NAMES]);
    let profile = own("tests/fixtures/v2/results.profile.json");
    let photo = std::fs::read(picture(&scratch, "a.png", 204, 0)).unwrap();
    for (flags, models, detect) in
        [(["--model", &model], json!(["own.onnx"]), 200), (["--profile", &profile], json!([]), 404)]
    {
        let mut serve = command();
        serve.args(["serve", "--port", "0", "--weights", &scratch.path("")]).args(flags).stderr(Stdio::null());
        let (_process, url) = Process::start(&mut serve, "Leeway is at ");
        let get = |path: &str| request("GET", &format!("{url}{path}"), &[], &[]);
        let (_, info) = get("/v1/info");
        assert_eq!(Value::from_iter(items(&info["models"]).iter().map(|it| it["name"].clone())), models);
        assert_eq!(request("POST", &format!("{url}/v1/detect"), &[], &photo).0, detect);
        assert_eq!([get("/health/ready").0, get("/worked/model.json").0], [200, detect]);
        let (_, site) = get("/site.json");
        assert_eq!([&site["photos"], &site["scenes"]].map(|samples| items(samples).is_empty()), [detect == 404, false]);
        assert!(!items(&get(&format!("/{}", site["scenes"][0]["result"].as_str().unwrap())).1["parts"]).is_empty());
    }
}
