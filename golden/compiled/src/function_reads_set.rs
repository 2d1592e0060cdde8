use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "FunctionReadsSet", namespaced)]
pub struct FunctionReadsSetSpec {
    #[schemars(schema_with = "as_set")]
    a: Vec<u8>,
}

fn as_set(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let mut schema = generator.subschema_for::<std::collections::BTreeSet<u8>>();
    if schema.remove("uniqueItems").is_some() {
        schema.insert("x-kubernetes-list-type".into(), "set".into());
    }
    schema
}
