use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "TransformOfDeprecatedType", namespaced)]
pub struct TransformOfDeprecatedTypeSpec {
    #[schemars(transform = note)]
    a: Old,
}

#[deprecated]
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Old {
    n: u8,
}

fn note(schema: &mut schemars::Schema) {
    if schema.get("deprecated").is_some() {
        schema.insert("description".into(), "Old.".into());
    }
}
