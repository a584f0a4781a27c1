//! The server as a service: its clients, its guards, its load and its life.

mod clients;
mod drift;
mod life;
mod samples;
mod settings;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::support::{Server, own, response};

fn cat() -> Vec<u8> {
    std::fs::read(own("static/samples/cat.jpg")).unwrap()
}

/// A connection that has sent the head of a POST, and as yet none of its body.
fn begin_post(url: &str, path: &str, length: usize) -> TcpStream {
    let mut stream = TcpStream::connect(url.trim_start_matches("http://")).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    write!(stream, "POST {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n")
        .unwrap();
    stream
}

/// All that the server sends before it closes.
fn answer(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

/// The value of the one series that starts so; 0 if there is none. Each scrape lists the series in another order.
#[track_caller]
fn metric(server: &Server, series: &str) -> f64 {
    let text = response("GET", &format!("{}/metrics", server.url), &[], b"").into_body().read_to_string().unwrap();
    let lines = Vec::from_iter(text.lines().filter(|line| line.starts_with(series)));
    assert!(lines.len() <= 1, "several series start with {series}: {lines:#?}");
    lines.first().map_or(0.0, |line| line.rsplit(' ').next().unwrap().parse().unwrap())
}

#[track_caller]
fn wait_for_metric(server: &Server, series: &str, value: f64) {
    assert!(crate::support::eventually(|| metric(server, series) == value), "{series} is {}", metric(server, series));
}
