//! Markers and the `---` rule under kube's derive.

use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A cache in front of one origin.
/// ---
/// This note stays out of the CRD.
/// +kubebuilder:printcolumn:name=Size,type=integer,JSONPath=.spec.sizeMb
/// +kubebuilder:validation:XValidation:rule="self.sizeMb <= 4096 || has(self.tier)"
#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "kube.example.com", version = "v1", kind = "Cache", namespaced)]
#[serde(rename_all = "camelCase")]
pub struct CacheSpec {
    /// Its size.
    /// +kubebuilder:validation:Minimum=16
    pub size_mb: u32,
    // +kubebuilder:validation:MaxLength=20
    // +k8s:immutable
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tier: Option<String>,
    /// +listType=set
    /// +kubebuilder:validation:items:MinLength=1
    /// +kubebuilder:default={}
    #[serde(default)]
    pub paths: Vec<String>,
    /// What the origin is told, as it is.
    pub hints: RawExtension,
}

/// With no schemars at all.
/// +kubebuilder:object:root=true
#[derive(CustomResource, Serialize, Deserialize, Clone, Debug)]
#[kube(group = "kube.example.com", version = "v1", kind = "Purge", schema = "disabled")]
pub struct PurgeSpec {
    /// +kubebuilder:validation:Pattern=`^/`
    pub path: String,
}
