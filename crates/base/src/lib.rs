//! What every part of [crdgen](https://docs.rs/crdgen) stands on: diagnostics, limits on input,
//! and the only code that reads and writes users' files.
//!
//! Nothing here parses Rust source or YAML. Depend on `crdgen`, which exports what is stable.

#[doc(hidden)]
pub mod boundary;
#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod documents;
mod error;
#[doc(hidden)]
pub mod go;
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
