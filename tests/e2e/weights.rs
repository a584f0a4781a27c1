//! Downloads, against a hub on loopback.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use leeway_engine::files::sha256;
use leeway_engine::model::download::{Patience, Token};
use leeway_engine::model::hub::Hub;
use leeway_engine::model::weights::{DINOV2, Pinned, WeightSource};

use crate::hub::Answer::{Cut, Drop, File, FromStart, Head, Silence, Stall};
use crate::hub::{MockHub, fetching};
use crate::support::{Ran, Scratch, eventually, leeway, own, source};

const WEIGHTS: &[u8] = b"the weights";
static HASH: LazyLock<String> = LazyLock::new(|| sha256(WEIGHTS));

fn pinned() -> Pinned<'static> {
    Pinned { id: "owner/name", revision: "abc", sha256: &HASH, bytes: WEIGHTS.len() as u64 }
}

fn client(hub: &MockHub, cache: &Scratch) -> Hub {
    let patience = Patience { pause: Duration::from_millis(1), ..Patience::default() };
    Hub { patience, ..Hub::new(hub.url.clone().into(), cache.path("").into()) }
}

fn read(hub: Hub) -> Result<Vec<u8>, String> {
    WeightSource::Hub(hub).read(&pinned()).map_err(|why| format!("{why:#}"))
}

