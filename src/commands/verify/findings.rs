//! The result of `init` and of `verify`.

use crdgen_base::diagnostic::Diagnostic;

/// What a command has to say. It has failed if any diagnostic is an error.
pub struct Findings {
    /// For standard error.
    pub diagnostics: Vec<Diagnostic>,
    /// For standard output.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub text: String,
}
