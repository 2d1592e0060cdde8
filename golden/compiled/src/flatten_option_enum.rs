use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "FlattenOptionEnum", namespaced)]
pub struct FlattenOptionEnumSpec {
    #[serde(flatten)]
    a: Option<Auth>,
    n: u8,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Auth {
    Token(String),
    User(String),
}
