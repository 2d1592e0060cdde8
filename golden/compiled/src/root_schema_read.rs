use kube::CustomResource;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "RootSchemaRead", namespaced)]
pub struct RootSchemaReadSpec {
    #[schemars(schema_with = "never_null")]
    a: Limits,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Limits {
    most: Option<u8>,
    least: Option<u8>,
}

fn never_null(_: &mut SchemaGenerator) -> Schema {
    let settings = SchemaSettings::openapi3().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<Limits>();
    let most = schema.pointer_mut("/properties/most").unwrap();
    most.as_object_mut().unwrap().remove("nullable");
    schema.insert("description".into(), format!("See {}.", Limits::schema_name()).into());
    schema
}
