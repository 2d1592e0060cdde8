//! A valid object of a kind, as a person would write it.
//!
//! It starts as the plainest object that passes. Each part then gives way to a more natural one, as
//! far as the rules around it allow.

mod guesses;
mod yaml;

use std::collections::HashMap;

use crdgen_check::object::Maker;
use crdgen_check::schema::{JsonType, Keyword, StructuralSchema};
use serde_json::{Value, json};

pub(super) use self::yaml::Comments;
use super::place::{Place, Subject};

/// How much of a kind a sample shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Detail {
    #[default]
    Required,
    Full,
}

pub(crate) struct Sample {
    pub object: Value,
    pub text: String,
    pub passes: bool,
}

/// Whether the objects around a part still pass, with this as that part. `None` if they always do.
type Guard<'g, 'a> = Option<&'g dyn Fn(&mut Maker<'a>, &Value) -> bool>;

/// Whether the parts that a value has are to stay.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// The author's example or default, or a guess at a whole object.
    Stated,
    Searched,
}

struct Sampler<'a> {
    maker: Maker<'a>,
    /// The best value of each part by itself, by the address of its schema.
    best: HashMap<(*const Value, Detail), Value>,
}

pub(crate) fn sample(subject: Subject<'_>, version: usize, detail: Detail) -> Sample {
    with_comments(subject, version, detail, Comments::Whole)
}

pub(super) fn with_comments(
    subject: Subject<'_>,
    version: usize,
    detail: Detail,
    comments: Comments,
) -> Sample {
    let root = Place::root(subject, version);
    let mut sampler = Sampler { maker: Maker::new(subject.kubernetes, 0), best: HashMap::new() };
    let (mut object, _) =
        sampler.maker.plainest_object(root.schema, &subject.api_version(version), subject.kind());

    let mut named = object.clone();
    named["metadata"]["name"] = json!(guesses::name_after(subject.kind()));
    if sampler.maker.accepts_object(root.schema, &named) {
        object = named;
    }
    sampler.improve(&root, &mut object, Origin::Searched, detail, None);

    let passes = sampler.maker.accepts_object(root.schema, &object);
    let left_out = |place: &Place<'_>| {
        sampler.best.get(&(std::ptr::from_ref(place.schema.0), Detail::Full)).cloned()
    };
    let text = yaml::write(&root, &object, comments, &left_out);
    Sample { object, text, passes }
}

impl<'a> Sampler<'a> {
    /// With no regard to what is around it.
    fn best(&mut self, place: &Place<'a>, detail: Detail) -> Value {
        let key = (std::ptr::from_ref(place.schema.0), detail);
        if let Some(known) = self.best.get(&key) {
            return known.clone();
        }
        let found = self.best_under(place, None, detail, None).unwrap_or_default();
        self.best.insert(key, found.clone());
        found
    }

    /// `current` is a value that passes already. `None` if the guard refuses all that are tried.
    fn best_under(
        &mut self,
        place: &Place<'a>,
        current: Option<&Value>,
        detail: Detail,
        guard: Guard<'_, 'a>,
    ) -> Option<Value> {
        let schema = place.schema;
        let passes =
            |maker: &mut Maker<'a>, value: &Value| guard.is_none_or(|guard| guard(maker, value));
        // An empty default says nothing of what a value looks like, and one with fields shows few.
        let has_fields = [schema, schema.items()].iter().any(|it| it.has(Keyword::Properties));
        let default =
            schema.stated(Keyword::Default).filter(|_| !(has_fields && detail == Detail::Full));
        let stated = schema.stated(Keyword::Example).into_iter().chain(default);
        let stated = stated.filter(|value| !is_empty(value)).cloned();
        let mut liked = stated.chain(guesses::for_place(place));

        let (mut value, origin) = match liked
            .find(|it| self.maker.accepts(schema, it) && passes(&mut self.maker, it))
        {
            Some(value) => (value, Origin::Stated),
            None => {
                let mut searched = current.cloned().into_iter().chain(self.maker.values(schema));
                (searched.find(|it| passes(&mut self.maker, it))?, Origin::Searched)
            }
        };
        // Kubernetes' own types are not unfolded.
        let detail =
            if guesses::kubernetes_type(place).is_some() { Detail::Required } else { detail };
        self.improve(place, &mut value, origin, detail, guard);
        Some(value)
    }

