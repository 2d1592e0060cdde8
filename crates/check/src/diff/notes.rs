//! A diff as release notes, in Markdown.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crdgen_base::markdown;

use super::keywords::DESCRIPTION_CHANGED;
use super::report::{Change, Changes, Section};

impl Changes {
    /// Release notes, grouped by kind.
    pub fn to_markdown(&self) -> String {
        let mut by_kind: BTreeMap<(&str, &str), Vec<&Change>> = BTreeMap::new();
        for change in self.all() {
            by_kind.entry((change.kind(), change.crd())).or_default().push(change);
        }
        let mut out = format!("## API changes\n\n{}\n", self.summary());
        for (&(kind, crd), changes) in &by_kind {
            let has_namesake =
                by_kind.keys().any(|&(other, other_crd)| other == kind && other_crd != crd);
            out += &format!("\n### {}\n", markdown::escape(if has_namesake { crd } else { kind }));
            for (section, title) in [
                (Section::Breaking, "Breaking"),
                (Section::Allowed, "Breaking, on purpose"),
                (Section::Conversions, "Converted by the webhook"),
                (Section::Safe, "Compatible"),
            ] {
                let rows =
                    rows(changes.iter().copied().filter(|change| change.section() == section));
                if !rows.is_empty() {
                    out += &format!(
                        "\n**{title}**\n\n| Field | Versions | Change |\n|---|---|---|\n{rows}"
                    );
                }
            }
        }
        for rollout in self.rollouts() {
            out += &format!("\n### {}\n\n", rollout.goal());
            out.extend(
                rollout.steps().iter().zip(1..).map(|(step, number)| format!("{number}. {step}\n")),
            );
        }
        out
    }
}

/// A change that several versions share is one row, and so are all changed descriptions.
fn rows<'a>(changes: impl Iterator<Item = &'a Change>) -> String {
    let (described, changes): (Vec<&Change>, _) =
        changes.partition(|change| change.message() == DESCRIPTION_CHANGED);

    let (mut distinct, mut versions) = (Vec::new(), HashMap::<_, Vec<&str>>::new());
    for change in changes {
        let what = (change.field(), change.message());
        if !versions.contains_key(&what) {
            distinct.push(what);
        }
        versions.entry(what).or_default().extend(change.version());
    }
    let row = |what @ (field, message): (Option<&str>, &str)| {
        let (field, versions) =
            (field.map(markdown::code).unwrap_or_default(), versions[&what].join(", "));
        format!("| {field} | {} | {} |\n", markdown::escape(&versions), markdown::message(message))
    };
    let mut out: String = distinct.into_iter().map(row).collect();

    match BTreeSet::from_iter(described.iter().map(|change| change.field())).len() {
        0 => {}
        1 => out += "|  |  | one description changed |\n",
        count => out += &format!("|  |  | {count} descriptions changed |\n"),
    }
    out
}
