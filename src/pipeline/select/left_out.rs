//! Names the kinds that a run leaves out though no setting says so, and those that it cannot tell to be the project's.

use std::collections::{BTreeMap, BTreeSet};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity, shown};

use super::foreign_kinds::domain;
use super::verdict::{FoundKind, Verdict};
use crate::pipeline::config::{Extent, PackageConfig};
use crate::pipeline::reader::Reader;
use crate::source::{Callee, Home};

/// Of one place, so that a large library does not flood the report.
const MOST_NAMED: usize = 8;

/// `seen` has what was found in `packages`.
pub(super) fn notes(
    reader: &Reader<'_>,
    packages: &[&PackageConfig],
    seen: &[&FoundKind],
) -> Vec<Diagnostic> {
    let mut notes = Vec::new();
    if reader.config.kinds == Extent::Whole {
        notes.extend(foreign_kinds(seen));
        notes.extend(taken_from_outside(seen));
        notes.extend(skipped_of_own_groups(seen));
        notes.extend(not_derived_here(reader, packages, seen));
    }
    notes
}

pub(super) fn generated<'a>(seen: &[&'a FoundKind]) -> impl Iterator<Item = &'a FoundKind> {
    seen.iter().copied().filter(|seen| seen.verdict.is_generated())
}

/// A sentence for each example or dependency, which names its kinds.
pub(super) fn by_home<'a>(seen: impl Iterator<Item = &'a FoundKind>) -> Vec<String> {
    let mut kinds: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for FoundKind { kind_version, home, .. } in seen {
        let place = match home {
            Some(Home::Example(file)) => format!("the example `{}`", shown(file).display()),
            Some(Home::Dependency { name, dir, is_local: true }) => {
                format!("the dependency `{name}`, in `{}`,", shown(dir).display())
            }
            Some(Home::Dependency { name, .. }) => format!("the dependency `{name}`"),
            None => continue,
        };
        kinds.entry(place).or_default().insert(&kind_version.kind);
    }
    kinds.into_iter().map(|(place, kinds)| format!("{place} has {}", listed(kinds))).collect()
}

pub(crate) fn listed(names: BTreeSet<&str>) -> String {
    let named: Vec<String> =
        names.iter().take(MOST_NAMED).map(|name| format!("`{name}`")).collect();
    match names.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// As the items of a TOML array.
fn groups<'a>(seen: impl IntoIterator<Item = &'a FoundKind>) -> String {
    let quoted: BTreeSet<String> =
        seen.into_iter().map(|seen| format!("{:?}", seen.kind_version.group)).collect();
    Vec::from_iter(quoted).join(", ")
}

fn foreign_kinds(all: &[&FoundKind]) -> Option<Diagnostic> {
    let with = |verdict| {
        all.iter()
            .copied()
            .filter(move |seen| seen.verdict == verdict && !seen.kind_version.group.is_empty())
    };
    if let Some(first) = with(Verdict::Stub).next() {
        let names =
            listed(with(Verdict::Stub).map(|seen| seen.kind_version.kind.as_str()).collect());
        let warning = Diagnostic::new(
            Code::ForeignKinds,
            format!("no CRD is written for {names}, which may belong to other projects"),
        )
        .with_severity(Severity::Warning)
        .or_at(first.kind_version.span.as_ref())
        .with_note(format!(
            "no code calls `::crd()` for a kind in {}, and no committed CRD is that of one",
            groups(with(Verdict::Stub))
        ))
        .with_help(format!(
            "name your own groups under `[package.metadata.crdgen]`, as in `groups = [{}]`",
            groups(generated(all))
        ));
        return Some(warning);
    }

    let first = with(Verdict::Doubtful).next()?;
    let mut by_domain: BTreeMap<&str, Vec<&FoundKind>> = BTreeMap::new();
    for seen in with(Verdict::Doubtful) {
        by_domain.entry(domain(&seen.kind_version.group)).or_default().push(seen);
    }
    let mut fault = Diagnostic::new(
        Code::ForeignKinds,
        "nothing shows which kinds are yours, and the CRD of another project's would overwrite the real one",
    );
    for kinds in by_domain.into_values() {
        let names = listed(kinds.iter().map(|seen| seen.kind_version.kind.as_str()).collect());
        fault = fault.with_note(format!("if you own {names}: `groups = [{}]`", groups(kinds)));
    }
    let help =
        "put the setting under `[package.metadata.crdgen]`, with all the groups that you own";
    Some(fault.or_at(first.kind_version.span.as_ref()).with_help(help))
}

