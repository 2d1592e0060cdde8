use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "SchemaByDepMacro", namespaced)]
pub struct SchemaByDepMacroSpec {
    a: Cron,
}

#[derive(Serialize, Deserialize, Clone, Debug)]
#[serde(transparent)]
pub struct Cron(serde_json::Number);
shared::schema_as_string!(Cron);
