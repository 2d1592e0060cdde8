//! `crdgen permissions`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::Generator;
use crate::cli::report::{Failure, Reporting, print};
use crate::cli::source::{Build, With};

#[derive(Args)]
pub struct Permissions {
    /// A workspace or a crate [default: this project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take only this binary [default: all]
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,
    /// Report what the Roles and ClusterRoles of this file or folder lack, and what they grant needlessly
    #[arg(long, value_name = "FILE|-")]
    against: Vec<PathBuf>,
    /// The form of the list [default: text; with `--against`, none]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    build: Build,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Permissions {
    pub fn run(self, reporting: &Reporting) -> Result<(), Failure> {
        let generator = self.build.configure(reporting.generator());
        let permissions = generator
            .with(self.paths, Generator::path)
            .with(self.bin, Generator::infer_rbac_from)
            .permissions()?;
        match self.format.or(self.against.is_empty().then_some(Format::Text)) {
            Some(Format::Text) => print(&permissions.to_string())?,
            Some(Format::Json) => print(&permissions.to_json())?,
            None => {}
        }
        let warnings = match &self.against[..] {
            [] => permissions.check()?,
            roles => permissions.check_against(roles)?,
        };
        reporting.show(&warnings);
        Ok(())
    }
}
