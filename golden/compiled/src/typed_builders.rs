use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "TypedBuilders", namespaced)]
pub struct TypedBuildersSpec {
    #[serde(default = "default_a")]
    a: Opts,
}

fn default_a() -> Opts {
    Opts::builder().x(1).build()
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema, typed_builder::TypedBuilder)]
pub struct Opts {
    x: u8,
    #[builder(default = 4)]
    y: u8,
}
