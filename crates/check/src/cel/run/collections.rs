//! Lists and maps. Those of the object are read an item at a time, as a rule asks for them.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::value::{NO_OVERLOAD, Outcome, Stop, Text, Val};
use super::{compare, stored};
use crate::cel_name;
use crate::cel_name::json_name;
use crate::object::Node;
use crate::schema::ListType;

#[derive(Clone)]
pub(super) struct List<'a> {
    items: Items<'a>,
    /// That of the object's list from which it stems, which decides what `==` and `+` mean.
    pub schema: Option<&'a Node>,
}

#[derive(Clone)]
enum Items<'a> {
    Stored(&'a [Value]),
    Built(Arc<Vec<Val<'a>>>),
}

impl<'a> FromIterator<Val<'a>> for Val<'a> {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Self::List(List::built(Vec::from_iter(items), None))
    }
}

impl<'a> List<'a> {
    pub fn stored(items: &'a [Value], schema: Option<&'a Node>) -> Self {
        Self { items: Items::Stored(items), schema }
    }

    fn built(items: Vec<Val<'a>>, schema: Option<&'a Node>) -> Self {
        Self { items: Items::Built(Arc::new(items)), schema }
    }

    pub fn len(&self) -> usize {
        match &self.items {
            Items::Stored(items) => items.len(),
            Items::Built(items) => items.len(),
        }
    }

    /// `index` must be below the length.
    pub fn get(&self, index: usize) -> Outcome<'a> {
        match &self.items {
            Items::Stored(items) => stored::read(&items[index], self.schema.and_then(Node::items)),
            Items::Built(items) => Ok(items[index].clone()),
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Outcome<'a>> + ExactSizeIterator {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn to_vec(&self) -> Result<Vec<Val<'a>>, Stop> {
        self.iter().collect()
    }

    pub fn untyped(&self) -> Self {
        Self { items: self.items.clone(), schema: None }
    }

    pub fn list_type(&self) -> ListType {
        self.schema.map_or(ListType::Atomic, |schema| schema.list_type)
    }

    /// What tells an item of a set or a map list from the others.
    pub fn identity(&self, item: &Val<'a>) -> Result<Vec<Option<Key<'a>>>, Stop> {
        let (Some(schema), ListType::Map) = (self.schema, self.list_type()) else {
            let key =
                Key::of(item).filter(|_| !matches!(item, Val::Timestamp(_) | Val::Duration(_)));
            // The server compares the text of one side with the parsed value of the other, or crashes.
            let unknown =
                Stop::Unsupported("it compares or adds sets that do not hold plain scalars");
            return Ok(vec![Some(key.ok_or(unknown)?)]);
        };
        let Val::Map(fields) = item else { return Err(NO_OVERLOAD) };
        // The server looks for the escaped name in the JSON, so it never finds a key such as `namespace`.
        let key = |name: &String| {
            let value = fields.untyped().find(&Val::string(cel_name(name)))?;
            Ok(value.as_ref().and_then(Key::of))
        };
        schema.map_keys.iter().map(key).collect()
    }

    /// A set gains only new items, and in a map list an item replaces the one with its keys.
    pub fn concatenate(self, other: &Self) -> Result<Self, Stop> {
        #[expect(
            clippy::mutable_key_type,
            reason = "keys are ordered by their values, not by their schemas"
        )]
        let mut places = BTreeMap::new();
        let (list_type, added) = (self.list_type(), other.to_vec()?);
        let mut identities = Vec::new();
        if list_type != ListType::Atomic {
            for (index, item) in self.iter().enumerate() {
                places.insert(self.identity(&item?)?, index);
            }
            identities = added.iter().map(|item| self.identity(item)).collect::<Result<_, _>>()?;
        }
        let schema = self.schema;
        let mut items = match self.items {
            // A macro's result has one owner, so it grows without a copy.
            Items::Built(items) => Arc::unwrap_or_clone(items),
            Items::Stored(_) => self.to_vec()?,
        };
        let mut identities = identities.into_iter();
        for item in added {
            let identity = identities.next();
            match identity.as_ref().and_then(|identity| places.get(identity)) {
                Some(place) => items[*place] = item,
                None => {
                    if let Some(identity) = identity.filter(|_| list_type == ListType::Set) {
                        places.insert(identity, items.len());
                    }
                    items.push(item);
                }
            }
        }
        Ok(Self::built(items, schema))
    }
}

