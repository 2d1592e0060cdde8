//! A place in a CRD: a value, and the path that leads to it.

use std::fmt::Write;
use std::rc::Rc;

use crdgen_base::Step;
use serde_json::Value;

#[derive(Clone)]
pub(super) struct At<'a> {
    /// `Null` where the CRD has nothing, which is how the server reads a null too.
    pub value: &'a Value,
    link: Option<Rc<(At<'a>, Step<'a>)>>,
}

impl<'a> At<'a> {
    pub fn root(value: &'a Value) -> Self {
        Self { value, link: None }
    }

    fn step(&self, value: &'a Value, step: Step<'a>) -> Self {
        Self { value, link: Some(Rc::new((self.clone(), step))) }
    }

    pub fn key(&self, key: &'a str) -> Self {
        self.step(&self.value[key], Step::Key(key))
    }

    /// The entry of a map whose keys users choose.
    pub fn entry(&self, name: &'a str) -> Self {
        self.step(&self.value[name], Step::Name(name))
    }

    pub fn index(&self, index: usize) -> Self {
        self.step(&self.value[index], Step::Index(index))
    }

    pub fn property(&self, name: &'a str) -> Self {
        self.key("properties").entry(name)
    }

    /// The items of the list under `key`.
    pub fn list(&self, key: &'a str) -> Vec<Self> {
        let count = self.value[key].as_array().map_or(0, Vec::len);
        (0..count).map(|index| self.key(key).index(index)).collect()
    }

    /// The entries of the map under `key`.
    pub fn entries(&self, key: &'a str) -> Vec<(&'a str, Self)> {
        let Some(all) = self.value[key].as_object() else { return Vec::new() };
        let map = self.key(key);
        all.iter().map(|(name, value)| (name.as_str(), map.step(value, Step::Name(name)))).collect()
    }

    /// The one schema under `key`, if it holds one.
    pub fn schema(&self, key: &'a str) -> Option<Self> {
        self.value[key].is_object().then(|| self.key(key))
    }

    /// The schemas of the value's parts.
    pub fn parts(&self) -> impl Iterator<Item = Self> + use<'a> {
        let properties = self.entries("properties").into_iter().map(|(_, property)| property);
        properties.chain(self.schema("additionalProperties")).chain(self.schema("items"))
    }

    /// The schemas in its junctors.
    pub fn branches(&self) -> Vec<Self> {
        ["allOf", "anyOf", "oneOf"]
            .iter()
            .flat_map(|key| self.list(key))
            .chain(self.schema("not"))
            .collect()
    }

    pub fn text(&self) -> &'a str {
        self.value.as_str().unwrap_or_default()
    }

    pub fn text_of(&self, key: &str) -> &'a str {
        self.value[key].as_str().unwrap_or_default()
    }

    pub fn has(&self, key: &str) -> bool {
        !self.value[key].is_null()
    }

    /// Whether `key` holds more than Go's zero value, which the server cannot tell from nothing.
    pub fn sets(&self, key: &str) -> bool {
        let is_pointer = matches!(
            key,
            "default"
                | "additionalProperties"
                | "additionalItems"
                | "not"
                | "items"
                | "dependencies"
        );
        match &self.value[key] {
            Value::Null => false,
            Value::Array(items) => !items.is_empty() || key == "default",
            _ if is_pointer => true,
            Value::Bool(flag) => *flag,
            Value::String(text) => !text.is_empty(),
            Value::Object(entries) => !entries.is_empty(),
            Value::Number(_) => true,
        }
    }

    pub fn requires(&self, name: &str) -> bool {
        self.value["required"].as_array().is_some_and(|names| names.iter().any(|own| own == name))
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
        let text = self.path().iter().fold(String::new(), |mut text, step| {
            match step {
                Step::Key(key) => write!(text, ".{key}"),
                Step::Name(name) => write!(text, "[{name}]"),
                Step::Index(index) => write!(text, "[{index}]"),
            }
            .ok();
            text
        });
        text.trim_start_matches('.').to_owned()
    }

    /// For a place in a schema, the field of the object that it describes, such as `spec.ports[*]`.
    pub fn field(&self) -> String {
        let path = self.path();
        let inside = path.iter().skip_while(|step| **step != Step::Key("openAPIV3Schema"));
        let steps =
            inside.take_while(|step| **step != Step::Key("default")).map(|step| match step {
                Step::Name(name) => format!(".{name}"),
                Step::Key("items" | "additionalProperties") => "[*]".to_owned(),
                _ => String::new(),
            });
        steps.collect::<String>().trim_start_matches('.').to_owned()
    }
}
