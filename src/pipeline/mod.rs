//! The stages of a run. A command calls those that it needs, in this order:
//!
//! | stage | from | to |
//! |---|---|---|
//! | [`configure`] | what the caller asked, and each `Cargo.toml` | the final settings of each package and output |
//! | [`Reader`] | Rust source | kinds and markers, each read on first use |
//! | [`manifests`] | RBAC and webhook markers, and the [`needs`] of calls | roles and webhook configurations |
//! | [`select`] | those kinds | the ones that an output gets |
//! | [`build`] | selections | each distinct CRD, once |
//! | [`apply_overrides`] | those objects | the same, edited by policies |
//! | [`check`] | CRDs | what the API server would refuse |
//! | [`lay_out`] | objects | the file that each goes in |
//! | [`plan`] | layouts, and the files on disk | an [`Output`](crate::Output) |
//!
//! No stage knows which command runs. Each adds its diagnostics to one [`Report`] and goes on, so
//! that a run reports every problem.

#[cfg(feature = "yaml")]
pub(crate) mod api;
mod build;
mod chart_names;
mod check;
mod config;
mod configure;
mod coverage;
mod crd;
#[cfg(feature = "yaml")]
mod crd_files;
#[cfg(feature = "yaml")]
mod crd_texts;
mod installs;
#[cfg(feature = "yaml")]
pub(crate) mod kustomize;
mod lay_out;
pub(crate) mod loading;
mod manifests;
mod merged;
mod needs;
mod origins;
mod overrides;
#[cfg(feature = "yaml")]
mod policies;
mod reader;
mod readings;
mod report;
mod request;
mod roles;
pub(crate) mod select;

pub(crate) use build::build;
#[cfg(feature = "yaml")]
pub(crate) use check::check;
pub(crate) use check::check_and_render;
pub(crate) use config::{Config, PackageConfig};
pub(crate) use configure::configure;
#[cfg(feature = "yaml")]
pub(crate) use crd::{Crd, Shared};
use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::limits::STACK_BYTES;
pub(crate) use installs::MarkedKinds;
pub(crate) use lay_out::{lay_out, plan};
pub(crate) use manifests::manifests;
pub(crate) use needs::needs;
#[cfg(feature = "cli")]
pub(crate) use origins::SourceOrigins;
pub(crate) use overrides::apply_overrides;
pub(crate) use reader::Reader;
pub(crate) use readings::Readings;
pub(crate) use report::Report;
pub(crate) use request::Request;
pub(crate) use select::select;

/// Types and expressions are read by recursion, to depths that a thread's usual stack cannot hold.
pub(crate) fn on_large_stack<T: Send>(
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    beside(work, || ())?.0
}

/// Does `work` on a thread of its own, with such a stack, while this one does `own_work`.
pub(crate) fn beside<T: Send, Own>(
    work: impl FnOnce() -> T + Send,
    own_work: impl FnOnce() -> Own,
) -> Result<(T, Own), Error> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| {
            Diagnostic::new(Code::Io, format!("cannot start a thread: {error}"))
                .with_help("raise the limit on virtual memory")
        })?;
        let own = own_work();
        Ok((thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), own))
    })
}
#[cfg(feature = "yaml")]
pub(crate) use self::crd_files::{manifests_naming, meant_paths};
