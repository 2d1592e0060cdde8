//! Which objects and clusters a policy is for.

use std::collections::BTreeMap;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use serde::Deserialize;

use super::{Policy, Scope};
use crate::{Node, NodeExt, pointer};

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Selector {
    api_version: String,
    kind: String,
    #[serde(default)]
    namespace: String,
    #[serde(default)]
    name: String,
    label_selector: Option<Labels>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Labels {
    match_labels: BTreeMap<String, String>,
    match_expressions: Vec<Requirement>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Requirement {
    key: String,
    operator: Test,
    #[serde(default)]
    values: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
enum Test {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    All,
    ByLabels,
    ByName,
}

impl Policy {
    /// How narrowly it selects an object, if it does.
    pub(super) fn priority(&self, object: &Node<'_>) -> Option<Priority> {
        match &self.scope {
            Scope::Namespace(Some(namespace))
                if object.str_at("/metadata/namespace") != Some(namespace) =>
            {
                None
            }
            _ if self.selectors.is_empty() => Some(Priority::All),
            _ => self.selectors.iter().filter_map(|selector| selector.priority(object)).max(),
        }
    }
}

impl Selector {
    fn priority(&self, object: &Node<'_>) -> Option<Priority> {
        let has = |pointer, wanted: &str| object.str_at(pointer) == Some(wanted);
        if object.object_api_version() != Some(&self.api_version)
            || object.object_kind() != Some(&self.kind)
            || !(self.namespace.is_empty() || has("/metadata/namespace", &self.namespace))
        {
            return None;
        }
        match &self.label_selector {
            _ if !self.name.is_empty() => {
                has("/metadata/name", &self.name).then_some(Priority::ByName)
            }
            Some(labels) => labels.select(object).then_some(Priority::ByLabels),
            None => Some(Priority::All),
        }
    }
}

impl Labels {
    fn select(&self, object: &Node<'_>) -> bool {
        let label = |key: &str| object.str_at(&pointer::join("/metadata/labels", key));
        let holds = |Requirement { key, operator, values }: &Requirement| {
            let is_among =
                label(key).is_some_and(|present| values.iter().any(|value| value == present));
            match operator {
                Test::In => is_among,
                Test::NotIn => !is_among,
                Test::Exists => label(key).is_some(),
                Test::DoesNotExist => label(key).is_none(),
            }
        };
        self.match_labels.iter().all(|(key, value)| label(key) == Some(value))
            && self.match_expressions.iter().all(holds)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Clusters {
    pub span: Span,
    pub names: Vec<String>,
    pub excluded: Vec<String>,
}

impl Clusters {
    pub fn contain(&self, cluster: Option<&str>) -> Result<bool, Diagnostic> {
        match cluster.map(str::to_owned) {
            _ if self.names.is_empty() && self.excluded.is_empty() => Ok(true),
            Some(name) => Ok(!self.excluded.contains(&name)
                && (self.names.is_empty() || self.names.contains(&name))),
            None => Err(Diagnostic::new(
                Code::Policy,
                "this rule has a `targetCluster`, and no cluster is named",
            )
            .at(&self.span)
            .with_help("name one with `crdgen override --cluster`")),
        }
    }
}
