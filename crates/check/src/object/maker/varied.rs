//! Seeded values that between them have each optional field, each variant and each bound.
//!
//! A value starts as one that passes, and takes only the changes after which it still does.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::{Maker, scalars};
use crate::json::text;
use crate::schema::{Keyword, ListType, OBJECT_FIELDS, StructuralSchema};

/// The parts of one object. Beyond them, only what the schema requires is added.
const MOST_PARTS: usize = 3000;
const MOST_CARDS: usize = 300;
/// A longer list is not worth its time, even to reach `maxItems`.
const LONGEST_LIST: u64 = 64;
/// How often a part is made anew when its parent's rules refuse it.
const TRIES: usize = 3;
const MAP_KEYS: [&str; 4] = ["key", "other-key", "example.com/Key", "k8"];

/// The values that a part starts from. Each is drawn once before any is drawn again.
#[derive(Default)]
pub(super) struct Deck {
    cards: Vec<Value>,
    drawn: usize,
}

/// How much one object gets.
struct Growth {
    /// The chance of each optional field.
    density: f64,
    room: usize,
}

impl<'a> Maker<'a> {
    /// The first of a run is the plainest, and the second has every field that it can have.
    /// One may fail a rule for which no value was found.
    pub fn varied_objects(
        &mut self,
        schema: StructuralSchema<'a>,
        api_version: &str,
        kind: &str,
    ) -> impl Iterator<Item = Value> + use<'a, '_> {
        let (plainest, _) = self.plainest_object(schema, api_version, kind);
        (0_usize..).map(move |number| {
            let mut object = plainest.clone();
            if number > 0 {
                let density = if number == 1 { 1.0 } else { [0.3, 0.6, 0.9, 1.0][number % 4] };
                let growth = &mut Growth { density, room: MOST_PARTS };
                self.grow_object(&mut object, schema, Part::WholeObject, growth);
            }
            object
        })
    }

    pub fn varied_value(&mut self, schema: StructuralSchema<'a>) -> Value {
        let density = self.rng.f64() / 2.0;
        self.varied(schema, &mut Growth { density, room: MOST_PARTS / 10 })
    }

    fn varied(&mut self, schema: StructuralSchema<'a>, growth: &mut Growth) -> Value {
        growth.room = growth.room.saturating_sub(1);
        let is_null = schema.is_nullable() && self.rng.f64() < (1.0 - growth.density) / 3.0;
        if is_null && self.trials.accepts(schema, &Value::Null) {
            return Value::Null;
        }
        let mut value = self.draw(schema);
        match value {
            Value::Object(_) if growth.room > 0 => {
                self.grow_object(&mut value, schema, Part::Inner, growth)
            }
            Value::Array(_) if growth.room > 0 => {
                value = self.list(schema, growth).unwrap_or(value)
            }
            // A deck has too few scalars to fill a set, or to tell two fields apart.
            Value::String(_) | Value::Number(_) if self.rng.bool() => {
                let fresh = scalars::at_random(schema, &value, &mut self.rng);
                value = fresh.filter(|fresh| self.trials.accepts(schema, fresh)).unwrap_or(value);
            }
            _ => {}
        }
        value
    }

    fn draw(&mut self, schema: StructuralSchema<'a>) -> Value {
        let address = std::ptr::from_ref(schema.0);
        if !self.decks.contains_key(&address) {
            let cards = self.cards(schema);
            self.decks.insert(address, Deck { cards, drawn: 0 });
        }
        let deck = self.decks.entry(address).or_default();
        let place = deck.drawn % deck.cards.len();
        if place == 0 {
            self.rng.shuffle(&mut deck.cards);
        }
        deck.drawn += 1;
        deck.cards[place].clone()
    }

    /// Never empty.
    fn cards(&mut self, schema: StructuralSchema<'a>) -> Vec<Value> {
        if !schema.exists() {
            return self.values(schema);
        }
        let mut seen = HashSet::new();
        let tries = self.tries(schema).into_iter().chain(scalars::at_the_edges(schema));
        let passing = tries.filter(|value| {
            scalars::is_as_meant(schema, value)
                && !value.is_null()
                && seen.insert(value.clone())
                && self.trials.accepts(schema, value)
        });
        let cards = Vec::from_iter(passing.take(MOST_CARDS));
        if cards.is_empty() { self.values(schema) } else { cards }
    }

