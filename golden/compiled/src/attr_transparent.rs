use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "AttrTransparent", namespaced)]
pub struct AttrTransparentSpec {
    /// Field.
    a: Name,
    b: Option<Id>,
}

/** A name. */
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(transparent)]
pub struct Name {
    #[schemars(length(max = 63))]
    inner: String,
}
/** An id. */
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Id(#[schemars(range(min = 1))] u32);
