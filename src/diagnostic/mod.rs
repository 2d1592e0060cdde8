//! Faults and warnings. They are collected, never thrown, so one run reports them all.

mod allow;
mod code;
mod render;
mod span;

use std::path::Path;

pub(crate) use allow::Allow;
pub use code::Code;
pub use render::{printable, printable_lines};
pub use span::Location;
pub(crate) use span::{SourceFile, Span, shown};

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
    crd_path: Option<String>,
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

    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Parts {
            code,
            severity: code.severity(),
            message: message.into(),
            span: None,
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
            field: None,
            crd_path: None,
        }))
    }

    pub(crate) fn io(verb: &str, path: &Path, error: &std::io::Error) -> Self {
        Self::new(Code::Io, format!("cannot {verb} `{}`: {error}", shown(path).display()))
    }

    pub(crate) fn walk(error: walkdir::Error) -> Self {
        let path = error.path().map(Path::to_owned).unwrap_or_default();
        let cause = error
            .into_io_error()
            .unwrap_or_else(|| std::io::Error::other("links lead round in a circle"));
        Self::io("read", &path, &cause).with_help("make it readable, or move it")
    }

    /// The fault of a file that cannot be read, as the warning that the run goes on without it.
    pub(crate) fn into_skipped(mut self) -> Self {
        (self.0.code, self.0.severity) = (Code::SkippedFile, Code::SkippedFile.severity());
        self.0.message += ", so it is skipped";
        self
    }

    pub(crate) fn at(mut self, span: &Span) -> Self {
        self.0.span = Some(span.clone());
        self
    }

    /// Gives it a place, unless it has one.
    pub(crate) fn or_at(mut self, span: Option<&Span>) -> Self {
        self.0.span = self.0.span.or_else(|| span.cloned());
        self
    }

    pub(crate) fn also(mut self, span: &Span, label: impl Into<String>) -> Self {
        if self.0.span.as_ref() != Some(span) {
            self.0.related.push((span.clone(), label.into()));
        }
        self
    }

    pub(crate) fn span(&self) -> Option<&Span> {
        self.0.span.as_ref()
    }

    pub(crate) fn with_message(mut self, message: String) -> Self {
        self.0.message = message;
        self
    }

    pub(crate) fn with_note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub(crate) fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    pub(crate) fn in_field(mut self, field: &str) -> Self {
        self.0.field = (!field.is_empty()).then(|| field.to_owned());
        self
    }

    pub(crate) fn in_crd(mut self, path: String) -> Self {
        self.0.crd_path = Some(path);
        self
    }

    pub(crate) fn is_error(&self) -> bool {
        self.0.severity == Severity::Error
    }

    /// What makes two reports the same one, as when two fields share a faulty type.
    pub(crate) fn identity(&self) -> impl Ord + use<> {
        let place = self.0.span.as_ref().map(Span::visible);
        (place.map(|span| (span.file.path.clone(), span.range.start)), self.0.message.clone())
    }
}
