//! Tells Cargo that the binary embeds these folders, which `include_dir!` can't do on stable Rust; and sizes
//! its stack.

fn main() {
    println!("cargo::rerun-if-changed=static/leeway");
    println!("cargo::rerun-if-changed=static/samples");
    // Windows gives the main thread 1 MB, and the limits on nested files were set for the 8 MB of other systems.
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|environment| environment == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{}", 8 << 20);
    }
}
