use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "EnumMapKeys", namespaced)]
pub struct EnumMapKeysSpec {
    #[serde(default = "default_a")]
    a: BTreeMap<Tier, u8>,
}

fn default_a() -> BTreeMap<Tier, u8> {
    BTreeMap::from([(Tier::Gold, 1)])
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    Gold,
    Iron,
}
