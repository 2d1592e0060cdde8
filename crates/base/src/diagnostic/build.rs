//! Builds a diagnostic, a part at a time.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::render::{Colour, Rendered};
use super::{Code, Diagnostic, Fix, Parts, Severity, Span, shown};

/// A file, and a rank in it.
type Place = (PathBuf, (usize, usize));

/// How crdgen's crates make a diagnostic. `crdgen` does not export it, so users do not come to rely on it.
#[doc(hidden)]
pub trait DiagnosticExt {
    fn new(code: Code, message: impl Into<String>) -> Self;
    fn io(verb: &str, path: &Path, error: &std::io::Error) -> Self;
    fn walk(error: walkdir::Error) -> Self;
    /// The fault of a file that cannot be read, as the warning that the run goes on without it.
    fn into_skipped(self) -> Self;
    fn at(self, span: &Span) -> Self;
    /// Gives it a place, unless it has one.
    fn or_at(self, span: Option<&Span>) -> Self;
    fn also(self, span: &Span, label: impl Into<String>) -> Self;
    fn span(&self) -> Option<&Span>;
    fn related_spans(&self) -> &[(Span, String)];
    /// Adds a change to the source that is certain to be what the author meant.
    fn with_fix(self, fix: Fix) -> Self;
    fn fix(&self) -> Option<&Fix>;
    /// Gives it another code, and that code's severity.
    fn with_code(self, code: Code) -> Self;
    fn with_message(self, message: String) -> Self;
    fn with_note(self, note: impl Into<String>) -> Self;
    fn with_help(self, help: impl Into<String>) -> Self;
    /// Gives it this help, unless its fault is one that only its own help fixes.
    fn or_help(self, help: impl Into<String>) -> Self;
    fn with_severity(self, severity: Severity) -> Self;
    fn in_field(self, field: &str) -> Self;
    fn about(self, subject: &str) -> Self;
    fn in_crd(self, path: String) -> Self;
    fn of_objects(self, names: Vec<Arc<str>>) -> Self;
    fn is_error(&self) -> bool;
    /// Whether it is an error only for a run that ships the CRD.
    fn is_loss(&self) -> bool;
    fn render(&self, colour: Colour) -> String;
    /// What makes two reports the same one, as when two fields share a faulty type.
    fn identity(&self) -> (Option<Place>, String);
}

impl DiagnosticExt for Diagnostic {
    fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Parts {
            code,
            severity: code.severity(),
            message: message.into(),
            span: None,
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
            field: None,
            subject: None,
            crd_path: None,
            fix: None,
            objects: Vec::new(),
        }))
    }

    fn io(verb: &str, path: &Path, error: &std::io::Error) -> Self {
        Self::new(Code::Io, format!("cannot {verb} `{}`: {error}", shown(path).display()))
    }

    fn walk(error: walkdir::Error) -> Self {
        let path = error.path().map(Path::to_owned).unwrap_or_default();
        let cause = error
            .into_io_error()
            .unwrap_or_else(|| std::io::Error::other("links lead round in a circle"));
        Self::io("read", &path, &cause).with_help("make it readable, or move it")
    }

    fn into_skipped(mut self) -> Self {
        self.0.message += ", so it is skipped";
        self.with_code(Code::SkippedFile)
    }

    fn at(mut self, span: &Span) -> Self {
        self.0.span = Some(span.clone());
        self
    }

    fn or_at(mut self, span: Option<&Span>) -> Self {
        self.0.span = self.0.span.or_else(|| span.cloned());
        self
    }

    fn also(mut self, span: &Span, label: impl Into<String>) -> Self {
        if self.0.span.as_ref() != Some(span) {
            self.0.related.push((span.clone(), label.into()));
        }
        self
    }

    fn span(&self) -> Option<&Span> {
        self.0.span.as_ref()
    }

    fn related_spans(&self) -> &[(Span, String)] {
        &self.0.related
    }

    fn with_fix(mut self, fix: Fix) -> Self {
        self.0.fix = Some(fix);
        self
    }

    fn fix(&self) -> Option<&Fix> {
        self.0.fix.as_ref()
    }

    fn with_code(mut self, code: Code) -> Self {
        (self.0.code, self.0.severity) = (code, code.severity());
        self
    }

    fn with_message(mut self, message: String) -> Self {
        self.0.message = message;
        self
    }

    fn with_note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    fn or_help(self, help: impl Into<String>) -> Self {
        if self.0.code == Code::Outside { self } else { self.with_help(help) }
    }

    fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    fn in_field(mut self, field: &str) -> Self {
        self.0.field = (!field.is_empty()).then(|| field.to_owned());
        self
    }

    fn about(mut self, subject: &str) -> Self {
        self.0.subject = Some(subject.to_owned());
        self
    }

    fn in_crd(mut self, path: String) -> Self {
        self.0.crd_path = Some(path);
        self
    }

    fn render(&self, colour: Colour) -> String {
        Rendered { diagnostic: self, colour }.to_string()
    }

    fn of_objects(mut self, names: Vec<Arc<str>>) -> Self {
        self.0.objects = names;
        self
    }

    fn is_error(&self) -> bool {
        self.0.severity == Severity::Error
    }

    fn is_loss(&self) -> bool {
        self.is_error() && self.0.code.is_of_loss()
    }

    fn identity(&self) -> (Option<Place>, String) {
        let place = self.0.span.as_ref().map(Span::visible);
        (place.map(|span| (span.file.path.clone(), span.rank())), self.0.message.clone())
    }
}
