//! Which objects a policy is for.

use crdgen_base::labels::LabelSelector;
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
    label_selector: Option<LabelSelector>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    All,
    ByLabels,
    ByName,
}

impl Policy {
    /// Those of the objects that it may select. An empty one stands for any.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let stated = self.selectors.iter().map(|selector| selector.name.as_str());
        stated.chain(self.selectors.is_empty().then_some(""))
    }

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
