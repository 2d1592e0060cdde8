//! Karmada's override policies, applied to files.

mod advice;
mod apply;
mod clusters;
mod image;
mod orchestrator;
mod read;
mod select;
mod workload;

use std::collections::{BTreeSet, HashMap};

use clusters::{Cluster, Clusters};
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use crdgen_base::{Error, ErrorExt};
use orchestrator::Tracking;
use select::Selector;

use super::data::Data;
use super::{Document, Node, Stream};
use crate::NodeExt;

/// `OverridePolicy` and `ClusterOverridePolicy` objects, or bare `overriders` maps.
///
/// ```
/// use crdgen::krm::{Overrides, Stream};
///
/// let policy = Stream::parse("plaintext: [{path: /replicas, operator: replace, value: 3}]")?;
/// let mut manifests = [Stream::parse("replicas: 1 # for now\n")?];
/// Overrides::new().add_all(&policy)?.apply(&mut manifests)?;
/// assert_eq!(manifests[0].to_string(), "replicas: 3 # for now\n");
/// # Ok::<(), crdgen::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Overrides {
    policies: Vec<Policy>,
    cluster: Option<String>,
    known_clusters: Vec<Cluster>,
}

#[derive(Clone, Debug)]
struct Policy {
    span: Span,
    name: String,
    scope: Scope,
    selectors: Vec<Selector>,
    rules: Vec<(Option<Clusters>, Vec<Operation>)>,
}

#[derive(Clone, Debug, PartialEq)]
enum Scope {
    Cluster,
    /// With no namespace named, it reaches any.
    Namespace(Option<String>),
    Bare,
}

#[derive(Clone, Debug)]
struct Operation {
    span: Span,
    target: Target,
    path: String,
    operator: Operator,
    value: Data,
}

#[derive(Clone, Debug)]
enum Target {
    /// A label or an annotation, which need not be there.
    Metadata,
    Embedded {
        field: String,
        is_json: bool,
    },
    Object,
    /// The image at the path, or with an empty path those of all containers.
    Image(image::Component),
    /// A container's `command` or `args`.
    Words {
        container: String,
        key: &'static str,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operator {
    Add,
    Remove,
    Replace,
}

/// What crdgen needs of [`Overrides`], and does not export.
#[doc(hidden)]
pub trait OverridesExt {
    /// Without the policies that apply to every object, for they have no `resourceSelectors`.
    fn only_selective(self) -> Self;
}

impl OverridesExt for Overrides {
    fn only_selective(mut self) -> Self {
        self.policies.retain(|policy| !policy.selectors.is_empty());
        self
    }
}

impl Overrides {
    /// No policies yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one policy, such as a function's config. A key that Karmada does not have is an error.
    pub fn add_policy(mut self, policy: &Node<'_>) -> Result<Self, Error> {
        self.policies.push(read::policy(policy)?);
        Ok(self)
    }

    /// Adds every policy of a stream, and the `Cluster` objects that selectors are held against.
    pub fn add_all(self, policies: &Stream) -> Result<Self, Error> {
        let roots: Vec<Node<'_>> = policies.documents().iter().map(Document::root).collect();
        let objects: Vec<Node<'_>> = roots.iter().flat_map(Node::objects).collect();
        if let Some(root) = roots.first().filter(|_| objects.is_empty()) {
            return Err(root
                .report(
                    Code::Policy,
                    "there is no policy here".into(),
                    "give an `OverridePolicy`, or its `overriders` map",
                )
                .into());
        }
        objects.iter().try_fold(self, |mut all, object| {
            if object.object_kind() != Some("Cluster") {
                return all.add_policy(object);
            }
            all.known_clusters.push(read::typed(object)?);
            Ok(all)
        })
    }

    /// The cluster that `targetCluster` is held against.
    pub fn cluster(self, name: impl Into<String>) -> Self {
        Self { cluster: Some(name.into()), ..self }
    }

    /// Applies the policies to every object, those in a `List` or a `ResourceList` too, and gives the warnings.
    ///
    /// It reports all the documents that fail. Those stay as they were, while the others are changed.
    pub fn apply(&self, streams: &mut [Stream]) -> Result<Vec<Diagnostic>, Error> {
        self.apply_to(streams.iter_mut().flat_map(Stream::documents_mut))
    }

