//! What is left to say once `init` has its settings: differences, and what crdgen will not keep.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span, shown};
use crdgen_base::paths::canonical;
use crdgen_base::{Error, plan};

use super::copies::{CommittedCopy, is_derived};
use super::draft::{Draft, SettingsFile};
use super::remedy::{OVERRIDES, remedy};
use super::tuning::generated_kinds;
use crate::commands::generate;
use crate::commands::verify::departure::{is_departure, refused_fields};
use crate::commands::verify::difference::Difference;
use crate::output::committed::CommittedFile;
use crate::output::{GroupKind, RESOURCE_POLICY};
use crate::pipeline::loading::Loading;
use crate::pipeline::select::Verdict;
use crate::pipeline::select::listed;

/// A note for the stubs, and one for the project's kinds that have no committed CRD.
pub(super) fn uncommitted_kinds(
    trial: &Loading,
    selected: &BTreeSet<GroupKind>,
    copies: &[CommittedCopy<'_>],
) -> Vec<Diagnostic> {
    let mut by_cause: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for seen in &trial.seen {
        let kind = GroupKind::of(&seen.kind_version);
        let cause = match seen.verdict {
            _ if selected.contains(&kind) || copies.iter().any(|copy| copy.kind == kind) => {
                continue;
            }
            Verdict::Stub => "kinds that seem to be other projects'",
            verdict if verdict.is_generated() => "kinds that have no committed CRD",
            _ => continue,
        };
        by_cause.entry(cause).or_default().insert(&seen.kind_version.kind);
    }
    let note = |(cause, kinds): (&str, BTreeSet<&str>)| {
        let message =
            format!("the settings leave out {cause}: `{}`", Vec::from_iter(kinds).join("`, `"));
        Diagnostic::new(Code::SkippedKind, message)
            .with_help("if one should have a CRD, change the selection")
    };
    by_cause.into_iter().map(note).collect()
}

/// The committed CRDs of the project's groups that no kind gives, and the files that may hide some.
pub(super) fn crds_without_kinds(
    committed: &[CommittedFile],
    trial: &Loading,
    selected: &BTreeSet<GroupKind>,
) -> Vec<Diagnostic> {
    let (generated, mut notes) = (generated_kinds(trial), Vec::new());
    for file in committed {
        let path = shown(&file.path).display();
        for kind in file.crds.iter().map(GroupKind::of_crd) {
            if !generated.contains(&kind) && selected.iter().any(|own| own.group == kind.group) {
                let note = Diagnostic::new(
                    Code::Unmanaged,
                    format!("no kind gives the CRD of `{}` in `{path}`", kind.kind),
                );
                notes.push(note.with_help("it stays as it is, so go on keeping it as you do"));
            }
        }
        let is_hidden = |kind: &GroupKind| {
            let mut lines = file.text.lines().map(str::trim);
            lines.any(|line| line == format!("kind: {}", kind.kind))
                && file.crds.iter().all(|crd| GroupKind::of_crd(crd) != *kind)
        };
        if let Some(kind) = selected.iter().find(|kind| {
            file.text.contains("openAPIV3Schema")
                && file.text.contains(&kind.group)
                && is_hidden(kind)
        }) {
            let message = format!(
                "crdgen will not keep `{}` current in `{path}`: it cannot read that CRD there",
                kind.kind
            );
            notes.push(
                Diagnostic::new(Code::Unmanaged, message)
                    .with_help(format!("`crdgen lint {path}` may show why")),
            );
        }
    }
    notes
}

pub(super) fn mismatches(copy: &CommittedCopy<'_>, repository: &Path) -> Vec<Diagnostic> {
    let Some(generated) = copy.generated else { return Vec::new() };
    let other = format!("`{}`", shown(&copy.file.path).display());
    let (docs, others): (Vec<_>, Vec<_>) =
        copy.differences.iter().partition(|difference| difference.keyword() == "description");
    let refused =
        if copy.differences.is_empty() { BTreeSet::new() } else { refused_fields(copy.crd) };
    let diagnose = |difference: &&Difference| {
        let spans = difference.spans(generated);
        let is_own = |span: &Span| span.visible_file().path.starts_with(repository);
        let fault = difference.diagnose(generated, &other);
        match spans.iter().position(is_own) {
            _ if is_derived(copy.crd) && is_departure(difference, generated, &refused) => {
                fault.with_help("kube's schema loses data or is refused here, as docs/differences.md lists; accept the change")
            }
            Some(0) | None => fault.with_help(remedy(difference, &generated.object)),
            Some(own) => fault.at(&spans[own]).with_help(format!(
                "it is inside a dependency's type, so reach it with `+crdgen:at`, or {OVERRIDES}"
            )),
        }
    };
    let mut faults = once_for_each_cause(others.iter().map(|it| (diagnose(it), *it)));
    // A stale file may differ in hundreds of descriptions, none of which bears on an object.
    faults.extend(docs.first().map(diagnose).map(|first| match docs.len() {
        1 => first,
        count => first.with_note(format!("{count} descriptions differ in all")),
    }));
    faults
}

/// Differences at one place in the source that have one remedy are one, however many paths lead there.
fn once_for_each_cause<'a>(
    all: impl Iterator<Item = (Diagnostic, &'a Difference)>,
) -> Vec<Diagnostic> {
    let mut causes: Vec<(Diagnostic, Vec<String>)> = Vec::new();
    for (fault, difference) in all {
        let is_same = |(first, _): &&mut (Diagnostic, _)| {
            first.span() == fault.span() && first.help() == fault.help()
        };
        match causes.iter_mut().find(is_same) {
            Some((_, others)) => others.push(difference.to_string()),
            None => causes.push((fault, Vec::new())),
        }
    }
    let with_others = |(first, others): (Diagnostic, Vec<String>)| match &others[..] {
        [] => first,
        [only] => first.with_note(format!("the same goes for {only}")),
        [next, rest @ ..] => {
            first.with_note(format!("the same goes for {next}, and {} more", rest.len()))
        }
    };
    causes.into_iter().map(with_others).collect()
}

/// A note for each reason for which crdgen repairs a committed CRD.
pub(super) fn repairs(copy: &CommittedCopy<'_>) -> Vec<Diagnostic> {
    let Some(generated) = copy.generated else { return Vec::new() };
    let mut by_reason: BTreeMap<&str, Vec<&Difference>> = BTreeMap::new();
    for (difference, reason) in &copy.repairs {
        by_reason.entry(reason).or_default().push(difference);
    }

    let path = shown(&copy.file.path).display();
    let note = |(reason, differences): (&str, Vec<&Difference>)| {
        let fields = BTreeSet::from_iter(differences.iter().map(|difference| difference.field()));
        let fields = listed(fields.iter().map(String::as_str).collect());
        Diagnostic::new(
            Code::Repaired,
            format!("`generate` will repair {fields} of `{}` in `{path}`", copy.kind.kind),
        )
        .or_at(differences[0].spans(generated).first())
        .with_note(reason)
        .with_help("commit the change; docs/serde.md lists each repair")
    };
    by_reason.into_iter().map(note).collect()
}

/// `in-place` keeps a template's annotations, and so does not add the one that spares a CRD.
pub(super) fn deleted_by_uninstall(managed: &[&CommittedCopy<'_>]) -> Option<Diagnostic> {
    let is_at_risk = |copy: &&&CommittedCopy<'_>| {
        copy.file.template.is_some() && !copy.file.text.contains(RESOURCE_POLICY)
    };
    let kinds =
        BTreeSet::from_iter(managed.iter().filter(is_at_risk).map(|copy| copy.kind.kind.as_str()));
    if kinds.is_empty() {
        return None;
    }
    let message =
        format!("`helm uninstall` would delete every object of {}, with its CRD", listed(kinds));
    let help = format!("give each CRD's template the annotation `{RESOURCE_POLICY}: keep`");
    Some(Diagnostic::new(Code::AllowedLoss, message).with_help(help))
}

/// Runs `generate` in memory, and gives its errors and any change that has not been reported.
pub(super) fn rehearse(
    settings_file: &SettingsFile<'_>,
    draft: &Draft,
    managed: &[&CommittedCopy<'_>],
) -> Result<Vec<Diagnostic>, Error> {
    let is_worth_saying = |found: &&Diagnostic| {
        found.is_error()
            || matches!(found.code(), Code::ForeignKinds | Code::SkippedKind | Code::OldRelease)
    };
    let output =
        match generate::generate(&settings_file.generator.request, settings_file.with(draft)?) {
            Ok(output) => output,
            Err(error) => {
                return Ok(error.diagnostics().iter().filter(is_worth_saying).cloned().collect());
            }
        };
    let mut found: Vec<Diagnostic> =
        output.warnings().iter().filter(is_worth_saying).cloned().collect();
    for (path, new) in output.files() {
        let is_reported = managed.iter().any(|copy| {
            copy.file.path == canonical(path) && copy.differences.len() + copy.repairs.len() > 0
        });
        if !is_reported && plan::read(path)?.is_some_and(|old| !plan::is_same(&old, new)) {
            let note = Diagnostic::new(
                Code::Unmanaged,
                format!("`{}` will be rewritten", shown(path).display()),
            );
            found.push(note.with_help("`crdgen generate --check` shows how"));
        }
    }
    Ok(found)
}
