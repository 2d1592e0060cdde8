//! Externally tagged enums with data.
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "agree.example.com", version = "v1", kind = "Backup", namespaced)]
pub struct BackupSpec {
    pub target: Target,
    /// Used when the target is down.
    pub fallback: Option<Target>,
    pub mirrors: Vec<Target>,
    pub only: Only,
}

/// Where backups go.
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Target {
    /// An S3 bucket.
    S3 {
        /// The bucket's name.
        bucket_name: String,
        region: Option<String>,
    },
    /// A volume.
    Volume(Volume),
    LocalPath(String),
    Discard {},
}

/// A claim.
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Volume {
    pub claim: String,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub enum Only {
    Names(Vec<String>),
}
