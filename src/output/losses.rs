//! What would vanish if a generated object took the place of a stored one.

use std::collections::HashSet;
use std::path::Path;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use crdgen_check::json::{list, text};
use serde_json::Value;

use super::object::ObjectId;
use super::ownership::Coverage;
use super::permissions;

/// Of one object, in a message.
const MOST_NAMED: usize = 5;
/// Tools put these on what they generate or apply, so they are nobody's word.
const OF_TOOLS: [&str; 2] =
    ["controller-gen.kubebuilder.io/version", "kubectl.kubernetes.io/last-applied-configuration"];

/// An object that a run is about to replace, and the file that it is in.
pub(super) struct Replacement<'a> {
    pub path: &'a Path,
    pub id: &'a ObjectId,
}

impl Replacement<'_> {
    /// For a CRD of crdgen's own: the fault of each version that is gone from it, and not from the source.
    pub fn live_versions(
        &self,
        old: &[&str],
        new: &[&str],
        coverage: &Coverage,
    ) -> Vec<Diagnostic> {
        let Some(kind) = &self.id.defines else { return Vec::new() };
        let mut faults = Vec::new();
        for version in old.iter().filter(|version| !new.contains(version)) {
            let reason = match coverage.declarations.find(&kind.group, &kind.kind, Some(version)) {
                Some(place) => format!("`{place}` still seems to define it"),
                None if coverage.reads_no_source => {
                    "a program may print only some versions".to_owned()
                }
                None => continue,
            };
            faults.push(self.lost_version(version).with_note(reason).with_help(
                "run crdgen on the whole project, with the version's features; if it should go, give `--allow dropped-crd` once",
            ));
        }
        faults
    }

    /// For a CRD that a person may keep: the fault of each version that is in use, and that the source lacks.
    pub fn used_versions(&self, old: &Value, new: &Value) -> Vec<Diagnostic> {
        let kept = version_names(new);
        let is_lost = |version: &&Value| {
            let is_used = version["served"] != false || version["storage"] == true;
            is_used && !kept.contains(&text(&version["name"]))
        };
        let lost = list(&old["spec"]["versions"]).iter().filter(is_lost);
        let help = "define it in the source; if it should go, give `--allow dropped-crd` once";
        lost.map(|version| self.lost_version(text(&version["name"])).with_help(help)).collect()
    }

    fn lost_version(&self, version: &str) -> Diagnostic {
        let message = format!(
            "`{}` would lose the version {version} of {}",
            shown(self.path).display(),
            self.id
        );
        Diagnostic::new(Code::DroppedCrd, message)
    }

    /// The fault of taking over an object that has more than the source gives. `lost` names each part.
    pub fn takeover(&self, lost: &[String]) -> Option<Diagnostic> {
        let fault = self.overwrite(lost)?.with_note("crdgen cannot show that it wrote the file");
        Some(fault.with_help(
            "say it in the source; `--in-place` keeps labels and annotations, but no field or rule; if it should go, give `--allow overwrite` once",
        ))
    }

    /// The fault of writing a role or a webhook configuration from only some of the project's markers.
    pub fn partial_run(&self, old: &Value, new: &Value, coverage: &Coverage) -> Option<Diagnostic> {
        let fault = self.overwrite(&lost_grants(old, new))?;
        let marker = if old.get("webhooks").is_some() {
            "+kubebuilder:webhook"
        } else {
            "+kubebuilder:rbac"
        };
        if coverage.covers_workspace {
            return Some(
                fault
                    .with_note("the file was generated from a crate that the workspace lacks")
                    .with_help("if that was renamed or removed, give `--allow overwrite` once"),
            );
        }
        let unread = coverage.declarations.unread_with(marker)?;
        let note = format!(
            "`{}` has such markers too, and this run has not read it",
            shown(unread).display()
        );
        Some(fault.with_note(note).with_help(
            "run crdgen on the whole project; if it should go, give `--allow overwrite` once",
        ))
    }

    /// The fault of adding a role or the like beside one whose name only the chart knows.
    pub fn doubling(&self) -> Diagnostic {
        let (path, ObjectId { kind, name, .. }) = (shown(self.path).display(), self.id);
        let message = format!(
            "`{path}` has a {kind} whose name is a template, and would get `{name}` beside it"
        );
        Diagnostic::new(Code::Overwrite, message)
            .with_note("the one that is in use would not be kept current")
            .with_help(format!(
                "delete it, and set `helm.names` for `{name}` with `in-place` off; if both are meant, give `--allow overwrite` once"
            ))
    }

    /// The note of an edit in place. A rule that a person added looks like one whose marker is gone.
    #[cfg(feature = "yaml")]
    pub fn revoked(&self, old: &Value, new: &Value) -> Option<Diagnostic> {
        let (path, lost) = (shown(self.path).display(), first_few(&lost_grants(old, new))?);
        let note = Diagnostic::new(Code::Revoked, format!("{} in `{path}` loses {lost}", self.id));
        Some(note.with_help("if the operator needs that, say it with a marker"))
    }

    fn overwrite(&self, lost: &[String]) -> Option<Diagnostic> {
        let (path, lost) = (shown(self.path).display(), first_few(lost)?);
        Some(Diagnostic::new(Code::Overwrite, format!("{} in `{path}` would lose {lost}", self.id)))
    }
}

fn first_few(parts: &[String]) -> Option<String> {
    match parts.split_at(parts.len().min(MOST_NAMED)) {
        ([], _) => None,
        (named, []) => Some(named.join(", ")),
        (named, rest) => Some(format!("{} and {} more", named.join(", "), rest.len())),
    }
}

