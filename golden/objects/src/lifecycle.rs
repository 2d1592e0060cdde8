//! Transition rules, defaults, nulls, an embedded object, and both subresources.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use serde::{Deserialize, Serialize};

/// +kubebuilder:object:root=true
/// +kubebuilder:storageversion
/// +kubebuilder:subresource:status
/// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas
#[derive(Serialize, Deserialize)]
pub struct Fleet {
    pub spec: FleetSpec,
    /// +kubebuilder:default={}
    pub status: Option<FleetStatus>,
}

/// +kubebuilder:validation:XValidation:rule="!has(self.replicas) || self.replicas <= self.most",messageExpression="'at most %d'.format([self.most])",fieldPath=".replicas"
#[derive(Serialize, Deserialize)]
pub struct FleetSpec {
    pub replicas: Option<i64>,
    /// +kubebuilder:default=50
    pub most: Option<i64>,
    /// +kubebuilder:validation:XValidation:rule="self == oldSelf"
    pub zone: Option<String>,
    /// +kubebuilder:validation:XValidation:rule="self >= oldSelf.orValue(1)",optionalOldSelf=true
    pub generation: Option<i32>,
    /// +nullable
    /// +kubebuilder:validation:MinLength=2
    pub owner: Option<String>,
    /// +kubebuilder:validation:MaxItems=3
    /// +listType=map
    /// +listMapKey=name
    pub disks: Option<Vec<Disk>>,
    /// +kubebuilder:validation:MaxItems=4
    /// +kubebuilder:validation:items:MaxLength=8
    /// +kubebuilder:validation:items:XValidation:rule="self != 'a'"
    pub tags: Option<Vec<String>>,
    /// +kubebuilder:validation:MaxItems=4
    /// +kubebuilder:validation:XValidation:rule="self + oldSelf == self"
    /// +listType=set
    pub peers: Option<Vec<u8>>,
    /// +kubebuilder:validation:MaxProperties=3
    pub spares: Option<BTreeMap<String, Disk>>,
    /// +kubebuilder:validation:EmbeddedResource
    /// +kubebuilder:validation:XValidation:rule="self.kind != 'Secret' && self.?metadata.?name.orValue('') != 'a'"
    pub template: Option<RawExtension>,
}

/// +kubebuilder:validation:XValidation:rule="self.size < 100 || self.fast"
#[derive(Serialize, Deserialize)]
pub struct Disk {
    /// +kubebuilder:validation:MaxLength=5
    pub name: String,
    /// +kubebuilder:validation:Minimum=1
    /// +kubebuilder:validation:XValidation:rule="self >= oldSelf"
    /// +kubebuilder:default=1
    pub size: Option<i32>,
    pub fast: Option<bool>,
}

#[derive(Serialize, Deserialize)]
pub struct FleetStatus {
    pub replicas: Option<i64>,
    /// +kubebuilder:default=Pending
    /// +kubebuilder:validation:Enum=Pending;Ready
    /// +kubebuilder:validation:XValidation:rule="self == 'Ready' || oldSelf != 'Ready'"
    pub phase: Option<String>,
    pub conditions: Option<Vec<Condition>>,
}
