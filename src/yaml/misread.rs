//! Bare words that kubectl does not take for strings.

use serde_json::Value;

use super::{Content, Node};
use crate::diagnostic::{Code, Diagnostic, Span};

/// Warns of the bare words that were surely meant as strings: keys, and the values of a string's `enum`.
pub(crate) fn misread(node: &Node, found: &mut Vec<Diagnostic>) {
    let warn = |span: &Span, read: &dyn std::fmt::Display| {
        Diagnostic::new(Code::MisreadScalar, format!("kubectl reads `{}` as `{read}`", span.text()))
            .at(span)
            .with_help("quote it")
    };
    node.items().iter().for_each(|item| misread(item, found));
    let Content::Map(entries) = &node.content else { return };
    for entry in entries {
        let written = entry.key_span.text();
        if written != entry.key
            && written.starts_with(|c: char| c.is_ascii_alphanumeric())
            && !written.contains(char::is_whitespace)
        {
            found.push(warn(&entry.key_span, &entry.key));
        }
        misread(&entry.value, found);
    }
    let is_string = node.entry("type").is_some_and(|own| own.value.span.text() == "string");
    for item in
        node.entry("enum").iter().filter(|_| is_string).flat_map(|listed| listed.value.items())
    {
        if let Content::Scalar(read @ (Value::Bool(_) | Value::Number(_))) = &item.content {
            found.push(warn(&item.span, read).with_note("no string is equal to that"));
        }
    }
}
