//! `crdgen validate`.

use std::path::PathBuf;

use crate::Generator;
use clap::Args;

use crate::cli::report::{Failure, Reporting};
use crate::cli::source::{Source, With};

#[derive(Args)]
pub struct Validate {
    /// YAML, JSON or Markdown, a folder of such files, or `-` for standard input [default: .]
    #[arg(value_name = "FILE|DIR|-")]
    objects: Vec<PathBuf>,
    /// Rust source, or CRD files [default: .]
    #[arg(long, value_name = "PATH")]
    api: Vec<PathBuf>,
    /// The stored objects; one that is among them counts as an update
    #[arg(long, value_name = "FILE")]
    old: Vec<PathBuf>,
    /// Take the objects as a dump of a cluster, and say what the API does to each
    #[arg(long, conflicts_with = "old", requires = "objects")]
    stored: bool,
    /// Give the verdict of `kubectl apply --server-side`, and not that of a create
    #[arg(long, conflicts_with = "stored")]
    server_side: bool,
    #[command(flatten)]
    source: Source,
}

impl Validate {
    pub fn run(self, reporting: &Reporting) -> Result<(), Failure> {
        let generator =
            self.source.configure(reporting.generator()).with(self.api, Generator::path);
        let objects = if self.objects.is_empty() { vec![".".into()] } else { self.objects };
        let validator = generator.validator_for(objects.iter())?.server_side(self.server_side);
        reporting.show(&match self.stored {
            true => validator.stored(&objects)?,
            false => validator.files(&objects, &self.old)?,
        });
        // The end of the process frees it at once.
        std::mem::forget(validator);
        Ok(())
    }
}
