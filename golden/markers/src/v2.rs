//! The storage version.

use serde::{Deserialize, Serialize};

/// +kubebuilder:object:root=true
/// +kubebuilder:resource:path=cacti,singular=cactus,shortName=cc;ct,categories={all,plants},scope=Cluster
/// +kubebuilder:storageversion
/// +kubebuilder:subresource:status
/// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas,selectorpath=.status.selector
/// +kubebuilder:printcolumn:name="Replicas",type=integer,JSONPath=`.spec.replicas`,description="How many, at most",format=int32,priority=1
/// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
/// +kubebuilder:selectablefield:JSONPath=.spec.color
/// +kubebuilder:metadata:annotations="example.com/owner=core",labels={"tier=api","on=yes"}
#[derive(Serialize, Deserialize)]
pub struct Cactus {
    pub spec: CactusSpec,
    pub status: Option<CactusStatus>,
}

#[derive(Serialize, Deserialize)]
pub struct CactusSpec {
    pub replicas: i32,
    pub color: String,
}

#[derive(Serialize, Deserialize)]
pub struct CactusStatus {
    pub replicas: i32,
    pub selector: String,
}
