use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "MacroFromDep", namespaced)]
pub struct MacroFromDepSpec {
    a: TenantName,
}

shared::string_newtype!(TenantName);
