//! One run: from paths and settings to an [`Output`], or to a report.

mod crew;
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
mod origins;
#[cfg(feature = "yaml")]
mod overrides;
mod read;
mod report;
mod selection;
mod standalone;
mod unit;

use std::rc::Rc;

use crate::diagnostic::{Code, Diagnostic};
use crate::output::Plan;
use crate::source::Files;
use crate::{Error, Generator, Output};
#[cfg(feature = "docs")]
pub(crate) use docs::docs;
use read::{Purpose, Read};
#[cfg(feature = "yaml")]
pub(crate) use {diff::diff, diff::diff_from, lint::lint};

/// syn and the schema passes recurse once for each level of nesting, within limits of their own.
const STACK_BYTES: usize = 256 << 20;

pub(crate) fn generate(generator: &Generator) -> Result<Output, Error> {
    on_large_stack(|| {
        let files = Rc::new(Files::default());
        let batches = unit::batches(generator, &files)?;
        let Read { crds, groups, mut report } =
            read::read(generator, &batches, &files, Purpose::Write);
        let units = || batches.iter().flat_map(|batch| &batch.units);
        let mut plan =
            Plan::new(generator, &files, units().map(|unit| unit.name.clone()).collect());
        for (made, unit) in crds {
            report.take(plan.add(&made.names, made.manifest, &unit.name, &unit.settings), unit);
        }
        for group in groups {
            report.take(
                plan.add_all(group.artifact, group.objects, &group.origins, &group.unit.settings),
                group.unit,
            );
        }
        #[cfg(feature = "docs")]
        if units().any(|unit| unit.settings.makes(crate::Artifact::Docs)) && !report.has_errors() {
            let read = read::read(generator, &batches, &files, Purpose::Document);
            docs::add_pages(
                &mut plan,
                &Vec::from_iter(read.crds.into_iter().filter_map(load::Loaded::of)),
            );
            report.append(read.report);
        }
        plan.finish(report.into_warnings()?)
    })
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
