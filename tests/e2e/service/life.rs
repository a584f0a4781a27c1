//! Loading, a full queue, slow and vanished callers, the log, and stopping.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::{answer, begin_post, cat, metric, wait_for_metric};
use crate::hub::fetching;
use crate::support::{Process, Scratch, Server, command, eventually, items, own, request, response};

const PLANS: &str = r#"leeway_queue_length{queue="plans"}"#;

fn scene() -> Vec<u8> {
    std::fs::read(own("tests/fixtures/scene.json")).unwrap()
}

fn terminate(process: &Process) {
    assert!(Command::new("sh").args(["-c", &format!("kill {}", process.0.id())]).status().unwrap().success());
}

/// A server whose weights never arrive.
pub struct Loading {
    pub process: Process,
    pub url: String,
    _silent_hub: TcpListener,
    _cache: Scratch,
}

impl Loading {
    pub fn start(flags: &[&str]) -> Self {
        let (cache, silent_hub) = (Scratch::new(), TcpListener::bind("127.0.0.1:0").unwrap());
        let mut serve = fetching(&cache, &format!("http://{}", silent_hub.local_addr().unwrap()));
        let mut process =
            Process(serve.args(["serve", "--port", "0"]).args(flags).stderr(Stdio::piped()).spawn().unwrap());
        let mut log = BufReader::new(process.0.stderr.take().unwrap()).lines();
        let first: Value = serde_json::from_str(&log.next().unwrap().unwrap()).unwrap();
        let url = format!("http://{}", first["address"].as_str().unwrap());
        Self { process, url, _silent_hub: silent_hub, _cache: cache }
    }
}

#[test]
fn while_it_loads_it_is_live_and_not_ready_and_can_be_stopped() {
    let Loading { process, url, .. } = &mut Loading::start(&[]);
    let statuses = ["health/live", "health/ready", "v1/info", "site.json"]
        .map(|path| request("GET", &format!("{url}/{path}"), &[], b"").0);
    assert_eq!(statuses, [200, 503, 503, 200]);
    let refusal = answer(begin_post(url, "/v1/detect", 1000));
    assert!(refusal.starts_with("HTTP/1.1 503") && refusal.contains("retry-after: "), "{refusal}");
    terminate(process);
    assert!(process.0.wait().unwrap().success());
}

#[test]
fn a_full_queue_refuses_before_the_body_and_a_caller_who_goes_frees_a_place() {
    let (server, scene) =
        (Server::with(&["--max-waiting", "1", "--max-body", "8", "--client-timeout", "120"]), scene());
    let [mut first, second] = [(); 2].map(|()| begin_post(&server.url, "/v1/plan", scene.len()));
    wait_for_metric(&server, PLANS, 2.0);
    let refusal = answer(begin_post(&server.url, "/v1/plan", scene.len()));
    assert!(refusal.starts_with("HTTP/1.1 429") && refusal.contains("retry-after: ") && refusal.contains("overloaded"));
    // This client sends all of a body before it reads, and must still hear why it was refused.
    assert_eq!([7 << 20, 9 << 20].map(|bytes| server.post("/v1/plan", &vec![b' '; bytes]).0), [429, 413]);
    assert_eq!(server.post("/v1/detect", &cat()).0, 200);

    drop(second);
    wait_for_metric(&server, PLANS, 1.0);
    first.write_all(&scene).unwrap();
    assert!(answer(first).contains(r#""verdict":"#));
    assert_eq!(metric(&server, r#"leeway_requests_total{route="/v1/plan",status="429"}"#), 2.0);
}

#[test]
fn slow_callers_are_timed_out_and_large_ones_share_a_cap() {
    let server = Server::with(&["--client-timeout", "1"]);
    let mut silent = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    silent.write_all(b"GET /health").unwrap();
    let mut trickling = begin_post(&server.url, "/v1/plan", 1000);
    trickling.write_all(b"{").unwrap();
    assert!(answer(trickling).starts_with("HTTP/1.1 408") && !answer(silent).contains("200"));
    wait_for_metric(&server, PLANS, 0.0);

    let (server, nearly_all) = (Server::with(&["--max-body", "1", "--client-timeout", "120"]), vec![b' '; 1_000_000]);
    let mut held = [(); 4].map(|()| begin_post(&server.url, "/v1/plan", nearly_all.len() + 1));
    held.iter_mut().for_each(|stream| stream.write_all(&nearly_all).unwrap());
    wait_for_metric(&server, "leeway_upload_bytes", 4e6);
    assert_eq!(server.post("/v1/plan", &nearly_all[..400_000]).0, 429);
    assert_eq!(server.post("/v1/plan", &scene()).0, 200);
    drop(held);
    assert!(eventually(|| server.post("/v1/plan", &nearly_all).0 == 422));
}

#[test]
fn sigterm_lets_what_was_taken_finish_and_the_log_has_ids_and_no_content() {
    let (scratch, cat) = (Scratch::new(), cat());
    let log = std::fs::File::create(scratch.path("log")).unwrap();
    let (process, url) = Process::start(command().args(["serve", "--port", "0"]).stderr(log), "Leeway is at ");
    let mut server = Server { url, process };
    let (_, found) = server.post_form("/v1/detect?keep=0.5", &[("image", &cat)]);
    let rejected = items(&found["detections"]).iter().filter(|it| it["keep"] == false).count() as f64;
    let share = metric(&server, r#"leeway_rejected_share{model="detr",profile="built-in"}"#);
    assert!(rejected > 0.0 && share == rejected / items(&found["detections"]).len() as f64, "{share}");
    let id_of = |sent: &str| {
        let answer = response("GET", &format!("{}/v1/info?private=words", server.url), &[("x-request-id", sent)], b"");
        answer.headers()["x-request-id"].to_str().unwrap().to_owned()
    };
    assert!(id_of("from-the-proxy") == "from-the-proxy" && id_of("not plain\"").len() == 36);

    let mut taken = [(); 3].map(|()| begin_post(&server.url, "/v1/detect", cat.len()));
    wait_for_metric(&server, r#"leeway_queue_length{queue="networks"}"#, 3.0);
    terminate(&server.process);
    assert!(eventually(|| TcpStream::connect(server.url.trim_start_matches("http://")).is_err()));
    taken.iter_mut().for_each(|stream| stream.write_all(&cat).unwrap());
    assert!(taken.map(answer).iter().all(|it| it.starts_with("HTTP/1.1 200") && it.contains(r#""label":"cat""#)));
    assert!(server.process.0.wait().unwrap().success());

    let log = std::fs::read_to_string(scratch.path("log")).unwrap();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["request_id"] == "from-the-proxy" && line["status"] == 400), "{log}");
    assert_eq!(lines.iter().filter(|line| line["route"] == "/v1/detect" && line["status"] == 200).count(), 4);
    assert!(["image.bin", "words", "\"cat\""].iter().all(|content| !log.contains(content)), "{log}");
}

#[test]
fn a_log_that_nobody_reads_stops_no_request() {
    let (process, url) =
        Process::start(command().args(["serve", "--port", "0"]).stderr(Stdio::piped()), "Leeway is at ");
    let mut server = Server { url, process };
    assert!((0..1000).all(|_| server.get("/none", &[]).0 == 404));
    drop(server.process.0.stderr.take());
    assert!((0..10).all(|_| server.get("/v1/info", &[]).0 == 200));
}
