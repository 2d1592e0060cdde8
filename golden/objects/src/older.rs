//! A version that is not the stored one, and differs from it.
//!
//! +versionName=v1beta1

use serde::{Deserialize, Serialize};

/// +kubebuilder:object:root=true
#[derive(Serialize, Deserialize)]
pub struct Fleet {
    pub spec: FleetSpec,
}

#[derive(Serialize, Deserialize)]
pub struct FleetSpec {
    /// +kubebuilder:validation:XValidation:rule="self >= oldSelf"
    pub most: Option<i64>,
    /// +kubebuilder:default=north
    /// +kubebuilder:validation:XValidation:rule="self == oldSelf"
    pub zone: Option<String>,
    /// +kubebuilder:default=true
    pub retired: Option<bool>,
}
