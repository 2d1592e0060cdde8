//! One run: from paths and settings to an [`Output`], or to a report.

#[cfg(feature = "cli")]
pub(crate) mod adopt;
mod assembly;
mod catalog;
mod chart_names;
mod commands;
#[cfg(feature = "yaml")]
mod diff;
#[cfg(feature = "docs")]
mod docs;
#[cfg(feature = "cli")]
pub mod editor;
mod find;
mod generate;
#[cfg(feature = "yaml")]
mod git;
#[cfg(feature = "validate")]
mod json_schemas;
mod left_out;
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
mod passes;
mod read;
mod report;
mod review;
mod selection;
mod shards;
mod stubs;
mod survey;
mod unit;
#[cfg(feature = "validate")]
pub(crate) mod validate;
mod versions;
mod workers;

use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::limits::STACK_BYTES;
#[cfg(feature = "docs")]
use docs::docs;
#[cfg(feature = "yaml")]
use {diff::diff, diff::diff_from, lint::lint};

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
