//! Generic types and type aliases.
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub type Labels = BTreeMap<String, String>;
pub type Named<T> = BTreeMap<String, T>;
pub type MaybePort = Option<u16>;
pub type Ports = Range<u16>;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "agree.example.com", version = "v1", kind = "Gateway", namespaced)]
pub struct GatewaySpec {
    pub labels: Labels,
    pub port: MaybePort,
    pub ports: Ports,
    pub weights: Named<Range<f64>>,
    pub role: Role<Settings>,
    pub nested: Role<Range<i32>, Vec<String>>,
    pub optional_argument: Range<Option<i32>>,
    pub password: ValueOrRef<String>,
    pub window: Window<4>,
}

/// From low to high.
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Range<T> {
    pub low: T,
    pub high: T,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Role<C, E = String>
where
    C: Clone,
{
    pub config: C,
    pub extra: Option<E>,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Settings {
    pub threads: u8,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ValueOrRef<T> {
    Value(T),
    SecretRef { name: String },
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Window<const N: usize> {
    pub samples: Vec<i32>,
}
