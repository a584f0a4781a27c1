//! The server at ten times what it can take, and two replicas behind nginx of which one is stopped.

use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use crate::support::{Process, Scratch, Server, eventually, own, request, skipped};
use crate::table::{Goal, median, row, time, timed};

const OVERLOAD_SECONDS: f64 = 120.0;
const OVERLOAD: f64 = 10.0;

fn photo() -> Vec<u8> {
    std::fs::read(own("static/samples/coffee.jpg")).unwrap()
}

pub fn run() {
    overload();
    replicas();
}

fn resident_gigabytes(server: &Server) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.0.id())).unwrap();
    status.split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap().parse::<f64>().unwrap() * 1024.0 / 1e9
}

/// Requests come on a schedule, whatever becomes of the earlier ones.
fn overload() {
    let server = Server::with(&["--device", "cpu"]);
    let photo = photo();
    let (_, right) = server.post("/v1/detect", &photo);
    let each = median((0..5).map(|_| timed(|| server.post("/v1/detect", &photo))));
    let count = (OVERLOAD * OVERLOAD_SECONDS / each) as u32;
    let began = Instant::now();
    let (replies, samples): (Vec<_>, Vec<(f64, f64)>) = scope(|scope| {
        let watcher = scope.spawn(|| {
            let sample = || {
                sleep(Duration::from_millis(100));
                (timed(|| assert_eq!(server.get("/health/ready", &[]).0, 200)), resident_gigabytes(&server))
            };
            std::iter::repeat_with(sample).take_while(|_| began.elapsed().as_secs_f64() < OVERLOAD_SECONDS).collect()
        });
        let send = |number: u32| {
            sleep(Duration::from_secs_f64(f64::from(number) * each / OVERLOAD).saturating_sub(began.elapsed()));
            scope.spawn(|| server.post("/v1/detect", &photo))
        };
        let sent: Vec<_> = (0..count).map(send).collect();
        (sent.into_iter().map(|reply| reply.join().ok()).collect(), watcher.join().unwrap())
    });
    let answered = replies.iter().flatten().filter(|reply| reply.0 == 200 && reply.1 == right).count();
    let refused = replies.iter().flatten().filter(|reply| reply.0 == 429).count();
    let case = format!("Of {count} requests at {OVERLOAD} times the capacity, those with another reply");
    let others = replies.len() - answered - refused;
    row(&case, &format!("{answered} right answers, {refused} refusals"), "", others as f64, "", Goal::AtMost(0.0));
    let slowest = samples.iter().map(|sample| sample.0).fold(0.0, f64::max);
    row(
        &format!("The slowest of {} health checks meanwhile", samples.len()),
        &time(slowest),
        "",
        slowest * 1e3,
        " ms",
        Goal::AtMost(100.0),
    );
    let quarters: Vec<f64> =
        samples.chunks(samples.len().div_ceil(4)).map(|quarter| median(quarter.iter().map(|it| it.1))).collect();
    let (first, last) = (quarters[0], quarters[3]);
    row(
        "Memory in the last 30 s, and in the first",
        &format!("{last:.3} GB"),
        &format!("{first:.3} GB"),
        last / first,
        "x",
        Goal::AtMost(1.05),
    );
}

/// With the configuration that the docs give, less its second try, which would hide a lost request.
fn replicas() {
    if Command::new("nginx").arg("-v").stderr(Stdio::null()).status().is_err() {
        return skipped("nginx on PATH").unwrap_or(());
    }
    let (scratch, mut servers, photo) = (Scratch::new(), [(); 2].map(|()| Server::with(&["--public"])), photo());
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let docs = std::fs::read_to_string(own("docs/deploy.md")).unwrap();
    let mut sites = docs
        .split("```nginx")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap()
        .replace("listen 80", &format!("listen {address}"));
    for (server, documented) in servers.iter().zip(["127.0.0.1:8081", "127.0.0.1:8082"]) {
        sites = sites.replace(documented, server.url.trim_start_matches("http://"));
    }
    sites = sites.replace("proxy_next_upstream", "#");
    let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|name| format!("{name}_temp_path {name};"));
    let http = format!("http {{ access_log off; {} {sites} }}", folders.concat());
    let settings = scratch.write("nginx.conf", format!("daemon off; master_process off; pid pid; events {{}} {http}"));
    let _nginx =
        Process(Command::new("nginx").args(["-e", "log", "-p", &scratch.path(""), "-c", &settings]).spawn().unwrap());
    assert!(eventually(|| std::net::TcpStream::connect(address).is_ok()));
    let scene = std::fs::read(own("tests/fixtures/scene.json")).unwrap();
    let is_over = AtomicBool::new(false);
    let statuses: Vec<u16> = scope(|scope| {
        let callers = (0..12).map(|caller| {
            let (route, body, is_over) =
                if caller < 4 { ("detect", &photo, &is_over) } else { ("plan?method=mpao", &scene, &is_over) };
            let send = move || {
                crate::support::response("POST", &format!("http://{address}/v1/{route}"), &[], body).status().as_u16()
            };
            scope.spawn(move || Vec::from_iter(std::iter::from_fn(|| (!is_over.load(Ordering::Relaxed)).then(send))))
        });
        let callers: Vec<_> = callers.collect();
        sleep(Duration::from_secs(8));
        assert!(servers.iter().all(|it| request("GET", &format!("{}/health/ready", it.url), &[], b"").0 == 200));
        Command::new("sh").args(["-c", &format!("kill {}", servers[0].process.0.id())]).status().unwrap();
        assert!(servers[0].process.0.wait().unwrap().success());
        sleep(Duration::from_secs(8));
        is_over.store(true, Ordering::Relaxed);
        callers.into_iter().flat_map(|caller| caller.join().unwrap()).collect()
    });
    let lost = statuses.iter().filter(|&&status| status != 200).count() as f64;
    row(
        "Requests lost when one of two replicas behind nginx gets SIGTERM",
        &format!("of {}", statuses.len()),
        "",
        lost,
        "",
        Goal::AtMost(0.0),
    );
}
