//! `#[serde(default)]` through derived `Default`.
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "agree.example.com", version = "v1", kind = "DerivedDefault", namespaced)]
#[serde(rename_all = "camelCase")]
pub struct DerivedDefaultSpec {
    #[serde(default)]
    pub flag: bool,
    #[serde(default)]
    pub count: u32,
    #[serde(default)]
    pub ratio: f64,
    #[serde(default)]
    pub text: String,
    #[serde(default)]
    pub maybe: Option<String>,
    #[serde(default)]
    pub list: Vec<String>,
    #[serde(default)]
    pub map: BTreeMap<String, String>,
    #[serde(default)]
    pub level: Level,
    #[serde(default)]
    pub logging: Logging,
    pub whole: Whole,
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Debug,
    #[default]
    Info,
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Logging {
    pub log_level: Level,
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_size: Option<u32>,
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, JsonSchema)]
#[serde(default)]
pub struct Whole {
    pub enabled: bool,
    pub names: Vec<String>,
    pub level: Level,
}
