//! `crdgen sample`.

use std::path::PathBuf;

use crate::{Artifact, Generator};
use clap::Args;

use crate::cli::report::{Failure, Reporting};
use crate::cli::source::{Build, With};

#[derive(Args)]
pub struct Sample {
    /// Take only these kinds [default: all]
    #[arg(value_name = "KIND[.GROUP]")]
    kinds: Vec<String>,
    /// Rust source, or CRD files [default: .]
    #[arg(long, value_name = "PATH")]
    api: Vec<PathBuf>,
    /// Add the optional fields; those that exclude each other are in comments
    #[arg(long)]
    full: bool,
    /// A folder for a file a kind, a `.yaml` file, or `-`
    #[arg(long, short, value_name = "DIR|FILE|-", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    build: Build,
}

impl Sample {
    pub fn run(self, reporting: &Reporting) -> Result<(), Failure> {
        let generator = (self.build.configure(reporting.generator()))
            .with(self.api, Generator::path)
            .with(self.kinds, Generator::kind)
            .with(self.full.then_some(true), Generator::full_samples)
            .output_of(Artifact::Samples, self.output);
        reporting.deliver(&generator.samples()?, false)
    }
}
