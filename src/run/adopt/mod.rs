//! Moving a project to crdgen: `init`, `verify` and `generate --from`.
//!
//! Only the command uses these, so they are no part of the library's promise.

mod copies;
mod departure;
mod difference;
mod draft;
mod init;
mod left;
mod losses;
mod places;
mod printed;
mod remedy;
mod repairs;
mod roles;
mod tuning;
mod verify;

use std::path::Path;

use crdgen_base::Error;
use crdgen_base::diagnostic::Diagnostic;

use super::on_large_stack;
use crate::Generator;
use crate::generator::Reading;

/// What a command has to say. It has failed if any diagnostic is an error.
pub struct Findings {
    /// For standard error.
    pub diagnostics: Vec<Diagnostic>,
    /// For standard output.
    pub text: String,
}

/// Whether `init` writes.
#[derive(Clone, Copy, PartialEq)]
pub enum InitMode {
    /// It adds to `Cargo.toml`.
    Write,
    /// It only shows what it would add.
    DryRun,
}

impl Generator {
    /// Takes the CRDs that a program printed, from a file or `-`, in place of the source's.
    #[doc(hidden)]
    pub fn printed_crds(mut self, path: &Path) -> Result<Self, Error> {
        self.supplied.extend(printed::read(path)?);
        Ok(Self { reading: Reading::Nothing, ..self })
    }

    /// Compares the source's CRDs with those that a program printed.
    #[doc(hidden)]
    pub fn verify(&self, printed: &Path) -> Result<Findings, Error> {
        on_large_stack(|| verify::verify(self, printed))
    }

    /// Works out the settings that reproduce a project's committed CRDs.
    #[doc(hidden)]
    pub fn init(&self, path: &Path, mode: InitMode) -> Result<Findings, Error> {
        on_large_stack(|| init::init(self, path, mode))
    }
}