/// The fault of replacing text that is no Kubernetes object, nor a page of crdgen's.
pub(super) fn foreign_text(path: &Path) -> Diagnostic {
    let message = format!("`{}` holds text that crdgen did not write", shown(path).display());
    Diagnostic::new(Code::Overwrite, message)
        .with_help("name another output; if the text should go, delete the file")
}

/// The fault of writing a page, a sample or a template of rules over generated manifests.
pub(super) fn manifests_under_page(path: &Path) -> Diagnostic {
    let message = format!("`{}` holds manifests, which would be lost", shown(path).display());
    Diagnostic::new(Code::Overwrite, message)
        .with_help("name another output; if they should go, delete the file")
}

pub(super) fn addition_to_page(path: &Path, added: &str) -> Diagnostic {
    let message = format!("`{}` would lose {added}", shown(path).display());
    Diagnostic::new(Code::Overwrite, message)
        .with_note("crdgen writes this file whole")
        .with_help("move that to a file of its own; if it should go, delete this file")
}

pub(super) fn version_names(crd: &Value) -> Vec<&str> {
    list(&crd["spec"]["versions"]).iter().map(|version| text(&version["name"])).collect()
}

/// All that bears on a cluster, and that `old` has and `new` lacks. Versions are reported apart.
pub(super) fn lost_parts(old: &Value, new: &Value) -> Vec<String> {
    let mut lost = Vec::from_iter(lost_conversion(old, new));
    for (key, noun) in [("annotations", "annotation"), ("labels", "label")] {
        let names = old["metadata"][key].as_object().into_iter().flat_map(|entries| entries.keys());
        let is_lost = |name: &&String| {
            new["metadata"][key].get(name).is_none() && !OF_TOOLS.contains(&name.as_str())
        };
        lost.extend(names.filter(is_lost).map(|name| format!("the {noun} `{name}`")));
    }
    for version in list(&old["spec"]["versions"]) {
        let mut namesakes =
            list(&new["spec"]["versions"]).iter().filter(|it| it["name"] == version["name"]);
        let pruned =
            namesakes.next().map(|namesake| crdgen_check::pruned_fields(version, namesake));
        lost.extend(pruned.into_iter().flatten().map(|field| format!("the field `{field}`")));
    }
    if old.get("aggregationRule").is_some() && new.get("aggregationRule").is_none() {
        lost.push("its `aggregationRule`".to_owned());
    }
    let subjects = list(&old["subjects"]).iter().map(|subject| text(&subject["name"]));
    let is_bound =
        |name: &&str| list(&new["subjects"]).iter().any(|subject| subject["name"] == **name);
    lost.extend(
        subjects.filter(|name| !is_bound(name)).map(|name| format!("the subject `{name}`")),
    );
    lost.extend(lost_grants(old, new));
    lost
}

pub(super) fn lost_conversion(old: &Value, new: &Value) -> Option<String> {
    let has_webhook = |crd: &Value| crdgen_check::has_webhook(&crd["spec"]);
    (has_webhook(old) && !has_webhook(new)).then(|| "its conversion webhook".to_owned())
}

/// A role's permissions, or a configuration's webhooks.
fn lost_grants(old: &Value, new: &Value) -> Vec<String> {
    let (granted, still_granted) = (permissions::of_role(old), permissions::of_role(new));
    let mut lost = Vec::from_iter(granted.difference(&still_granted).map(ToString::to_string));
    for webhook in list(&old["webhooks"]) {
        if list(&new["webhooks"]).iter().all(|other| other["name"] != webhook["name"]) {
            lost.push(format!("the webhook `{}`", text(&webhook["name"])));
        }
    }
    lost
}

/// The comments and template actions of a stored document that its new text lacks.
///
/// `old_object` tells a `#` in a description from one that starts a comment.
pub(super) fn lost_text(old: &str, old_object: &Value, new: &str) -> Vec<String> {
    let kept: HashSet<&str> = new.lines().filter_map(comment_or_action).collect();

    // A quoted string has escapes and may be folded, so only the first words are compared.
    let strings = old_object.to_string();
    let starts = strings.match_indices('#').chain(strings.match_indices("{{"));
    let in_strings: HashSet<&str> =
        starts.flat_map(|(at, _)| [1, 2].map(|count| first_words(&strings[at..], count))).collect();

    let is_lost = |part: &&str| !kept.contains(part) && !in_strings.contains(first_words(part, 2));
    let lost = old.lines().filter_map(comment_or_action).filter(is_lost);
    lost.map(|part| format!("`{part:.60}`")).collect()
}

/// The rest of a line, from where a comment or an action seems to start.
fn comment_or_action(line: &str) -> Option<&str> {
    let starts_comment = |at: &usize| *at == 0 || line[..*at].ends_with([' ', '\t']);
    let comment = line.match_indices('#').map(|(at, _)| at).find(starts_comment);
    Some(line[comment.or_else(|| line.find("{{"))?..].trim_end())
}

/// Up to the first sign that a string might escape.
fn first_words(text: &str, count: usize) -> &str {
    const MOST_CHARACTERS: usize = 40;
    let mut spaces = 0;
    let is_plain = |(_, c): &(usize, char)| {
        spaces += usize::from(*c == ' ');
        spaces < count && (c.is_alphanumeric() || "#{ ".contains(*c))
    };
    let last = text.char_indices().take(MOST_CHARACTERS).take_while(is_plain).last();
    text[..last.map_or(0, |(at, c)| at + c.len_utf8())].trim_end()
}
