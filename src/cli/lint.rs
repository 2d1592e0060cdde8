//! `crdgen lint`.

use std::path::PathBuf;

use crate::Generator;
use clap::Args;

use crate::cli::report::{Failure, Reporting};
use crate::cli::source::{Source, With};

#[derive(Args)]
pub struct Lint {
    /// Rust source, CRD YAML or JSON, a folder of either, or `-` for standard input [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Mend the misspelt markers whose right name is certain
    #[arg(long)]
    fix: bool,
    #[command(flatten)]
    source: Source,
}

impl Lint {
    pub fn run(self, reporting: &Reporting) -> Result<(), Failure> {
        let generator = self.source.configure(reporting.generator());
        let generator = generator.with(self.paths, Generator::path);
        let mut outcome = generator.lint();
        // A fixed marker may bring more of the source into view. Each round leaves fewer to fix.
        while let (true, Err(error)) = (self.fix, &outcome) {
            let fixed = crate::cli::fix::apply(error.diagnostics()).map_err(crate::Error::from)?;
            if fixed.is_empty() {
                break;
            }
            reporting.show(&reporting.generator().request.review(fixed)?);
            outcome = generator.lint();
        }
        reporting.show(&outcome?);
        Ok(())
    }
}
