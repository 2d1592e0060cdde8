//! Unit enums with and without doc comments, alone and in containers.
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "agree.example.com", version = "v1", kind = "Policy", namespaced)]
pub struct PolicySpec {
    pub plain: Plain,
    pub documented: Documented,
    pub partly: Partly,
    pub single: Single,
    pub maybe_plain: Option<Plain>,
    pub maybe_documented: Option<Documented>,
    /// The field's own comment.
    pub maybe_commented: Option<Documented>,
    pub maybe_partly: Option<Partly>,
    #[serde(default = "retain")]
    pub maybe_defaulted: Option<Documented>,
    pub list: Vec<Documented>,
    pub map: BTreeMap<String, Plain>,
    pub yaml_words: YamlWords,
}

fn retain() -> Option<Documented> {
    Some(Documented::Retain)
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub enum Plain {
    Low = 1,
    High = 2,
}

/// What happens to the data.
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub enum Documented {
    /// Keep it.
    Retain,
    /// Remove it.
    Delete,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub enum Partly {
    /// Only this one has a comment.
    First,
    Second,
    Third,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub enum Single {
    Only,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum YamlWords {
    On,
    Off,
    Yes,
    No,
    Null,
}
