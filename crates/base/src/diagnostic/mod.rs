//! Faults and warnings. They are collected, never thrown, so one run reports them all.

mod allow;
mod build;
mod code;
mod render;
mod span;

use std::sync::Arc;

pub use allow::Allow;
#[doc(hidden)]
pub use build::DiagnosticExt;
pub use code::Code;
pub use render::{Colour, printable, printable_lines};
pub use span::{Location, SourceFile, Span, shown};

/// How grave a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// Something was done that you may want to know of.
    Note,
    /// The output is sound, but perhaps not what you meant.
    Warning,
    /// Nothing is written.
    Error,
}

/// One fault or warning. `Display` gives it as rustc would.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    code: Code,
    severity: Severity,
    message: String,
    span: Option<Span>,
    related: Vec<(Span, String)>,
    notes: Vec<String>,
    help: Option<String>,
    field: Option<String>,
    /// What `--allow` can name, where that is no field.
    subject: Option<String>,
    crd_path: Option<String>,
    fix: Option<Fix>,
    objects: Vec<Arc<str>>,
}

/// New text for a part of one line.
#[derive(Clone, Debug)]
pub struct Fix {
    pub span: Span,
    pub text: String,
}

impl Diagnostic {
    /// What it is about.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// How grave it is.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The cause, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The remedy.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// Further facts, such as the types in a cycle.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.0.notes.iter().map(String::as_str)
    }

    /// The source at fault.
    pub fn location(&self) -> Option<Location> {
        self.0.span.as_ref().map(Span::locate)
    }

    /// Other source that has a part in it, each with a label.
    pub fn related(&self) -> impl Iterator<Item = (Location, &str)> {
        self.0.related.iter().map(|(span, label)| (span.locate(), label.as_str()))
    }

    /// The field of the object that it concerns, such as `spec.ports[*].name`.
    pub fn field(&self) -> Option<&str> {
        self.0.field.as_deref()
    }

    /// For a finding about a CRD, its place there as the API server would spell it.
    pub fn crd_path(&self) -> Option<&str> {
        self.0.crd_path.as_deref()
    }

    /// All the stored objects that it is about, each as `namespace/name`.
    pub fn objects(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.objects.iter().map(|name| &**name)
    }
}
