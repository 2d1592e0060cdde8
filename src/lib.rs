//! Generates Kubernetes CRDs from Rust API types, without compiling them.
//!
//! From an xtask:
//!
//! ```
//! # fn main() -> Result<(), crdgen::Error> {
//! let generator = crdgen::Generator::new().path("examples/operator");
//! let output = generator.output("examples/operator/crds").generate()?;
//! for warning in output.warnings() {
//!     eprintln!("{warning}");
//! }
//! output.check() // or `write()`
//! # }
//! ```
//!
//! From a `build.rs`:
//!
//! ```no_run
//! fn main() -> Result<(), crdgen::Error> {
//!     crdgen::Generator::from_build_script()?.generate()?.write()
//! }
//! ```
//!
//! Both also follow `[package.metadata.crdgen]` and `[workspace.metadata.crdgen]`.
//!
//! With `default-features = false` there is no more than that. The features `cel`, `yaml`, `docs`
//! and `schemars` add the checks of CEL rules, all that reads manifests, the API reference, and `schema_for`.

mod artifact;
mod build_script;
mod check;
mod diagnostic;
#[cfg(feature = "yaml")]
mod diff;
mod error;
mod generator;
mod input;
#[cfg(feature = "yaml")]
pub mod krm;
mod limits;
mod manifest;
#[cfg(feature = "yaml")]
mod markdown;
mod model;
mod output;
mod paths;
#[cfg(feature = "docs")]
mod reference;
mod run;
mod schema;
mod settings;
mod source;
#[cfg(feature = "yaml")]
mod yaml;

pub use artifact::Artifact;
pub use diagnostic::{Code, Diagnostic, Location, Severity};
#[doc(hidden)]
pub use diagnostic::{printable, printable_lines};
#[cfg(feature = "yaml")]
pub use diff::{Change, Changes, Verdict};
pub use error::Error;
pub use generator::Generator;
pub use output::{Format, Output};
