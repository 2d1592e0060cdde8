//! Moving a project to crdgen: `init`, `verify` and `generate --from`.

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

use std::rc::Rc;

use crdgen_base::Error;
use crdgen_base::diagnostic::Diagnostic;

pub(crate) use init::init;
pub(crate) use printed::read as read_printed;
pub(crate) use verify::verify;

use crate::Generator;
use crate::pipeline::api::{Loading, load_source};
use crate::pipeline::{PackageConfig, configure};
use crate::source::Files;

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

/// The CRDs that the source gives under a generator's settings.
fn trial(generator: &Generator, files: &Rc<Files>) -> Result<Loading, Error> {
    let config = configure(&generator.request, files)?;
    Ok(load_source(&config, files, PackageConfig::schema_options))
}
