//! Reads a policy, and refuses all in it that would not be applied.

use crdgen_base::diagnostic::{Code, DiagnosticExt, Span};
use crdgen_base::labels::LabelSelector;
use crdgen_base::{Error, ErrorExt};
use serde::de::DeserializeOwned;

use super::clusters::Clusters;
use super::{Operation, Operator, Policy, Scope, Target};
use crate::data::Data;
use crate::{Node, NodeExt, pointer};

const OVERRIDERS: &[&str] = &[
    "imageOverrider",
    "commandOverrider",
    "argsOverrider",
    "labelsOverrider",
    "annotationsOverrider",
    "fieldOverrider",
    "plaintext",
];

fn refuse(node: &Node<'_>, message: String, help: impl Into<String>) -> Error {
    node.report(Code::Policy, message, help).into()
}

fn require_keys(node: &Node<'_>, known: &[&str]) -> Result<(), Error> {
    if !matches!(node.description(), "a map" | "null") {
        return Err(refuse(
            node,
            format!("this is {}, not a map", node.description()),
            format!("give it the keys {}", known.join(", ")),
        ));
    }
    if let Some((key, value)) = node.fields().iter().find(|(key, _)| !known.contains(key)) {
        let help = match crdgen_markers::closest(key, known.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("the keys here are {}", known.join(", ")),
        };
        return Err(refuse(value, format!("crdgen does not apply `{key}`"), help));
    }
    Ok(())
}

fn list<'a>(node: &Node<'a>, key: &str) -> Result<Vec<Node<'a>>, Error> {
    match node.at(&pointer::join("", key)) {
        Some(list) if !matches!(list.description(), "a list" | "null") => Err(refuse(
            &list,
            format!("`{key}` is {}, not a list", list.description()),
            "start each item with `- `",
        )),
        list => Ok(list.map(|list| list.items()).unwrap_or_default()),
    }
}

fn required<'a>(node: &Node<'a>, key: &str) -> Result<Node<'a>, Error> {
    node.at(&pointer::join("", key))
        .ok_or_else(|| refuse(node, format!("`{key}` is missing"), "add it"))
}

pub(super) fn typed<T: DeserializeOwned>(node: &Node<'_>) -> Result<T, Error> {
    node.read().map_err(|error| {
        error.map(|fault| {
            fault.with_help(
                "fix the policy; a number or a word such as `on` needs quotes to be a string",
            )
        })
    })
}

/// A key that is absent or null gives the default.
fn optional<T: DeserializeOwned + Default>(node: &Node<'_>, key: &str) -> Result<T, Error> {
    let value = node.at(&pointer::join("", key)).map(|value| typed::<Option<T>>(&value));
    Ok(value.transpose()?.flatten().unwrap_or_default())
}

fn path(node: &Node<'_>, key: &str) -> Result<String, Error> {
    let node = required(node, key)?;
    let path: String = typed(&node)?;
    pointer::steps(&path).map_err(|fault| refuse(&node, fault.message, fault.help))?;
    Ok(path)
}

pub(super) fn policy(node: &Node<'_>) -> Result<Policy, Error> {
    node.data()?;
    let reader = Reader(node.span());
    let name = node.str_at("/metadata/name").unwrap_or_default().to_owned();
    let mut policy = Policy {
        span: node.span(),
        name,
        scope: Scope::Bare,
        selectors: Vec::new(),
        rules: Vec::new(),
    };
    policy.scope = match node.str_at("/kind") {
        Some("ClusterOverridePolicy") => Scope::Cluster,
        Some("OverridePolicy") => Scope::Namespace(
            node.str_at("/metadata/namespace")
                .filter(|namespace| !namespace.is_empty())
                .map(str::to_owned),
        ),
        Some(kind) => {
            return Err(refuse(
                &required(node, "kind")?,
                format!("a `{kind}` is no override policy"),
                "give an `OverridePolicy`, a `ClusterOverridePolicy` or an `overriders` map",
            ));
        }
        None => {
            policy.rules.push(if node.at("/overriders").is_some() {
                reader.rule(node, &[])?
            } else {
                (None, reader.overriders(node)?)
            });
            return Ok(policy);
        }
    };
    require_keys(node, &["apiVersion", "kind", "metadata", "spec"])?;
    let spec = required(node, "spec")?;
    policy.selectors =
        list(&spec, "resourceSelectors")?.iter().map(typed).collect::<Result<_, _>>()?;
    let old_form = reader.rule(&spec, &["resourceSelectors", "overrideRules"])?;
    policy.rules = list(&spec, "overrideRules")?
        .iter()
        .map(|rule| reader.rule(rule, &[]))
        .collect::<Result<_, _>>()?;
    if policy.rules.is_empty() {
        policy.rules.push(old_form);
    } else if old_form.0.is_some() || !old_form.1.is_empty() {
        return Err(refuse(
            &spec,
            "`overrideRules` cannot stand beside `overriders` or `targetCluster`".into(),
            "move those into a rule",
        ));
    }
    Ok(policy)
}

/// Holds the policy's text once, for the spans of all its operations.
struct Reader(Span);