    /// As [`apply`](Self::apply), on single documents.
    pub fn apply_to<'a>(
        &self,
        documents: impl IntoIterator<Item = &'a mut Document>,
    ) -> Result<Vec<Diagnostic>, Error> {
        if self.policies.is_empty() && !self.known_clusters.is_empty() {
            let fault = Diagnostic::new(Code::Policy, "clusters are given, but no policy");
            return Err(fault.with_help("give an `OverridePolicy` too").into());
        }
        let (mut faults, mut used) = (Vec::new(), vec![false; self.policies.len()]);
        let operations =
            self.policies.iter().flat_map(|policy| &policy.rules).flat_map(|(_, rule)| rule);
        let mut warnings: Vec<Diagnostic> =
            operations.flat_map(Operation::invalid_labels).collect();
        let by_name = self.by_name();
        for document in documents {
            let is_function_input = document.root().str_at("/kind") == Some("ResourceList");
            let objects: Vec<String> = document
                .root()
                .objects()
                .iter()
                .map(|object| object.pointer().to_owned())
                .collect();
            let outcome = document.edit(|root| {
                for pointer in &objects {
                    let object = root.node(pointer)?;
                    let operations = self.operations(&object, &by_name, &mut used)?;
                    warnings.extend(
                        operations
                            .iter()
                            .filter_map(|operation| operation.version_by_position(&object)),
                    );
                    let tracking = is_function_input.then(|| Tracking::of(&object));
                    apply::all(&mut root.at(pointer)?, &operations)?;
                    if let Some(tracking) = tracking {
                        tracking.restore(&mut root.at(pointer)?)?;
                    }
                }
                Ok(())
            });
            faults.extend(outcome.err().iter().flat_map(|error| error.diagnostics().to_vec()));
        }
        if !faults.is_empty() {
            faults.dedup_by_key(|fault| fault.identity());
            return Err(Error::new(faults));
        }
        for (policy, _) in self.policies.iter().zip(used).filter(|(_, is_used)| !is_used) {
            warnings.push(
                Diagnostic::new(Code::UnusedPolicy, "this policy selects no object")
                    .at(&policy.span)
                    .with_help(
                        "compare its namespace and its `resourceSelectors` with the objects",
                    ),
            );
        }
        let mut seen = BTreeSet::new();
        warnings.retain(|warning| seen.insert(warning.identity()));
        Ok(warnings)
    }

    /// The places of the policies, by each name that they select. Under the empty one, any may match.
    fn by_name(&self) -> HashMap<&str, Vec<usize>> {
        let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
        for (place, policy) in self.policies.iter().enumerate() {
            policy.names().for_each(|name| by_name.entry(name).or_default().push(place));
        }
        by_name
    }

    /// Karmada's order: cluster-wide policies first; then the less specific selector; then by name.
    fn operations(
        &self,
        object: &Node<'_>,
        by_name: &HashMap<&str, Vec<usize>>,
        used: &mut [bool],
    ) -> Result<Vec<&Operation>, Error> {
        let names = ["", object.str_at("/metadata/name").unwrap_or_default()];
        let places =
            BTreeSet::from_iter(names.iter().filter_map(|name| by_name.get(name)).flatten());
        let mut chosen = Vec::new();
        for place in places {
            if let Some(priority) = self.policies[*place].priority(object) {
                used[*place] = true;
                chosen.push((priority, &self.policies[*place]));
            }
        }
        chosen.sort_by_key(|(priority, policy)| {
            (policy.scope != Scope::Cluster, policy.scope == Scope::Bare, *priority, &policy.name)
        });
        let mut operations = Vec::new();
        for (clusters, rule) in chosen.iter().flat_map(|(.., policy)| &policy.rules) {
            if clusters.as_ref().map_or(Ok(true), |clusters| {
                clusters.contain(self.cluster.as_deref(), &self.known_clusters)
            })? {
                operations.extend(rule);
            }
        }
        Ok(operations)
    }
}
