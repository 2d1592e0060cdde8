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
                let items =
                    items(changes.iter().copied().filter(|change| change.section() == section));
                if !items.is_empty() {
                    out += &format!("\n**{title}**\n\n{items}");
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

/// A list. A change that several versions share is one item, and so are all changed descriptions.
fn items<'a>(changes: impl Iterator<Item = &'a Change>) -> String {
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
    let item = |what @ (field, message): (Option<&str>, &str)| {
        let versions = markdown::escape(&versions[&what].join(", "));
        let subject = match field {
            Some(field) => format!("{} ({versions}): ", markdown::message(&markdown::span(field))),
            None if versions.is_empty() => {
                return format!("- {}.\n", capitalized(&markdown::message(message)));
            }
            None => format!("{versions}: "),
        };
        format!("- {subject}{}.\n", markdown::message(message))
    };
    let mut out: String = distinct.into_iter().map(item).collect();

    match BTreeSet::from_iter(described.iter().map(|change| change.field())).len() {
        0 => {}
        1 => out += "- One description changed.\n",
        count => out += &format!("- {count} descriptions changed.\n"),
    }
    out
}

fn capitalized(text: &str) -> String {
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    first.to_uppercase() + rest
}
