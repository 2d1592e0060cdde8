//! Kubernetes' `LabelSelector`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::names::{is_label_value, is_qualified_name};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct LabelSelector {
    match_labels: BTreeMap<String, String>,
    match_expressions: Vec<Requirement>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Requirement {
    key: String,
    operator: Operator,
    #[serde(default)]
    values: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

impl LabelSelector {
    pub fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    /// Why the API server would refuse it.
    pub fn fault(&self) -> Option<String> {
        let expressions = || self.match_expressions.iter();
        let mut keys = self.match_labels.keys().chain(expressions().map(|wanted| &wanted.key));
        let mut values =
            self.match_labels.values().chain(expressions().flat_map(|wanted| &wanted.values));
        if let Some(key) = keys.find(|key| !is_qualified_name(key)) {
            Some(format!("`{key}` cannot be the key of a label"))
        } else if let Some(value) = values.find(|value| !is_label_value(value)) {
            Some(format!("`{value}` cannot be the value of a label"))
        } else {
            let key = self.key_with_misfit_values()?;
            Some(format!(
                "at `{key}`, `In` and `NotIn` need `values`, and the other operators take none"
            ))
        }
    }

    /// `In` and `NotIn` must have values, and the other operators none.
    pub fn key_with_misfit_values(&self) -> Option<&str> {
        let is_misfit = |wanted: &&Requirement| {
            matches!(wanted.operator, Operator::In | Operator::NotIn) == wanted.values.is_empty()
        };
        self.match_expressions.iter().find(is_misfit).map(|wanted| wanted.key.as_str())
    }

    pub fn select<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        let holds = |Requirement { key, operator, values }: &Requirement| {
            let is_among =
                label(key).is_some_and(|present| values.iter().any(|value| value == present));
            match operator {
                Operator::In => is_among,
                Operator::NotIn => !is_among,
                Operator::Exists => label(key).is_some(),
                Operator::DoesNotExist => label(key).is_none(),
            }
        };
        self.match_labels.iter().all(|(key, value)| label(key) == Some(value))
            && self.match_expressions.iter().all(holds)
    }
}
