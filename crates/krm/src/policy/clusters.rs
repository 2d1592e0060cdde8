//! Which clusters a rule is for.

use std::collections::BTreeMap;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use crdgen_base::labels::LabelSelector;
use serde::Deserialize;

/// What selectors read of Karmada's `Cluster`.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Cluster {
    metadata: Metadata,
    #[serde(default)]
    spec: Spec,
}

#[derive(Clone, Debug, Deserialize)]
struct Metadata {
    name: String,
    labels: Option<BTreeMap<String, String>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
struct Spec {
    provider: Option<String>,
    region: Option<String>,
    zones: Option<Vec<String>>,
    /// The older form of `zones`.
    zone: Option<String>,
}

/// A rule's `targetCluster`.
#[derive(Clone, Debug)]
pub(super) struct Clusters {
    pub span: Span,
    pub names: Vec<String>,
    pub excluded: Vec<String>,
    pub labels: LabelSelector,
    pub fields: Fields,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Fields {
    match_expressions: Vec<Requirement>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Requirement {
    key: Field,
    operator: Test,
    values: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Field {
    Provider,
    Region,
    Zone,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
enum Test {
    In,
    NotIn,
}

impl Requirement {
    fn holds(&self, spec: &Spec) -> bool {
        let present = match (self.key, &spec.zones) {
            (Field::Provider, _) => spec.provider.as_slice(),
            (Field::Region, _) => spec.region.as_slice(),
            (Field::Zone, Some(zones)) if !zones.is_empty() => zones,
            (Field::Zone, _) => spec.zone.as_slice(),
        };
        let is_among = present.iter().any(|value| !value.is_empty() && self.values.contains(value));
        is_among == (self.operator == Test::In)
    }
}

impl Clusters {
    /// `known` has the `Cluster` objects that were given.
    pub fn contain(&self, name: Option<&str>, known: &[Cluster]) -> Result<bool, Diagnostic> {
        let refuse = |cause: String, help: String| {
            Diagnostic::new(Code::Policy, cause).at(&self.span).with_help(help)
        };
        let has_selector = !self.labels.is_empty() || !self.fields.match_expressions.is_empty();
        if self.names.is_empty() && self.excluded.is_empty() && !has_selector {
            return Ok(true);
        }
        let name = name.map(str::to_owned).ok_or_else(|| {
            let cause = "this rule has a `targetCluster`, and no cluster is named";
            refuse(cause.into(), "name one with `crdgen override --cluster`".into())
        })?;
        let is_named =
            !self.excluded.contains(&name) && (self.names.is_empty() || self.names.contains(&name));
        if !has_selector {
            return Ok(is_named);
        }
        let cluster =
            known.iter().rfind(|cluster| cluster.metadata.name == name).ok_or_else(|| {
                let names = known.iter().map(|cluster| cluster.metadata.name.as_str());
                let help = match crdgen_markers::closest(&name, names) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => "give Karmada's `Cluster` object with one more `-f`".to_owned(),
                };
                refuse(
                    format!("this rule selects clusters, and there is no `Cluster` named `{name}`"),
                    help,
                )
            })?;
        let label = |key: &str| cluster.metadata.labels.as_ref()?.get(key).map(String::as_str);
        let has_fields =
            self.fields.match_expressions.iter().all(|wanted| wanted.holds(&cluster.spec));
        Ok(is_named && self.labels.select(label) && has_fields)
    }
}
