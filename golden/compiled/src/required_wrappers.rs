use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "RequiredWrappers", namespaced)]
pub struct RequiredWrappersSpec {
    a: Maybe,
    b: Bare,
    c: Via,
    #[serde(default)]
    d: Count,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(transparent)]
pub struct Maybe(Option<u8>);
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Bare(Option<u8>);
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(from = "Option<u8>")]
pub struct Via(u8);
impl From<Option<u8>> for Via {
    fn from(o: Option<u8>) -> Self {
        Via(o.unwrap_or(1))
    }
}
#[derive(Serialize, Deserialize, Clone, Debug, Default, JsonSchema)]
#[serde(default)]
pub struct Count(u8);
