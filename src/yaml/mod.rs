//! Reads YAML as kubectl does, and remembers where each value stands.

mod json;
mod misread;
mod read;
mod scalar;

use serde_json::Value;

pub(crate) use json::JsonStream;
pub(crate) use misread::misread;
pub(crate) use read::{documents, syntax_help};
pub(crate) use scalar::plain;

use crate::diagnostic::Span;
use crate::model::Step;

/// A value and its place.
#[derive(Clone)]
pub(crate) struct Node {
    pub span: Span,
    pub content: Content,
}

#[derive(Clone)]
pub(crate) enum Content {
    Scalar(Value),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub key: String,
    pub key_span: Span,
    pub value: Node,
}

impl Node {
    pub fn to_json(&self) -> Value {
        match &self.content {
            Content::Scalar(value) => value.clone(),
            Content::List(items) => items.iter().map(Self::to_json).collect(),
            Content::Map(entries) => {
                entries.iter().map(|entry| (entry.key.clone(), entry.value.to_json())).collect()
            }
        }
    }

    /// Of two entries with one key, the last counts.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        let Content::Map(entries) = &self.content else { return None };
        entries.iter().rfind(|entry| entry.key == key)
    }

    pub fn str_at(&self, key: &str) -> Option<&str> {
        match &self.entry(key)?.value.content {
            Content::Scalar(value) => value.as_str(),
            _ => None,
        }
    }

    /// The items of a list of objects, or else the document itself.
    pub fn into_objects(mut self) -> Vec<Self> {
        if let Content::Map(entries) = &mut self.content
            && let Some(entry) = entries.iter_mut().rfind(|entry| entry.key == "items")
            && let Content::List(items) = &mut entry.value.content
        {
            return std::mem::take(items);
        }
        vec![self]
    }

    pub fn items(&self) -> &[Self] {
        match &self.content {
            Content::List(items) => items,
            _ => &[],
        }
    }

    /// The scalar at `path`, or else the last key on the way there.
    pub fn locate(&self, path: &[Step<'_>]) -> Span {
        let (mut node, mut label) = (self, &self.span);
        for step in path {
            let next = match step {
                Step::Key(key) | Step::Name(key) => {
                    node.entry(key).map(|entry| (&entry.value, &entry.key_span))
                }
                Step::Index(index) => node.items().get(*index).map(|item| (item, &item.span)),
            };
            let Some(next) = next else { return label.clone() };
            (node, label) = next;
        }
        if matches!(node.content, Content::Scalar(_)) && !node.span.range.is_empty() {
            node.span.clone()
        } else {
            label.clone()
        }
    }
}
