//! Tells Cargo that the binary embeds these folders, which `include_dir!` can't do on stable Rust.

fn main() {
    println!("cargo::rerun-if-changed=static/leeway");
    println!("cargo::rerun-if-changed=static/samples");
}
