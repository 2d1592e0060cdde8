//! The `replace` setting, which fills in placeholders in descriptions.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::node::Node;

/// For each text, what takes its place.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "BTreeMap<String, String>")]
pub(crate) struct Replacements(BTreeMap<String, String>);

impl TryFrom<BTreeMap<String, String>> for Replacements {
    type Error = String;

    fn try_from(table: BTreeMap<String, String>) -> Result<Self, String> {
        if table.contains_key("") {
            Err("the text to replace is empty".into())
        } else {
            Ok(Self(table))
        }
    }
}

impl Replacements {
    pub fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub fn in_columns(&self, columns: &mut serde_json::Value) {
        let descriptions =
            columns.as_array_mut().into_iter().flatten().filter_map(|it| it.get_mut("description"));
        for description in descriptions {
            if let serde_json::Value::String(text) = description {
                *text = self.in_text(text);
            }
        }
    }

    /// It goes through the text once, so what it puts in is not replaced again. Where two texts
    /// start at one place, the longer counts.
    pub(super) fn in_text(&self, mut text: &str) -> String {
        let mut replaced = String::new();
        loop {
            let found = self.0.iter().filter_map(|(old, new)| Some((text.find(old)?, old, new)));
            let Some((at, old, new)) =
                found.min_by_key(|(at, old, _)| (*at, std::cmp::Reverse(old.len())))
            else {
                return replaced + text;
            };
            replaced += &text[..at];
            replaced += new;
            text = &text[at + old.len()..];
        }
    }

    pub(super) fn in_descriptions(&self, node: &mut Node) {
        if self.0.is_empty() {
            return;
        }
        if let Some(text) = node.get("description").and_then(|text| text.as_str()) {
            node.set("description", self.in_text(text));
        }
        node.parts_mut().for_each(|part| self.in_descriptions(part));
    }
}
