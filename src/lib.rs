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
//! With `default-features = false` there is no more than that. The features `cel`, `yaml`, `docs`,
//! `validate` and `schemars` add the checks of CEL rules, all that reads manifests, the API reference,
//! the validation of objects, and `schema_for`.

mod build_script;
#[cfg(feature = "cli")]
mod cli;
mod commands;
mod generator;
#[cfg(feature = "yaml")]
pub mod krm;
mod manifest;
mod model;
mod output;
mod pipeline;
mod pool;
#[cfg(feature = "docs")]
mod reference;
mod schema;
mod settings;
mod source;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use commands::permissions::{Permission, Permissions};
#[cfg(feature = "validate")]
pub use commands::validate::{Stored, Validator};
pub use crdgen_base::{Code, Diagnostic, Error, Location, Severity};
#[cfg(feature = "yaml")]
pub use crdgen_check::diff::{Change, Changes, Verdict};
pub use generator::Generator;
pub use output::Output;
pub use settings::{Artifact, Format};
