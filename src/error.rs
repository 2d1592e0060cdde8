//! Why a run failed.

use std::fmt;

use crate::diagnostic::{Code, Diagnostic};

/// All the faults of one run, with its warnings.
///
/// `Debug` gives the same report as `Display`, so `main` may return it.
///
/// ```
/// let error = crdgen::Generator::new().path("examples/operator").kind("Greting").generate().unwrap_err();
/// let fault = &error.diagnostics()[0];
/// assert_eq!((fault.code(), fault.help()), (crdgen::Code::NoKinds, Some("did you mean `Greeting`?")));
/// ```
#[derive(Clone)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
    diff: String,
}

impl Error {
    pub(crate) fn new(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics, diff: String::new() }
    }

    #[cfg(feature = "yaml")]
    pub(crate) fn map(self, amend: impl FnMut(Diagnostic) -> Diagnostic) -> Self {
        Self { diagnostics: self.diagnostics.into_iter().map(amend).collect(), ..self }
    }

    pub(crate) fn with_diff(self, diff: String) -> Self {
        Self { diff, ..self }
    }

    /// The errors, and the warnings and notes that came with them.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// After a failed check, the unified diff from the files on disk to the right ones.
    pub fn diff(&self) -> Option<&str> {
        Some(self.diff.as_str()).filter(|diff| !diff.is_empty())
    }

    /// 2 for wrong usage or I/O, else 1.
    pub fn exit_code(&self) -> u8 {
        let is_outside = |fault: &Diagnostic| matches!(fault.code(), Code::Usage | Code::Io);
        if self.diagnostics.iter().any(is_outside) { 2 } else { 1 }
    }
}

impl From<Diagnostic> for Error {
    fn from(fault: Diagnostic) -> Self {
        Self::new(vec![fault])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reports: Vec<String> = self.diagnostics.iter().map(ToString::to_string).collect();
        f.write_str(&reports.join("\n\n"))?;
        self.diff()
            .map_or(Ok(()), |diff| write!(f, "\n\n{}", crate::printable_lines(diff.trim_end())))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // It follows the `Error: ` that the runtime prints.
        write!(f, "crdgen failed\n\n{self}")
    }
}

impl std::error::Error for Error {}
