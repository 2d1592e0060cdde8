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
}

impl Artifact {
    pub(crate) const ALL: [Self; 4] = [Self::Crd, Self::Rbac, Self::Webhook, Self::Docs];
}