    fn grow_object(
        &mut self,
        object: &mut Value,
        schema: StructuralSchema<'a>,
        part: Part,
        growth: &mut Growth,
    ) {
        let is_resource = part == Part::WholeObject || schema.is_embedded_resource();
        let mut fields = schema.properties();
        fields.retain(|(name, _)| !(is_resource && OBJECT_FIELDS.contains(name)));
        if schema.map_values().exists() || (schema.preserves_unknown_fields() && !is_resource) {
            let count = self.rng.usize(..=2);
            let keys = self.rng.choose_multiple(MAP_KEYS, count);
            fields.extend(keys.into_iter().map(|key| (key, schema.map_values())));
        }
        self.rng.shuffle(&mut fields);

        let has_branches = [Keyword::OneOf, Keyword::AnyOf].into_iter().any(|it| schema.has(it));
        let is_constrained = has_branches
            || [
                Keyword::AllOf,
                Keyword::Not,
                Keyword::Enum,
                Keyword::Validations,
                Keyword::MaxProperties,
            ]
            .into_iter()
            .any(|keyword| schema.has(keyword));
        for (name, field) in fields {
            let is_wanted = match object.get(name) {
                // It may be the tag of the variant that was drawn.
                Some(_) => !(has_branches && field.has(Keyword::Enum)),
                None => growth.room > 0 && self.rng.f64() < growth.density,
            };
            for _ in (0..TRIES).filter(|_| is_wanted) {
                let before = set_field(object, name, Some(self.varied(field, growth)));
                let passes = match part {
                    _ if !is_constrained => true,
                    Part::WholeObject => self.trials.accepts_object(schema, object),
                    Part::Inner => self.trials.accepts(schema, object),
                };
                if passes {
                    break;
                }
                set_field(object, name, before);
            }
        }
    }

    fn list(&mut self, schema: StructuralSchema<'a>, growth: &mut Growth) -> Option<Value> {
        let least = schema.count(Keyword::MinItems).unwrap_or(0);
        let most = schema.count(Keyword::MaxItems).unwrap_or(u64::MAX);
        for _ in 0..TRIES {
            let longest = if most <= LONGEST_LIST { most } else { least.saturating_add(3) };
            let lengths =
                [least, least.max(1), least.saturating_add(1), least.saturating_add(2), longest];
            let length = self.rng.choice(lengths)?.min(most).min(LONGEST_LIST) as usize;

            let (mut items, mut seen) = (Vec::new(), HashSet::new());
            for _ in 0..length * TRIES * 2 {
                if items.len() == length || (growth.room == 0 && items.len() as u64 >= least) {
                    break;
                }
                let item = self.varied(schema.items(), growth);
                if identity(schema, &item).is_none_or(|identity| seen.insert(identity)) {
                    items.push(item);
                }
            }
            let list = Value::from(items);
            if self.trials.accepts(schema, &list) {
                return Some(list);
            }
        }
        None
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    WholeObject,
    Inner,
}

/// Gives the value that it replaces.
fn set_field(object: &mut Value, name: &str, value: Option<Value>) -> Option<Value> {
    let fields: &mut Map<String, Value> = object.as_object_mut()?;
    match value {
        Some(value) => fields.insert(name.to_owned(), value),
        None => fields.remove(name),
    }
}

/// What no two items of a list may share.
fn identity(list: StructuralSchema<'_>, item: &Value) -> Option<Value> {
    let key = |name: &Value| {
        item.get(text(name)).unwrap_or(list.items().field(text(name)).get(Keyword::Default)).clone()
    };
    match list.list_type()? {
        ListType::Atomic => None,
        ListType::Set => Some(item.clone()),
        ListType::Map => Some(json!(Vec::from_iter(list.list_map_keys().iter().map(key)))),
    }
}
