// schemars 0.8, where a schema is a tree of structs.

use std::collections::{BTreeMap, BTreeSet};

pub mod r#gen { pub use crate::{SchemaGenerator, SchemaSettings}; }
pub mod schema {
    pub use crate::{
        ArrayValidation, InstanceType, Metadata, NumberValidation, ObjectValidation, RootSchema, Schema, SchemaObject, SingleOrVec, StringValidation,
        SubschemaValidation,
    };
}

type Name = String;
pub type Map<K, V> = BTreeMap<K, V>;
pub type Set<T> = BTreeSet<T>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Schema { Bool(bool), Object(SchemaObject) }

impl Schema {
    pub fn into_object(self) -> SchemaObject {
        match self {
            Self::Object(object) => object,
            Self::Bool(true) => SchemaObject::default(),
            Self::Bool(false) => serde_json::from_json(&json!({ "not": {} })),
        }
    }
}

pub struct RootSchema { pub schema: SchemaObject }

fn as_root(schema: Schema, name: Name) -> RootSchema {
    let mut schema = schema.into_object();
    if schema.metadata().title.is_none() { schema.metadata().title = Some(name); }
    RootSchema { schema }
}

impl From<SchemaObject> for Schema { fn from(object: SchemaObject) -> Self { Self::Object(object) } }
impl From<bool> for Schema { fn from(flag: bool) -> Self { Self::Bool(flag) } }
impl From<Schema> for SchemaObject { fn from(schema: Schema) -> Self { schema.into_object() } }

#[skip_serializing_none]
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SchemaObject {
    #[serde(flatten)] pub metadata: Option<Box<Metadata>>,
    #[serde(rename = "type")] pub instance_type: Option<SingleOrVec<InstanceType>>,
    pub format: Option<String>,
    #[serde(rename = "enum")] pub enum_values: Option<Vec<Value>>,
    #[serde(rename = "const")] pub const_value: Option<Value>,
    #[serde(flatten)] pub subschemas: Option<Box<SubschemaValidation>>,
    #[serde(flatten)] pub number: Option<Box<NumberValidation>>,
    #[serde(flatten)] pub string: Option<Box<StringValidation>>,
    #[serde(flatten)] pub array: Option<Box<ArrayValidation>>,
    #[serde(flatten)] pub object: Option<Box<ObjectValidation>>,
    #[serde(rename = "$ref")] pub reference: Option<String>,
    #[serde(flatten)] pub extensions: Map<String, Value>,
}

impl SchemaObject {
    pub fn metadata(&mut self) -> &mut Metadata { self.metadata.get_or_insert_default() }
    pub fn subschemas(&mut self) -> &mut SubschemaValidation { self.subschemas.get_or_insert_default() }
    pub fn number(&mut self) -> &mut NumberValidation { self.number.get_or_insert_default() }
    pub fn string(&mut self) -> &mut StringValidation { self.string.get_or_insert_default() }
    pub fn array(&mut self) -> &mut ArrayValidation { self.array.get_or_insert_default() }
    pub fn object(&mut self) -> &mut ObjectValidation { self.object.get_or_insert_default() }
}

#[skip_serializing_none]
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Metadata {
    #[serde(rename = "$id")] pub id: Option<String>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub default: Option<Value>,
    #[serde(skip_serializing_if = "std::Not::not")] pub deprecated: bool,
    #[serde(skip_serializing_if = "std::Not::not")] pub read_only: bool,
    #[serde(skip_serializing_if = "std::Not::not")] pub write_only: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")] pub examples: Vec<Value>,
}

#[skip_serializing_none]
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SubschemaValidation {
    pub all_of: Option<Vec<Schema>>,
    pub any_of: Option<Vec<Schema>>,
    pub one_of: Option<Vec<Schema>>,
    pub not: Option<Box<Schema>>,
    #[serde(rename = "if")] pub if_schema: Option<Box<Schema>>,
    #[serde(rename = "then")] pub then_schema: Option<Box<Schema>>,
    #[serde(rename = "else")] pub else_schema: Option<Box<Schema>>,
}

#[skip_serializing_none]
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NumberValidation {
    pub multiple_of: Option<f64>,
    pub maximum: Option<f64>,
    pub exclusive_maximum: Option<f64>,
    pub minimum: Option<f64>,
    pub exclusive_minimum: Option<f64>,
}

#[skip_serializing_none]
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StringValidation { pub max_length: Option<u32>, pub min_length: Option<u32>, pub pattern: Option<String> }

#[skip_serializing_none]
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ArrayValidation {
    pub items: Option<SingleOrVec<Schema>>,
    pub additional_items: Option<Box<Schema>>,
    pub max_items: Option<u32>,
    pub min_items: Option<u32>,
    pub unique_items: Option<bool>,
    pub contains: Option<Box<Schema>>,
}

#[skip_serializing_none]
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ObjectValidation {
    pub max_properties: Option<u32>,
    pub min_properties: Option<u32>,
    #[serde(skip_serializing_if = "Set::is_empty")] pub required: Set<String>,
    #[serde(skip_serializing_if = "Map::is_empty")] pub properties: Map<String, Schema>,
    #[serde(skip_serializing_if = "Map::is_empty")] pub pattern_properties: Map<String, Schema>,
    pub additional_properties: Option<Box<Schema>>,
    pub property_names: Option<Box<Schema>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum InstanceType { Null, Boolean, Object, Array, Number, String, Integer }

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum SingleOrVec<T> { Single(Box<T>), Vec(Vec<T>) }

impl<T> From<T> for SingleOrVec<T> { fn from(only: T) -> Self { Self::Single(Box::new(only)) } }
impl<T> From<Vec<T>> for SingleOrVec<T> { fn from(all: Vec<T>) -> Self { Self::Vec(all) } }
