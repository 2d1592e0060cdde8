// serde_json. The evaluator relies on the order of the variants of `Value` and of `Number`.

use std::{Float, Integer, JsonOrder, MapOf};

pub mod value { pub use crate::{Map, Number, RawValue, Value, from_value, to_value}; }
pub mod map { pub use crate::Map; }

pub fn to_json<T>(value: &T) -> Value;
pub fn from_json<T>(value: &Value) -> T;
fn parse_json(text: &str) -> Value;

#[derive(Clone)]
pub struct Error;
pub struct RawValue;
pub type Result<T> = std::Result<T, Error>;
pub type Map<K = String, V = Value> = MapOf<String, Value, JsonOrder>;

// Where the real ones give an error these stop, since they cannot tell it from what they do not know.
pub fn to_value<T>(value: T) -> Result<Value> { Ok(to_json(&value)) }
pub fn from_value<T>(value: Value) -> Result<T> { Ok(from_json(&value)) }
pub fn from_str<T>(text: &str) -> Result<T> { Ok(from_json(&parse_json(text))) }

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Number { Whole(i128), Fraction(f64) }

impl Number {
    pub fn from_f64(number: f64) -> Option<Self> { (number - number == 0.0).then_some(Self::Fraction(number)) }
    pub fn as_i64(&self) -> Option<i64> { if let Self::Whole(number) = *self { number.try_into().ok() } else { None } }
    pub fn as_u64(&self) -> Option<u64> { if let Self::Whole(number) = *self { number.try_into().ok() } else { None } }
    pub fn as_f64(&self) -> Option<f64> { Some(match *self { Self::Whole(number) => number as f64, Self::Fraction(number) => number }) }
}
impl<T: Integer> From<T> for Number { fn from(number: T) -> Self { Self::Whole(number as i128) } }

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value { #[default] Null, Bool(bool), Number(Number), String(String), Array(Vec<Value>), Object(Map) }

impl Value {
    pub fn is_null(&self) -> bool { matches!(self, Self::Null) }
    pub fn is_boolean(&self) -> bool { matches!(self, Self::Bool(_)) }
    pub fn is_number(&self) -> bool { matches!(self, Self::Number(_)) }
    pub fn is_string(&self) -> bool { matches!(self, Self::String(_)) }
    pub fn is_array(&self) -> bool { matches!(self, Self::Array(_)) }
    pub fn is_object(&self) -> bool { matches!(self, Self::Object(_)) }
    pub fn as_bool(&self) -> Option<bool> { if let Self::Bool(flag) = self { Some(*flag) } else { None } }
    pub fn as_number(&self) -> Option<&Number> { if let Self::Number(number) = self { Some(number) } else { None } }
    pub fn as_i64(&self) -> Option<i64> { self.as_number()?.as_i64() }
    pub fn as_u64(&self) -> Option<u64> { self.as_number()?.as_u64() }
    pub fn as_f64(&self) -> Option<f64> { self.as_number()?.as_f64() }
    pub fn as_str(&self) -> Option<&str> { if let Self::String(text) = self { Some(text) } else { None } }
    pub fn as_array(&self) -> Option<&Vec<Value>> { if let Self::Array(items) = self { Some(items) } else { None } }
    pub fn as_array_mut(&mut self) -> Option<&mut Vec<Value>> { if let Self::Array(items) = self { Some(items) } else { None } }
    pub fn as_object(&self) -> Option<&Map> { if let Self::Object(map) = self { Some(map) } else { None } }
    pub fn as_object_mut(&mut self) -> Option<&mut Map> { if let Self::Object(map) = self { Some(map) } else { None } }
    pub fn get<K: Key>(&self, key: K) -> Option<&Value> { key.look_in(self) }
    pub fn get_mut<K: Key>(&mut self, key: K) -> Option<&mut Value> { Some(&mut *key.look_in(self)?) }
    pub fn take(&mut self) -> Value { std::mem::take(self) }
    pub fn pointer_mut(&mut self, pointer: &str) -> Option<&mut Value> { Some(&mut *self.pointer(pointer)?) }
    pub fn pointer(&self, pointer: &str) -> Option<&Value> {
        let mut at = (pointer.is_empty() || pointer.starts_with('/')).then_some(self)?;
        for step in pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")) {
            let position = step.parse::<usize>().ok().filter(|position| step == position.to_string());
            at = if at.is_array() { at.get(position?)? } else { at.get(step)? };
        }
        Some(at)
    }
}

