//! Collects a run's diagnostics: each once, and none that is allowed.

use std::collections::HashMap;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};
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

    #[cfg(feature = "yaml")]
    pub fn retain(&mut self, keep: impl FnMut(&Diagnostic) -> bool) {
        self.0.retain(keep);
    }

    #[cfg(feature = "yaml")]
    pub fn has(&self, code: Code) -> bool {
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
        self.0 = once_for_each_cause(self.0);
        if self.has_errors() { Err(Error::new(self.0)) } else { Ok(self.0) }
    }
}

/// What many fields may suffer from alike, and one step mends for all.
fn shared_cause(found: &Diagnostic) -> Option<(Code, &str)> {
    match found.code() {
        Code::MissingSource => Some((found.code(), found.notes().next()?)),
        Code::UnresolvedType => Some((found.code(), found.message())),
        _ => None,
    }
}

/// Keeps the first report of each shared cause, so that its repeats bury no other fault.
fn once_for_each_cause(all: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut counts: HashMap<(Code, &str), usize> = HashMap::new();
    for cause in all.iter().filter_map(shared_cause) {
        *counts.entry(cause).or_default() += 1;
    }
    let mut kept = Vec::new();
    for found in &all {
        match shared_cause(found).map(|cause| counts.remove(&cause)) {
            None | Some(Some(1)) => kept.push(found.clone()),
            Some(Some(count)) => {
                let places = if count == 2 { "place" } else { "places" };
                kept.push(
                    found
                        .clone()
                        .with_note(format!("the same holds in {} more {places}", count - 1)),
                );
            }
            Some(None) => {}
        }
    }
    kept
}
