//! The last touches: nothing untyped, no keyword that a CRD lacks, descriptions cut to length.

use super::constraint::is_value_keyword;
use crate::schema::node::{EMBEDDED, INT_OR_STRING, Node, PRESERVE, RULES, Subschema};

const OTHER_KEYWORDS: &[&str] = &[
    "type",
    "nullable",
    "description",
    "title",
    "default",
    "example",
    "externalDocs",
    PRESERVE,
    INT_OR_STRING,
    EMBEDDED,
    RULES,
    "x-kubernetes-list-type",
    "x-kubernetes-list-map-keys",
    "x-kubernetes-map-type",
];

pub(in crate::schema) fn finish(node: &mut Node, max_desc_len: Option<usize>) {
    node.keywords.retain(|keyword, value| {
        !value.is_null()
            && (is_value_keyword(keyword) || OTHER_KEYWORDS.contains(&keyword.as_str()))
    });
    // The server drops an empty list, and tools that compare with it then report drift for ever.
    node.keywords.retain(|keyword, value| {
        keyword == "default"
            || keyword == "example"
            || value.as_array().is_none_or(|list| !list.is_empty())
    });
    if node.is_null() {
        // No type has only null, but a null skips the `not` that every other value fails.
        node.keywords.remove("enum");
        node.keywords.extend(Node::typed("object").with("nullable", true).keywords);
        node.not = Some(Subschema::default());
    }
    match node.json_type() {
        Some("array") => drop(node.items.get_or_insert_default()),
        None if !node.is(INT_OR_STRING) => node.set(PRESERVE, true),
        _ => {}
    }
    // With `additionalProperties: true` the server prunes whatever is inside the values.
    if node.values.as_deref() == Some(&Node::default()) {
        node.values = Some(Subschema::new(Node::anything().with("nullable", true)));
    }
    if let Some(limit) = max_desc_len {
        shorten_description(node, limit);
    }
    node.parts_mut().for_each(|part| finish(part, max_desc_len));
    node.not.iter_mut().for_each(|negated| keep_value_keywords(negated));
}

pub(super) fn shorten_below(node: &mut Node, limit: usize) {
    for part in node.parts_mut() {
        shorten_description(part, limit);
        shorten_below(part, limit);
    }
}

fn shorten_description(node: &mut Node, limit: usize) {
    if let Some(description) = node.keywords.remove("description") {
        node.set_description(&shorten(description.as_str().unwrap_or_default(), limit));
    }
}

fn keep_value_keywords(node: &mut Node) {
    node.keywords.retain(|keyword, _| is_value_keyword(keyword) || keyword == "type");
}

/// As controller-gen does: up to the last full sentence that fits, else the last full word.
fn shorten(text: &str, limit: usize) -> String {
    if text.len() <= limit || limit == 0 {
        return text[..limit.min(text.len())].to_owned();
    }
    let text = &text[..text.floor_char_boundary(limit)];
    let ends_sentence = |(at, c): &(usize, char)| *at > 0 && ".!?。！？".contains(*c);
    match (text.char_indices().rfind(ends_sentence), text.rfind(char::is_whitespace)) {
        (Some((at, c)), _) => text[..at + c.len_utf8()].to_owned(),
        (None, Some(at)) if at > 0 => format!("{}...", &text[..at]),
        _ => format!("{text}..."),
    }
}
