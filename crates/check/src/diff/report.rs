//! The outcome of a diff, as data, text and JSON.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{
    Code, Colour, Diagnostic, DiagnosticExt, Location, SourceFile, Span, printable,
};
use serde_json::{Value, json};

use super::Finding;
use super::rollout::Rollout;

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

/// A part of a report.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    Breaking,
    Allowed,
    Conversions,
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
    /// The narrowest entry of `allow` that accepts it.
    allowance: String,
    rollout: Option<Rollout>,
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
        [old, new]: [Option<Span>; 2],
    ) -> Self {
        let allowance = format!("{}:{}", finding.code, finding.places(kind)[0]);
        let Finding { code, version, field, message, rollout, .. } = finding;
        Self {
            verdict,
            code,
            crd: crd.to_owned(),
            kind: kind.to_owned(),
            version,
            field,
            message,
            allowance,
            rollout: rollout
                .filter(|rollout| verdict == Verdict::Breaking || rollout.concerns_storage()),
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

    /// The name of its kind.
    pub fn kind(&self) -> &str {
        &self.kind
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

    /// The order of releases in which it does no harm. Most changes have none.
    pub fn steps(&self) -> &[&str] {
        self.rollout.map_or(&[], Rollout::steps)
    }

    /// Its place on the new side, or on the old if it is gone.
    pub fn location(&self) -> Option<Location> {
        self.new.as_ref().or(self.old.as_ref()).map(Span::locate)
    }

    pub(super) fn section(&self) -> Section {
        match self.verdict {
            Verdict::Breaking => Section::Breaking,
            Verdict::Allowed => Section::Allowed,
            Verdict::Safe if self.code == Code::NeedsConversion => Section::Conversions,
            Verdict::Safe => Section::Safe,
        }
    }

    fn subject(&self) -> String {
        let field = self.field().map(|field| format!(", `{field}`"));
        format!("{} {}", self.kind, self.version).trim_end().to_owned() + &field.unwrap_or_default()
    }

    fn to_diagnostic(&self) -> Diagnostic {
        let help = format!(
            "undo it, or accept it with `--allow '{}'`",
            self.allowance.replace('\'', r"'\''")
        );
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
    fn warnings_mut(&mut self) -> &mut Vec<Diagnostic>;
}

impl ChangesExt for Changes {
    fn warnings_mut(&mut self) -> &mut Vec<Diagnostic> {
        &mut self.warnings
    }

    fn breaks(&self) -> Vec<Diagnostic> {
        self.of(Verdict::Breaking).map(Change::to_diagnostic).collect()
    }

    fn render(&self, colour: Colour) -> String {
        let mut out = String::new();
        for change in self.of(Verdict::Breaking) {
            out += &change.to_diagnostic().render(colour);
            out += "\n\n";
        }
        for (section, title) in [
            (Section::Allowed, "Allowed"),
            (Section::Conversions, "The webhook must convert"),
            (Section::Safe, "Safe"),
        ] {
            let line = |change: &Change| {
                printable(&format!("  {}: {}", change.subject(), change.message)) + "\n"
            };
            let lines: String = self.in_section(section).map(line).collect();
            if !lines.is_empty() {
                out += &format!("{title}:\n{lines}\n");
            }
        }
        for rollout in self.rollouts() {
            let steps = rollout
                .steps()
                .iter()
                .zip(1..)
                .map(|(step, number)| format!("  {number}. {step}\n"));
            out += &format!("{}:\n{}\n", rollout.goal(), String::from_iter(steps));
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

    /// The warnings from reading the new side, and for each entry of `allow` that matches nothing.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    fn of(&self, verdict: Verdict) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(move |change| change.verdict == verdict)
    }

    fn in_section(&self, section: Section) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(move |change| change.section() == section)
    }

    pub(super) fn rollouts(&self) -> BTreeSet<Rollout> {
        self.changes.iter().filter_map(|change| change.rollout).collect()
    }

    pub(super) fn summary(&self) -> String {
        if self.changes.is_empty() {
            return "No changes.".to_owned();
        }
        let count = |section| self.in_section(section).count();
        let if_any = |section, what| match count(section) {
            0 => String::new(),
            some => format!(", {some} {what}"),
        };
        format!(
            "Changes: {} breaking{}{}, {} safe.",
            count(Section::Breaking),
            if_any(Section::Allowed, "allowed"),
            if_any(Section::Conversions, "for the webhook to convert"),
            count(Section::Safe)
        )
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
                "allow": (change.verdict != Verdict::Safe).then_some(&change.allowance),
                "steps": change.steps(),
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
