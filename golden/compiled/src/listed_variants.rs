use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "ListedVariants", namespaced)]
pub struct ListedVariantsSpec {
    #[serde(default = "value")]
    a: Vec<String>,
    b: ShapeDiscriminants,
}

use strum::IntoEnumIterator;

#[derive(strum::EnumIter, strum::Display, strum::EnumDiscriminants)]
#[strum_discriminants(derive(Serialize, Deserialize, JsonSchema))]
enum Shape {
    Dot,
    #[strum(serialize = "line")]
    Line(u8),
}

fn value() -> Vec<String> {
    Shape::iter().map(|shape| shape.to_string()).collect()
}
