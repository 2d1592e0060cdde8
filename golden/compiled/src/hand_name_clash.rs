use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "HandNameClash", namespaced)]
pub struct HandNameClashSpec {
    a: left::Name,
    b: right::Name,
}

macro_rules! name { ($m:ident, $max:literal) => { mod $m { #[derive(serde::Serialize, serde::Deserialize, Clone, Debug)] pub struct Name(String); impl schemars::JsonSchema for Name { fn schema_name() -> std::borrow::Cow<'static, str> { "Name".into() } fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema { schemars::json_schema!({"type": "string", "maxLength": $max}) } } } }; }
name!(left, 10);
name!(right, 20);
