//! Which objects a policy is for.

use std::collections::BTreeMap;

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
pub(super) struct Labels {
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
            Some(labels) => {
                let label = |key: &str| object.str_at(&pointer::join("/metadata/labels", key));
                labels.select(label).then_some(Priority::ByLabels)
            }
            None => Some(Priority::All),
        }
    }
}

impl Labels {
    pub fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    /// Whether Kubernetes takes it: `In` and `NotIn` have values, and the others none.
    pub fn is_valid(&self) -> bool {
        let compares = |wanted: &Requirement| matches!(wanted.operator, Test::In | Test::NotIn);
        self.match_expressions.iter().all(|wanted| compares(wanted) != wanted.values.is_empty())
    }

    pub fn select<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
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