impl Reader {
    fn rule(
        &self,
        rule: &Node<'_>,
        beside: &[&str],
    ) -> Result<(Option<Clusters>, Vec<Operation>), Error> {
        require_keys(rule, &[&["targetCluster", "overriders"], beside].concat())?;
        let clusters = |target: Node<'_>| -> Result<Clusters, Error> {
            require_keys(&target, &["clusterNames", "exclude", "labelSelector", "fieldSelector"])?;
            let labels: LabelSelector = optional(&target, "labelSelector")?;
            if labels.key_with_misfit_values().is_some() {
                let help = "`In` and `NotIn` need `values`, and the other operators take none";
                return Err(refuse(&target, "this `labelSelector` is not valid".into(), help));
            }
            let names = |key| list(&target, key)?.iter().map(typed).collect::<Result<_, _>>();
            Ok(Clusters {
                span: target.span_in(&self.0),
                names: names("clusterNames")?,
                excluded: names("exclude")?,
                labels,
                fields: optional(&target, "fieldSelector")?,
            })
        };
        let operations =
            rule.at("/overriders").map(|overriders| self.overriders(&overriders)).transpose()?;
        Ok((rule.at("/targetCluster").map(clusters).transpose()?, operations.unwrap_or_default()))
    }

    /// In Karmada's order, whatever that of the keys.
    fn overriders(&self, overriders: &Node<'_>) -> Result<Vec<Operation>, Error> {
        require_keys(overriders, OVERRIDERS)?;
        let mut operations = Vec::new();
        for item in list(overriders, "imageOverrider")? {
            operations.push(self.image(&item)?);
        }
        for (overrider, key) in [("commandOverrider", "command"), ("argsOverrider", "args")] {
            for item in list(overriders, overrider)? {
                operations.push(self.words(&item, key)?);
            }
        }
        for (key, map) in [
            ("labelsOverrider", "/metadata/labels"),
            ("annotationsOverrider", "/metadata/annotations"),
        ] {
            for item in list(overriders, key)? {
                require_keys(&item, &["operator", "value"])?;
                let (operator, values) = (operator(&item)?, required(&item, "value")?);
                typed::<std::collections::BTreeMap<String, Option<String>>>(&values)?;
                operations.extend(values.fields().iter().map(|(name, value)| Operation {
                    span: value.span_in(&self.0),
                    target: Target::Metadata,
                    path: pointer::join(map, name),
                    operator,
                    value: Data::scalar(value.as_str().unwrap_or_default()),
                }));
            }
        }
        for item in list(overriders, "fieldOverrider")? {
            require_keys(&item, &["fieldPath", "json", "yaml"])?;
            let (field, json, yaml) =
                (path(&item, "fieldPath")?, list(&item, "json")?, list(&item, "yaml")?);
            if json.is_empty() == yaml.is_empty() {
                return Err(refuse(
                    &item,
                    "a field overrider needs either `json` or `yaml` operations".into(),
                    "give just one of the two",
                ));
            }
            for operation in json.iter().chain(&yaml) {
                operations.push(self.operation(
                    operation,
                    "subPath",
                    Target::Embedded { field: field.clone(), is_json: yaml.is_empty() },
                )?);
            }
        }
        for item in list(overriders, "plaintext")? {
            operations.push(self.operation(&item, "path", Target::Object)?);
        }
        Ok(operations)
    }

    fn image(&self, item: &Node<'_>) -> Result<Operation, Error> {
        require_keys(item, &["predicate", "component", "operator", "value"])?;
        let path = match item.at("/predicate").filter(|predicate| predicate.description() != "null")
        {
            Some(predicate) => {
                require_keys(&predicate, &["path"]).and_then(|()| path(&predicate, "path"))?
            }
            None => String::new(),
        };
        Ok(Operation {
            span: item.span_in(&self.0),
            target: Target::Image(typed(&required(item, "component")?)?),
            path,
            operator: operator(item)?,
            value: Data::scalar(optional::<String>(item, "value")?),
        })
    }

    fn words(&self, item: &Node<'_>, key: &'static str) -> Result<Operation, Error> {
        require_keys(item, &["containerName", "operator", "value"])?;
        let operator = operator(item)?;
        if operator == Operator::Replace {
            let cause = format!("an overrider of `{key}` has no `replace`");
            return Err(refuse(item, cause, "give `remove` and then `add`, or use `plaintext`"));
        }
        let words: Vec<String> = optional(item, "value")?;
        Ok(Operation {
            span: item.span_in(&self.0),
            target: Target::Words { container: typed(&required(item, "containerName")?)?, key },
            path: String::new(),
            operator,
            value: Data::List(words.into_iter().map(Data::scalar).collect()),
        })
    }

    fn operation(
        &self,
        item: &Node<'_>,
        path_key: &str,
        target: Target,
    ) -> Result<Operation, Error> {
        require_keys(item, &[path_key, "operator", "value"])?;
        let operator = operator(item)?;
        let value = if operator == Operator::Remove {
            Data::scalar(())
        } else {
            required(item, "value")?.data()?
        };
        Ok(Operation {
            span: required(item, path_key)?.span_in(&self.0),
            target,
            path: path(item, path_key)?,
            operator,
            value,
        })
    }
}

fn operator(item: &Node<'_>) -> Result<Operator, Error> {
    let node = required(item, "operator")?;
    match node.as_str().unwrap_or_default() {
        "add" => Ok(Operator::Add),
        "remove" => Ok(Operator::Remove),
        "replace" => Ok(Operator::Replace),
        other => Err(refuse(
            &node,
            format!("`{other}` is no operator"),
            "give `add`, `remove` or `replace`",
        )),
    }
}
