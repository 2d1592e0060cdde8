//! `crdgen diff`.

use std::path::PathBuf;

use crate::{Code, Generator};
use clap::{Args, ValueEnum};
use crdgen_check::diff::ChangesExt;

use crate::cli::report::{Failure, MessageFormat, Reporting, print};
use crate::cli::source::{Source, With};

#[derive(Args)]
#[command(
    override_usage = "crdgen diff [OPTIONS] OLD NEW\n       crdgen diff [OPTIONS] --base GIT_REF [PATH]..."
)]
pub struct Diff {
    /// Each side is Rust source, or CRD files
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take the old side from this git revision; `main...` is the merge base with main [default PATH: .]
    #[arg(long, value_name = "GIT_REF")]
    base: Option<String>,
    /// The form of the report [default: text, or json with `--message-format json`]
    #[arg(long)]
    format: Option<Format>,
    /// Also fail on a new enum value, a new `nullable`, a removed pattern and a changed description
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    #[value(alias = "md")]
    Markdown,
    Json,
}

impl Diff {
    pub fn run(self, reporting: &Reporting) -> Result<(), Failure> {
        let generator = self
            .source
            .configure(reporting.generator())
            .with(self.strict.then_some(true), Generator::strict_diff);
        let changes = match (&self.base, &self.paths[..]) {
            (Some(revision), paths) => {
                generator.with(paths, Generator::path).diff_from(revision)?
            }
            (None, [old, new]) => {
                generator.clone().path(new).diff(&generator.path(old).deny_warnings(false))?
            }
            _ => {
                return Err(Failure::Command(
                    Code::Usage,
                    "a diff needs two sides".into(),
                    "give OLD and NEW, or `--base GIT_REF`".into(),
                ));
            }
        };
        reporting.show(changes.warnings());
        let implied = match reporting.message_format {
            MessageFormat::Human => Format::Text,
            MessageFormat::Json => Format::Json,
            // These put each finding at its line, and a break is one.
            MessageFormat::Short | MessageFormat::Github | MessageFormat::Sarif => {
                reporting.show(&changes.breaks());
                Format::Text
            }
        };
        print(&match self.format.unwrap_or(implied) {
            Format::Text => changes.render(reporting.colour(&std::io::stdout())),
            Format::Markdown => changes.to_markdown(),
            Format::Json => changes.to_json(),
        })?;
        if changes.is_breaking() { Err(Failure::Reported) } else { Ok(()) }
    }
}
