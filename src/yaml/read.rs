//! Builds nodes from the parser's events, with anchors and merge keys resolved.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use granit_parser::{Event, Parser, ScalarStyle, StrInput};
use serde_json::Value;

use super::{Content, Entry, JsonStream, Node, scalar};
use crate::diagnostic::{Code, Diagnostic, SourceFile, Span};
use crate::limits;

struct Reader<'a> {
    file: &'a Arc<SourceFile>,
    /// Where in the file the parser's text starts.
    start: usize,
    /// The parser's text is JSON with stand-ins, so strings must come from the file.
    is_masked: bool,
    parser: Parser<'a, StrInput<'a>>,
    /// Each anchored node, with the number of nodes in it.
    anchors: HashMap<usize, (Node, usize)>,
    nodes: usize,
    copied: usize,
}

pub(crate) fn documents(file: &Arc<SourceFile>) -> Result<Vec<Node>, Diagnostic> {
    let json = JsonStream::of(&file.text);
    let (text, parts) = match &json {
        Some(json) => (&*json.masked, json.values.clone()),
        None => (&*file.text, vec![Range { start: 0, end: file.text.len() }]),
    };
    let is_masked = json.as_ref().is_some_and(JsonStream::is_masked);
    let (mut documents, mut nodes) = (Vec::new(), 0);
    for part in parts {
        let parser = Parser::new_from_str(&text[part.clone()]);
        let mut reader = Reader {
            file,
            start: part.start,
            is_masked,
            parser,
            anchors: HashMap::new(),
            nodes,
            copied: 0,
        };
        while let Some(document) = reader.node()? {
            documents.push(document);
        }
        nodes = reader.nodes;
    }
    Ok(documents)
}

/// The remedy for a syntax error in one line of a text.
pub(crate) fn syntax_help(line: &str, text: &str) -> &'static str {
    match line.contains("{{")
        || text.starts_with("{{")
        || text.contains("\n{{")
        || text.contains("{{-")
    {
        true => "this looks like a Helm template; render it with `helm template` first",
        false if text.contains('\0') => "this looks like UTF-16; save it as UTF-8",
        false if text.trim_start().starts_with("```") => "remove the Markdown fence round it",
        false if text.contains("\n\t") => "indent with spaces, not tabs",
        false if text.contains(":\u{a0}") => {
            "replace the no-break space after a colon with a plain one"
        }
        false => "mend the syntax",
    }
}

fn not_yaml(cause: &str, span: &Span) -> Diagnostic {
    let help = syntax_help(&span.locate().source_line, &span.file.text);
    Diagnostic::new(Code::Parse, format!("cannot read this as YAML: {cause}"))
        .at(span)
        .with_help(help)
}

fn too_large(span: &Span) -> Diagnostic {
    Diagnostic::new(
        Code::TooLarge,
        format!(
            "this file is too large: it may have {} values, and its aliases may add {}",
            limits::YAML_NODES,
            limits::ALIASED_NODES
        ),
    )
    .at(span)
    .with_help("split it, or use fewer aliases")
}

impl Reader<'_> {
    /// `None` at the end of a collection, or of the text.
    fn node(&mut self) -> Result<Option<Node>, Diagnostic> {
        while let Some(next) = self.parser.next() {
            let (event, span) = next.map_err(|error| {
                let at = self.start + error.marker().byte_offset().unwrap_or(0);
                not_yaml(&error.info(), &Span::new(self.file, at..at))
            })?;
            let range = span.byte_range().unwrap_or_default();
            let span = Span::new(self.file, self.start + range.start..self.start + range.end);
            let before = self.nodes;
            let (content, anchor) = match event {
                Event::Scalar { value, style, anchor_id, tag, .. } => {
                    let is_text = tag.map_or(!matches!(style, ScalarStyle::Plain { .. }), |tag| {
                        !matches!(tag.core_suffix(), Some("int" | "float" | "bool" | "null"))
                    });
                    let value = match (is_text, self.is_masked) {
                        (true, true) => serde_json::from_str(span.text()).ok(),
                        (true, false) => Some(value.into()),
                        (false, _) => scalar::plain(&value),
                    };
                    (
                        Content::Scalar(
                            value.ok_or_else(|| not_yaml("JSON has no such number", &span))?,
                        ),
                        anchor_id,
                    )
                }
                Event::SequenceStart { anchor_id, .. } => (
                    Content::List(
                        std::iter::from_fn(|| self.node().transpose()).collect::<Result<_, _>>()?,
                    ),
                    anchor_id,
                ),
                Event::MappingStart { anchor_id, .. } => (Content::Map(self.entries()?), anchor_id),
                Event::Alias { anchor_id, .. } => return self.alias(anchor_id, &span).map(Some),
                Event::UnresolvedAlias { .. } => {
                    return Err(not_yaml("no anchor has this name", &span));
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => break,
                _ => continue,
            };
            self.nodes += 1;
            if let Content::Scalar(Value::String(text)) = &content {
                // A long string weighs as much as the nodes that would fill its room.
                self.nodes += text.len() / 256;
            }
            // An anchored node is kept twice.
            self.copied += if anchor == 0 { 0 } else { (self.nodes - before) / 4 };
            if self.nodes > limits::YAML_NODES || self.copied > limits::ALIASED_NODES {
                return Err(too_large(&span));
            }
            let node = Node { span, content };
            if anchor != 0 {
                self.anchors.insert(anchor, (node.clone(), self.nodes - before));
            }
            return Ok(Some(node));
        }
        Ok(None)
    }

    fn alias(&mut self, anchor: usize, span: &Span) -> Result<Node, Diagnostic> {
        let (node, size) = self
            .anchors
            .get(&anchor)
            .ok_or_else(|| not_yaml("this alias is inside its own anchor", span))?;
        self.nodes += size;
        self.copied += size;
        if self.copied > limits::ALIASED_NODES { Err(too_large(span)) } else { Ok(node.clone()) }
    }

    fn entries(&mut self) -> Result<Vec<Entry>, Diagnostic> {
        let mut entries = Vec::new();
        while let Some(Node { span: key_span, content }) = self.node()? {
            let Some(value) = self.node()? else { break };
            let key = match content {
                _ if key_span.text() == "<<" => {
                    let maps = if matches!(value.content, Content::List(_)) {
                        value.items()
                    } else {
                        std::slice::from_ref(&value)
                    };
                    for map in maps.iter().rev() {
                        let Content::Map(merged) = &map.content else {
                            return Err(not_yaml("only a map can be merged", &map.span));
                        };
                        entries.extend(merged.iter().cloned());
                    }
                    continue;
                }
                Content::Scalar(Value::String(key)) => key,
                Content::Scalar(other) if !other.is_null() => other.to_string(),
                _ => return Err(not_yaml("this cannot be a key in JSON", &key_span)),
            };
            entries.push(Entry { key, key_span, value });
        }
        Ok(entries)
    }
}
