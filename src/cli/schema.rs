//! `crdgen schema`.

use std::path::PathBuf;

use crate::{Artifact, Generator};
use clap::Args;

use crate::cli::report::{Failure, Reporting};
use crate::cli::source::{Source, With};

#[derive(Args)]
pub struct Schema {
    /// Rust source, or CRD files [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The folder for `{group}/{kind}_{version}.json` [default: the `schema-output` setting]
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Write nothing; print a diff and exit 1 if the output is not up to date
    #[arg(long)]
    check: bool,
    /// Delete the schemas of kinds and versions that are gone
    #[arg(long)]
    prune: bool,
    #[command(flatten)]
    source: Source,
}

impl Schema {
    pub fn run(self, reporting: &Reporting) -> Result<(), Failure> {
        let generator = (self.source.configure(reporting.generator()))
            .with(self.paths, Generator::path)
            .with(self.prune.then_some(true), Generator::prune)
            .with(self.output, |generator, path| generator.output_of(Artifact::Schema, path));
        reporting.deliver(&generator.json_schemas()?, self.check)
    }
}
