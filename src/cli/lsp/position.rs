//! The protocol's positions, whose columns count UTF-16 code units.

use std::ops::Range;

use crdgen_base::diagnostic::Span;
use serde_json::{Value, json};

fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

fn in_line(line: usize, before: &str, covered: &str) -> Value {
    let (start, end) = (units(before), units(before) + units(covered));
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

/// The range of a span's first line.
pub fn of_span(span: &Span) -> Value {
    let (location, before, rest) = span.locate_in_line();
    let end = rest.char_indices().nth(location.length).map_or(rest.len(), |(at, _)| at);
    in_line(location.line - 1, before, &rest[..end])
}

/// A place in a buffer.
pub struct Cursor<'a> {
    pub text: &'a str,
    pub offset: usize,
    /// Its line, without the line's end, and the bytes of it that are before the cursor.
    pub line: &'a str,
    pub column: usize,
    number: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, position: &Value) -> Option<Self> {
        let [number, wanted] =
            ["line", "character"].map(|key| usize::try_from(position[key].as_u64()?).ok());
        let (number, wanted) = (number?, wanted?);
        let start = text.split_inclusive('\n').take(number).map(str::len).sum();
        let line = text[start..].lines().next().unwrap_or_default();
        let mut taken = 0;
        let is_past = |(_, c): &(usize, char)| {
            taken += c.len_utf16();
            taken > wanted
        };
        let column = line.char_indices().find(is_past).map_or(line.len(), |(at, _)| at);
        Some(Self { text, offset: start + column, line, column, number })
    }

    /// The range of some bytes of its line.
    pub fn range(&self, bytes: Range<usize>) -> Value {
        in_line(self.number, &self.line[..bytes.start], &self.line[bytes])
    }

    /// Where the `+` of the marker at the cursor is. After `+crdgen:at`, that is the inner one's.
    pub fn marker_start(&self) -> Option<usize> {
        let comment =
            self.line.trim_start().strip_prefix("//")?.trim_start_matches(['/', '!']).trim_start();
        let start = Some(self.line.len() - comment.len()).filter(|_| comment.starts_with('+'))?;
        let inner = comment
            .find(" +")
            .filter(|_| comment.starts_with("+crdgen:at"))
            .map(|at| start + at + 1);
        [inner, Some(start)].into_iter().flatten().find(|start| *start <= self.column)
    }
}
