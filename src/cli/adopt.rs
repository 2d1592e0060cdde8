//! `crdgen init` and `crdgen verify`.

use std::path::{Path, PathBuf};

use crate::commands::adopt::{InitMode, init, read_printed};
use crate::commands::verify::{Findings, verify};
use crate::pipeline::on_large_stack;
use crate::source::project_around;
use crate::{Generator, Severity};
use clap::Args;

use crate::cli::report::{Failure, Reporting, print};
use crate::cli::source::{Source, With};

#[derive(Args)]
pub struct Init {
    /// The crate or the workspace that has the kinds [default: the one that this folder is in]
    path: Option<PathBuf>,
    /// Show the settings, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Never have cargo download a dependency's source
    #[arg(long)]
    offline: bool,
}

#[derive(Args)]
pub struct Verify {
    /// A workspace, a crate, a folder or a `.rs` file [default: this project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The CRDs that your binary prints, in YAML or JSON
    #[arg(long, value_name = "FILE|-")]
    from: PathBuf,
    #[command(flatten)]
    source: Source,
}

impl Init {
    pub fn run(self, reporting: &Reporting) -> Result<(), Failure> {
        let generator =
            reporting.lasting_generator().with(self.offline.then_some(true), Generator::offline);
        let mode = if self.dry_run { InitMode::DryRun } else { InitMode::Write };
        let path = self.path.unwrap_or_else(|| project_around(Path::new(".")));
        deliver(&on_large_stack(|| init(&generator, &path, mode))?, reporting)
    }
}

impl Verify {
    pub fn run(self, reporting: &Reporting) -> Result<(), Failure> {
        let generator =
            self.source.configure(reporting.generator()).with(self.paths, Generator::path);
        deliver(&on_large_stack(|| verify(&generator, read_printed(&self.from)?))?, reporting)
    }
}

fn deliver(findings: &Findings, reporting: &Reporting) -> Result<(), Failure> {
    reporting.show(&findings.diagnostics);
    print(&findings.text)?;
    let has_failed = findings.diagnostics.iter().any(|found| found.severity() == Severity::Error);
    if has_failed { Err(Failure::Reported) } else { Ok(()) }
}
