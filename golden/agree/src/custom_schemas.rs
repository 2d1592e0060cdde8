//! `with`, `schema_with` and hand-written `impl JsonSchema`.
use kube::CustomResource;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::borrow::Cow;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "agree.example.com", version = "v1", kind = "Plugin", namespaced)]
pub struct PluginSpec {
    #[schemars(with = "String")]
    pub opaque: Opaque,
    #[schemars(with = "Option<String>")]
    pub maybe_opaque: Option<Opaque>,
    /// Anything at all.
    #[schemars(schema_with = "any_object")]
    pub config: Value,
    #[schemars(schema_with = "any_object")]
    pub optional_without_default: Option<Value>,
    #[serde(default)]
    #[schemars(schema_with = "any_object")]
    pub optional_with_default: Option<Value>,
    #[schemars(schema_with = "from_json")]
    pub from_json: Vec<String>,
    #[schemars(schema_with = "keyed_list")]
    pub keyed: Vec<Keyed>,
    #[schemars(schema_with = "immutable::<String>")]
    pub id: String,
    pub interval: Interval,
    /// The field's own comment.
    pub maybe_interval: Option<Interval>,
    pub delegating: Delegating,
}

#[derive(Serialize, Deserialize, Clone, Debug)]
pub struct Opaque(String);

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Keyed {
    pub key: String,
}

fn any_object(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "object", "x-kubernetes-preserve-unknown-fields": true })
}

fn from_json(_: &mut SchemaGenerator) -> Schema {
    serde_json::from_value(json!({
        "type": "array",
        "items": { "type": "string" },
        "x-kubernetes-list-type": "set",
    }))
    .unwrap()
}

fn keyed_list(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": "array",
        "items": generator.subschema_for::<Keyed>(),
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["key"],
    })
}

fn immutable<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    let mut schema = T::json_schema(generator);
    schema.insert("x-kubernetes-validations".into(), json!([{ "rule": "self == oldSelf" }]));
    schema
}

#[derive(Serialize, Deserialize, Clone, Debug)]
pub struct Interval(String);

impl JsonSchema for Interval {
    fn schema_name() -> Cow<'static, str> {
        "Interval".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "pattern": "^[0-9]+(s|m|h)$", "description": "A span of time." })
    }
}

#[derive(Serialize, Deserialize, Clone, Debug)]
pub struct Delegating(u32);

impl JsonSchema for Delegating {
    fn schema_name() -> Cow<'static, str> {
        "Delegating".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        <u32 as JsonSchema>::json_schema(generator)
    }
}
