// What the releases of schemars have in common.

use serde_json::Value;

pub trait JsonSchema {
    fn json_schema(generator: &mut SchemaGenerator) -> Schema;
    fn schema_name() -> Name { derived_name::<Self>().into() }
}

fn derived_name<T>() -> String;

// It is always as kube sets it up: for OpenAPI 3, with every schema written in place.
#[derive(Clone)]
pub struct SchemaGenerator;

impl SchemaGenerator {
    pub fn new(settings: SchemaSettings) -> Self { settings.into_generator() }
    pub fn subschema_for<T>(&mut self) -> Schema { <T as JsonSchema>::json_schema(self) }
    pub fn root_schema_for<T>(&mut self) -> RootSchema { as_root(self.subschema_for::<T>(), <T as JsonSchema>::schema_name()) }
    pub fn into_root_schema_for<T>(mut self) -> RootSchema { self.root_schema_for::<T>() }
}

// Only settings like kube's are known: the schemas that they give are those of the given generator.
pub struct SchemaSettings { pub inline_subschemas: bool, pub meta_schema: Option<Name> }

impl SchemaSettings {
    pub fn openapi3() -> Self { Self { inline_subschemas: false, meta_schema: Some("".into()) } }
    pub fn with(self, change: fn(&mut Self)) -> Self { change(&mut self); self }
    // crdgen makes every schema structural in the end, so kube's rewriter has nothing left to do here.
    pub fn with_visitor(self, _: kube::core::schema::StructuralSchemaRewriter) -> Self { self }
    pub fn with_transform(self, _: kube::core::schema::StructuralSchemaRewriter) -> Self { self }
    pub fn into_generator(self) -> SchemaGenerator { if self.inline_subschemas { SchemaGenerator } else { std::stop("a generator that writes `$ref`s is not supported") } }
}
