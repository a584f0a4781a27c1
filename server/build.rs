//! Tells Cargo that the binary embeds `static/`.

fn main() {
    println!("cargo::rerun-if-changed=static");
}
