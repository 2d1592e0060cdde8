//! Diagnostics and their fixes, as the protocol has them.

use std::path::Path;

use crdgen_base::diagnostic::{DiagnosticExt, Span};
use gen_lsp_types::{
    self as protocol, CodeAction, CodeActionKind, DiagnosticRelatedInformation, DiagnosticSeverity,
    Location, LogMessageParams, MessageType, Range, TextEdit, Uri, WorkspaceEdit,
};

use super::position::{self, Cursor};
use crate::cli::formats;
use crate::{Diagnostic, Severity};

pub fn as_protocol(diagnostic: &Diagnostic, uri_of: &dyn Fn(&Path) -> Uri) -> protocol::Diagnostic {
    let related = |(span, label): &(Span, String)| DiagnosticRelatedInformation {
        location: Location {
            uri: uri_of(&span.visible_file().path),
            range: position::of_span(span),
        },
        message: label.clone(),
    };
    protocol::Diagnostic {
        range: diagnostic.span().map(position::of_span).unwrap_or_default(),
        severity: Some(match diagnostic.severity() {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            _ => DiagnosticSeverity::Information,
        }),
        code: Some(diagnostic.code().name().to_owned().into()),
        source: Some("crdgen".into()),
        message: formats::whole_text(diagnostic).into(),
        related_information: Some(diagnostic.related_spans().iter().map(related).collect()),
        ..Default::default()
    }
}

pub fn as_log_message(diagnostic: &Diagnostic) -> LogMessageParams {
    let kind = match diagnostic.severity() {
        Severity::Error => MessageType::Error,
        Severity::Warning => MessageType::Warning,
        _ => MessageType::Info,
    };
    LogMessageParams { kind, message: diagnostic.to_string() }
}

/// `None` unless the diagnostic has a fix on one of the `asked` lines of `text`.
pub fn quick_fix(
    diagnostic: &Diagnostic,
    text: &str,
    asked: Range,
    uri_of: &dyn Fn(&Path) -> Uri,
) -> Option<CodeAction> {
    let fix = diagnostic.fix()?;
    let range = position::of_span(&fix.span);
    // The diagnostic may be of an older text.
    let cursor = Cursor::new(text, range.start);
    let is_current = cursor.line[cursor.column..].starts_with(fix.span.text());
    if !is_current || !(asked.start.line..=asked.end.line).contains(&range.start.line) {
        return None;
    }

    let edits = vec![TextEdit { range, new_text: fix.text.clone() }];
    let changes = Some([(uri_of(&fix.span.file.path), edits)].into());
    Some(CodeAction {
        title: format!("Change to `{}`", fix.text),
        kind: Some(CodeActionKind::QuickFix),
        is_preferred: Some(true),
        diagnostics: Some(vec![as_protocol(diagnostic, uri_of)]),
        edit: Some(WorkspaceEdit { changes, ..Default::default() }),
        ..Default::default()
    })
}
