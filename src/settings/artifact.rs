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
    /// A Rust module that gives the CRDs, for an operator that installs them itself.
    Rust,
    /// A valid object of each kind, with comments. It needs the `docs` feature.
    Samples,
}

impl Artifact {
    pub(crate) const ALL: [Self; 7] =
        [Self::Crd, Self::Rbac, Self::Webhook, Self::Docs, Self::Schema, Self::Rust, Self::Samples];
    /// Those that hold the CRDs as they go to a cluster.
    pub(crate) const SHIPPED: [Self; 2] = [Self::Crd, Self::Rust];
    /// Those that describe the CRDs.
    #[cfg(any(feature = "docs", feature = "validate"))]
    pub(crate) const DESCRIBING: [Self; 3] = [Self::Docs, Self::Schema, Self::Samples];
}
