// What the releases of schemars have in common.

use serde_json::Value;

pub trait JsonSchema {
    fn json_schema(generator: &mut SchemaGenerator) -> Schema;
    fn schema_name() -> Name { std::stop("the name of a derived schema is not known") }
}

// It is always as kube sets it up: for OpenAPI 3, with every schema written in place.
#[derive(Clone)]
pub struct SchemaGenerator;

impl SchemaGenerator {
    pub fn subschema_for<T>(&mut self) -> Schema { <T as JsonSchema>::json_schema(self) }
}

// Only settings like kube's are known: the schemas that they give are those of the given generator.
pub struct SchemaSettings { pub inline_subschemas: bool, pub meta_schema: Option<Name> }

impl SchemaSettings {
    pub fn openapi3() -> Self { Self { inline_subschemas: false, meta_schema: Some("".into()) } }
    pub fn with(self, change: fn(&mut Self)) -> Self { change(&mut self); self }
    pub fn into_generator(self) -> SchemaGenerator { if self.inline_subschemas { SchemaGenerator } else { std::stop("a generator that writes `$ref`s is not supported") } }
}