/// The names of the files in the model's folder.
fn kept(cache: &Scratch) -> Vec<String> {
    let entries = std::fs::read_dir(cache.path("owner/name")).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn only_a_verified_file_lands_and_a_damaged_one_is_fetched_again() {
    let cache = Scratch::new();
    for (wrong, cause) in [(&b"the weighty"[..], "SHA-256"), (b"junk", "it has 4 bytes")] {
        assert!(read(client(&MockHub::start(wrong, &[File]), &cache)).unwrap_err().contains(cause));
        assert!(kept(&cache).is_empty());
    }
    let hub = MockHub::start(WEIGHTS, &[File; 2]);
    assert_eq!(read(client(&hub, &cache)).unwrap(), WEIGHTS);
    cache.write("owner/name/model.safetensors", b"the weighty");
    assert_eq!(read(client(&hub, &cache)).unwrap(), WEIGHTS);
    assert!(hub.asked().iter().all(|head| head.starts_with("get /owner/name/resolve/abc/model.safetensors ")));
    assert_eq!(read(client(&hub, &cache)).unwrap(), WEIGHTS, "the hub has closed, so this is from the cache");
    assert_eq!(WeightSource::Folder(cache.path("").into()).read(&pinned()).unwrap(), WEIGHTS);
}

#[test]
fn a_hub_that_refuses_cuts_and_stalls_still_gives_a_whole_file() {
    let refusal = Head("429 Too Many Requests\r\nRetry-After: 1");
    let answers = [Silence, refusal, Drop, Cut(2), Head("503 Service Unavailable"), Stall(3), Cut(0), Cut(1), File];
    let (hub, cache, start) = (MockHub::start(WEIGHTS, &answers), Scratch::new(), Instant::now());
    let mut client = client(&hub, &cache);
    client.patience.silence = Duration::from_secs(1);
    assert_eq!(read(client).unwrap(), WEIGHTS);
    assert!(start.elapsed() >= Duration::from_secs(3), "two silences, and the pause that the hub asked for");
    assert_eq!(hub.starts(), [0, 0, 0, 0, 2, 2, 5, 5, 6]);
    assert_eq!(kept(&cache), ["model.safetensors"]);
}

#[test]
fn a_hub_that_cannot_resume_is_read_from_the_start() {
    let answers = [Cut(5), FromStart(7), Head("416 Range Not Satisfiable"), Cut(3), FromStart(WEIGHTS.len())];
    let hub = MockHub::start(WEIGHTS, &answers);
    assert_eq!(read(client(&hub, &Scratch::new())).unwrap(), WEIGHTS);
    assert_eq!(hub.starts(), [0, 5, 7, 0, 3]);
}

#[test]
fn a_download_gives_up_when_trying_again_cannot_help() {
    for (answer, tries, cause) in [
        (Head("404 Not Found"), 1, "404 Not Found"),
        (Head("429 Too Many Requests\r\nRetry-After: 86400"), 1, "asks to wait 86400 s"),
        (Head("502 Bad Gateway"), 6, "502 Bad Gateway"),
        (FromStart(4), 7, "cut off"),
        (Head("302 Found\r\nLocation: /again"), 11, "redirects more than"),
    ] {
        let hub = MockHub::start(WEIGHTS, &[answer; 20]);
        let why = read(client(&hub, &Scratch::new())).unwrap_err();
        assert!(why.contains(cause) && hub.asked().len() == tries, "{why} after {}", hub.asked().len());
    }
}

#[test]
fn the_next_run_goes_on_from_what_arrived_unless_that_is_wrong() {
    for (first_file, starts) in [(WEIGHTS, &[4][..]), (b"THE weights", &[4, 0])] {
        let cache = Scratch::new();
        assert!(read(client(&MockHub::start(first_file, &[Cut(4), Head("403 Forbidden")]), &cache)).is_err());
        let hub = MockHub::start(WEIGHTS, &[File; 2]);
        assert_eq!(read(client(&hub, &cache)).unwrap(), WEIGHTS);
        assert_eq!((hub.starts(), kept(&cache)), (starts.into(), vec!["model.safetensors".into()]));
    }
}

#[test]
fn a_second_start_neither_waits_for_a_stalled_one_nor_touches_its_bytes() {
    let cache = Scratch::new();
    let [slow, quick] = [&[Stall(4), File][..], &[File]].map(|answers| MockHub::start(WEIGHTS, answers));
    let started = cache.path(&format!("owner/name/{:.16}.part", *HASH));
    let mut stalled = client(&slow, &cache);
    stalled.patience.silence = Duration::from_secs(3);
    let first = std::thread::spawn(|| read(stalled));
    assert!(eventually(|| first.is_finished() || std::fs::metadata(&started).is_ok_and(|file| file.len() == 4)));
    assert_eq!(read(client(&quick, &cache)).unwrap(), WEIGHTS);
    assert_eq!(first.join().unwrap().unwrap(), WEIGHTS);
    assert!(slow.starts() == [0, 4] && quick.starts().iter().all(|&start| start == 0));
    assert_eq!(kept(&cache), ["model.safetensors"]);
}

#[test]
fn the_token_goes_to_the_hub_alone_and_a_stale_one_is_dropped() {
    let storage = MockHub::start(WEIGHTS, &[Cut(4), File]);
    let elsewhere = Head(format!("302 Found\r\nLocation: {}/signed", storage.url).leak());
    let answers = [Head("307 Temporary Redirect\r\nLocation: /moved"), elsewhere, Head("401 Unauthorized"), elsewhere];
    let (hub, cache) = (MockHub::start(WEIGHTS, &answers), Scratch::new());
    assert_eq!(read(Hub { token: Token::new("hf_s3cret\n"), ..client(&hub, &cache) }).unwrap(), WEIGHTS);
    let had_token = |head: &String| head.contains("authorization: bearer hf_s3cret");
    assert_eq!(Vec::from_iter(hub.asked().iter().map(had_token)), [true, true, true, false]);
    assert!(storage.starts() == [0, 4] && !storage.asked().concat().contains("authorization"));
}

#[test]
fn the_binary_honours_hf_endpoint_hf_token_and_an_offline_folder() {
    let (scratch, photo) = (Scratch::new(), own("static/samples/cat.jpg"));
    let hub = MockHub::start(b"junk", &[Head("503 Service Unavailable"), File]);
    let ran = Ran::of(fetching(&scratch, &hub.url).args(["detect", &photo]).env("HF_TOKEN", "hf_s3cret"));
    ran.refused(1, "not the pinned file");
    assert!(ran.err.contains("trying again") && !ran.err.contains("s3cret"), "{}", ran.err);
    let head = &hub.asked()[1];
    assert!(head.starts_with("get /facebook/detr-resnet-50/resolve/1d5f47bd") && head.contains("bearer hf_s3cret"));
    let folder = ["detect", &photo, "--weights", &scratch.path("")];
    leeway(&folder).refused(1, "facebook/detr-resnet-50/resolve/1d5f47bd");
}

#[test]
fn offline_it_asks_no_hub_and_takes_what_hugging_faces_cache_has() {
    let (scratch, hub) = (Scratch::new(), MockHub::start(b"junk", &[File]));
    let detect = ["detect", &own("static/samples/cat.jpg"), "--model", "parts", "--format", "json"];
    let offline = || Ran::of(fetching(&scratch, &hub.url).args(detect).env("HF_HUB_OFFLINE", "true"));
    let blob = format!("hf/hub/models--facebook--dinov2-small/blobs/{}", DINOV2.sha256);
    scratch.write(&blob, "damaged");
    offline().refused(1, "HF_HUB_OFFLINE forbids downloads");
    scratch.write(&blob, source().read(&DINOV2).unwrap());
    offline().json();
    assert!(WeightSource::Folder(scratch.path("leeway/weights").into()).read(&DINOV2).is_ok());

    // Without symbolic links, the file itself lies in a snapshot.
    scratch.write("plain/models--owner--name/snapshots/later/model.safetensors", WEIGHTS);
    let hugging_face_cache = Some(scratch.path("plain").into());
    assert_eq!(read(Hub { hugging_face_cache, ..client(&hub, &scratch) }).unwrap(), WEIGHTS);
    assert!(hub.asked().is_empty());
}