/// A scalar that has an order. Numbers of different types may be the same key.
#[derive(Clone)]
pub(super) struct Key<'a>(Val<'a>);

impl<'a> Key<'a> {
    pub fn of(value: &Val<'a>) -> Option<Self> {
        Self::rank(value).map(|_| Self(value.clone()))
    }

    fn rank(value: &Val<'_>) -> Option<u8> {
        match value {
            Val::Bool(_) => Some(0),
            Val::Double(number) if number.is_nan() => None,
            Val::Int(_) | Val::Uint(_) | Val::Double(_) => Some(1),
            Val::String(_) => Some(2),
            Val::Duration(_) => Some(3),
            Val::Timestamp(_) => Some(4),
            _ => None,
        }
    }
}

impl Ord for Key<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_rank = Self::rank(&self.0).cmp(&Self::rank(&other.0));
        by_rank.then_with(|| compare::order(&self.0, &other.0).unwrap_or(Ordering::Equal))
    }
}

impl PartialOrd for Key<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Key<'_> {}

/// To a running rule, an object is a map too.
#[derive(Clone)]
pub(super) enum Map<'a> {
    Stored { entries: &'a serde_json::Map<String, Value>, schema: Option<&'a Node> },
    Built(Arc<BTreeMap<Key<'a>, Val<'a>>>),
}

impl<'a> Map<'a> {
    pub fn empty() -> Self {
        Self::Built(Arc::default())
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Stored { entries, .. } => entries.len(),
            Self::Built(entries) => entries.len(),
        }
    }

    pub fn untyped(&self) -> Self {
        match self {
            Self::Stored { entries, .. } => Self::Stored { entries, schema: None },
            Self::Built(_) => self.clone(),
        }
    }

    /// Only a map that a rule builds can change.
    pub fn insert(&mut self, key: &Val<'a>, value: Val<'a>) -> Result<(), Stop> {
        let key =
            Key::of(key).ok_or(Stop::Unsupported("it makes a map whose keys are no scalars"))?;
        let Self::Built(entries) = self else { return Err(NO_OVERLOAD) };
        Arc::make_mut(entries).insert(key, value);
        Ok(())
    }

    pub fn find(&self, key: &Val<'a>) -> Result<Option<Val<'a>>, Stop> {
        match (self, key) {
            (Self::Built(entries), _) => {
                Ok(Key::of(key).and_then(|key| entries.get(&key).cloned()))
            }
            (Self::Stored { schema, .. }, Val::String(name)) => {
                match schema.is_some_and(Node::has_properties) {
                    true => self.field(&json_name(name)),
                    false => self.field(name),
                }
            }
            (Self::Stored { schema: None, .. }, _) => Ok(None),
            (Self::Stored { .. }, _) => Err(NO_OVERLOAD),
        }
    }

    /// A part of the object, by its name in JSON. A property that is null counts as absent.
    pub fn field(&self, name: &str) -> Result<Option<Val<'a>>, Stop> {
        let Self::Stored { entries, schema } = self else { return self.find(&Val::string(name)) };
        let Some(value) = entries.get(name) else { return Ok(None) };
        let Some(schema) = schema else { return stored::read(value, None).map(Some) };
        let part = schema.field_in_rules(name);
        let part = part.filter(|_| !(value.is_null() && schema.has_properties()));
        part.map(|part| stored::read(value, Some(part))).transpose()
    }

    pub fn entries(&self) -> Vec<(Val<'a>, Outcome<'a>)> {
        let (entries, schema) = match self {
            Self::Stored { entries, schema } => (*entries, *schema),
            Self::Built(entries) => {
                return Vec::from_iter(
                    entries.iter().map(|(key, value)| (key.0.clone(), Ok(value.clone()))),
                );
            }
        };
        let entry = |(name, value): (&'a String, &'a Value)| {
            let (spelt, part) = match schema {
                Some(schema) if schema.has_properties() => {
                    (Cow::Owned(cel_name(name)), Some(schema.field_in_rules(name)?))
                }
                Some(schema) => (Cow::Borrowed(name.as_str()), Some(schema.field_in_rules(name)?)),
                None => (Cow::Borrowed(name.as_str()), None),
            };
            let key = match spelt {
                Cow::Borrowed(name) => Val::String(Text::Stored(name)),
                Cow::Owned(name) => Val::string(name),
            };
            Some((key, stored::read(value, part)))
        };
        entries.iter().filter_map(entry).collect()
    }
}
