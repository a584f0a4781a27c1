//! The wasm bundle's size.

use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::support::bundle;

#[test]
fn the_bundle_is_under_600_kb_compressed() {
    let folder = bundle();
    let gzipped = |name: &str| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(&std::fs::read(Path::new(&folder).join(name)).unwrap()).unwrap();
        encoder.finish().unwrap().len()
    };
    let bytes = gzipped("leeway_web_bg.wasm").max(gzipped("leeway_web_fused.wasm")) + gzipped("leeway_web.js");
    assert!(bytes < 600_000, "the larger module and its JavaScript in {folder} are {bytes} bytes with gzip");
}
