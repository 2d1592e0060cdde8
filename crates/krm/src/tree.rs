//! One document: its text, and nodes that know their bytes in it. Edits change only the
//! nodes; `write` then makes the new text from both.

use std::collections::HashMap;
use std::ops::{Index, IndexMut, Range};

use crdgen_base::limits;
use serde_json::Value;

use super::data::Data;
use super::fault::Fault;
use super::pointer;
use super::spelling::is_date;
use crate::plain::plain;

pub(super) type Id = usize;
pub(super) const ROOT: Id = 0;

/// A map with more keys than this keeps their hashes.
pub(super) const SMALL_MAP: usize = 12;

#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    pub text: String,
    pub nodes: Vec<Node>,
    /// The aliases in the text, in its order, by their anchors.
    pub aliases: HashMap<Id, Vec<Id>>,
    /// Whether all that they add has been held to its limit.
    pub has_weighed_aliases: bool,
    pub has_merges: bool,
    /// The first key that its map has twice.
    pub duplicate: Option<Id>,
    /// The first map that opens with `{{`.
    pub template: Option<Id>,
    pub key_hashes: HashMap<Id, Vec<u32>>,
    /// The children that a rearranged or replaced collection has in the text.
    pub written: HashMap<Id, Vec<Id>>,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub kind: Kind,
    pub parent: u32,
    /// In a map, the key's node; else 0.
    pub key: u32,
    /// `None` for a node that an edit made.
    pub place: Option<Place>,
    pub properties: Option<Box<Properties>>,
    pub state: State,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    /// Its characters, unless they are just those in the text.
    Scalar(Option<Box<str>>),
    NewScalar(Box<NewScalar>),
    Alias(Id),
    List(Vec<Id>),
    Map(Vec<Id>),
}

#[derive(Clone, Debug)]
pub(super) struct NewScalar {
    pub value: Value,
    pub spelling: Option<String>,
    /// The characters of the scalar that it replaces in the text.
    pub old: Option<String>,
    /// The parts of `old` that are known to live on.
    pub kept: Vec<Kept>,
}

/// Bytes of an old text, and where they start in the new one.
pub(super) type Kept = (Range<usize>, usize);

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Properties {
    pub anchor: Option<String>,
    /// As it is written.
    pub tag: Option<String>,
    /// The tag's name, if YAML itself defines it.
    pub standard: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum State {
    Untouched,
    ChangedInside,
    Rearranged,
    Replaced,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Style {
    Plain,
    Single,
    Double,
    Literal {
        indent: u16,
    },
    Folded {
        indent: u16,
    },
    Block,
    Flow,
    /// A map in a flow list that has no braces: `[a: b]`.
    Pair,
}

impl Style {
    pub fn block_indent(self) -> Option<usize> {
        match self {
            Self::Literal { indent } | Self::Folded { indent } => Some(indent.into()),
            _ => None,
        }
    }
}

/// Offsets, in the order of `key: &anchor value`. They are 32 bits wide to keep a large file's tree small.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    offsets: [u32; 5],
    pub style: Style,
    /// A key may lack its colon, as in `{a, b}`.
    pub lacks_colon: bool,
}

impl Place {
    pub fn new(offsets: [usize; 5], style: Style, lacks_colon: bool) -> Self {
        Self { offsets: offsets.map(|offset| offset as u32), style, lacks_colon }
    }

    /// The key or the dash.
    pub fn entry(self) -> usize {
        self.offsets[0] as usize
    }

    /// Past the colon or the dash.
    pub fn mark(self) -> usize {
        self.offsets[1] as usize
    }

    /// Past the anchor and the tag.
    pub fn lead(self) -> usize {
        self.offsets[2] as usize
    }

    pub fn body(self) -> usize {
        self.offsets[3] as usize
    }

    pub fn end(self) -> usize {
        self.offsets[4] as usize
    }
}

impl Node {
    pub fn new(kind: Kind, parent: Id) -> Self {
        Self {
            kind,
            parent: parent as u32,
            key: 0,
            place: None,
            properties: None,
            state: State::Untouched,
        }
    }

    pub fn parent(&self) -> Id {
        self.parent as Id
    }

    pub fn key(&self) -> Option<Id> {
        Some(self.key as Id).filter(|key| *key != ROOT)
    }

    pub fn children(&self) -> &[Id] {
        match &self.kind {
            Kind::List(children) | Kind::Map(children) => children,
            _ => &[],
        }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.kind, Kind::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.kind, Kind::List(_))
    }

    pub fn style(&self) -> Option<Style> {
        self.place.map(|place| place.style)
    }

    pub fn anchor(&self) -> Option<&str> {
        self.properties.as_ref()?.anchor.as_deref()
    }

    pub fn tag(&self) -> Option<&str> {
        self.properties.as_ref()?.tag.as_deref()
    }

    pub fn standard_tag(&self) -> Option<&str> {
        self.properties.as_ref()?.standard.as_deref()
    }
}

impl Index<Id> for Tree {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl IndexMut<Id> for Tree {
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id]
    }
}

