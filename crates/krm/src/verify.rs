//! Reads edited text back, with two parsers, and holds it against what was meant.

use std::collections::HashMap;
use std::fmt;

use serde::de::{
    self, DeserializeSeed, EnumAccess, IgnoredAny, MapAccess, SeqAccess, VariantAccess,
};
use serde_json::Value;

use super::data::is_same_scalar;
use super::fault::Fault;
use super::lines::BOM;
use super::parse;
use super::tree::{Id, Kind, ROOT, Style, Tree};

/// From this size on, a thread for the second parser pays.
const LARGE_TEXT: usize = 64 << 10;

/// The tree of `text`, if that means just what `meant` does.
pub(super) fn read_back(meant: &Tree, text: &str, is_json: bool) -> Option<Tree> {
    let second = || second_parser_agrees(meant, text, is_json);
    let first = || {
        let [tree] = <[Tree; 1]>::try_from(parse::documents(text).ok()?).ok()?;
        Comparison { meant, read: &tree, anchors: HashMap::new() }
            .is_same(ROOT, ROOT)
            .then_some(tree)
    };
    let (tree, is_agreed) = std::thread::scope(|scope| {
        let thread = (text.len() > LARGE_TEXT)
            .then(|| std::thread::Builder::new().spawn_scoped(scope, second).ok())
            .flatten();
        (first(), thread.map_or_else(second, |thread| thread.join().unwrap_or(false)))
    });
    // libyaml lacks parts of YAML 1.2. If it misreads the old text too, it has no say.
    let has_say = || {
        parse::documents(&meant.text)
            .is_ok_and(|old| second_parser_agrees(&old[0], &meant.text, is_json))
    };
    tree.filter(|_| is_agreed || !has_say())
}

/// Each alias must still follow its anchor.
pub(super) fn require_anchors(tree: &Tree) -> Result<(), Fault> {
    let (mut defined, mut pending) =
        (vec![false; if tree.has_aliases() { tree.nodes.len() } else { 0 }], vec![ROOT]);
    while let Some(id) = pending.pop().filter(|_| tree.has_aliases()) {
        defined[id] = true;
        if let Kind::Alias(target) = tree[id].kind
            && !defined[target]
        {
            let (name, from, user) =
                (tree[target].anchor().unwrap_or_default(), tree.pointer(target), tree.pointer(id));
            let message = format!(
                "the anchor `&{name}` at `{from}` would no longer come before its use at `{user}`"
            );
            return Err(tree.fault(
                target,
                message,
                format!("replace or remove each `*{name}` too"),
            ));
        }
        pending.extend(
            tree[id]
                .children()
                .iter()
                .rev()
                .flat_map(|child| [Some(*child), tree[*child].key()])
                .flatten(),
        );
    }
    Ok(())
}

struct Comparison<'a> {
    meant: &'a Tree,
    read: &'a Tree,
    anchors: HashMap<Id, Id>,
}

impl Comparison<'_> {
    fn is_same(&mut self, a: Id, b: Id) -> bool {
        let (meant, read) = (self.meant, self.read);
        if meant[a].anchor().is_some() {
            self.anchors.insert(a, b);
        }
        let has_same_key = match (meant[a].key(), read[b].key()) {
            (Some(intended), Some(other)) if meant[intended].place.is_some() => {
                self.is_same(intended, other)
            }
            _ => meant.key_of(a) == read.key_of(b) && !read.is_merge(b),
        };
        has_same_key
            && meant[a].anchor() == read[b].anchor()
            && match (&meant[a].kind, &read[b].kind) {
                (Kind::Alias(intended), Kind::Alias(other)) => {
                    self.anchors.get(intended) == Some(other)
                }
                (Kind::List(intended), Kind::List(other))
                | (Kind::Map(intended), Kind::Map(other)) => {
                    intended.len() == other.len()
                        && intended.iter().zip(other).all(|(a, b)| self.is_same(*a, *b))
                }
                (Kind::NewScalar(new), Kind::Scalar(_)) => {
                    read.scalar(b).is_some_and(|value| is_same_scalar(&new.value, &value))
                }
                (Kind::Scalar(_), Kind::Scalar(_)) => {
                    let is_plain = |style| style == Some(Style::Plain);
                    meant.characters(a) == read.characters(b)
                        && meant[a].tag() == read[b].tag()
                        && is_plain(meant[a].style()) == is_plain(read[b].style())
                }
                _ => false,
            }
    }
}

fn second_parser_agrees(tree: &Tree, text: &str, is_json: bool) -> bool {
    let (expected, text) = (Expected { tree, id: ROOT }, text.trim_start_matches(BOM));
    if is_json {
        return serde_json::from_str::<IgnoredAny>(text).is_ok()
            && expected.deserialize(&mut serde_json::Deserializer::from_str(text)).is_ok();
    }
    expected.deserialize(serde_yaml::Deserializer::from_str(text)).is_ok()
}

/// Takes what a parser reads only if it is this node.
#[derive(Clone, Copy)]
struct Expected<'a> {
    tree: &'a Tree,
    id: Id,
}

fn require<E: de::Error>(holds: bool) -> Result<(), E> {
    if holds { Ok(()) } else { Err(E::custom("it differs")) }
}

impl Expected<'_> {
    /// Parsers differ on what old bare words such as `on` and `010` mean, but those were not touched.
    fn typed<E: de::Error>(self, value: Option<Value>) -> Result<(), E> {
        let node = &self.tree[self.id];
        require(match &node.kind {
            Kind::NewScalar(new) => {
                new.spelling.is_some()
                    || value.is_none_or(|value| is_same_scalar(&new.value, &value))
            }
            Kind::Scalar(_) => node.style() == Some(Style::Plain) || node.tag().is_some(),
            _ => false,
        })
    }
}

impl<'de> DeserializeSeed<'de> for Expected<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.tree[self.id].kind {
            // Its anchor was compared where it stands.
            Kind::Alias(_) => deserializer.deserialize_ignored_any(IgnoredAny).map(drop),
            _ => deserializer.deserialize_any(self),
        }
    }
}

impl<'de> de::Visitor<'de> for Expected<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the value that was meant")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.typed(Some(Value::Null))
    }

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        self.visit_unit()
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.typed(Some(value.into()))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.typed(Some(value.into()))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.typed(Some(value.into()))
    }

    fn visit_i128<E: de::Error>(self, _: i128) -> Result<(), E> {
        self.typed(None)
    }

    fn visit_u128<E: de::Error>(self, _: u128) -> Result<(), E> {
        self.typed(None)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.typed(Some(value.into()))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        require(match &self.tree[self.id].kind {
            Kind::NewScalar(new) => new.value == text || new.spelling.as_deref() == Some(text),
            Kind::Scalar(_) => self.tree.characters(self.id) == text,
            _ => false,
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        for &id in self.tree[self.id].children() {
            require(items.next_element_seed(Self { id, ..self })?.is_some())?;
        }
        require(self.tree[self.id].is_list() && items.next_element::<IgnoredAny>()?.is_none())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        require(self.tree[self.id].is_map())?;
        for &id in self.tree[self.id].children() {
            require(
                entries.next_key_seed(Self { id: self.tree[id].key as Id, ..self })?.is_some(),
            )?;
            entries.next_value_seed(Self { id, ..self })?;
        }
        require(entries.next_key::<IgnoredAny>()?.is_none())
    }

    /// So serde_yaml gives a value with a local tag.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        tagged.variant::<IgnoredAny>()?.1.newtype_variant_seed(self)
    }
}
