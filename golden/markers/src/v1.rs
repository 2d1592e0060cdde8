//! A deprecated version.

use serde::{Deserialize, Serialize};

/// +kubebuilder:object:root=true
/// +kubebuilder:resource:path=cacti,singular=cactus,shortName=cc;ct,categories={all,plants},scope=Cluster
/// +kubebuilder:deprecatedversion:warning="use v2"
#[derive(Serialize, Deserialize)]
pub struct Cactus {
    pub spines: Option<i32>,
}