fn taken_from_outside(all: &[&FoundKind]) -> Option<Diagnostic> {
    let taken =
        || all.iter().copied().filter(|seen| seen.verdict == Verdict::Taken && seen.home.is_some());
    taken().next()?;
    let note = Diagnostic::new(
        Code::SkippedKind,
        "the crate has no kinds of its own, so those of a dependency are taken",
    )
    .with_help(format!(
        "say so under `[package.metadata.crdgen]`, as in `groups = [{}]`",
        groups(taken())
    ));
    Some(by_home(taken()).into_iter().fold(note, Diagnostic::with_note))
}

fn skipped_of_own_groups(all: &[&FoundKind]) -> Vec<Diagnostic> {
    let generated: BTreeSet<(&str, &str)> = generated(all)
        .map(|seen| (seen.kind_version.group.as_str(), seen.kind_version.kind.as_str()))
        .collect();
    let own_domains: BTreeSet<&str> = generated.iter().map(|(group, _)| domain(group)).collect();
    let mut notes = Vec::new();
    for FoundKind { kind_version, verdict, .. } in all {
        let (cause, help) = match verdict {
            Verdict::SchemaDisabled => (
                "it has `schema = \"disabled\"`",
                "if its Rust type is its schema, mark it `+kubebuilder:object:root=true`; if code adds one, use `crdgen generate --from`",
            ),
            Verdict::ForOtherOutput => {
                ("none of `outputs` selects it", "add it to the `kinds` of one")
            }
            _ => continue,
        };
        if own_domains.contains(domain(&kind_version.group))
            && !generated.contains(&(&kind_version.group, &kind_version.kind))
        {
            let note = Diagnostic::new(
                Code::SkippedKind,
                format!("`{}` gets no CRD, for {cause}", kind_version.kind),
            );
            notes.push(
                note.or_at(kind_version.span.as_ref())
                    .with_help(format!("{help}; to leave it out, add it to `exclude-kinds`")),
            );
        }
    }
    notes
}

/// Kinds with a hand-written CRD, and those of other crates whose `::crd()` the project calls.
fn not_derived_here(
    reader: &Reader<'_>,
    packages: &[&PackageConfig],
    all: &[&FoundKind],
) -> Vec<Diagnostic> {
    let is_accounted_for = |name: &str| {
        let is_decided = packages.iter().any(|package| {
            let excluded = &package.settings.exclude_kinds;
            (package.project_settings.is_none() && package.settings.kinds.is_some())
                || excluded.iter().any(|kind| kind.split('.').next() == Some(name))
        });
        is_decided || all.iter().copied().any(|seen| seen.kind_version.kind == name)
    };
    let hand_written = reader.searched().flat_map(|(_, found)| &found.hand_written);
    let mut notes: Vec<Diagnostic> = hand_written
        .filter(|(name, _)| !is_accounted_for(name))
        .map(|(_, note)| note.clone())
        .collect();

    let is_open = packages
        .iter()
        .all(|package| package.settings.groups.is_none() && package.target.part.is_none());
    if !is_open || generated(all).next().is_none() {
        return notes;
    }
    // A short name is a generic parameter's, and a search for it might open dependencies.
    let is_type =
        |name: &str| name.len() > 2 && name != "Self" && name.starts_with(char::is_uppercase);
    for (package, call) in reader.calls() {
        let name = call.type_name();
        if !is_type(name) || is_accounted_for(name) {
            continue;
        }
        let place = match reader.sources(package).callee(call) {
            Callee::Dependency(krate) => format!("the dependency `{krate}`"),
            Callee::Kind(spec)
                if all
                    .iter()
                    .copied()
                    .all(|seen| seen.kind_version.span.as_ref() != Some(&spec)) =>
            {
                format!("`{}`", shown(&spec.file.path).display())
            }
            _ => continue,
        };
        let note = Diagnostic::new(
            Code::SkippedKind,
            format!("`{name}` gets no CRD, for it is in {place}"),
        );
        notes.push(note.at(&call.span).with_help(
            "list it and your other kinds in `kinds`; to leave it out, add it to `exclude-kinds`",
        ));
    }
    notes
}
