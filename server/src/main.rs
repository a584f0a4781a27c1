//! The `leeway` binary.

fn main() {}
