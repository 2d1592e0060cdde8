//! A module with no kinds.
//!
//! +versionName=v1
//! +kubebuilder:skip

use serde::{Deserialize, Serialize};

/// +kubebuilder:object:root=true
/// Ghost gives no CRD.
#[derive(Serialize, Deserialize)]
pub struct Ghost {
    pub name: String,
}
