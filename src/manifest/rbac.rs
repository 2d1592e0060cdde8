//! Roles from `+kubebuilder:rbac` markers and from inferred needs, merged and sorted as
//! controller-gen does it.

use std::collections::{BTreeMap, BTreeSet};

use crdgen_base::diagnostic::Diagnostic;
use crdgen_base::names::is_dns_label;
use serde_json::{Value, json};

use super::arguments::{Arguments, refusal};
use crate::model::{Condition, Need, Permission, Reaches, ScopedMarker, SpannedMarker};

/// The key under which a rule has the names of its condition, until it is written to a chart.
pub(crate) const WHEN: &str = "x-crdgen-when";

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
const NAMES: usize = 2;
const URLS: usize = 3;
const ACTIONS: usize = 4;

/// Their requests may name no object, and then no rule with `resourceNames` grants them.
const NAMELESS_VERBS: [&str; 2] = ["create", "deletecollection"];

type Rule = [BTreeSet<String>; 5];

/// A rule, with the role that it is for and the condition that it is under.
#[derive(Clone)]
pub(crate) struct Grant {
    rule: Rule,
    /// Empty for a ClusterRole.
    namespace: String,
    /// `None` for the role that the settings name.
    role_name: Option<String>,
    pub when: Condition,
}

/// What confines a marker's rule.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Limit {
    ResourceNames,
    Namespace,
    When,
}

impl Grant {
    pub fn of_marker(spanned: &SpannedMarker, when: Condition) -> Self {
        let arguments = Arguments(spanned);
        let mut rule: Rule = RULE_PARTS
            .map(|(name, _)| arguments.list(name).into_iter().map(str::to_owned).collect());
        rule[GROUPS] = arguments.groups().into_iter().map(str::to_owned).collect();
        let role_name = Some(arguments.text("roleName")).filter(|given| !given.is_empty());
        Self {
            rule,
            namespace: arguments.text("namespace").to_owned(),
            role_name: role_name.map(str::to_owned),
            when,
        }
    }

    pub fn of_need(need: &Need) -> Self {
        let Permission { group, resource, verb } = need.permission.clone();
        let rule = [[group].into(), [resource].into(), [].into(), [].into(), [verb].into()];
        Self { rule, namespace: String::new(), role_name: None, when: need.when.clone() }
    }

    /// Whatever objects it is limited to.
    pub fn permissions(&self) -> impl Iterator<Item = Permission> {
        let [groups, resources, .., verbs] = &self.rule;
        let subjects =
            groups.iter().flat_map(move |group| resources.iter().map(move |it| (group, it)));
        subjects.flat_map(move |(group, resource)| {
            verbs.iter().map(move |verb| Permission::new(group, resource, verb))
        })
    }

    /// Whether it is in the role that the settings name, which is surely the operator's.
    pub fn is_in_role(&self, role_name: &str) -> bool {
        self.role_name.as_deref().is_none_or(|name| name == role_name)
    }

    /// Whether the operator's ClusterRole can do without a rule for this need. A Role that has it
    /// is the user's word that one namespace is enough, unless the call shows that it is not.
    pub fn spares(&self, need: &Need, role_name: &str, marker: &ScopedMarker) -> bool {
        // Else it may be for other objects than this call's, or for another account.
        let is_general = self.is_in_role(role_name) && self.rule[NAMES].is_empty();
        let is_for_this_call = marker.is_beside(&need.span)
            && (self.rule[NAMES].is_empty()
                || !NAMELESS_VERBS.contains(&need.permission.verb.as_str()));
        let is_enough = match (self.namespace.is_empty(), is_general) {
            // With the same condition, the two are merged as two markers would be.
            (true, true) => self.when != need.when,
            (true, false) => is_for_this_call,
            (false, _) => need.reaches == Reaches::AnyScope && (is_general || is_for_this_call),
        };
        is_enough && self.when.is_subset(&need.when) && self.has(&need.permission)
    }

    /// The limit of this rule that a need's own rule makes void.
    pub fn limit_lifted_by(&self, need: &Need, role_name: &str) -> Option<Limit> {
        if !self.is_in_role(role_name)
            || !self.has(&need.permission)
            || !need.when.is_subset(&self.when)
        {
            return None;
        }
        let limits = [
            (Limit::ResourceNames, !self.rule[NAMES].is_empty()),
            (Limit::Namespace, !self.namespace.is_empty()),
            (Limit::When, self.when != need.when),
        ];
        limits.into_iter().find_map(|(limit, is_set)| is_set.then_some(limit))
    }

    fn has(&self, permission: &Permission) -> bool {
        self.permissions().any(|granted| granted.covers(permission))
    }
}

/// Why the server would refuse the role of a marker.
pub(crate) fn refusal_of_rule(spanned: &SpannedMarker, role_name: &str) -> Option<Diagnostic> {
    let grant = Grant::of_marker(spanned, Condition::new());
    let name = grant.role_name.as_deref().unwrap_or(role_name);
    fault(&grant.rule, &grant.namespace, name).map(|(cause, help)| refusal(spanned, cause, help))
}

/// The rules under a condition follow the others, and have the key [`WHEN`].
pub(crate) fn roles(grants: &[Grant], role_name: &str) -> Vec<Value> {
    let mut by_role: BTreeMap<(&str, &str), BTreeMap<&Condition, Vec<Rule>>> = BTreeMap::new();
    for grant in grants {
        let role =
            by_role.entry((&grant.namespace, grant.role_name.as_deref().unwrap_or(role_name)));
        let (rules, mut rule) =
            (role.or_default().entry(&grant.when).or_default(), grant.rule.clone());
        let resources = std::mem::take(&mut rule[RESOURCES]);
        if resources.is_empty() {
            rules.push(rule.clone());
        }
        for resource in resources {
            rule[RESOURCES] = BTreeSet::from([resource]);
            rules.push(rule.clone());
        }
    }
    let under = |(when, rules): (&Condition, Vec<Rule>)| {
        let mut rules = merged(rules);
        for rule in rules.iter_mut().filter(|_| !when.is_empty()) {
            rule[WHEN] = Value::from_iter(when.clone());
        }
        rules
    };
    let role = |((namespace, name), rules): ((&str, &str), BTreeMap<_, _>)| {
        let (kind, metadata) = match namespace {
            "" => ("ClusterRole", json!({ "name": name })),
            _ => ("Role", json!({ "name": name, "namespace": namespace })),
        };
        let rules = Value::from_iter(rules.into_iter().flat_map(under));
        json!({ "apiVersion": "rbac.authorization.k8s.io/v1", "kind": kind, "metadata": metadata, "rules": rules })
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
