//! The npm package, as `npm pack` makes it: in Node, under TypeScript, and in a Vite app.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::page::assert_quiet;
use crate::page::file_server::FileServer;
use crate::simulated::Simulated;
use crate::support::{Process, Ran, Scratch, bundle, items, json_file, leeway, node_module, number, own};
use crate::webdriver::Browser;

/// It is TypeScript as well, and reads `scene`, `labels` and `results`.
const PROGRAM: &str = "
    const answer = await plan(scene, { minSuccess: 0.5 });
    const again = await plan(JSON.stringify(scene), { from: answer });
    const fused = await fuse([scene, JSON.stringify(scene)]);
    const noRobot = await plan(scene, { robot: scene }).catch(why => why.code);
    let steps = 0;
    const { profile, report } = await calibrate(labels, results, { keep: 0.9, iou: 0.5, onProgress: () => steps++ });
    const { rows } = await filter(results, profile, { keptOnly: true });
    const measured = await evaluate(labels, results, profile);
    const refusals = await Promise.all(['{\"kep\": 0.9}', '{\"keep\": 2}'].map(it => filter(results, profile, JSON.parse(it)).catch(String)));
    refusals.push(await filter(results, profile, { keep: NaN }).catch(String));
    const paper = await calibrate(labels, results, { matching: 'paper', scaling: 'isotonic-per-class', classWeights: true });
    const grouped = await calibrate(labels, results, { groupBy: 'take' }).catch(why => `${why.code} ${why.message}`);
    const found = {
        matching: paper.profile.matching, grouped, noRobot, fused: fused.parts.length,
        verdict: answer.verdict, odds: answer.plans[0].success.estimate, bases: [answer, again].map(it => it.plans[0].base),
        profile, images: [report.images, measured.report.images], risks: rows.map(row => row.risk), steps, refusals,
    };";

#[track_caller]
fn run(scratch: &Scratch, program: &str, arguments: &[&str]) -> String {
    let ran = Ran::of(Command::new(program).args(arguments).current_dir(scratch.path("app")));
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.out
}

/// An app that has installed the package, with the bundle under test.
fn install(scratch: &Scratch) {
    for (from, to) in [(own("static/leeway"), "leeway"), (bundle(), "leeway/pkg")] {
        for file in std::fs::read_dir(from).unwrap().flatten().filter(|entry| entry.path().is_file()) {
            scratch.write(&format!("{to}/{}", file.file_name().display()), std::fs::read(file.path()).unwrap());
        }
    }
    scratch.write("app/package.json", r#"{"type": "module"}"#);
    let packed = run(scratch, "npm", &["pack", "--silent", "../leeway"]);
    assert_eq!(packed.trim(), format!("leeway-{}.tgz", env!("CARGO_PKG_VERSION")));
    run(scratch, "npm", &["install", "--offline", "--no-audit", packed.trim()]);
}

#[test]
fn the_package_works_in_node_and_in_a_vite_app_and_has_types() {
    let Some((vite, compiler)) = node_module("vite/bin/vite.js").zip(node_module("typescript/bin/tsc")) else { return };
    let (scratch, data, scene) = (Scratch::new(), Simulated::new(100, 2), own("tests/fixtures/scene.json"));
    install(&scratch);
    let inputs = json!(json!([json_file(&scene), data.labels, data.results]).to_string());
    let program = format!(
        "import {{ calibrate, evaluate, filter, fuse, plan }} from 'leeway';\nconst [scene, labels, results] = JSON.parse({inputs});{PROGRAM}"
    );
    let native = leeway(&["plan", &scene, "--min-success", "0.5"]).json();
    let check = |found: Value| {
        assert!(found["verdict"] == native["verdict"] && found["bases"][0] == found["bases"][1]);
        assert!((number(&found["odds"]) - number(&native["plans"][0]["success"]["estimate"])).abs() < 0.03);
        assert!(found["images"] == json!([100, 100]) && number(&found["steps"]) > 5.0);
        assert_eq!(found["matching"], "paper");
        assert!(found["noRobot"] == "not_a_robot" && found["fused"] == 1, "{found}");
        let grouped = found["grouped"].as_str().unwrap();
        assert!(grouped.starts_with("no_group_field the labels:") && grouped.contains("groupBy takes"), "{grouped}");
        scratch.write("profile.json", found["profile"].to_string());
        let kept = data.filter(&scratch, &["--kept-only"]).json();
        let is_near = |(row, risk): (&Value, &Value)| (number(&row["risk"]) - number(risk)).abs() < 1e-4;
        assert!(
            items(&kept).len() == items(&found["risks"]).len()
                && items(&kept).iter().zip(items(&found["risks"])).all(is_near)
        );
        for (refusal, cause) in items(&found["refusals"]).iter().zip(["`kep`", "between 0 and 1", "keep is NaN"]) {
            assert!(refusal.to_string().contains(cause), "{refusal}");
        }
    };
    scratch.write("app/node.js", format!("{program}\nconsole.log(JSON.stringify(found));"));
    check(serde_json::from_str(&run(&scratch, "node", &["node.js"])).unwrap());

    scratch.write("app/typed.ts", format!("{program}\n// @ts-expect-error\nplan(scene, {{ method: 'best' }});"));
    run(
        &scratch,
        "node",
        &[&compiler, "--noEmit", "--strict", "--target", "es2022", "--module", "nodenext", "typed.ts"],
    );

    let example = std::fs::read_to_string(own("docs/library.md")).unwrap();
    scratch.write("app/example.js", example.split("```js\n").nth(1).unwrap().split("```").next().unwrap());
    for (name, content) in
        [("scene", json_file(&scene)), ("val", data.labels.clone()), ("results", data.results.clone())]
    {
        scratch.write(&format!("app/{name}.json"), content.to_string());
    }
    assert!(run(&scratch, "node", &["example.js"]).contains(native["verdict"].as_str().unwrap()));

    scratch.write("app/main.js", format!("{program}\nwindow.found = JSON.stringify(found);"));
    scratch.write(
        "app/index.html",
        r#"<!doctype html><link rel="icon" href="data:,"><script type="module" src="/main.js"></script>"#,
    );
    run(&scratch, "node", &[&vite, "build"]);
    let mut command = Command::new("node");
    command.args([&vite, "--host", "127.0.0.1", "--port", "0"]).env("NO_COLOR", "1").stdin(Stdio::piped());
    let (_developing, address) = Process::start(command.current_dir(scratch.path("app")), "Local:");
    let (built, browser) = (FileServer::start(&scratch.path("app/dist")), Browser::start());
    for url in [&built.url, address.trim()] {
        browser.go(url);
        browser.wait("window.found");
        check(serde_json::from_str(browser.eval("window.found").as_str().unwrap()).unwrap());
    }
    assert_quiet(&browser);
}