    fn improve(
        &mut self,
        place: &Place<'a>,
        value: &mut Value,
        origin: Origin,
        detail: Detail,
        outer: Guard<'_, 'a>,
    ) {
        let Some(element) = place.element() else {
            return self.improve_fields(place, value, origin, detail, outer);
        };
        let keys = match &*value {
            _ if origin == Origin::Stated => Vec::new(),
            Value::Array(items) => Vec::from_iter((0..items.len().max(1)).map(Key::Index)),
            Value::Object(entries) if entries.is_empty() => vec![Key::Name(guesses::key(place))],
            Value::Object(entries) => Vec::from_iter(entries.keys().cloned().map(Key::Name)),
            _ => Vec::new(),
        };
        for key in keys {
            self.improve_part(place, value, &key, &element, detail, outer);
        }
    }

    fn improve_fields(
        &mut self,
        place: &Place<'a>,
        object: &mut Value,
        origin: Origin,
        detail: Detail,
        outer: Guard<'_, 'a>,
    ) {
        if !object.is_object() {
            return;
        }
        let (present, mut absent): (Vec<_>, Vec<_>) =
            place.fields().into_iter().partition(|(name, _)| object.get(name).is_some());
        for (name, field) in present.iter().filter(|_| origin == Origin::Searched) {
            self.improve_part(place, object, &Key::Name((*name).to_owned()), field, detail, outer);
        }
        // The operator writes the status.
        absent
            .retain(|(name, _)| detail == Detail::Full && !(place.is_root() && *name == "status"));
        // A rule may let one field in only beside another that comes later.
        for _ in 0..2 {
            let before = absent.len();
            absent.retain(|(name, field)| {
                self.improve_part(
                    place,
                    object,
                    &Key::Name((*name).to_owned()),
                    field,
                    detail,
                    outer,
                );
                object.get(name).is_none()
            });
            if absent.len() == before {
                break;
            }
        }
    }

    /// Sets one part of `whole`, unless no value of it passes there.
    fn improve_part(
        &mut self,
        place: &Place<'a>,
        whole: &mut Value,
        key: &Key,
        part: &Place<'a>,
        detail: Detail,
        outer: Guard<'_, 'a>,
    ) {
        let (schema, is_root) = (place.schema, place.is_root());
        let has_say = constrains_parts(schema);
        let best = self.best(part, detail);
        let is_needed = key.get(whole).is_some();
        if !is_needed && (best.is_null() || !self.maker.accepts(part.schema, &best)) {
            return;
        }
        if !has_say && outer.is_none() {
            return key.set(whole, best);
        }

        let guard = |maker: &mut Maker<'a>, value: &Value| {
            let mut changed = whole.clone();
            key.set(&mut changed, value.clone());
            let passes_here = match is_root {
                _ if !has_say => true,
                true => maker.accepts_object(schema, &changed),
                false => maker.accepts(schema, &changed),
            };
            passes_here && outer.is_none_or(|outer| outer(maker, &changed))
        };
        let found = if guard(&mut self.maker, &best) {
            Some(best)
        } else {
            self.best_under(part, key.get(whole), detail, Some(&guard))
        };
        if let Some(found) = found {
            key.set(whole, found);
        }
    }
}

enum Key {
    /// It may be the one after the last item.
    Index(usize),
    Name(String),
}

impl Key {
    fn get<'v>(&self, whole: &'v Value) -> Option<&'v Value> {
        match self {
            Self::Index(index) => whole.get(index),
            Self::Name(name) => whole.get(name),
        }
    }

    fn set(&self, whole: &mut Value, part: Value) {
        match (self, whole) {
            (Self::Index(index), Value::Array(items)) if *index < items.len() => {
                items[*index] = part
            }
            (Self::Index(_), Value::Array(items)) => items.push(part),
            (Self::Name(name), Value::Object(entries)) => drop(entries.insert(name.clone(), part)),
            _ => {}
        }
    }
}

/// Whether a value may fail though each of its parts passes.
fn constrains_parts(schema: StructuralSchema<'_>) -> bool {
    use Keyword::{AllOf, AnyOf, Enum, ListType, MaxProperties, Not, OneOf, Validations};
    let has_no_room = schema.is(JsonType::Array) && schema.count(Keyword::MaxItems) == Some(0);
    has_no_room
        || [AllOf, AnyOf, Enum, ListType, MaxProperties, Not, OneOf, Validations]
            .into_iter()
            .any(|it| schema.has(it))
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}
