use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, kube::KubeSchema)]
#[kube(group = "example.com", version = "v1", kind = "RuleOnOddFields", namespaced)]
pub struct RuleOnOddFieldsSpec {
    /// Doc.
    #[x_kube(validation = "self.n > 0")]
    a: Option<Sub>,
    #[serde(rename = "bee", default)]
    #[x_kube(validation = "self >= 0")]
    #[schemars(range(max = 5))]
    b: i32,
    #[schemars(with = "String", length(max = 9))]
    #[x_kube(validation = "self != ''")]
    c: PathBuf,
    #[x_kube(validation = "self != 'A'")]
    d: Mode,
}

#[derive(Serialize, Deserialize, Clone, Debug, kube::KubeSchema)]
#[x_kube(validation = "self.n < 9")]
pub struct Sub {
    n: i32,
}
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub enum Mode {
    A,
    B,
}
