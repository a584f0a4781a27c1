//! The `leeway` binary.

/// The networks allocate and free tens of megabytes a layer, which the system's allocator hands back to the kernel
/// each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    leeway::cli::main()
}
