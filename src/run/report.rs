//! Collects a run's diagnostics: each once, and none that is allowed.

use crdgen_base::diagnostic::{Diagnostic, DiagnosticExt, Severity};
use crdgen_base::{Error, ErrorExt};

use super::unit::ConfiguredTarget;
use crate::settings::Settings;

#[derive(Default)]
pub(super) struct Report(Vec<Diagnostic>);

impl From<Vec<Diagnostic>> for Report {
    fn from(judged: Vec<Diagnostic>) -> Self {
        Self(judged)
    }
}

impl Report {
    pub fn extend(
        &mut self,
        diagnostics: impl IntoIterator<Item = Diagnostic>,
        unit: &ConfiguredTarget,
    ) {
        self.judge(diagnostics, &unit.settings);
    }

    pub fn judge(
        &mut self,
        diagnostics: impl IntoIterator<Item = Diagnostic>,
        settings: &Settings,
    ) {
        self.0.extend(diagnostics.into_iter().filter_map(|found| settings.judge(found)));
    }

    /// Takes in the faults of a step that failed.
    pub fn take(&mut self, outcome: Result<(), Error>, unit: &ConfiguredTarget) {
        self.extend(outcome.err().iter().flat_map(|error| error.diagnostics().to_vec()), unit);
    }

    #[cfg(feature = "docs")]
    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    #[cfg(feature = "yaml")]
    pub fn retain(&mut self, keep: impl FnMut(&Diagnostic) -> bool) {
        self.0.retain(keep);
    }

    #[cfg(feature = "yaml")]
    pub fn has(&self, code: crdgen_base::diagnostic::Code) -> bool {
        self.0.iter().any(|found| found.code() == code)
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }

    /// The warnings and notes in the order of the source, or the error if any is worse.
    pub fn into_warnings(mut self) -> Result<Vec<Diagnostic>, Error> {
        self.0.sort_by_cached_key(|found| {
            (found.severity() != Severity::Note, found.span().is_none(), found.identity())
        });
        self.0.dedup_by_key(|found| found.identity());
        if self.has_errors() { Err(Error::new(self.0)) } else { Ok(self.0) }
    }
}
