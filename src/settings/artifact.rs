//! The sorts of output.

use serde::Deserialize;

/// What one of crdgen's generators makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Artifact {
    /// CRDs, from the kinds.
    Crd,
    /// A ClusterRole and Roles, from `+kubebuilder:rbac` markers.
    Rbac,
    /// Admission webhook configurations, from `+kubebuilder:webhook` markers.
    Webhook,
    /// The API reference, in Markdown. It needs the `docs` feature.
    Docs,
    /// A JSON Schema for each served version. It needs the `validate` feature.
    Schema,
}

impl Artifact {
    pub(crate) const ALL: [Self; 5] =
        [Self::Crd, Self::Rbac, Self::Webhook, Self::Docs, Self::Schema];
}
