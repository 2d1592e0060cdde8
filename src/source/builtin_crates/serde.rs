// serde's traits, and the one serializer that code is run with: that of `serde_json::to_value`.

use serde_json::{Error as JsonError, Map, Value, to_json};

pub mod ser { pub use crate::{Error, Serialize, SerializeMap, SerializeSeq, SerializeStruct, SerializeTuple, Serializer}; }
pub mod de { pub use crate::{Deserialize, Deserialize as DeserializeOwned, Deserializer}; }

fn structure_to_json<T>(value: &T) -> Value;

pub trait Serialize {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> { Ok(structure_to_json(self)) }
}
pub trait Deserialize {}
pub trait Deserializer { type Error; }
pub trait Error {}

pub struct JsonSerializer;
impl Serializer for JsonSerializer { type Ok = Value; type Error = JsonError; }

type Written = Result<Value, JsonError>;

pub trait Serializer {
    type Ok;
    type Error;
    fn is_human_readable(&self) -> bool { true }
    fn serialize_bool(self, value: bool) -> Written { Ok(to_json(&value)) }
    fn serialize_i8(self, value: i8) -> Written { Ok(to_json(&value)) }
    fn serialize_i16(self, value: i16) -> Written { Ok(to_json(&value)) }
    fn serialize_i32(self, value: i32) -> Written { Ok(to_json(&value)) }
    fn serialize_i64(self, value: i64) -> Written { Ok(to_json(&value)) }
    fn serialize_u8(self, value: u8) -> Written { Ok(to_json(&value)) }
    fn serialize_u16(self, value: u16) -> Written { Ok(to_json(&value)) }
    fn serialize_u32(self, value: u32) -> Written { Ok(to_json(&value)) }
    fn serialize_u64(self, value: u64) -> Written { Ok(to_json(&value)) }
    fn serialize_f32(self, value: f32) -> Written { Ok(to_json(&value)) }
    fn serialize_f64(self, value: f64) -> Written { Ok(to_json(&value)) }
    fn serialize_char(self, value: char) -> Written { Ok(to_json(&value)) }
    fn serialize_str(self, value: &str) -> Written { Ok(to_json(value)) }
    fn serialize_bytes(self, value: &[u8]) -> Written { Ok(to_json(value)) }
    fn serialize_none(self) -> Written { Ok(Value::Null) }
    fn serialize_unit(self) -> Written { Ok(Value::Null) }
    fn serialize_some<T>(self, value: &T) -> Written { Ok(to_json(value)) }
    fn serialize_newtype_struct<T>(self, name: &str, value: &T) -> Written { Ok(to_json(value)) }
    fn serialize_unit_variant(self, name: &str, index: u32, variant: &str) -> Written { Ok(to_json(variant)) }
    fn serialize_seq(self, length: Option<usize>) -> Result<Sequence, JsonError> { Ok(Sequence(vec![])) }
    fn serialize_tuple(self, length: usize) -> Result<Tuple, JsonError> { Ok(Tuple(vec![])) }
    fn serialize_map(self, length: Option<usize>) -> Result<Entries, JsonError> { Ok(Entries(Map::new())) }
    fn serialize_struct(self, name: &str, length: usize) -> Result<Fields, JsonError> { Ok(Fields(Map::new())) }
    fn collect_str<T>(self, value: &T) -> Written { Ok(Value::String(format!("{value}"))) }
    fn collect_seq<I: IntoIterator>(self, items: I) -> Written { Ok(to_json(&Vec::from_iter(items))) }
}

pub struct Sequence(Vec<Value>);
pub struct Tuple(Vec<Value>);
pub struct Entries(Map);
pub struct Fields(Map);
impl SerializeSeq for Sequence {}
impl SerializeTuple for Tuple {}
impl SerializeMap for Entries {}
impl SerializeStruct for Fields {}

pub trait SerializeSeq {
    fn serialize_element<T>(&mut self, item: &T) -> Result<(), JsonError> { Ok(self.0.push(to_json(item))) }
    fn end(self) -> Written { Ok(Value::Array(self.0)) }
}
pub trait SerializeTuple {
    fn serialize_element<T>(&mut self, item: &T) -> Result<(), JsonError> { Ok(self.0.push(to_json(item))) }
    fn end(self) -> Written { Ok(Value::Array(self.0)) }
}
pub trait SerializeMap {
    fn serialize_entry<K, V>(&mut self, key: &K, value: &V) -> Result<(), JsonError> {
        let Value::String(key) = to_json(key) else { std::stop("a map's key is not text") };
        self.0.insert(key, to_json(value));
        Ok(())
    }
    fn end(self) -> Written { Ok(Value::Object(self.0)) }
}
pub trait SerializeStruct {
    fn serialize_field<T>(&mut self, name: &str, value: &T) -> Result<(), JsonError> { self.0.insert(name.into(), to_json(value)); Ok(()) }
    fn end(self) -> Written { Ok(Value::Object(self.0)) }
}
