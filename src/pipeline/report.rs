//! Collects a run's diagnostics: each once, and none that is allowed.

use std::cell::RefCell;
use std::collections::HashMap;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};
use crdgen_base::{Error, ErrorExt};

use super::config::PackageConfig;
use crate::settings::Settings;

#[derive(Default)]
pub(crate) struct Report {
    /// Lazy stages add to it in turns.
    found: RefCell<Vec<Diagnostic>>,
    only_warns_of_losses: bool,
}

impl From<Vec<Diagnostic>> for Report {
    fn from(judged: Vec<Diagnostic>) -> Self {
        Self { found: judged.into(), ..Self::default() }
    }
}

impl Report {
    /// A run that ships nothing, such as a diff, must work on source that would lose data.
    pub fn that_only_warns_of_losses() -> Self {
        Self { only_warns_of_losses: true, ..Self::default() }
    }

    pub fn extend(
        &self,
        diagnostics: impl IntoIterator<Item = Diagnostic>,
        package: &PackageConfig,
    ) {
        self.extend_under(diagnostics, &package.settings);
    }

    pub fn extend_under(
        &self,
        diagnostics: impl IntoIterator<Item = Diagnostic>,
        settings: &Settings,
    ) {
        for mut found in diagnostics {
            if self.only_warns_of_losses && found.is_loss() {
                found = found.with_severity(Severity::Warning);
            }
            self.found.borrow_mut().extend(settings.apply_lint_levels(found));
        }
    }

    /// Takes in the faults of a step that failed.
    pub fn take(&self, outcome: Result<(), Error>, package: &PackageConfig) {
        self.extend(outcome.err().iter().flat_map(|error| error.diagnostics().to_vec()), package);
    }

    #[cfg(feature = "yaml")]
    pub fn retain(&self, keep: impl FnMut(&Diagnostic) -> bool) {
        self.found.borrow_mut().retain(keep);
    }

    #[cfg(feature = "yaml")]
    pub fn has(&self, code: Code) -> bool {
        self.found.borrow().iter().any(|found| found.code() == code)
    }

    pub fn has_errors(&self) -> bool {
        self.found.borrow().iter().any(Diagnostic::is_error)
    }

    /// The warnings and notes in the order of the source, or the error if any is worse.
    pub fn into_warnings(self) -> Result<Vec<Diagnostic>, Error> {
        let mut all = self.found.into_inner();
        all.sort_by_cached_key(|found| {
            (found.severity() != Severity::Note, found.span().is_none(), found.identity())
        });
        all.dedup_by_key(|found| found.identity());
        let all = once_for_each_cause(all);
        if all.iter().any(Diagnostic::is_error) { Err(Error::new(all)) } else { Ok(all) }
    }
}

/// What many fields may suffer from alike, and one step fixes for all.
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
