//! What every part of [crdgen](https://docs.rs/crdgen) stands on: diagnostics, limits on input,
//! and the only code that reads and writes users' files.
//!
//! Nothing here knows Rust source or YAML. Depend on `crdgen`, which exports what is stable.

#[doc(hidden)]
pub mod boundary;
#[doc(hidden)]
pub mod diagnostic;
mod error;
#[doc(hidden)]
pub mod input;
#[doc(hidden)]
pub mod labels;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod markdown;
#[doc(hidden)]
pub mod names;
#[doc(hidden)]
pub mod paths;
#[doc(hidden)]
pub mod plan;
mod secrets;
mod step;

pub use diagnostic::{Code, Diagnostic, Location, Severity};
pub use error::Error;
#[doc(hidden)]
pub use {error::ErrorExt, step::Step};

/// The cores beside the one that the caller runs on.
#[doc(hidden)]
pub fn spare_cores() -> usize {
    // Each query reads the process's control group.
    static SPARE: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *SPARE.get_or_init(|| std::thread::available_parallelism().map_or(0, |cores| cores.get() - 1))
}
