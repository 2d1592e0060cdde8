//! `crdgen lint`.

use std::path::PathBuf;

use clap::Args;
use crdgen::Generator;

use crate::report::{Failure, Reporting};
use crate::source::{Source, With};

#[derive(Args)]
pub struct Lint {
    /// Rust source, CRD YAML or JSON, a folder of either, or `-` for standard input [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    source: Source,
}

impl Lint {
    pub fn run(self, reporting: &Reporting) -> Result<(), Failure> {
        let generator = self.source.configure(reporting.generator());
        reporting.show(&generator.with(self.paths, Generator::path).lint()?);
        Ok(())
    }
}
