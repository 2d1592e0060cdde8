use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "OwnGenerator", namespaced)]
pub struct OwnGeneratorSpec {
    #[schemars(schema_with = "apart")]
    a: u8,
    #[serde(default)]
    #[schemars(default = "empty")]
    b: Part,
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, JsonSchema)]
pub struct Part {
    n: Option<u8>,
}

fn empty() -> serde_json::Value {
    serde_json::json!({})
}

fn apart(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let settings =
        schemars::generate::SchemaSettings::openapi3().with(|it| it.inline_subschemas = true);
    schemars::SchemaGenerator::new(settings).subschema_for::<u16>()
}
