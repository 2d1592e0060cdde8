//! A module whose fields are optional.
//!
//! +versionName=v1
//! +kubebuilder:validation:Optional

use serde::{Deserialize, Serialize};

/// +kubebuilder:object:root=true
/// Index has optional fields, and an irregular plural.
#[derive(Serialize, Deserialize)]
pub struct Index {
    pub loose: String,
    /// +required
    pub firm: String,
}
