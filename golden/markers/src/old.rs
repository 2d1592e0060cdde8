//! A version that is not served.
//!
//! +versionName=v1alpha1

use serde::{Deserialize, Serialize};

/// +kubebuilder:object:root=true
/// +kubebuilder:resource:path=cacti,singular=cactus,shortName=cc;ct,categories={all,plants},scope=Cluster
/// +kubebuilder:unservedversion
#[derive(Serialize, Deserialize)]
pub struct Cactus {
    pub spines: Option<i32>,
}
