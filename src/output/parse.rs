//! Reads the YAML that is on disk at an output, with the limit on what aliases may add.

use std::cell::Cell;
use std::fmt;

use crdgen_base::limits::{ALIASED_NODES, BYTES_PER_NODE};
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

/// `None` if the text is not one document, or is past the limit.
pub(super) fn document(text: &str) -> Option<Value> {
    if is_within_limit(text) { serde_yaml::from_str(text).ok() } else { None }
}

/// The documents before the first fault, and whether there was none.
pub(super) fn documents(text: &str) -> (Vec<Value>, bool) {
    if !is_within_limit(text) {
        return (Vec::new(), false);
    }
    until_error(serde_yaml::Deserializer::from_str(text).map(Value::deserialize))
}

pub(super) fn until_error<E>(
    documents: impl Iterator<Item = Result<Value, E>>,
) -> (Vec<Value>, bool) {
    let mut read = Vec::new();
    for document in documents {
        match document {
            Ok(value) => read.push(value),
            Err(_) => return (read, false),
        }
    }
    (read, true)
}

/// serde_yaml bounds the number of aliases, but not their size. So they are counted first, in no memory.
fn is_within_limit(text: &str) -> bool {
    let has_anchor = text
        .split('&')
        .skip(1)
        .any(|rest| rest.starts_with(|c: char| c.is_alphanumeric() || "_-".contains(c)));
    if !has_anchor || !text.contains('*') {
        return true;
    }
    // With no aliases, a text has fewer values than bytes.
    let room = Cell::new(text.len() + ALIASED_NODES);
    for document in serde_yaml::Deserializer::from_str(text) {
        if Counter(&room).deserialize(document).is_err() {
            break;
        }
    }
    room.get() > 0
}

/// Takes one from the room for each value that it sees.
#[derive(Clone, Copy)]
struct Counter<'a>(&'a Cell<usize>);

impl Counter<'_> {
    fn spend<E: de::Error>(self, values: usize) -> Result<(), E> {
        self.0.set(self.0.get().saturating_sub(values));
        if self.0.get() == 0 { Err(E::custom("its aliases add too much")) } else { Ok(()) }
    }
}

impl<'de> DeserializeSeed<'de> for Counter<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.spend(1)?;
        deserializer.deserialize_any(self)
    }
}

macro_rules! ignore_scalars {
    ($($method:ident($scalar:ty))*) => {
        $(fn $method<E: de::Error>(self, _: $scalar) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for Counter<'_> {
    type Value = ();

    ignore_scalars!(visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_i128(i128) visit_u128(u128) visit_f64(f64));

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.spend(text.len() / BYTES_PER_NODE)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_entry_seed(self, self)?.is_some() {}
        Ok(())
    }
}
