//! What a default must not leak or lose.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use crate::hub::{Answer, MockHub};
use crate::simulated::Simulated;
use crate::support::{Process, Ran, Scratch, Server, command, json_file, leeway, own, response};
use crate::toy::{NAMES, network, picture, yolov8};

const PAGE: &str = "https://page.test";

fn toy(scratch: &Scratch) -> String {
    scratch.write("own.onnx", network([0, 38, 24], vec![yolov8()], &[NAMES]))
}

/// The status of a request with this head.
fn status(server: &Server, head: &str) -> u16 {
    let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    write!(stream, "GET {head}\r\n\r\n").unwrap();
    BufReader::new(stream).lines().next().unwrap().unwrap().split(' ').nth(1).unwrap().parse().unwrap()
}

#[test]
fn a_forwarded_request_needs_a_key_or_public() {
    let scratch = Scratch::new();
    let model = toy(&scratch);
    let origins = format!("{PAGE},https://proxy.test,http://localhost:5173");
    for (flags, expected) in [(&[][..], 403), (&["--public"], 200), (&["--api-key", "sesame"], 200)] {
        let server = Server::with(&[&["--model", &model, "--allow-origin", &origins], flags].concat());
        let host = server.url.replace("http://", "Host: ");
        let marks = ["Forwarded: for=192.0.2.1", "X-Forwarded-Proto: https", "X-Real-IP: 192.0.2.1", "Via: 1.1 proxy"];
        let forwarded = marks.map(|mark| format!("HTTP/1.1\r\n{host}\r\n{mark}")).into_iter().chain([
            "HTTP/1.1\r\nHost: proxy.test".into(),
            "HTTP/1.1\r\nHost: localhost".into(),
            format!("HTTP/1.0\r\n{host}\r\nConnection: close"),
        ]);
        for rest in forwarded {
            let ask = |path: &str| status(&server, &format!("{path} {rest}\r\nAuthorization: Bearer sesame"));
            assert_eq!(["/v1/info", "/metrics", "/worked/model.json"].map(ask), [expected; 3], "{flags:?} {rest}");
            assert_eq!(["/health/live", "/health/ready", "/leeway/leeway.js"].map(ask), [200; 3], "{flags:?} {rest}");
        }
        for origin in [PAGE, "http://localhost:5173"] {
            assert_eq!(server.get("/v1/info", &[("origin", origin), ("authorization", "Bearer sesame")]).0, 200);
        }
    }

    let plain = Server::with(&["--model", &model]);
    let (code, refusal) = plain.get("/v1/info", &[("x-forwarded-for", "192.0.2.1")]);
    assert!(code == 403 && refusal["error"].as_str().unwrap().contains("--public"), "{refusal}");
    let ask = |rest: &str| status(&plain, &format!("/v1/info HTTP/1.0\r\nHost: localhost{rest}"));
    assert_eq!(["\r\nConnection: close", ""].map(ask), [403, 200]);
}

/// A command that must download from this hub, through no proxy unless one is added.
fn fetching(scratch: &Scratch, hub: &str) -> Command {
    let mut detect = command();
    detect.args(["detect", &own("static/samples/cat.jpg"), "--cache", &scratch.path("cache")]);
    detect.env_clear().env("HF_ENDPOINT", hub).env("HF_HOME", scratch.path("none"));
    detect
}

#[test]
fn no_help_or_error_shows_a_password() {
    let scratch = Scratch::new();
    let url = MockHub::start(b"junk", &[Answer::File]).url;
    let with_password = url.replace("://", "://me:s3cret@");
    let mut help = command();
    help.args(["serve", "--help"]).env("HF_ENDPOINT", &with_password).env("LEEWAY_API_KEY", "s3cret");
    for (ran, says) in [
        (Ran::of(&mut help), "HF_ENDPOINT"),
        (Ran::of(&mut fetching(&scratch, &with_password)), "is not the pinned file"),
        (Ran::of(&mut fetching(&scratch, &with_password.replace("s3cret", "s3cret x"))), "percent-encoded"),
        (Ran::of(fetching(&scratch, &url).env("ALL_PROXY", with_password.replace("http", "ftp"))), "ALL_PROXY is not"),
        (leeway(&["export", &scratch.path("site"), "--api", &with_password]), "with no key"),
        (leeway(&["serve", "--allow-origin", &with_password]), "an origin"),
    ] {
        let shown = ran.out + &ran.err;
        assert!(shown.contains(says) && !shown.contains("s3cret"), "{shown}");
    }
}

