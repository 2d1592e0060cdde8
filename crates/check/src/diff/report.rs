//! The outcome of a diff, as data, text, Markdown and JSON.

use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{
    Code, Colour, Diagnostic, DiagnosticExt, Location, SourceFile, Span, printable,
};
use crdgen_base::markdown;
use serde_json::{Value, json};

use super::Finding;

/// What a [`Change`] means for a release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Verdict {
    /// It breaks stored objects or clients, or cannot be shown not to.
    Breaking,
    /// It is breaking, and an `allow` names it.
    Allowed,
    /// It breaks nothing.
    Safe,
}

/// One difference between two releases of a CRD.
#[derive(Clone, Debug)]
pub struct Change {
    verdict: Verdict,
    code: Code,
    crd: String,
    kind: String,
    version: String,
    field: String,
    message: String,
    old: Option<Span>,
    new: Option<Span>,
}

/// All the differences between two releases, the breaking ones first. `Display` gives the report as text.
#[derive(Clone, Debug)]
pub struct Changes {
    changes: Vec<Change>,
    warnings: Vec<Diagnostic>,
}

impl Change {
    pub(super) fn new(
        finding: Finding<'_>,
        verdict: Verdict,
        (crd, kind): (&str, &str),
        old: Option<Span>,
        new: Option<Span>,
    ) -> Self {
        let Finding { code, version, field, message, .. } = finding;
        Self {
            verdict,
            code,
            crd: crd.to_owned(),
            kind: kind.to_owned(),
            version,
            field,
            message,
            old,
            new,
        }
    }

    /// Whether it breaks anything.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Its class. A safe change has that of its breaking counterpart.
    pub fn code(&self) -> Code {
        self.code
    }

    /// The name of its CRD.
    pub fn crd(&self) -> &str {
        &self.crd
    }

    /// Its version, or `v1 to v2` where two versions of the new CRD disagree.
    pub fn version(&self) -> Option<&str> {
        Some(self.version.as_str()).filter(|text| !text.is_empty())
    }

    /// Its field, such as `spec.ports[*].name`.
    pub fn field(&self) -> Option<&str> {
        Some(self.field.as_str()).filter(|text| !text.is_empty() && *text != self.version)
    }

    /// What changed.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Its place on the new side, or on the old if it is gone.
    pub fn location(&self) -> Option<Location> {
        self.new.as_ref().or(self.old.as_ref()).map(Span::locate)
    }

    fn subject(&self) -> String {
        let field = self.field().map(|field| format!(", `{field}`"));
        format!("{} {}", self.kind, self.version).trim_end().to_owned() + &field.unwrap_or_default()
    }

    fn to_diagnostic(&self) -> Diagnostic {
        let slash = if self.field.is_empty() { "" } else { "/" };
        let allowance = format!("{}:{}{slash}{}", self.code, self.kind, self.field);
        let help =
            format!("undo it, or accept it with `--allow '{}'`", allowance.replace('\'', r"'\''"));
        let diagnostic =
            Diagnostic::new(self.code, format!("{}: {}", self.subject(), self.message))
                .or_at(self.new.as_ref().or(self.old.as_ref()))
                .with_help(help);
        match &self.old {
            Some(old) => diagnostic.also(old, "before"),
            None => diagnostic,
        }
    }
}

/// What `crdgen` needs of the changes, and does not export.
#[doc(hidden)]
pub trait ChangesExt {
    fn rename_files(&mut self, name: impl Fn(&Path) -> Option<PathBuf>);
    fn render(&self, colour: Colour) -> String;
    fn breaks(&self) -> Vec<Diagnostic>;
}

impl ChangesExt for Changes {
    fn breaks(&self) -> Vec<Diagnostic> {
        self.of(Verdict::Breaking).map(Change::to_diagnostic).collect()
    }

