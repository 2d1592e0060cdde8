use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "OptionalWrappers", namespaced)]
pub struct OptionalWrappersSpec {
    a: Stated,
    b: Converted,
    c: Described,
    d: StatedInside,
    e: RequiredInside,
    f: Validated,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(transparent)]
#[schemars(with = "Option<String>")]
pub struct Stated(Option<char>);

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(from = "Option<u8>")]
#[schemars(with = "Option<u8>")]
pub struct Converted(u8);
impl From<Option<u8>> for Converted {
    fn from(given: Option<u8>) -> Self {
        Self(given.unwrap_or(1))
    }
}

/// Its comment is schemars' to add.
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(transparent)]
#[schemars(with = "Option<String>")]
pub struct Described(Option<char>);

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(transparent)]
pub struct StatedInside(#[schemars(with = "Option<String>")] Option<char>);

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(transparent)]
pub struct RequiredInside(#[schemars(required)] Option<u8>);

#[derive(Serialize, Deserialize, Clone, Debug, kube::KubeSchema)]
#[serde(transparent)]
pub struct Validated {
    inner: Option<u8>,
}