pub trait Key {
    fn look_in(&self, value: &Value) -> Option<&Value>;
    fn make_in(&self, value: &mut Value) -> &mut Value { &mut *self.look_in(value).unwrap() }
}
impl Key for usize { fn look_in(&self, value: &Value) -> Option<&Value> { value.as_array()?.get(*self) } }
impl Key for str {
    fn look_in(&self, value: &Value) -> Option<&Value> { value.as_object()?.get(self) }
    fn make_in(&self, value: &mut Value) -> &mut Value {
        if value.is_null() { *value = Value::Object(Map::new()); }
        value.as_object_mut().unwrap().entry(self).or_default()
    }
}
impl Key for String {
    fn look_in(&self, value: &Value) -> Option<&Value> { self.as_str().look_in(value) }
    fn make_in(&self, value: &mut Value) -> &mut Value { self.as_str().make_in(value) }
}
impl<T: Key> Key for &T {
    fn look_in(&self, value: &Value) -> Option<&Value> { Key::look_in(*self, value) }
    fn make_in(&self, value: &mut Value) -> &mut Value { Key::make_in(*self, value) }
}
impl<K: Key> std::Index<K> for Value { type Output = Value; fn index(&self, key: K) -> &Value { key.look_in(self).unwrap_or(&Value::Null) } }
impl<K: Key> std::IndexMut<K> for Value { fn index_mut(&mut self, key: K) -> &mut Value { key.make_in(self) } }

impl From<&str> for Value { fn from(text: &str) -> Self { Self::String(text.into()) } }
impl From<String> for Value { fn from(text: String) -> Self { Self::String(text) } }
impl From<std::Cow<str>> for Value { fn from(text: std::Cow<str>) -> Self { Self::String(text.into()) } }
impl From<bool> for Value { fn from(flag: bool) -> Self { Self::Bool(flag) } }
impl From<Number> for Value { fn from(number: Number) -> Self { Self::Number(number) } }
impl From<Map> for Value { fn from(map: Map) -> Self { Self::Object(map) } }
impl<T: Integer> From<T> for Value { fn from(number: T) -> Self { Self::Number(number.into()) } }
impl<T: Float> From<T> for Value { fn from(number: T) -> Self { to_json(&number) } }
impl<T> From<Option<T>> for Value { fn from(value: Option<T>) -> Self { value.map_or(Self::Null, Into::into) } }
impl<T> From<Vec<T>> for Value { fn from(items: Vec<T>) -> Self { Self::Array(items.into_iter().map(Into::into).collect()) } }
impl<T> From<&[T]> for Value { fn from(items: &[T]) -> Self { items.to_vec().into() } }
impl<T, const N: usize> From<[T; N]> for Value { fn from(items: [T; N]) -> Self { Vec::from(items).into() } }
impl<T: Into<Value>> FromIterator<T> for Value { fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self { Vec::from_iter(items).into() } }
impl PartialEq<str> for Value { fn eq(&self, text: &str) -> bool { self.as_str() == Some(text) } }
impl PartialEq<&str> for Value { fn eq(&self, text: &&str) -> bool { self.as_str() == Some(*text) } }
impl PartialEq<String> for Value { fn eq(&self, text: &String) -> bool { self.as_str() == Some(text.as_str()) } }
impl PartialEq<bool> for Value { fn eq(&self, flag: &bool) -> bool { self.as_bool() == Some(*flag) } }
impl<T: Integer> PartialEq<T> for Value { fn eq(&self, number: &T) -> bool { *self == Value::from(*number) } }