    fn render(&self, colour: Colour) -> String {
        let mut out = String::new();
        for change in self.of(Verdict::Breaking) {
            out += &change.to_diagnostic().render(colour);
            out += "\n\n";
        }
        for (verdict, title) in [(Verdict::Allowed, "Allowed"), (Verdict::Safe, "Safe")] {
            let line = |change: &Change| {
                printable(&format!("  {}: {}", change.subject(), change.message)) + "\n"
            };
            let lines: String = self.of(verdict).map(line).collect();
            if !lines.is_empty() {
                out += &format!("{title}:\n{lines}\n");
            }
        }
        out + &self.summary() + "\n"
    }

    fn rename_files(&mut self, name: impl Fn(&Path) -> Option<PathBuf>) {
        let mut renamed = std::collections::HashMap::new();
        for span in self.changes.iter_mut().filter_map(|change| change.old.as_mut()) {
            let Span { file, range } = span.visible();
            if let Some(path) = name(&file.path) {
                *span = Span::new(
                    renamed
                        .entry(path.clone())
                        .or_insert_with(|| SourceFile::new(path, file.text.clone())),
                    range,
                );
            }
        }
    }
}

impl Changes {
    pub(super) fn new(mut changes: Vec<Change>, warnings: Vec<Diagnostic>) -> Self {
        changes.sort_by_key(Change::verdict);
        Self { changes, warnings }
    }

    /// Each change.
    pub fn all(&self) -> &[Change] {
        &self.changes
    }

    /// Whether any change is breaking and not allowed.
    pub fn is_breaking(&self) -> bool {
        self.of(Verdict::Breaking).next().is_some()
    }

    /// The warnings from reading the new side.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    fn of(&self, verdict: Verdict) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(move |change| change.verdict == verdict)
    }

    fn summary(&self) -> String {
        let [breaking, allowed, safe] = [Verdict::Breaking, Verdict::Allowed, Verdict::Safe]
            .map(|verdict| self.of(verdict).count());
        match (self.changes.len(), allowed) {
            (0, _) => "No changes.".to_owned(),
            (_, 0) => format!("Changes: {breaking} breaking, {safe} safe."),
            _ => format!("Changes: {breaking} breaking, {allowed} allowed, {safe} safe."),
        }
    }

    /// The report for a pull request.
    pub fn to_markdown(&self) -> String {
        let mut out = format!("## API changes\n\n{}\n", self.summary());
        for (verdict, title) in [
            (Verdict::Breaking, "Breaking"),
            (Verdict::Allowed, "Allowed"),
            (Verdict::Safe, "Safe"),
        ] {
            for (index, change) in self.of(verdict).enumerate() {
                if index == 0 {
                    write!(out, "\n### {title}\n\n| Kind | Version | Field | Change | Where |\n|---|---|---|---|---|\n").ok();
                }
                let field = change.field().map(markdown::code).unwrap_or_default();
                let code = if verdict == Verdict::Safe {
                    String::new()
                } else {
                    format!(" (`{}`)", change.code)
                };
                let place = change
                    .location()
                    .map(|place| markdown::code(&place.to_string()))
                    .unwrap_or_default();
                let message = markdown::message(&change.message) + &code;
                let cells = [
                    markdown::escape(&change.kind),
                    markdown::escape(&change.version),
                    field,
                    message,
                    place,
                ];
                writeln!(out, "| {} |", cells.join(" | ")).ok();
            }
        }
        out
    }

    /// An object with a list for each verdict: `breaking`, `allowed` and `safe`.
    pub fn to_json(&self) -> String {
        let place = |span: &Option<Span>| {
            span.as_ref().map(Span::locate).map(|at| json!({ "file": at.path.to_string_lossy(), "line": at.line, "column": at.column }))
        };
        let entry = |change: &Change| {
            json!({
                "code": change.code.name(),
                "crd": change.crd,
                "kind": change.kind,
                "version": change.version(),
                "field": change.field(),
                "message": change.message,
                "old": place(&change.old),
                "new": place(&change.new),
            })
        };
        let of = |verdict| self.of(verdict).map(entry).collect::<Value>();
        format!(
            "{:#}\n",
            json!({ "breaking": of(Verdict::Breaking), "allowed": of(Verdict::Allowed), "safe": of(Verdict::Safe) })
        )
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Colour::Off))
    }
}
