//! Roles from `+kubebuilder:rbac` markers, merged and sorted as controller-gen does it.

use std::collections::{BTreeMap, BTreeSet};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::names::is_dns_label;
use serde_json::{Value, json};

use super::arguments::{Arguments, refusal};
use crate::model::{KindVersion, SpannedMarker};

const VERBS: &[&str] = &[
    "*",
    "get",
    "list",
    "watch",
    "create",
    "update",
    "patch",
    "delete",
    "deletecollection",
    "use",
    "bind",
    "escalate",
    "impersonate",
    "approve",
    "sign",
    "attest",
    "proxy",
];
const URL_VERBS: &[&str] = &["*", "get", "post", "put", "patch", "delete", "head", "options"];

/// The marker's name for each part of a rule, and Kubernetes' name.
pub(crate) const RULE_PARTS: [(&str, &str); 5] = [
    ("groups", "apiGroups"),
    ("resources", "resources"),
    ("resourceNames", "resourceNames"),
    ("urls", "nonResourceURLs"),
    ("verbs", "verbs"),
];
const GROUPS: usize = 0;
const RESOURCES: usize = 1;
const URLS: usize = 3;
const ACTIONS: usize = 4;

type Rule = [BTreeSet<String>; 5];

pub(crate) fn roles(
    markers: &[SpannedMarker],
    role_name: &str,
    faults: &mut Vec<Diagnostic>,
) -> Vec<Value> {
    let mut by_role: BTreeMap<(&str, &str), Vec<Rule>> = BTreeMap::new();
    for spanned in markers {
        let arguments = Arguments(spanned);
        let mut rule: Rule = RULE_PARTS
            .map(|(name, _)| arguments.list(name).into_iter().map(str::to_owned).collect());
        rule[GROUPS] = arguments.groups().into_iter().map(str::to_owned).collect();
        let (namespace, name) = (
            arguments.text("namespace"),
            Some(arguments.text("roleName")).filter(|given| !given.is_empty()).unwrap_or(role_name),
        );
        faults.extend(
            fault(&rule, namespace, name).map(|(cause, help)| refusal(spanned, cause, help)),
        );
        faults.extend(unknown_verbs(&rule, spanned));
        let rules = by_role.entry((namespace, name)).or_default();
        let resources = std::mem::take(&mut rule[RESOURCES]);
        if resources.is_empty() {
            rules.push(rule.clone());
        }
        for resource in resources {
            rule[RESOURCES] = BTreeSet::from([resource]);
            rules.push(rule.clone());
        }
    }
    let role = |((namespace, name), rules): ((&str, &str), Vec<Rule>)| {
        let (kind, metadata) = match namespace {
            "" => ("ClusterRole", json!({ "name": name })),
            _ => ("Role", json!({ "name": name, "namespace": namespace })),
        };
        json!({ "apiVersion": "rbac.authorization.k8s.io/v1", "kind": kind, "metadata": metadata, "rules": merged(rules) })
    };
    by_role.into_iter().map(role).collect()
}

/// Makes one of the rules that differ in nothing but `part`.
fn join(rules: Vec<Rule>, part: usize) -> Vec<Rule> {
    let mut joined: BTreeMap<Rule, BTreeSet<String>> = BTreeMap::new();
    for mut rule in rules {
        let values = std::mem::take(&mut rule[part]);
        joined.entry(rule).or_default().extend(values);
    }
    joined
        .into_iter()
        .map(|(mut rule, all)| {
            rule[part] = all;
            rule
        })
        .collect()
}

fn merged(rules: Vec<Rule>) -> Vec<Value> {
    // Where joining groups gives two rules one subject, controller-gen keeps either. Here their verbs add up.
    let mut rules =
        [ACTIONS, RESOURCES, GROUPS, ACTIONS, URLS, ACTIONS].into_iter().fold(rules, join);
    rules.sort_by_cached_key(|rule| {
        Vec::from_iter(rule[..ACTIONS].iter().map(|part| Vec::from_iter(part.clone()).join("&")))
            .join(" + ")
    });
    let spell = |mut rule: Rule| {
        if rule[ACTIONS].contains("*") {
            rule[ACTIONS].retain(|verb| verb == "*");
        }
        RULE_PARTS
            .iter()
            .zip(rule)
            .filter(|(_, values)| !values.is_empty())
            .map(|((_, key), values)| (*key, Value::from_iter(values)))
            .collect()
    };
    rules.into_iter().map(spell).collect()
}

