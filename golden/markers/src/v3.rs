//! A version that is left out.

use serde::{Deserialize, Serialize};

/// +kubebuilder:object:root=true
/// +kubebuilder:resource:path=cacti,singular=cactus,shortName=cc;ct,categories={all,plants},scope=Cluster
/// +kubebuilder:skipversion
#[derive(Serialize, Deserialize)]
pub struct Cactus {
    pub spines: Option<i32>,
}
