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
mod generator;
#[cfg(feature = "yaml")]
pub mod krm;
mod manifest;
mod model;
mod output;
#[cfg(feature = "docs")]
mod reference;
mod run;
mod schema;
mod settings;
mod source;

#[doc(hidden)]
pub use crdgen_base::diagnostic::{printable, printable_lines};
pub use crdgen_base::{Code, Diagnostic, Error, Location, Severity};
#[cfg(feature = "yaml")]
pub use crdgen_check::diff::{Change, Changes, Verdict};
pub use generator::Generator;
pub use output::Output;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use run::adopt::{Findings, InitMode};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use run::editor;
#[cfg(feature = "validate")]
pub use run::validate::{Stored, Validator};
pub use settings::{Artifact, Format};