/// Why the server would refuse the role, and the remedy.
fn fault(rule: &Rule, namespace: &str, name: &str) -> Option<(String, &'static str)> {
    let (has_urls, has_subject) =
        (!rule[URLS].is_empty(), rule[..URLS].iter().any(|part| !part.is_empty()));
    Some(match () {
        () if rule[ACTIONS].is_empty() => {
            ("this rule has no verb".into(), "give it one, such as `verbs=get`")
        }
        () if has_urls && has_subject => {
            ("a rule cannot name both resources and URLs".into(), "write two markers")
        }
        () if has_urls && !namespace.is_empty() => {
            ("a rule for URLs cannot have a namespace".into(), "remove the namespace")
        }
        () if !has_urls && rule[GROUPS].is_empty() => (
            "this rule has no group".into(),
            "give it `groups`; the core group is `core` or `\"\"`",
        ),
        () if !has_urls && rule[RESOURCES].is_empty() => {
            ("this rule has no resource".into(), "give it `resources`")
        }
        () if matches!(name, "" | "." | "..") || name.contains(['/', '%']) => {
            (format!("`{name}` cannot be a role's name"), "choose one with no `/` or `%`")
        }
        () if !namespace.is_empty() && !is_dns_label(namespace) => (
            format!("`{namespace}` cannot be a namespace"),
            "use lower-case letters, digits and `-`",
        ),
        () => return None,
    })
}

fn unknown_verbs<'a>(
    rule: &'a Rule,
    spanned: &'a SpannedMarker,
) -> impl Iterator<Item = Diagnostic> + 'a {
    let known = if rule[URLS].is_empty() { VERBS } else { URL_VERBS };
    rule[ACTIONS].iter().filter(|verb| !known.contains(&verb.as_str())).map(move |verb| {
        let help = match crdgen_markers::closest(verb, known[1..].iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("the usual verbs are {}", known[1..].join(", ")),
        };
        Diagnostic::new(
            Code::UnknownVerb,
            format!("Kubernetes has no verb `{verb}`, so this grants nothing"),
        )
        .or_at(Arguments(spanned).span("verbs", verb).as_ref())
        .with_help(help)
    })
}

/// The server takes a rule on a resource that is not there, and then forbids the operator its calls.
pub(crate) fn missed_plurals(spanned: &SpannedMarker, kinds: &[&KindVersion]) -> Vec<Diagnostic> {
    let (arguments, mut warnings) = (Arguments(spanned), Vec::new());
    let groups = arguments.groups();
    let kinds = kinds.iter().filter(|kind| groups.contains(&kind.group.as_str()));
    for written in arguments.list("resources") {
        let resource = written.split('/').next().unwrap_or(written);
        // A resource that is further off may be another project's, in the same group.
        let is_near = |kind: &&&KindVersion| {
            let (resource, name) = (resource.to_lowercase(), kind.kind.to_lowercase());
            matches!(resource.strip_prefix(&name), Some("" | "s" | "es"))
                || crdgen_markers::distance(&resource, &kind.plural)
                    <= 1 + usize::from(resource.len() > 8)
        };
        if kinds.clone().all(|kind| kind.plural != resource)
            && let Some(meant) = kinds.clone().find(is_near)
        {
            let message = format!(
                "`{}` has no resource `{resource}` here, so this grants nothing",
                meant.group
            );
            let warning = Diagnostic::new(Code::UnknownResource, message)
                .or_at(arguments.span("resources", written).as_ref())
                .with_help(format!(
                    "did you mean `{}`, the plural of `{}`?",
                    meant.plural, meant.kind
                ));
            warnings.push(warning);
        }
    }
    warnings
}
