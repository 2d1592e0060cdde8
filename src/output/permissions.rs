//! A role's rules as the single permissions that they grant, however they are grouped.

use std::collections::BTreeSet;
use std::fmt;

use crdgen_check::json::{list, text};
use serde_json::Value;

/// One verb on one resource or URL.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Permission<'a> {
    pub subject: Subject<'a>,
    pub verb: &'a str,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Subject<'a> {
    /// With no name, it is every object of the resource.
    Resource {
        group: &'a str,
        resource: &'a str,
        name: Option<&'a str>,
    },
    Url(&'a str),
}

pub(super) fn of_role(role: &Value) -> BTreeSet<Permission<'_>> {
    list(&role["rules"]).iter().flat_map(of_rule).collect()
}

pub(super) fn of_rule(rule: &Value) -> BTreeSet<Permission<'_>> {
    let words = |key: &str| list(&rule[key]).iter().map(text);
    let mut names = Vec::from_iter(words("resourceNames").map(Some));
    if names.is_empty() {
        names.push(None);
    }

    let mut subjects = Vec::from_iter(words("nonResourceURLs").map(Subject::Url));
    for group in words("apiGroups") {
        for resource in words("resources") {
            subjects.extend(names.iter().map(|&name| Subject::Resource { group, resource, name }));
        }
    }
    let mut permissions = BTreeSet::new();
    for subject in &subjects {
        permissions
            .extend(words("verbs").map(|verb| Permission { subject: subject.clone(), verb }));
    }
    permissions
}

/// Rules that grant just these permissions, one for each subject.
#[cfg(feature = "yaml")]
pub(super) fn as_rules<'a>(
    permissions: impl IntoIterator<Item = &'a Permission<'a>>,
) -> Vec<Value> {
    let sorted = Vec::from_iter(permissions);
    let rule = |alike: &[&Permission<'_>]| {
        let verbs = Vec::from_iter(alike.iter().map(|permission| permission.verb));
        match alike[0].subject {
            Subject::Url(url) => serde_json::json!({ "nonResourceURLs": [url], "verbs": verbs }),
            Subject::Resource { group, resource, name } => {
                let mut rule = serde_json::json!({ "apiGroups": [group], "resources": [resource], "verbs": verbs });
                if let Some(name) = name {
                    rule["resourceNames"] = vec![name].into();
                }
                rule
            }
        }
    };
    sorted.chunk_by(|a, b| a.subject == b.subject).map(rule).collect()
}

impl fmt::Display for Permission<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Subject::Resource { resource: subject, .. } | Subject::Url(subject)) = self.subject;
        write!(f, "`{}` on `{subject}`", self.verb)
    }
}
