//! `crdgen generate`.

use std::path::PathBuf;

use crate::{Artifact, Code, Generator};
use clap::{Args, ValueEnum};

use crate::cli::report::{Failure, Reporting};
use crate::cli::source::{Source, With};
use crate::commands::adopt::read_printed;

#[derive(Args)]
pub struct Generate {
    /// A workspace, a crate, a folder or a `.rs` file [default: this project]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A folder, a `.yaml` or `.json` file, or `-` [default: the setting, else standard output]
    #[arg(long, short, value_name = "DIR|FILE|-")]
    output: Option<PathBuf>,
    /// Read no source, and take the CRDs that your binary prints, in YAML or JSON
    #[arg(long, value_name = "FILE|-", conflicts_with_all = ["rbac", "webhook", "role_name", "depfile"])]
    from: Option<PathBuf>,
    /// Write nothing; print a diff and exit 1 if the output is not up to date
    #[arg(long, conflicts_with_all = ["depfile", "exit_code"])]
    check: bool,
    /// Write, then exit 1 if any file was created, changed or deleted, as a pre-commit hook must
    #[arg(long)]
    exit_code: bool,
    /// Update each CRD where it stands in the output's files, and keep all else there
    #[arg(long, visible_alias = "schemapatch")]
    pub in_place: bool,
    /// Delete the files that crdgen wrote for kinds that are gone
    #[arg(long, conflicts_with = "kind")]
    prune: bool,
    /// Also write the roles of `+kubebuilder:rbac` markers here
    #[arg(long, value_name = "DIR|FILE")]
    rbac: Option<PathBuf>,
    /// Add to those roles what the binaries' calls need, or just those of one binary
    #[arg(long, value_name = "BIN", num_args = 0..=1, require_equals = true, conflicts_with = "from")]
    infer_rbac: Option<Option<String>>,
    /// The name of those roles [default: manager-role]
    #[arg(long, value_name = "NAME")]
    role_name: Option<String>,
    /// Also write the configurations of `+kubebuilder:webhook` markers here
    #[arg(long, value_name = "DIR|FILE")]
    webhook: Option<PathBuf>,
    /// Also write the API reference here
    #[arg(long, value_name = "DIR|FILE")]
    docs: Option<PathBuf>,
    /// The form of the output [default: by its name, else yaml]
    #[arg(long)]
    format: Option<Format>,
    /// Name the files in a folder [default: {group}_{plural}]
    #[arg(long, value_name = "TEMPLATE")]
    file_name: Option<String>,
    /// Put this file's comments at the top of each YAML file
    #[arg(long, value_name = "FILE")]
    header_file: Option<PathBuf>,
    /// Write make rules that name every file read
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Yaml,
    Json,
}

impl Generate {
    pub fn run(self, reporting: &Reporting) -> Result<(), Failure> {
        let needs_files = self.prune || self.in_place || self.depfile.is_some();
        let format = self.format.map(|format| match format {
            Format::Yaml => crate::Format::Yaml,
            Format::Json => crate::Format::Json,
        });
        let mut generator = reporting.generator();
        if let Some(printed) = &self.from {
            generator.request.printed = read_printed(printed).map_err(crate::Error::from)?;
        }
        let output = (self.source.configure(generator))
            .with(self.paths, Generator::path)
            .with(self.output, Generator::output)
            .with(self.rbac, |generator, path| generator.output_of(Artifact::Rbac, path))
            .with(self.webhook, |generator, path| generator.output_of(Artifact::Webhook, path))
            .with(self.docs, |generator, path| generator.output_of(Artifact::Docs, path))
            .with(self.role_name, Generator::role_name)
            .with(self.infer_rbac, |generator, binary| match binary {
                Some(name) => generator.infer_rbac_from(name),
                None => generator.infer_rbac(true),
            })
            .with(format, Generator::format)
            .with(self.file_name.as_deref(), Generator::file_name)
            .with(self.header_file, Generator::header_file)
            .with(self.prune.then_some(true), Generator::prune)
            .with(self.in_place.then_some(true), Generator::in_place)
            .with(self.depfile, Generator::depfile)
            .generate()?;
        if needs_files && !self.check && output.text().is_some() {
            return Ok(output.write()?);
        }
        if self.exit_code {
            reporting.show(output.warnings());
            let changed = output.write_changes()?;
            for path in &changed {
                let verb = if path.exists() { "written" } else { "deleted" };
                reporting.note(Code::Drift, &format!("`{}` was {verb}", path.display()));
            }
            return if changed.is_empty() { Ok(()) } else { Err(Failure::Reported) };
        }
        reporting.deliver(&output, self.check)
    }
}
