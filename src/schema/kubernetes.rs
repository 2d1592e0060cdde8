//! Kubernetes' own types: where controller-gen has schemas of its own for them,
//! and where k8s-openapi's would lose data.

use crdgen_check::TypeInfo;
use serde_json::{Map, Value};

use super::build::Builder;
use super::node::{INT_OR_STRING, Node, PRESERVE, Subschema};
use crate::model::{ExternId, Kubernetes, Linked, TypeDef};

/// What k8s-openapi leaves out: list types, map types, and the defaults that list keys need.
/// `cargo xtask kubernetes-table` renews the first table from a real server. The second has the fields
/// that came after that server's release, as the markers of k8s.io/api 0.37 state them.
const TOPOLOGY: &str =
    concat!(include_str!("kubernetes.tsv"), include_str!("kubernetes_later.tsv"));

/// The first release of k8s-openapi in which a quantity may be an integer.
const INTEGER_QUANTITIES: semver::Version = semver::Version::new(0, 26, 1);

const META: &str = "apimachinery::pkg::apis::meta::v1::";

fn by_path(path: &str) -> Option<Kubernetes> {
    Some(match path.strip_prefix(META).unwrap_or(path) {
        "Time" | "MicroTime" => Kubernetes::Time,
        "ObjectMeta" => Kubernetes::ObjectMeta,
        "apimachinery::pkg::api::resource::Quantity" => Kubernetes::Quantity,
        "apimachinery::pkg::util::intstr::IntOrString" => Kubernetes::IntOrString,
        "apimachinery::pkg::runtime::RawExtension" => Kubernetes::RawExtension,
        "apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON" => Kubernetes::Json,
        _ => return None,
    })
}

fn quantity_pattern() -> String {
    let number = r"(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))";
    format!("^{number}(([KMGTPE]i)|[numkMGTPE]|([eE]{number}))?$")
}

impl Builder<'_> {
    pub(super) fn kubernetes(&self, which: Kubernetes, path: ExternId) -> Node {
        if !self.is_kube() || matches!(which, Kubernetes::ByteString | Kubernetes::Json) {
            return self.built_in(which);
        }
        let node = self.as_kube_has_it(which, path);
        if which == Kubernetes::Quantity { self.with_exact_pattern(node) } else { node }
    }

    fn with_exact_pattern(&self, quantity: Node) -> Node {
        if self.options.exact_types {
            quantity.with("pattern", quantity_pattern())
        } else {
            quantity
        }
    }

    fn as_kube_has_it(&self, which: Kubernetes, path: ExternId) -> Node {
        match self.source.linked(path) {
            Linked::Source(named) => self.named(&named),
            Linked::Absent { release, warning } => {
                let is_old = release.is_some_and(|release| release < INTEGER_QUANTITIES);
                let mut node = if is_old && which == Kubernetes::Quantity {
                    Node::typed("string")
                } else {
                    self.built_in(which)
                };
                node.provenance.faults.extend(warning);
                node
            }
        }
    }

    fn built_in(&self, which: Kubernetes) -> Node {
        let string = || Node::typed("string");
        let mut node = match which {
            Kubernetes::Quantity | Kubernetes::IntOrString if self.is_kube() => {
                Node::default().with(INT_OR_STRING, true)
            }
            Kubernetes::IntOrString => {
                Node { any_of: vec![Node::typed("integer"), string()], ..Node::default() }
                    .with(INT_OR_STRING, true)
            }
            Kubernetes::Quantity => {
                self.built_in(Kubernetes::IntOrString).with("pattern", quantity_pattern())
            }
            Kubernetes::Time => string().with("format", "date-time"),
            Kubernetes::ByteString => string().with("format", "byte"),
            Kubernetes::RawExtension => Node::typed("object").with(PRESERVE, true),
            Kubernetes::Json => Node::anything(),
            Kubernetes::ObjectMeta if !self.options.embedded_metadata => Node::typed("object"),
            Kubernetes::ObjectMeta => Node {
                required: Default::default(),
                ..Node::object([
                    ("name", string()),
                    ("namespace", string()),
                    ("labels", Node::map(string())),
                    ("annotations", Node::map(string())),
                    ("finalizers", Node::list(string())),
                ])
            },
        };
        (node.provenance.is_named, node.provenance.is_of_kubernetes) = (true, true);
        let path = match which {
            Kubernetes::Quantity => Some("apimachinery::pkg::api::resource::Quantity".to_owned()),
            Kubernetes::Time | Kubernetes::ObjectMeta => Some(format!("{META}{which:?}")),
            _ => None,
        };
        let info = |path| {
            TypeInfo {
                name: format!("{which:?}"),
                kubernetes_path: Some(path),
                ..TypeInfo::default()
            }
            .into()
        };
        node.provenance.info = path.filter(|_| self.options.notes_types).map(info);
        node
    }

    /// The hand-written schema that `compute` gives, fixed if it is one of k8s-openapi's.
    pub(super) fn kubernetes_definition(
        &self,
        def: &TypeDef,
        compute: impl FnOnce() -> Node,
    ) -> Node {
        let Some(path) = def.kubernetes_path.as_deref() else { return compute() };
        match by_path(path) {
            Some(Kubernetes::RawExtension) if self.is_kube() => compute().with(PRESERVE, true),
            Some(Kubernetes::Quantity) if self.is_kube() => self.with_exact_pattern(compute()),
            Some(Kubernetes::ObjectMeta) if self.is_kube() && !self.options.embedded_metadata => {
                self.built_in(Kubernetes::ObjectMeta)
            }
            Some(which) if !self.is_kube() || which == Kubernetes::Json => self.built_in(which),
            _ if self.is_kube() => compute(),
            _ => {
                let mut node = compute();
                add_topology(&mut node, path);
                if path.strip_prefix(META) == Some("Condition") {
                    constrain_condition(&mut node);
                }
                node
            }
        }
    }
}

