//! `crdgen docs`.

use std::path::PathBuf;

use crate::{Artifact, Generator};
use clap::Args;

use crate::cli::report::{Failure, Reporting};
use crate::cli::source::{Source, With};

#[derive(Args)]
pub struct Docs {
    /// Rust source, or CRD files [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A `.md` file, a folder for a page a kind, or `-` [default: the setting, else standard output]
    #[arg(long, short, value_name = "DIR|FILE|-")]
    output: Option<PathBuf>,
    /// Write nothing; print a diff and exit 1 if the output is not up to date
    #[arg(long)]
    check: bool,
    /// Delete the pages of kinds that are gone
    #[arg(long, conflicts_with = "kind")]
    prune: bool,
    #[command(flatten)]
    source: Source,
}

impl Docs {
    pub fn run(self, reporting: &Reporting) -> Result<(), Failure> {
        let generator = (self.source.configure(reporting.generator()))
            .with(self.paths, Generator::path)
            .with(self.prune.then_some(true), Generator::prune);
        reporting.deliver(
            &generator
                .with(self.output, |generator, path| generator.output_of(Artifact::Docs, path))
                .docs()?,
            self.check,
        )
    }
}
