//! Collects a run's diagnostics: each once, and none that is allowed.

use std::collections::HashMap;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};
use crdgen_base::{Error, ErrorExt};

use super::unit::ConfiguredTarget;
use crate::settings::Settings;

#[derive(Default)]
pub(super) struct Report {
    found: Vec<Diagnostic>,
    /// A run that ships nothing, such as a diff, must work on source that would lose data.
    pub only_warns_of_losses: bool,
}

impl From<Vec<Diagnostic>> for Report {
    fn from(judged: Vec<Diagnostic>) -> Self {
        Self { found: judged, ..Self::default() }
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
        for mut found in diagnostics {
            if self.only_warns_of_losses && found.is_loss() {
                found = found.with_severity(Severity::Warning);
            }
            self.found.extend(settings.judge(found));
        }
    }

    /// Takes in the faults of a step that failed.
    pub fn take(&mut self, outcome: Result<(), Error>, unit: &ConfiguredTarget) {
        self.extend(outcome.err().iter().flat_map(|error| error.diagnostics().to_vec()), unit);
    }

    #[cfg(feature = "yaml")]
    pub fn retain(&mut self, keep: impl FnMut(&Diagnostic) -> bool) {
        self.found.retain(keep);
    }

    #[cfg(feature = "yaml")]
    pub fn has(&self, code: Code) -> bool {
        self.found.iter().any(|found| found.code() == code)
    }

    pub fn has_errors(&self) -> bool {
        self.found.iter().any(Diagnostic::is_error)
    }

    /// The warnings and notes in the order of the source, or the error if any is worse.
    pub fn into_warnings(mut self) -> Result<Vec<Diagnostic>, Error> {
        self.found.sort_by_cached_key(|found| {
            (found.severity() != Severity::Note, found.span().is_none(), found.identity())
        });
        self.found.dedup_by_key(|found| found.identity());
        self.found = once_for_each_cause(self.found);
        if self.has_errors() { Err(Error::new(self.found)) } else { Ok(self.found) }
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
