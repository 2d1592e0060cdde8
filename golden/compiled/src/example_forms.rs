use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "ExampleForms", namespaced)]
pub struct ExampleFormsSpec {
    #[schemars(example = &"text", example = &"more")]
    a: String,
    #[schemars(example = sample())]
    b: Sub,
    #[schemars(example = 2)]
    c: Num,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Sub {
    n: u8,
}
fn sample() -> Sub {
    Sub { n: 1 }
}
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[schemars(example = Num(1))]
pub struct Num(u8);
