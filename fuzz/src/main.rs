//! Runs one target under libFuzzer, which `cargo xtask fuzz` starts. A target reads its input as a command would, and
//! goes on to use what it read. It may refuse, but must not panic, overflow, hang or pass the cap on memory.
#![no_main]

mod labels;
mod media;
mod numbers;
mod stored;

use std::alloc::System;
use std::path::Path;
use std::sync::LazyLock;

use cap::Cap;

/// Without a sanitizer, libFuzzer doesn't see memory that is reserved and never touched.
#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, 512 << 20);

/// `None` if the input was refused.
type Target = fn(&[u8]) -> Option<()>;

/// Each has a folder of that name in `fuzz/seeds`.
const TARGETS: [(&str, Target); 15] = [
    ("coco", labels::coco),
    ("results", labels::results),
    ("rows", labels::rows),
    ("voc", labels::voc),
    ("yaml", labels::yaml),
    ("picture", media::picture),
    ("depth", media::depth),
    ("onnx", media::onnx),
    ("urdf", media::urdf),
    ("query", media::query),
    ("profile", stored::profile),
    ("parts", stored::parts),
    ("scene", stored::scene),
    ("plan", stored::plan),
    ("robot", stored::robot),
];

/// The one that `--target=NAME` names. A seed that it refuses would leave all but its first lines untried.
static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let named = |(name, _): &(&str, Target)| std::env::args().any(|flag| flag == format!("--target={name}"));
    let (name, target) = TARGETS.into_iter().find(named).expect("--target=NAME, a folder of fuzz/seeds");
    for seed in Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds").join(name).read_dir().expect("seeds").flatten() {
        let bytes = std::fs::read(seed.path()).expect("a file");
        assert!(target(&bytes).is_some(), "the seed {} is refused", seed.path().display());
    }
    target
});

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&TARGET), |bytes: &[u8]| {
    TARGET(bytes);
});

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], length: usize, most: usize, seed: u32| {
    let changed = seed.is_multiple_of(3).then(|| numbers::with_one_changed(&buffer[..length], seed / 3)).flatten();
    let Some(changed) = changed.filter(|it| it.len() <= most) else {
        return libfuzzer_sys::fuzzer_mutate(buffer, length, most);
    };
    buffer[..changed.len()].copy_from_slice(&changed);
    changed.len()
});
