//! rename, rename_all and raw identifiers.
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "agree.example.com", version = "v1", kind = "Rename", namespaced)]
#[serde(rename_all = "camelCase")]
pub struct RenameSpec {
    pub image_pull_policy: String,
    pub ipv4_cidr_2: String,
    pub r#type: String,
    pub ref_: String,
    #[serde(rename = "clusterIP")]
    pub cluster_ip: String,
    #[serde(rename(serialize = "written", deserialize = "read"))]
    pub two_names: String,
    pub kebab: Kebab,
    pub pascal: Pascal,
    pub screaming: Screaming,
    pub snake_variant: SnakeVariant,
    pub lower_variant: LowerVariant,
    pub camel_variant: CamelVariant,
    pub loud_variant: LoudVariant,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Kebab {
    pub max_idle_conns: i32,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(rename_all = "PascalCase")]
pub struct Pascal {
    pub max_idle_conns: i32,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub struct Screaming {
    pub max_idle_conns: i32,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SnakeVariant {
    RoundRobin,
    HTTPProxy,
    V2Beta,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LowerVariant {
    RoundRobin,
    #[serde(rename = "TCP")]
    Tcp,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum CamelVariant {
    RoundRobin,
    HTTPProxy,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(rename_all = "SCREAMING-KEBAB-CASE")]
pub enum LoudVariant {
    RoundRobin,
    HTTPProxy,
}
