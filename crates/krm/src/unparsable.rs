//! YAML that is valid, and that kubectl cannot parse all the same.

use std::ops::Range;

use super::tree::{Id, Style, Tree};

pub(super) struct Unparsable {
    /// In the document's text.
    pub part: Range<usize>,
    pub cause: &'static str,
    pub help: &'static str,
}

/// The first such part of a document.
pub(super) fn find(tree: &Tree) -> Option<Unparsable> {
    // JSON goes to another parser.
    let found =
        in_head(&tree.text).or_else(|| (0..tree.nodes.len()).find_map(|id| in_node(tree, id)));
    found.filter(|_| !tree.looks_like_json())
}

/// kubectl parts a stream at its `---` lines before it parses anything.
fn in_head(text: &str) -> Option<Unparsable> {
    let is_blank = |text: &str| text.trim().is_empty() || text.trim_start().starts_with('#');
    let mut start = 0;
    let first = text.split_inclusive('\n').find(|line| {
        start += if is_blank(line) { line.len() } else { 0 };
        !is_blank(line)
    })?;
    let (cause, help) = match first.strip_prefix("---") {
        Some(rest) if !is_blank(rest) => ("only a comment may follow `---`", "start a new line"),
        None if first.starts_with('%') => ("it takes no directive", "remove this line"),
        _ => return None,
    };
    Some(Unparsable { part: start..start + first.trim_end().len(), cause, help })
}

fn in_node(tree: &Tree, id: Id) -> Option<Unparsable> {
    let place = tree[id].place?;
    let written = || &tree.text[place.body()..place.end()];
    let is_in_flow = || matches!(tree[tree[id].parent()].style(), Some(Style::Flow | Style::Pair));
    let (cause, help) = match place.style {
        Style::Plain if is_in_flow() && written().contains('?') => {
            ("inside brackets or braces, a `?` ends a bare string", "put it in quotes")
        }
        Style::Plain if is_in_flow() && written().starts_with(':') => {
            ("inside brackets or braces, no bare string starts with `:`", "put it in quotes")
        }
        Style::Double if escapes(written()).any(is_surrogate) => (
            "it takes no escape of half a character",
            r"write the character itself, or `\U` and its eight digits",
        ),
        _ if !tree[id].anchor().unwrap_or_default().chars().all(is_of_anchor) => {
            ("an anchor's name has only letters, digits, `-` and `_`", "rename the anchor")
        }
        Style::Plain
            if !written().is_ascii() && written().contains(['\u{85}', '\u{2028}', '\u{2029}']) =>
        {
            (
                "a Unicode line separator ends the line",
                "put the string in quotes, or remove that sign",
            )
        }
        Style::Double if escapes(written()).any(|it| it.starts_with('/')) => {
            (r"it has no escape `\/`", "write a plain `/`")
        }
        _ => return None,
    };
    Some(Unparsable { part: place.body()..place.end(), cause, help })
}

/// What follows each backslash that starts an escape, but for an escaped backslash.
fn escapes(quoted: &str) -> impl Iterator<Item = &str> {
    quoted.split(r"\\").flat_map(|part| part.split('\\').skip(1))
}

fn is_surrogate(escape: &str) -> bool {
    let code = escape.strip_prefix('u').and_then(|it| u32::from_str_radix(it.get(..4)?, 16).ok());
    code.is_some_and(|code| char::from_u32(code).is_none())
}

fn is_of_anchor(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}
