use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "DisplayUser", namespaced)]
pub struct DisplayUserSpec {
    #[serde(default = "default_a")]
    a: String,
    #[serde(default = "default_b")]
    b: String,
}

fn default_a() -> String {
    Level::Info.to_string()
}

fn default_b() -> String {
    format!("level={}", Level::Debug)
}

pub enum Level {
    Info,
    Debug,
}
impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Info => write!(f, "info"),
            Self::Debug => f.write_str("debug"),
        }
    }
}
