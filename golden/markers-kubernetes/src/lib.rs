//! Kubernetes' own types under a marker root.
//!
//! +groupName=markers.example.com
//! +versionName=v1

use k8s_openapi::api::core::v1::PodTemplateSpec;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, LabelSelector, ObjectMeta};
use serde::{Deserialize, Serialize};

/// +kubebuilder:object:root=true
#[derive(Serialize, Deserialize)]
pub struct Worker {
    #[serde(default)]
    pub metadata: ObjectMeta,
    pub template: PodTemplateSpec,
    pub selector: Option<LabelSelector>,
    /// +listType=map
    /// +listMapKey=type
    #[serde(default)]
    pub conditions: Vec<Condition>,
}
