//! The server's start, a first request at a new size, and its memory after many sizes.

use std::collections::BTreeSet;
use std::io::Cursor;

use image::ImageFormat;
use leeway_shared::gate::decode::detr::input_size;

use crate::photos::photo;
use crate::support::{Server, skipped};
use crate::table::{Goal, median, rounded, row, time, timed};

const SIZES: u32 = 200;
/// Every so many sizes are sent twice.
const REPEATED: usize = 10;

pub fn run() {
    let start = || Server::with(&["--device", "cpu"]);
    // This start fetches the weights if need be.
    let server = start();
    let seconds = median((0..3).map(|_| {
        let mut other = None;
        timed(|| other = Some(start()))
    }));
    row("The server is ready, with DETR and the parts model", &time(seconds), "", seconds, " s", Goal::AtMost(3.0));

    let sizes = (0..SIZES).map(|step| if step % 2 == 0 { [480 + 3 * step, 480] } else { [480, 480 + 3 * step] });
    assert_eq!(sizes.clone().map(input_size).collect::<BTreeSet<_>>().len(), SIZES as usize);
    let mut pairs = Vec::new();
    for (index, size) in sizes.enumerate() {
        let mut jpeg = Cursor::new(Vec::new());
        photo(index, size).write_to(&mut jpeg, ImageFormat::Jpeg).unwrap();
        let send = || timed(|| assert_eq!(server.post("/v1/detect", jpeg.get_ref()).0, 200));
        let first = send();
        pairs.extend((index % REPEATED == 0).then(|| (first, send())));
    }
    let (first, again) = pairs.into_iter().max_by(|a, b| (a.0 - a.1).total_cmp(&(b.0 - b.1))).unwrap();
    let case = format!("A first request at a new size, and its repeat: the worst of {}", SIZES as usize / REPEATED);
    row(&case, &time(first), &time(again), first - again, " s more", Goal::AtMost(1.5));

    let Some(peak) = peak_gigabytes(&server).or_else(|| skipped("Linux's /proc")) else { return };
    let case = format!("The server's peak memory, through {SIZES} sizes of DETR's input");
    row(&case, &format!("{} GB", rounded(peak)), "", peak, " GB", Goal::AtMost(2.0));
}

fn peak_gigabytes(server: &Server) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.0.id())).ok()?;
    Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e9)
}
