//! Holds roles to what a program needs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity, SourceFile, Span, shown};
use crdgen_base::paths::canonical;
use crdgen_base::{Error, Step, input};
use crdgen_check::json::{list, text};
use crdgen_krm::manifest;
use serde_json::Value;

use super::needed::Permissions;
use crate::model::Permission;
use crate::output::Template;
use crate::pipeline::manifests_naming;

/// Of one rule, in a message.
const MOST_NAMED: usize = 6;

/// A rule of a stored role, without its namespace and its `resourceNames`.
pub(in crate::commands) struct StoredRule {
    granted: Vec<Permission>,
    span: Span,
}

impl Permissions {
    /// As [`check`](Self::check), and holds the Roles and ClusterRoles of some files or folders to the needs.
    ///
    /// It fails at each call that they forbid, and warns of each rule that grants too much.
    /// `-` is standard input.
    pub fn check_against(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Vec<Diagnostic>, Error> {
        let mut skipped = Vec::new();
        let rules = rules_in(paths, &mut skipped)?;
        let report = self.report();
        report.extend_under(skipped, &self.settings);
        report.extend_under(self.missing(&rules), &self.settings);
        report.extend_under(rules.iter().filter_map(|rule| self.unused(rule)), &self.settings);
        report.into_warnings()
    }

    /// One for each call, and another if it has needs that are not certain.
    pub(in crate::commands) fn missing(&self, rules: &[StoredRule]) -> Vec<Diagnostic> {
        let is_granted = |wanted: &Permission| {
            rules.iter().flat_map(|it| &it.granted).any(|it| it.covers(wanted))
        };
        let mut by_call: BTreeMap<_, (&Span, Vec<&Permission>)> = BTreeMap::new();
        for needed in self.needed.iter().filter(|needed| !is_granted(&needed.what)) {
            for place in &needed.places {
                let key = (
                    &place.span.visible_file().path,
                    place.span.visible().range.start,
                    place.is_certain,
                );
                by_call.entry(key).or_insert((&place.span, Vec::new())).1.push(&needed.what);
            }
        }
        let fault =
            |((.., is_certain), (span, lacking)): ((_, _, bool), (&Span, Vec<&Permission>))| {
                let (modal, severity) = if is_certain {
                    ("needs", Severity::Error)
                } else {
                    ("may need", Severity::Warning)
                };
                let message = format!("this {modal} {}, which no role grants", described(&lacking));
                let rule = serde_json::json!({
                    "apiGroups": BTreeSet::from_iter(lacking.iter().map(|it| &it.group)),
                    "resources": BTreeSet::from_iter(lacking.iter().map(|it| &it.resource)),
                    "verbs": BTreeSet::from_iter(lacking.iter().map(|it| &it.verb)),
                });
                let fault = Diagnostic::new(Code::MissingPermission, message)
                    .at(span)
                    .with_severity(severity);
                fault.with_help(format!("add the rule `{rule}`"))
            };
        by_call.into_iter().map(fault).collect()
    }

    fn unused(&self, rule: &StoredRule) -> Option<Diagnostic> {
        let doubted =
            BTreeSet::from_iter(self.unknown.iter().flat_map(|call| call.verbs.iter().copied()));
        // A marker may state a wildcard, and then all that it covers is needed.
        let is_used = |granted: &Permission| {
            doubted.contains("*")
                || doubted.contains(granted.verb.as_str())
                || self.needed.iter().any(|needed| needed.what.covers(granted))
        };
        let unused = Vec::from_iter(rule.granted.iter().filter(|granted| !is_used(granted)));
        let is_needed =
            |needed: &&Permission| rule.granted.iter().any(|granted| granted.covers(needed));
        let needed = Vec::from_iter(self.needed.iter().map(|it| &it.what).filter(is_needed));
        let help = match &needed[..] {
            [] => "remove the rule".to_owned(),
            _ => format!("the program needs only {} of it", described(&needed)),
        };
        let message = format!("this rule grants more than is needed: {}", described(&unused));
        (!unused.is_empty()).then(|| {
            Diagnostic::new(Code::UnusedPermission, message).at(&rule.span).with_help(help)
        })
    }
}

/// Such as "`get`, `list` on `pods`; `get` on `secrets`".
fn described(permissions: &[&Permission]) -> String {
    let alike = Vec::from_iter(
        permissions.chunk_by(|a, b| (&a.group, &a.resource) == (&b.group, &b.resource)),
    );
    let one = |all: &&[&Permission]| {
        format!(
            "`{}` on `{}`",
            Vec::from_iter(all.iter().map(|it| it.verb.as_str())).join("`, `"),
            all[0].subject()
        )
    };
    let mut parts = Vec::from_iter(alike.iter().take(MOST_NAMED).map(one));
    parts.extend(
        (alike.len() > MOST_NAMED).then(|| format!("and {} more", alike.len() - MOST_NAMED)),
    );
    parts.join("; ")
}

pub(in crate::commands) fn rules_in(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    skipped: &mut Vec<Diagnostic>,
) -> Result<Vec<StoredRule>, Diagnostic> {
    let mut roles = Vec::new();
    for path in paths {
        let (path, before) = (path.as_ref(), roles.len());
        if path.is_dir() {
            for (file, text) in manifests_naming(path, "Role") {
                match text {
                    Ok(text) => roles.extend(roles_in(&file, text)?),
                    Err(fault) if fault.is_error() => return Err(fault),
                    Err(warning) => skipped.push(warning),
                }
            }
        } else {
            roles.extend(roles_in(path, input::read_manifest(path)?)?);
        }
        if roles.len() == before {
            let message =
                format!("`{}` has no Role and no ClusterRole", shown(input::name(path)).display());
            return Err(Diagnostic::new(Code::Usage, message)
                .with_help("name the files of the operator's roles"));
        }
    }
    Ok(roles.iter().flat_map(rules_of).collect())
}

fn roles_in(path: &Path, text: String) -> Result<Vec<manifest::LocatedObject>, Diagnostic> {
    let name =
        if input::is_standard(path) { input::name(path).to_owned() } else { canonical(path) };
    if text.contains("{{") && Template::is_likely(&name, &text) {
        let message = format!("`{}` is a Helm template", shown(&name).display());
        let help = "render the chart first: `helm template CHART | crdgen permissions --against -`";
        return Err(Diagnostic::new(Code::Usage, message).with_help(help));
    }
    let documents = manifest::documents(&SourceFile::normalized(name, text))?;
    let objects = documents.into_iter().flat_map(|document| document.into_objects());
    Ok(objects
        .filter(|it| it.value["kind"] == "Role" || it.value["kind"] == "ClusterRole")
        .collect())
}

fn rules_of(role: &manifest::LocatedObject) -> impl Iterator<Item = StoredRule> {
    list(&role.value["rules"]).iter().enumerate().map(|(index, rule): (usize, &Value)| {
        let words = |key: &str| list(&rule[key]).iter().map(text);
        let mut granted = Vec::new();
        for group in words("apiGroups") {
            for resource in words("resources") {
                granted.extend(words("verbs").map(|verb| Permission::new(group, resource, verb)));
            }
        }
        StoredRule { granted, span: role.source.locate(&[Step::Key("rules"), Step::Index(index)]) }
    })
}
