//! Diagnostics for programs: JSON, one line each, GitHub's workflow commands, and SARIF.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::{Diagnostic, Location, Severity};
use crdgen_base::diagnostic::printable;
use crdgen_base::diagnostic::{DiagnosticExt, Span};
use crdgen_base::paths::canonical;
use crdgen_base::paths::with_slashes;
use serde_json::{Value, json};

use crate::cli::uri;

fn locate(span: &Span) -> Location {
    span.locate_in_line().0
}

/// The message with its notes and its help, a line each.
pub fn whole_text(diagnostic: &Diagnostic) -> String {
    let notes = diagnostic.notes().map(|note| format!("note: {note}"));
    let field = diagnostic.field().map(|field| format!("note: at `{field}`"));
    let help = diagnostic.help().map(|help| format!("help: {help}"));
    let lines = [diagnostic.message().to_owned()].into_iter().chain(notes).chain(field).chain(help);
    Vec::from_iter(lines.map(|line| printable(&line))).join("\n")
}

pub fn json(diagnostic: &Diagnostic) -> Value {
    let related = diagnostic
        .related_spans()
        .iter()
        .map(|(span, label)| json!({ "location": span.to_json(), "label": label }));
    let mut entry = json!({
        "severity": diagnostic.severity().to_string(),
        "code": diagnostic.code().name(),
        "message": diagnostic.message(),
        "location": diagnostic.span().map(Span::to_json),
        "field": diagnostic.field(),
        "crd_path": diagnostic.crd_path(),
        "related": related.collect::<Value>(),
        "notes": diagnostic.notes().collect::<Value>(),
        "help": diagnostic.help(),
        "rendered": diagnostic.to_string(),
    });
    if diagnostic.objects().len() > 0 {
        entry["objects"] = diagnostic.objects().collect();
    }
    entry
}

/// As in rustc, one with no place starts with its level.
pub fn short(diagnostic: &Diagnostic) -> String {
    let place = diagnostic.span().map(|span| format!("{}: ", locate(span))).unwrap_or_default();
    let help = diagnostic.help().map(|help| format!("; {help}")).unwrap_or_default();
    printable(&format!(
        "{place}{}[{}]: {}{help}",
        diagnostic.severity(),
        diagnostic.code(),
        diagnostic.message()
    ))
}

/// A path from the root of the current repository, or else from the current folder.
/// One that lies outside stays whole.
fn in_repository(path: &Path) -> PathBuf {
    let (here, path) = (canonical(Path::new(".")), canonical(path));
    let root = crdgen_base::boundary::repository_of(&here).unwrap_or(&here);
    path.strip_prefix(root).map_or_else(|_| path.clone(), Path::to_owned)
}

pub fn github(diagnostic: &Diagnostic) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(&printable(text)).replace(':', "%3A").replace(',', "%2C");
    let place =
        diagnostic.span().map(locate).map(|Location { path, line, column, length, .. }| {
            let file = property(&with_slashes(&in_repository(&path)));
            format!("file={file},line={line},col={column},endColumn={},", column + length)
        });
    let command = match diagnostic.severity() {
        Severity::Error => "error",
        Severity::Warning => "warning",
        _ => "notice",
    };
    let (place, code) = (place.unwrap_or_default(), diagnostic.code());
    format!("::{command} {place}title={code}::{}", data(&whole_text(diagnostic)))
}

pub fn sarif(diagnostics: &[Diagnostic]) -> Value {
    let location = |span: &Span| {
        let at = locate(span);
        let region = json!({ "startLine": at.line, "startColumn": at.column, "endColumn": at.column + at.length });
        json!({ "physicalLocation": { "artifactLocation": { "uri": uri::of(&in_repository(&at.path)) }, "region": region } })
    };
    // Braces would stand for arguments, and brackets for links.
    let message = |text: &str| {
        let escaped = text.replace('{', "{{").replace('}', "}}").replace("](", "\\](");
        json!({ "text": escaped })
    };
    let result = |diagnostic: &Diagnostic| {
        let related = diagnostic.related_spans().iter().enumerate().map(|(id, (span, label))| {
            let mut related = location(span);
            (related["id"], related["message"]) = (id.into(), message(label));
            related
        });
        json!({
            "ruleId": diagnostic.code().name(),
            "level": diagnostic.severity().to_string(),
            "message": message(&whole_text(diagnostic)),
            "locations": Value::from_iter(diagnostic.span().map(location)),
            "relatedLocations": Value::from_iter(related),
        })
    };
    let codes = BTreeMap::from_iter(
        diagnostics.iter().map(|found| (found.code().name(), found.code().summary())),
    );
    let rules = codes
        .into_iter()
        .map(|(id, summary)| json!({ "id": id, "shortDescription": { "text": summary } }));
    let driver = json!({ "name": "crdgen", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules) });
    // GitHub refuses a whole log in which one result has no location.
    let (placed, others): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|it| it.span().is_some());
    let notification = |diagnostic: &&Diagnostic| {
        json!({
            "associatedRule": { "id": diagnostic.code().name() },
            "level": diagnostic.severity().to_string(),
            "message": message(&whole_text(diagnostic)),
        })
    };
    let invocation = json!({
        "executionSuccessful": !others.iter().any(|it| it.is_error()),
        "toolExecutionNotifications": Value::from_iter(others.iter().map(notification)),
    });
    let run = json!({
        "tool": { "driver": driver },
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": Value::from_iter(placed.into_iter().map(result)),
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    })
}
