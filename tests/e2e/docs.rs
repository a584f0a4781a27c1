//! The commands that the README and the docs show.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::simulated::Simulated;
use crate::support::{Process, Ran, Scratch, Server, own};
use crate::toy::{NAMES, labelled_set};

/// A command with one of these needs a data set, a GPU, a robot's files or minutes. Other tests run its like, and here
/// only its flags are checked.
const ELSEWHERE: [&str; 8] = ["coco/", "doordetect/", "KITTI", "cuda", ".urdf", ".safetensors", "$", "--corners"];
/// These set up and test Leeway itself, or other programs.
const NOT_LEEWAY: [&str; 7] = ["cargo ", "docker ", "pip ", "python ", "export ", "KITTI=", "BDD="];

/// The commands of a page's `sh` blocks.
fn commands(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap().replace("\\\n", "");
    let blocks = text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let lines = blocks.flat_map(str::lines).map(|line| line.split('#').next().unwrap().trim().to_owned());
    lines.filter(|line| !line.is_empty() && !NOT_LEEWAY.iter().any(|start| line.starts_with(start))).collect()
}

/// The files that the docs suppose a user to have.
fn users_files() -> Scratch {
    let scratch = Scratch::new();
    for (labels, results, seed) in [("val", "results", 1), ("test", "test-results", 2), ("unused", "new-results", 3)] {
        let data = Simulated::new(100, seed);
        scratch.write(&format!("{labels}.json"), data.labels.to_string());
        scratch.write(&format!("{results}.json"), data.results.to_string());
    }
    labelled_set(&scratch, "best.onnx", "", 4, &[NAMES]);
    let copy = |from: &str, to: &str| scratch.write(to, std::fs::read(own(from)).unwrap());
    for name in ["photo.jpg", "color.jpg", "photos/a.jpg", "unlabelled/a.jpg"] {
        copy("static/samples/kitchen-1.jpg", name);
    }
    copy("static/samples/kitchen-1.depth.png", "depth.png");
    scratch
}

#[test]
fn the_docs_commands_run() {
    let (scratch, server) = (users_files(), Server::start());
    let program = Path::new(env!("CARGO_BIN_EXE_leeway")).parent().unwrap();
    let shell = |line: &str| {
        let mut command = Command::new("bash");
        // A second look sees what the first did.
        let line = line.replace("closer.json", "scene.json").replace("localhost:8080", &server.url);
        // The frame here is a sample, which has intrinsics of its own.
        let line = line.replace("525,525,320,240", crate::support::INTRINSICS);
        let line = line.replace("curl ", "curl --noproxy '*' --fail-with-body ").replace("static/", &own("static/"));
        command.args(["-c", &line]).current_dir(scratch.path(""));
        command.env("PATH", format!("{}:{}", program.display(), std::env::var("PATH").unwrap()));
        command
            .env("LEEWAY_PORT", "0")
            .env("LEEWAY_WEIGHTS", crate::support::weights())
            .env("LEEWAY_CACHE", scratch.path("cache"));
        command
    };
    // The guides come first, since the other pages go on from the files that they make.
    let folders = ["docs/guides", "docs", "docs/results"].map(|folder| std::fs::read_dir(own(folder)).unwrap());
    let pages = folders
        .into_iter()
        .flat_map(|folder| std::collections::BTreeSet::from_iter(folder.map(|entry| entry.unwrap().path())));
    let pages = pages.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([own("README.md").into()]);
    let mut ran = 0;
    for (page, line) in pages.flat_map(|page| commands(&page).into_iter().map(move |line| (page.clone(), line))) {
        if line.starts_with("leeway serve") {
            Process::start(shell(&format!("exec {line}")).stderr(Stdio::null()), "Leeway is at ");
            continue;
        }
        let is_run = !ELSEWHERE.iter().any(|word| line.contains(word));
        let result = Ran::of(&mut shell(&if is_run {
            line.clone()
        } else {
            format!("{} --help", line.split('>').next().unwrap())
        }));
        assert_eq!(result.code, 0, "{}: {line}\n{}{:.300}", page.display(), result.err, result.out);
        ran += usize::from(is_run);
    }
    assert!(ran > 20, "only {ran} commands were found");
}
