//! Chooses the kinds that an output gets, before any schema is built.

mod foreign_kinds;
mod left_out;
mod report;
mod search;
mod selection;
mod verdict;

#[cfg(feature = "cli")]
pub(crate) use foreign_kinds::domain;
#[cfg(feature = "cli")]
pub(crate) use left_out::listed;
pub(crate) use report::{NoKinds, report_selections};
pub(crate) use selection::{Owner, SelectedKind, SelectedVersion, Selection, select};
pub(crate) use verdict::{FoundKind, Verdict, is_named};
