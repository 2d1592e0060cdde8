//! The `crdgen` command.

/// A run is mostly small allocations, on which the system's allocator spent half its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    crdgen::main()
}
