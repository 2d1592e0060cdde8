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
    sampler.improve(&Whole { place: &root, detail, outer: None }, &mut object, Origin::Searched);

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
        // A default with fields shows few of them.
        let has_fields = [schema, schema.items()].iter().any(|it| it.has(Keyword::Properties));
        let default = if has_fields && detail == Detail::Full {
            None
        } else {
            schema.stated(Keyword::Default)
        };
        // An empty one says nothing of what a value looks like.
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
        self.improve(&Whole { place, detail, outer: guard }, &mut value, origin);
        Some(value)
    }

    fn improve(&mut self, whole: &Whole<'_, 'a>, value: &mut Value, origin: Origin) {
        let place = whole.place;
        let mut parts = Vec::new();
        match (place.element(), &*value) {
            (Some(_), _) if origin == Origin::Stated => {}
            (Some(item), Value::Array(items)) => {
                parts
                    .extend((0..items.len().max(1)).map(|index| (Key::Index(index), item.clone())));
            }
            (Some(entry), Value::Object(entries)) if entries.is_empty() => {
                parts.push((Key::Name(guesses::key(place)), entry));
            }
            (Some(entry), Value::Object(entries)) => {
                parts.extend(entries.keys().map(|key| (Key::Name(key.clone()), entry.clone())));
            }
            (None, Value::Object(entries)) => {
                // The operator writes the status.
                let is_wanted = |name: &str| {
                    whole.detail == Detail::Full && !(place.is_root() && name == "status")
                };
                let (mut present, mut absent): (Vec<_>, Vec<_>) =
                    place.fields().into_iter().partition(|(name, _)| entries.contains_key(*name));
                if origin == Origin::Stated {
                    present.clear();
                }
                absent.retain(|(name, _)| is_wanted(name));
                let fields = present.into_iter().chain(absent);
                parts.extend(fields.map(|(name, field)| (Key::Name(name.to_owned()), field)));
            }
            _ => {}
        }
        // No value of such a part was found.
        parts.retain(|(key, part)| {
            let best = self.best(part, whole.detail);
            key.get(value).is_some() || (!best.is_null() && self.maker.accepts(part.schema, &best))
        });

        self.set_parts(whole, value, &parts);
        // A rule may let one field in only beside another that comes later.
        if whole.detail == Detail::Full {
            parts.retain(|(key, _)| key.get(value).is_none());
            self.set_parts(whole, value, &parts);
        }
    }

    /// All at once if that passes, and else by halves. So few conflicts take few trials.
    fn set_parts(&mut self, whole: &Whole<'_, 'a>, value: &mut Value, parts: &[(Key, Place<'a>)]) {
        if parts.is_empty() {
            return;
        }
        let mut changed = value.clone();
        for (key, part) in parts {
            key.set(&mut changed, self.best(part, whole.detail));
        }
        if whole.passes(&mut self.maker, &changed) {
            return *value = changed;
        }
        let [(key, part)] = parts else {
            let (first, second) = parts.split_at(parts.len() / 2);
            self.set_parts(whole, value, first);
            return self.set_parts(whole, value, second);
        };

        let guard = |maker: &mut Maker<'a>, tried: &Value| {
            let mut changed = value.clone();
            key.set(&mut changed, tried.clone());
            whole.passes(maker, &changed)
        };
        if let Some(found) = self.best_under(part, key.get(value), whole.detail, Some(&guard)) {
            key.set(value, found);
        }
    }
}

/// An object, a list or a map whose parts are being chosen.
struct Whole<'w, 'a> {
    place: &'w Place<'a>,
    detail: Detail,
    outer: Guard<'w, 'a>,
}

impl<'a> Whole<'_, 'a> {
    /// Each of the value's parts is known to pass.
    fn passes(&self, maker: &mut Maker<'a>, value: &Value) -> bool {
        let schema = self.place.schema;
        let passes_here = if !constrains_parts(schema) {
            true
        } else if self.place.is_root() {
            maker.accepts_object(schema, value)
        } else {
            maker.accepts(schema, value)
        };
        passes_here && self.outer.is_none_or(|outer| outer(maker, value))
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
            (Self::Name(name), Value::Object(entries)) => {
                entries.insert(name.clone(), part);
            }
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
