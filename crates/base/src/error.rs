//! Why a run failed.

use std::fmt;

use crate::diagnostic::{Code, Diagnostic, DiagnosticExt, printable_lines};

/// All the faults of one run, with its warnings.
///
/// `Debug` gives the same report as `Display`, so `main` may return it.
#[derive(Clone)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
    diff: String,
}

impl Error {
    /// An error of your own, for a callback to return. It is reported with the code `custom`.
    ///
    /// ```
    /// # use crdgen_base as crdgen;
    /// let error = "many".parse::<u8>().map_err(crdgen::Error::custom).unwrap_err();
    /// assert_eq!(error.to_string(), "error[custom]: invalid digit found in string");
    /// ```
    pub fn custom(cause: impl fmt::Display) -> Self {
        Diagnostic::new(Code::Custom, cause.to_string()).into()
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

/// How crdgen's crates make an error. `crdgen` does not export it.
#[doc(hidden)]
pub trait ErrorExt {
    fn new(diagnostics: Vec<Diagnostic>) -> Self;
    fn map(self, amend: impl FnMut(Diagnostic) -> Diagnostic) -> Self;
    fn with_diff(self, diff: String) -> Self;
}

impl ErrorExt for Error {
    fn new(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics, diff: String::new() }
    }

    fn map(self, amend: impl FnMut(Diagnostic) -> Diagnostic) -> Self {
        Self { diagnostics: self.diagnostics.into_iter().map(amend).collect(), ..self }
    }

    fn with_diff(self, diff: String) -> Self {
        Self { diff, ..self }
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
        self.diff().map_or(Ok(()), |diff| write!(f, "\n\n{}", printable_lines(diff.trim_end())))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // It follows the `Error: ` that the runtime prints.
        write!(f, "crdgen failed\n\n{self}")
    }
}

impl std::error::Error for Error {}
