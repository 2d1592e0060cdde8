//! The protocol's positions, whose columns count UTF-16 code units.

use crdgen_base::diagnostic::Span;
use gen_lsp_types::{Position, Range};

/// Counts are far below the protocol's limit, since files are.
fn number(count: usize) -> u32 {
    count.try_into().unwrap_or(u32::MAX)
}

fn in_line(line: usize, before: &str, covered: &str) -> Range {
    let (start, length) = (before.encode_utf16().count(), covered.encode_utf16().count());
    let at = |character| Position { line: number(line), character: number(character) };
    Range { start: at(start), end: at(start + length) }
}

/// The range of a span's first line.
pub fn of_span(span: &Span) -> Range {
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
    pub fn new(text: &'a str, position: Position) -> Self {
        let (number, wanted) = (position.line as usize, position.character as usize);
        let start = text.split_inclusive('\n').take(number).map(str::len).sum();
        let line = text[start..].lines().next().unwrap_or_default();
        let mut taken = 0;
        let is_past = |(_, c): &(usize, char)| {
            taken += c.len_utf16();
            taken > wanted
        };
        let column = line.char_indices().find(is_past).map_or(line.len(), |(at, _)| at);
        Self { text, offset: start + column, line, column, number }
    }

    /// The range of some bytes of its line.
    pub fn range(&self, bytes: std::ops::Range<usize>) -> Range {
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