/// A row is a type, a field or `-` for the type itself, and keywords as JSON.
fn add_topology(node: &mut Node, path: &str) {
    for row in TOPOLOGY.lines().filter_map(|row| row.strip_prefix(path)?.strip_prefix('\t')) {
        let Some((field, keywords)) = row.split_once('\t') else { continue };
        let keywords: Map<String, Value> = serde_json::from_str(keywords).unwrap_or_default();
        // k8s-openapi requires a field that has a default, though an object may leave it out.
        if keywords.contains_key("default") {
            node.required.remove(field);
        }
        let target = if field == "-" {
            Some(&mut *node)
        } else {
            node.properties.get_mut(field).map(|property| &mut **property)
        };
        target.into_iter().for_each(|target| target.keywords.extend(keywords.clone()));
    }
}

/// The limits that Kubernetes puts on a `Condition` by markers, which its OpenAPI document omits.
fn constrain_condition(node: &mut Node) {
    let label = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
    let limits: [(&str, &str, Value); 8] = [
        ("type", "maxLength", 316.into()),
        (
            "type",
            "pattern",
            format!(r"^({label}(\.{label})*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$").into(),
        ),
        ("status", "enum", vec!["True", "False", "Unknown"].into()),
        ("observedGeneration", "minimum", 0.into()),
        ("reason", "minLength", 1.into()),
        ("reason", "maxLength", 1024.into()),
        ("reason", "pattern", "^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$".into()),
        ("message", "maxLength", 32768.into()),
    ];
    for (field, keyword, value) in limits {
        node.properties
            .get_mut(field)
            .into_iter()
            .for_each(|property| property.set(keyword, value.clone()));
    }
}

/// Gives a marker root what every object has. The server allows no more of its `metadata`.
pub(super) fn add_object_fields(root: &mut Node) {
    let described = |text| Node::typed("string").with("description", text);
    root.properties.entry("apiVersion".into()).or_insert_with(|| {
        Subschema::new(described("The group and version of this object's schema."))
    });
    root.properties
        .entry("kind".into())
        .or_insert_with(|| Subschema::new(described("The kind of this object.")));
    root.properties.insert("metadata".into(), Subschema::new(Node::typed("object")));
}
