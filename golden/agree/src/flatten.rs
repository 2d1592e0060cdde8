//! Flattened structs, options and enums.
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The outer description.
#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "agree.example.com", version = "v1", kind = "Flatten", namespaced)]
#[serde(rename_all = "camelCase")]
pub struct FlattenSpec {
    pub own_field: String,
    /// A comment on the flattened field.
    #[serde(flatten)]
    pub common: Common,
    #[serde(flatten)]
    pub tls: Option<Tls>,
    #[serde(flatten)]
    pub source: Source,
    pub undocumented: Undocumented,
}

/// Shared settings.
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Common {
    pub log_level: String,
    #[serde(default)]
    pub paused: bool,
    #[serde(flatten)]
    pub deeper: Deeper,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Deeper {
    pub depth: Option<i32>,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Tls {
    pub certificate: String,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Source {
    Git { url: String },
    ConfigMap(String),
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Undocumented {
    #[serde(flatten)]
    pub common: Common,
}
