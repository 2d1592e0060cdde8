//! `crdgen validate`.

use std::path::PathBuf;

use crate::Generator;
use clap::Args;

use crate::cli::report::{Failure, Reporting};
use crate::cli::source::{Source, With};

#[derive(Args)]
pub struct Validate {
    /// YAML, JSON or Markdown, a folder of such files, or `-` for standard input
    #[arg(value_name = "FILE|DIR|-", default_value = ".")]
    objects: Vec<PathBuf>,
    /// Rust source, or CRD files [default: .]
    #[arg(long, value_name = "PATH")]
    api: Vec<PathBuf>,
    /// The stored objects; one that is among them counts as an update
    #[arg(long, value_name = "FILE")]
    old: Vec<PathBuf>,
    #[command(flatten)]
    source: Source,
}

impl Validate {
    pub fn run(self, reporting: &Reporting) -> Result<(), Failure> {
        let generator =
            self.source.configure(reporting.generator()).with(self.api, Generator::path);
        reporting.show(&generator.validator()?.files(&self.objects, &self.old)?);
        Ok(())
    }
}
