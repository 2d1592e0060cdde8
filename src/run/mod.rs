//! One run: from paths and settings to an [`Output`], or to a report.

mod commands;
#[cfg(feature = "yaml")]
mod diff;
#[cfg(feature = "docs")]
mod docs;
mod find;
#[cfg(feature = "yaml")]
mod git;
#[cfg(feature = "yaml")]
mod lint;
#[cfg(feature = "yaml")]
mod load;
#[cfg(feature = "yaml")]
mod manifest_files;
mod manifest_markers;
mod origins;
#[cfg(feature = "yaml")]
mod overrides;
mod read;
mod report;
mod selection;
mod survey;
mod unit;
mod workers;

use std::rc::Rc;

use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
#[cfg(feature = "docs")]
use docs::docs;
use read::{Purpose, Read};
use report::Report;
#[cfg(feature = "yaml")]
use {diff::diff, diff::diff_from, lint::lint};

use crate::output::Layout;
use crate::settings::Settings;
use crate::source::Files;
use crate::{Artifact, Generator, Output};

/// syn and the schema passes recurse once for each level of nesting, within limits of their own.
const STACK_BYTES: usize = 256 << 20;

fn generate(generator: &Generator) -> Result<Output, Error> {
    on_large_stack(|| {
        let files = Rc::new(Files::default());
        let batches = unit::batches(generator, &files)?;
        let Read { crds, groups, sightings, mut report } =
            read::read(generator, &batches, &files, Purpose::Write);
        let units = || batches.iter().flat_map(|batch| &batch.units);
        let mut survey = survey::survey(generator, &batches, &files, sightings);
        survey.object_names = groups.iter().flat_map(manifest_markers::Group::names).collect();

        let mut layout = Layout::new(generator.invocation(), &files, survey);
        for (made, unit) in crds {
            report.take(layout.add_crd(&made.names, made.manifest, unit.origin()), unit);
        }
        // With `--kind`, the other kinds' files are no concern of the run's.
        for unit in units()
            .filter(|unit| unit.settings.makes(Artifact::Crd) && generator.settings.kinds.is_none())
        {
            report.take(layout.sweep_crds(unit.origin()), unit);
        }
        for group in groups {
            let added = layout.add_all(
                group.artifact,
                group.objects,
                group.unit.origin(),
                &group.origins,
                &group.sharing,
            );
            report.take(added, group.unit);
        }
        #[cfg(feature = "docs")]
        if units().any(|unit| unit.settings.makes(Artifact::Docs)) && !report.has_errors() {
            let read = read::read(generator, &batches, &files, Purpose::Document);
            docs::add_pages(
                &mut layout,
                &Vec::from_iter(read.crds.into_iter().filter_map(load::Loaded::of)),
            );
            report.append(read.report);
        }
        finish(layout, report, units().next().map_or(&generator.settings, |unit| &unit.settings))
    })
}

/// Holds the layout against the disk, unless the run has failed already.
fn finish(layout: Layout<'_>, report: Report, settings: &Settings) -> Result<Output, Error> {
    let mut report = Report::from(report.into_warnings()?);
    layout.finish(|notes| {
        report.judge(notes, settings);
        report.into_warnings()
    })
}

fn is_rust_file(path: &std::path::Path) -> bool {
    path.extension().is_some_and(|extension| extension == "rs")
}

fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| {
            Diagnostic::new(Code::Io, format!("cannot start a thread: {error}"))
                .with_help("raise the limit on virtual memory")
        })?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