#[test]
fn a_download_goes_through_a_socks_proxy() {
    let (scratch, [proxy, hub]) = (Scratch::new(), [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()));
    let [proxy_address, hub_address] = [&proxy, &hub].map(|listener| listener.local_addr().unwrap());
    // Closed, so that a download that passed by the proxy would fail.
    drop(hub);
    let asked = std::thread::spawn(move || {
        let (mut stream, mut greeting, mut request) = (proxy.accept().unwrap().0, [0; 2], [0; 10]);
        stream.read_exact(&mut greeting).unwrap();
        stream.read_exact(&mut vec![0; greeting[1].into()]).unwrap();
        stream.write_all(&[5, 0]).unwrap();
        stream.read_exact(&mut request).unwrap();
        stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
        BufReader::new(&stream).lines().map(Result::unwrap).find(String::is_empty);
        stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\njunk").unwrap();
        u16::from_be_bytes([request[8], request[9]])
    });
    let mut detect = fetching(&scratch, &format!("http://{hub_address}"));
    Ran::of(detect.env("ALL_PROXY", format!("socks5://{proxy_address}"))).refused(1, "it has 4 bytes");
    assert_eq!(asked.join().unwrap(), hub_address.port());
}

/// A pipe whose reader has gone.
fn closed() -> std::io::PipeWriter {
    std::io::pipe().unwrap().1
}

#[test]
fn a_closed_standard_error_or_output_loses_no_work() {
    let (scratch, data) = (Scratch::new(), Simulated::new(100, 1));
    let labels = scratch.write("labels.json", data.labels.to_string());
    let (results, profile) = (scratch.write("results.json", data.results.to_string()), scratch.path("profile.json"));
    let run = |arguments: &[&str]| command().args(arguments).stdout(closed()).stderr(closed()).status().unwrap().code();
    assert_eq!(run(&["calibrate", "--labels", &labels, "--detections", &results, "--out", &profile]), Some(0));
    assert!(json_file(&profile)["leeway_profile"].is_number());
    assert_eq!(run(&["filter", "--detections", &results, "--profile", &profile]), Some(0));
    assert_eq!(run(&["filter", "--detections", &scratch.path("missing.json"), "--profile", &profile]), Some(1));
}

#[test]
fn a_server_whose_standard_output_is_closed_serves() {
    let scratch = Scratch::new();
    let mut serve = command();
    serve.args(["serve", "--port", "0", "--model", &toy(&scratch)]).stdout(closed()).stderr(Stdio::piped());
    let mut server = Process(serve.spawn().unwrap());
    let first = BufReader::new(server.0.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    let address = serde_json::from_str::<serde_json::Value>(&first).unwrap()["address"].take();
    let url = format!("http://{}/v1/info", address.as_str().unwrap());
    let is_ready = || response("GET", &url, &[], b"").status() == 200;
    assert!(crate::support::eventually(is_ready) && is_ready() && server.0.try_wait().unwrap().is_none());
}

#[test]
fn a_name_forges_no_line_of_the_log() {
    let scratch = Scratch::new();
    let forged = "\u{1b}[2J\r\n INFO forged\u{2028}";
    picture(&scratch, "in/good.png", 204, 0);
    scratch.write(&format!("in/bad{forged}.jpg"), "x");
    for model in [toy(&scratch), scratch.path(&format!("missing{forged}.onnx"))] {
        let log = leeway(&["detect", &scratch.path("in"), "--model", &model]).err;
        assert!(log.contains("INFO forged") && !log.contains(['\u{1b}', '\r', '\u{2028}']), "{log:?}");
        assert!(!log.lines().any(|line| line.trim().starts_with("INFO forged")), "{log:?}");
    }
}