pub(super) fn hash(key: &str) -> u32 {
    key.bytes()
        .fold(0x811c_9dc5, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

impl Node {
    /// A scalar's characters. For a collection that is a key, its text stands in.
    pub fn characters<'a>(&'a self, text: &'a str) -> &'a str {
        match (&self.kind, self.place) {
            (Kind::Scalar(Some(decoded)), _) => decoded,
            (Kind::NewScalar(new), _) => new.value.as_str().unwrap_or_default(),
            (_, Some(place)) => &text[place.body()..place.end()],
            (_, None) => "",
        }
    }
}

impl Tree {
    pub fn resolve(&self, id: Id) -> Id {
        match self[id].kind {
            Kind::Alias(target) => target,
            _ => id,
        }
    }

    pub fn characters(&self, id: Id) -> &str {
        self[id].characters(&self.text)
    }

    /// A key counts as it is spelt, so `on` and `1` are found by those names.
    pub fn key_of(&self, id: Id) -> &str {
        self[id].key().map_or("", |key| self.characters(self.resolve(key)))
    }

    pub fn is_merge(&self, id: Id) -> bool {
        self.has_merges
            && self.key_of(id) == "<<"
            && self[id].key().is_some_and(|key| self[key].style() == Some(Style::Plain))
    }

    /// Whether a scalar's spelling decides its type. Quotes and most tags make it a string.
    pub fn is_typed(&self, id: Id) -> bool {
        match self[id].tag() {
            Some(_) => matches!(self[id].standard_tag(), Some("int" | "float" | "bool" | "null")),
            None => self[id].style() == Some(Style::Plain),
        }
    }

    /// What a scalar means to kubectl. Infinity, which JSON lacks, stays text.
    pub fn scalar(&self, id: Id) -> Option<Value> {
        let node = &self[id];
        match &node.kind {
            Kind::NewScalar(new) => Some(new.value.clone()),
            Kind::Scalar(_) => {
                let text = self.characters(id);
                Some(
                    self.is_typed(id).then(|| plain(text)).flatten().unwrap_or_else(|| text.into()),
                )
            }
            _ => None,
        }
    }

    /// The position of a map's own entry.
    pub fn position(&self, map: Id, key: &str) -> Option<usize> {
        let children = self[map].children();
        let is_it = |index: &usize| {
            self.key_of(children[*index]) == key && !self.is_merge(children[*index])
        };
        let Some(hashes) = self.key_hashes.get(&map) else {
            return (0..children.len()).find(is_it);
        };
        let wanted = hash(key);
        let blocks = hashes.chunks(256).enumerate().filter(|(_, block)| block.contains(&wanted));
        blocks
            .flat_map(|(number, block)| (0..block.len()).map(move |index| number * 256 + index))
            .filter(|index| hashes[*index] == wanted)
            .find(is_it)
    }

    /// The index that a step stands for in a list. A negative one counts back from `end`.
    /// A selector must fit just one item.
    pub fn item_index(&self, list: Id, step: &str, end: usize) -> Option<usize> {
        let Some((key, value)) = pointer::selector(step) else { return pointer::index(step, end) };
        match self.selected(list, key, value)[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// The indices of the items whose field `key` is spelt `value`.
    pub fn selected(&self, list: Id, key: &str, value: &str) -> Vec<usize> {
        let has_value = |item: Id| {
            self.child(item, key).is_some_and(|field| self.characters(self.resolve(field)) == value)
        };
        let items = self[self.resolve(list)].children().iter().enumerate();
        items.filter(|(_, item)| has_value(**item)).map(|(index, _)| index).collect()
    }

    /// The value, with aliases and merges expanded.
    pub fn data(&self, id: Id) -> Result<Data, Fault> {
        let mut room = self.nodes.len() + limits::ALIASED_NODES;
        self.expand(id, 0, &mut room).ok_or_else(|| {
            self.fault(
                id,
                "its aliases make this value too large",
                "remove the aliases that contain themselves or multiply",
            )
        })
    }

    fn expand(&self, id: Id, depth: usize, room: &mut usize) -> Option<Data> {
        let id = self.resolve(id);
        let is_scalar = !self[id].is_map() && !self[id].is_list();
        let weight = if is_scalar && self.has_aliases() {
            self.characters(id).len() / limits::BYTES_PER_NODE
        } else {
            0
        };
        *room = room.checked_sub(1 + weight).filter(|_| depth <= limits::YAML_DEPTH)?;
        let members = self.members(id).into_iter();
        let mut inner = |child| self.expand(child, depth + 1, room);
        let data = match &self[id].kind {
            Kind::List(_) => Data::List(members.map(inner).collect::<Option<_>>()?),
            Kind::Map(_) => Data::Map(
                members
                    .map(|child| Some((self.key_of(child).to_owned(), inner(child)?)))
                    .collect::<Option<_>>()?,
            ),
            Kind::NewScalar(new) => Data::Scalar(new.value.clone(), new.spelling.clone()),
            _ => {
                let (value, text) = (self.scalar(id)?, self.characters(id));
                let is_special =
                    value.is_number() || is_date(text) || (text.len() < 6 && plain(text).is_none());
                Data::Scalar(
                    value,
                    (is_special && self[id].style() == Some(Style::Plain)).then(|| text.to_owned()),
                )
            }
        };
        Some(match self[id].tag() {
            Some(tag) => Data::Tagged(tag.to_owned(), Box::new(data)),
            None => data,
        })
    }

    pub fn ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |id| (*id != ROOT).then(|| self[*id].parent()))
    }

    /// The children that a collection has in the text.
    pub fn written_children(&self, id: Id) -> &[Id] {
        self.written.get(&id).map_or(self[id].children(), Vec::as_slice)
    }

    /// The JSON pointer to where a node is written, or was before it was removed.
    pub fn pointer(&self, id: Id) -> String {
        let step = |id: Id| {
            let parent = self[id].parent();
            let among = |siblings: &[Id]| siblings.iter().position(|sibling| *sibling == id);
            match (
                self[id].key(),
                among(self[parent].children()).or_else(|| among(self.written_children(parent))),
            ) {
                (Some(_), _) => pointer::join("", self.key_of(id)),
                (None, Some(index)) => format!("/{index}"),
                (None, None) => pointer::join("", self.characters(id)),
            }
        };
        let steps: Vec<String> = self.ancestors(id).filter(|id| *id != ROOT).map(step).collect();
        steps.into_iter().rev().collect()
    }
}
