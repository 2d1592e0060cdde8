//! A place in a CRD: a value, and the path that leads to it.

use std::rc::Rc;

use crdgen_base::Step;
use serde_json::Value;

use crate::schema::{Keyword, StructuralSchema};

/// A key that Kubernetes defines: a schema's keyword, or the name of a field elsewhere in a CRD.
pub(super) trait Key<'a>: Copy {
    fn name(self) -> &'a str;
}

impl<'a> Key<'a> for &'a str {
    fn name(self) -> &'a str {
        self
    }
}

impl<'a> Key<'a> for Keyword {
    fn name(self) -> &'a str {
        Keyword::name(self)
    }
}

/// The path is a chain of shared links, so a step down costs no copy. It is spelt out only for a finding.
#[derive(Clone)]
pub(super) struct JsonCursor<'a> {
    /// `Null` where the CRD has nothing, which is how the server reads a null too.
    pub value: &'a Value,
    link: Option<Rc<(JsonCursor<'a>, Step<'a>)>>,
}

impl<'a> JsonCursor<'a> {
    pub fn root(value: &'a Value) -> Self {
        Self { value, link: None }
    }

    fn step(&self, value: &'a Value, step: Step<'a>) -> Self {
        Self { value, link: Some(Rc::new((self.clone(), step))) }
    }

    /// The value as a schema.
    pub fn view(&self) -> StructuralSchema<'a> {
        StructuralSchema(self.value)
    }

    pub fn key(&self, key: impl Key<'a>) -> Self {
        self.step(&self.value[key.name()], Step::Key(key.name()))
    }

    /// The entry of a map whose keys users choose.
    pub fn entry(&self, name: &'a str) -> Self {
        self.step(&self.value[name], Step::Name(name))
    }

    pub fn index(&self, index: usize) -> Self {
        self.step(&self.value[index], Step::Index(index))
    }

    pub fn property(&self, name: &'a str) -> Self {
        self.key(Keyword::Properties).entry(name)
    }

    /// The items of the list under `key`.
    pub fn list(&self, key: impl Key<'a>) -> Vec<Self> {
        let count = self.value[key.name()].as_array().map_or(0, Vec::len);
        (0..count).map(|index| self.key(key).index(index)).collect()
    }

    /// The entries of the map under `key`.
    pub fn entries(&self, key: impl Key<'a>) -> Vec<(&'a str, Self)> {
        let Some(all) = self.value[key.name()].as_object() else { return Vec::new() };
        let map = self.key(key);
        all.iter().map(|(name, value)| (name.as_str(), map.step(value, Step::Name(name)))).collect()
    }

    /// The map under `key`, if it holds one.
    pub fn object(&self, key: impl Key<'a>) -> Option<Self> {
        self.value[key.name()].is_object().then(|| self.key(key))
    }

    /// The schemas of the value's parts.
    pub fn parts(&self) -> impl Iterator<Item = Self> + use<'a> {
        let properties =
            self.entries(Keyword::Properties).into_iter().map(|(_, property)| property);
        properties
            .chain(self.object(Keyword::AdditionalProperties))
            .chain(self.object(Keyword::Items))
    }

    /// The schemas in its junctors.
    pub fn branches(&self) -> Vec<Self> {
        let junctors = [Keyword::AllOf, Keyword::AnyOf, Keyword::OneOf];
        let listed = junctors.into_iter().flat_map(|junctor| self.list(junctor));
        listed.chain(self.object(Keyword::Not)).collect()
    }

    pub fn text(&self) -> &'a str {
        self.value.as_str().unwrap_or_default()
    }

    pub fn text_of(&self, key: impl Key<'a>) -> &'a str {
        self.value[key.name()].as_str().unwrap_or_default()
    }

    pub fn has(&self, key: impl Key<'a>) -> bool {
        !self.value[key.name()].is_null()
    }

    /// Whether `key` holds more than Go's zero value, which the server cannot tell from nothing.
    pub fn sets(&self, key: impl Key<'a>) -> bool {
        let keyword = || Keyword::from_name(key.name());
        // In Go these are pointers, so even `false` and `{}` differ from nothing.
        let is_pointer = || {
            matches!(
                keyword(),
                Some(
                    Keyword::Default
                        | Keyword::AdditionalProperties
                        | Keyword::AdditionalItems
                        | Keyword::Not
                        | Keyword::Items
                        | Keyword::Dependencies
                )
            )
        };
        match &self.value[key.name()] {
            Value::Null => false,
            Value::Array(items) => !items.is_empty() || keyword() == Some(Keyword::Default),
            Value::Bool(flag) => *flag || is_pointer(),
            Value::String(text) => !text.is_empty() || is_pointer(),
            Value::Object(entries) => !entries.is_empty() || is_pointer(),
            Value::Number(_) => true,
        }
    }

    pub fn path(&self) -> Vec<Step<'a>> {
        let links =
            std::iter::successors(self.link.as_deref(), |(parent, _)| parent.link.as_deref());
        let mut path: Vec<Step<'a>> = links.map(|(_, step)| *step).collect();
        path.reverse();
        path
    }

    /// The path as the server's messages spell it.
    pub fn server_path(&self) -> String {
        let mut text = String::new();
        for step in self.path() {
            text += &match step {
                Step::Key(key) => format!(".{key}"),
                Step::Name(name) => format!("[{name}]"),
                Step::Index(index) => format!("[{index}]"),
            };
        }
        text.trim_start_matches('.').to_owned()
    }

    pub fn field(&self) -> String {
        field_at(&self.path())
    }
}

/// For a place in a schema, the field of the object that it describes, such as `spec.ports[*]`.
pub fn field_at(path: &[Step<'_>]) -> String {
    let mut field = String::new();
    for step in path.iter().skip_while(|step| **step != Step::Key("openAPIV3Schema")) {
        match *step {
            Step::Name(name) => field.extend([".", name]),
            Step::Key(key) => match Keyword::from_name(key) {
                Some(Keyword::Items | Keyword::AdditionalProperties) => field += "[*]",
                // What follows is a path in a value.
                Some(Keyword::Default) => break,
                _ => {}
            },
            Step::Index(_) => {}
        }
    }
    field.trim_start_matches('.').to_owned()
}
