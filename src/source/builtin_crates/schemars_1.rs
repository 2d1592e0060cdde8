// schemars 0.9 and 1, where a schema is a JSON value.

pub mod generate { pub use crate::{SchemaGenerator, SchemaSettings}; }
pub mod transform { pub use crate::{RecursiveTransform, Transform, transform_subschemas}; }

type Name = std::borrow::Cow<str>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Schema(Value);

impl Schema {
    pub fn as_value(&self) -> &Value { &self.0 }
    pub fn to_value(self) -> Value { self.0 }
    pub fn as_bool(&self) -> Option<bool> { self.0.as_bool() }
    pub fn as_object(&self) -> Option<&serde_json::Map> { self.0.as_object() }
    pub fn as_object_mut(&mut self) -> Option<&mut serde_json::Map> { self.0.as_object_mut() }
    pub fn ensure_object(&mut self) -> &mut serde_json::Map {
        match self.0 {
            Value::Object(ref mut keywords) => return keywords,
            Value::Bool(true) => self.0 = json!({}),
            _ => self.0 = json!({ "not": {} }),
        }
        self.ensure_object()
    }
    pub fn insert(&mut self, keyword: String, value: Value) -> Option<Value> { self.ensure_object().insert(keyword, value) }
    pub fn get<Q>(&self, keyword: &Q) -> Option<&Value> { self.0.as_object()?.get(keyword) }
    pub fn get_mut<Q>(&mut self, keyword: &Q) -> Option<&mut Value> { self.0.as_object_mut()?.get_mut(keyword) }
    pub fn remove<Q>(&mut self, keyword: &Q) -> Option<Value> { self.0.as_object_mut()?.remove(keyword) }
    pub fn pointer(&self, pointer: &str) -> Option<&Value> { self.0.pointer(plain_pointer(pointer)) }
    pub fn pointer_mut(&mut self, pointer: &str) -> Option<&mut Value> { self.0.pointer_mut(plain_pointer(pointer)) }
}

type RootSchema = Schema;

fn as_root(mut schema: Schema, name: Name) -> Schema {
    if schema.get("title").is_none() { schema.insert("title".into(), name.to_string().into()); }
    RecursiveTransform(as_openapi).transform(&mut schema);
    schema
}

// What the settings for OpenAPI do to each part of a root schema.
fn as_openapi(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    if let Some(Value::Array(types)) = keywords.get("type").cloned() {
        if types.len() == 2 && types[1] == "null" {
            keywords.insert("type".into(), types[0].clone());
            keywords.insert("nullable".into(), true.into());
        }
    }
    if let Some(only) = keywords.remove("const") { keywords.insert("enum".into(), json!([only])); }
}

fn plain_pointer(pointer: &str) -> &str { if pointer.starts_with('#') { std::stop("a pointer that starts with `#` is not supported") } else { pointer } }

impl Default for Schema { fn default() -> Self { Self(json!({})) } }
impl From<bool> for Schema { fn from(flag: bool) -> Self { Self(flag.into()) } }
impl From<serde_json::Map> for Schema { fn from(keywords: serde_json::Map) -> Self { Self(keywords.into()) } }
impl From<Schema> for Value { fn from(schema: Schema) -> Self { schema.0 } }
impl TryFrom<Value> for Schema {
    type Error = serde_json::Error;
    fn try_from(value: Value) -> serde_json::Result<Self> { if value.is_object() || value.is_boolean() { Ok(Self(value)) } else { Err(serde_json::Error) } }
}

pub trait Transform { fn transform(&mut self, schema: &mut Schema); }
impl<F: FnMut(&mut Schema)> Transform for F { fn transform(&mut self, schema: &mut Schema) { self(schema) } }

pub struct RecursiveTransform<T>(pub T);
impl<T: Transform> Transform for RecursiveTransform<T> {
    fn transform(&mut self, schema: &mut Schema) { self.0.transform(schema); transform_subschemas(self, schema); }
}

pub fn transform_subschemas<T: Transform>(transform: &mut T, schema: &mut Schema) {
    let mut apply = |value: &mut Value| {
        if let Ok(mut part) = Schema::try_from(*value) { transform.transform(&mut part); *value = part.0; }
    };
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        match (keyword.as_str(), value) {
            ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Value::Array(parts)) => parts.iter_mut().for_each(apply),
            ("properties" | "patternProperties" | "$defs" | "definitions", Value::Object(parts)) => parts.values_mut().for_each(apply),
            ("not" | "if" | "then" | "else" | "contains" | "additionalProperties" | "propertyNames" | "additionalItems" | "items", part) => apply(part),
            _ => {}
        }
    }
}
