//! The wasm bundle's size.

use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::support::bundle;

#[test]
fn each_view_needs_no_more_of_the_bundle_than_its_cap() {
    let folder = bundle();
    let gzipped = |name: &&str| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(&std::fs::read(Path::new(&folder).join(name)).unwrap()).unwrap();
        encoder.finish().unwrap().len()
    };
    for (worker, max_bytes) in [
        (&[][..], 260_000),
        (&["planner.js", "fitter.js", "viewer.js", "viewer_bg.wasm", "planner_bg.wasm"], 1_080_000),
        (&["planner.js", "fitter.js", "viewer.js", "viewer_bg.wasm", "planner_fused.wasm"], 1_080_000),
        (&["fitter.js", "fitter_bg.wasm"], 1_020_000),
    ] {
        let bytes: usize = ["page.js", "page_bg.wasm"].iter().chain(worker).map(gzipped).sum();
        assert!(bytes < max_bytes, "the page and {worker:?} in {folder} are {bytes} bytes with gzip");
    }
}
