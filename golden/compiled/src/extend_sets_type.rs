use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "ExtendSetsType", namespaced)]
pub struct ExtendSetsTypeSpec {
    #[schemars(extend("type" = "object", "x-kubernetes-preserve-unknown-fields" = true))]
    a: Option<BTreeMap<String, String>>,
}
