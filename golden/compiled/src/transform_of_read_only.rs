use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "TransformOfReadOnly", namespaced)]
pub struct TransformOfReadOnlySpec {
    #[serde(skip_deserializing)]
    #[schemars(transform = note)]
    a: u8,
    #[schemars(transform = count)]
    b: Outer,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Outer {
    z: u8,
    #[serde(flatten)]
    inner: Inner,
    a: u8,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Inner {
    y: u8,
    b: u8,
}

fn note(schema: &mut schemars::Schema) {
    if schema.get("readOnly").is_some() {
        schema.insert("description".into(), "Read only.".into());
    }
}

fn count(schema: &mut schemars::Schema) {
    let names = schema
        .get("required")
        .unwrap()
        .as_array()
        .unwrap()
        .iter()
        .map(|name| name.as_str().unwrap());
    let text: String = names.collect();
    schema.insert("description".into(), text.into());
}
