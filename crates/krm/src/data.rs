//! A value on its way into or out of a document. Unlike JSON's, it keeps key order, tags and spelling.

use std::collections::HashMap;
use std::fmt;

use serde::de::{self, MapAccess, SeqAccess};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

#[derive(Clone, Debug)]
pub(super) enum Data {
    /// With its spelling, if it is a number or a date that was written without quotes.
    Scalar(Value, Option<String>),
    List(Vec<Data>),
    Map(Vec<(String, Data)>),
    Tagged(String, Box<Data>),
}

impl Data {
    pub fn scalar(value: impl Into<Value>) -> Self {
        Self::Scalar(value.into(), None)
    }

    /// Through JSON, for that is how Kubernetes spells enums and keys.
    pub fn of(value: &(impl Serialize + ?Sized)) -> serde_json::Result<Self> {
        serde_json::from_str(&serde_json::to_string(value)?)
    }

    pub fn untagged(&self) -> &Self {
        match self {
            Self::Tagged(_, inner) => inner,
            other => other,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.untagged(), Self::Scalar(Value::Null, _))
    }

    pub fn entries(&self) -> &[(String, Self)] {
        match self.untagged() {
            Self::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn by_key(&self) -> HashMap<&str, &Self> {
        self.entries().iter().map(|(key, value)| (key.as_str(), value)).collect()
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn to_json(&self) -> Value {
        match self {
            Self::Scalar(value, _) => value.clone(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(entries) => {
                entries.iter().map(|(key, value)| (key.clone(), value.to_json())).collect()
            }
            Self::Tagged(_, inner) => inner.to_json(),
        }
    }

    pub fn without_null_fields(&self) -> Self {
        match self {
            Self::List(items) => Self::List(items.iter().map(Self::without_null_fields).collect()),
            Self::Map(entries) => {
                let present = entries.iter().filter(|(_, value)| !value.is_null());
                Self::Map(
                    present
                        .map(|(key, value)| (key.clone(), value.without_null_fields()))
                        .collect(),
                )
            }
            other => other.clone(),
        }
    }

    /// A text that two values share if they mean the same.
    pub fn fingerprint(&self) -> String {
        match self {
            Self::Scalar(value, _) => normal(value).to_string(),
            Self::List(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(Self::fingerprint)).join(","))
            }
            Self::Map(entries) => {
                let mut parts: Vec<String> = entries
                    .iter()
                    .map(|(key, value)| format!("{key:?}:{}", value.fingerprint()))
                    .collect();
                parts.sort();
                format!("{{{}}}", parts.join(","))
            }
            Self::Tagged(_, inner) => inner.fingerprint(),
        }
    }
}

/// To Kubernetes, `1.0` is `1`.
fn normal(scalar: &Value) -> Value {
    match scalar.as_f64() {
        Some(float) if scalar.is_f64() && float.fract() == 0.0 && float.abs() < 1e18 => {
            (float as i64).into()
        }
        _ => scalar.clone(),
    }
}

pub(super) fn is_same_scalar(a: &Value, b: &Value) -> bool {
    a == b || (a.is_number() && normal(a) == normal(b))
}

impl PartialEq for Data {
    fn eq(&self, other: &Self) -> bool {
        match (self.untagged(), other.untagged()) {
            (Self::Scalar(a, _), Self::Scalar(b, _)) => is_same_scalar(a, b),
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) if a.len() == b.len() => {
                let theirs = other.by_key();
                a.iter().all(|(key, value)| theirs.get(key.as_str()) == Some(&value))
            }
            _ => false,
        }
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Visitor)
    }
}

struct Visitor;

impl<'de> de::Visitor<'de> for Visitor {
    type Value = Data;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Data, E> {
        Ok(Data::scalar(()))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Data, E> {
        Ok(Data::scalar(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Data, E> {
        Ok(Data::scalar(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Data, E> {
        Ok(Data::scalar(value))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Data, E> {
        Ok(Data::scalar(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Data, E> {
        Ok(Data::scalar(value))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Data, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Data::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Data, A::Error> {
        let entries: Vec<(String, Data)> =
            std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>()?;
        match &entries[..] {
            // So a number arrives if the user's build has serde_json's `arbitrary_precision`.
            [(key, Data::Scalar(Value::String(digits), _))]
                if key == "$serde_json::private::Number" =>
            {
                digits.parse::<serde_json::Number>().map(Data::scalar).map_err(de::Error::custom)
            }
            _ => Ok(Data::Map(entries)),
        }
    }
}
