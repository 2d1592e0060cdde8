use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "EnvOption", namespaced)]
pub struct EnvOptionSpec {
    #[serde(default = "default_a")]
    a: String,
}

fn default_a() -> String {
    option_env!("SUITE_IMAGE").unwrap_or("example.com/app").to_string()
}
