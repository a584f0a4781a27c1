//! Downloads, against a hub on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread::JoinHandle;

use leeway_engine::files::sha256;
use leeway_engine::model::weights::{Pinned, WeightSource};

use crate::support::{Ran, Scratch, command, leeway, own};

/// Answers one request with each body in turn, always promising `length` bytes. Ends with the paths that were asked for.
pub fn hub(length: usize, bodies: Vec<&'static [u8]>) -> (String, JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let answer = move |body: &[u8]| {
        let mut stream = listener.accept().unwrap().0;
        let head: Vec<String> =
            BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        stream
            .write_all(
                &[format!("HTTP/1.1 200 OK\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n").as_bytes(), body]
                    .concat(),
            )
            .unwrap();
        head[0].split(' ').nth(1).unwrap().to_owned()
    };
    (url, std::thread::spawn(move || bodies.into_iter().map(answer).collect()))
}

#[test]
fn only_a_verified_file_lands_and_a_damaged_one_is_fetched_again() {
    let (scratch, hash) = (Scratch::new(), sha256(b"weights"));
    let pinned = Pinned { id: "owner/name", revision: "abc", sha256: &hash, bytes: 7 };
    let (endpoint, asked) = hub(7, vec![b"weighty", b"wei", b"weights", b"weights"]);
    let source = WeightSource::Hub { endpoint: endpoint.into(), cache: scratch.path("").into() };
    assert!(format!("{:#}", source.read(&pinned).unwrap_err()).contains("SHA-256"));
    assert!(source.read(&pinned).is_err());
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 0);
    assert_eq!(source.read(&pinned).unwrap(), b"weights");
    scratch.write("owner/name/model.safetensors", b"weighty");
    assert_eq!(source.read(&pinned).unwrap(), b"weights");
    assert_eq!(asked.join().unwrap(), ["/owner/name/resolve/abc/model.safetensors"; 4]);
    assert_eq!(source.read(&pinned).unwrap(), b"weights", "the hub has closed, so this is from the cache");
    assert_eq!(WeightSource::Folder(scratch.path("").into()).read(&pinned).unwrap(), b"weights");
}

#[test]
fn the_binary_honours_hf_endpoint_and_an_offline_folder() {
    let (scratch, photo, (endpoint, asked)) = (Scratch::new(), own("static/samples/cat.jpg"), hub(4, vec![b"junk"]));
    let mut detect = command();
    detect
        .args(["detect", &photo])
        .env("HF_ENDPOINT", endpoint)
        .env("LEEWAY_CACHE", scratch.path(""))
        .env_remove("LEEWAY_WEIGHTS");
    Ran::of(&mut detect).refused(1, "not the pinned file");
    assert!(asked.join().unwrap()[0].starts_with("/facebook/detr-resnet-50/resolve/1d5f47bd"));
    leeway(&["detect", &photo, "--weights", &scratch.path("")]).refused(1, "facebook/detr-resnet-50/model.safetensors");
}

#[test]
fn two_first_starts_share_one_cache() {
    let (scratch, hash) = (Scratch::new(), sha256(b"weights"));
    let (pinned, both_asked) = (
        Pinned { id: "owner/name", revision: "abc", sha256: &hash, bytes: 7 },
        TcpListener::bind("127.0.0.1:0").unwrap(),
    );
    let source = WeightSource::Hub {
        endpoint: format!("http://{}", both_asked.local_addr().unwrap()).into(),
        cache: scratch.path("").into(),
    };
    std::thread::scope(|scope| {
        let starts = [(); 2].map(|()| scope.spawn(|| source.read(&pinned).unwrap()));
        for mut stream in [(); 2].map(|()| both_asked.accept().unwrap().0) {
            BufReader::new(&stream).lines().map(Result::unwrap).find(String::is_empty);
            stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nweights").unwrap();
        }
        assert!(starts.into_iter().all(|start| start.join().unwrap() == b"weights"));
    });
    assert_eq!(std::fs::read_dir(scratch.path("owner/name")).unwrap().count(), 1);
    assert_eq!(WeightSource::Folder(scratch.path("").into()).read(&pinned).unwrap(), b"weights");
}
