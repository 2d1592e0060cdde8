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
        in_head(&tree.text).or_else(|| (0..tree.nodes.len()).find_map(|id| in_scalar(tree, id)));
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

fn in_scalar(tree: &Tree, id: Id) -> Option<Unparsable> {
    let place = tree[id].place?;
    let written = || &tree.text[place.body()..place.end()];
    let is_in_flow = || matches!(tree[tree[id].parent()].style(), Some(Style::Flow | Style::Pair));
    let (cause, help) = match place.style {
        Style::Plain if is_in_flow() && written().contains('?') => {
            ("inside brackets or braces, a `?` ends a bare string", "put it in quotes")
        }
        Style::Plain
            if !written().is_ascii() && written().contains(['\u{85}', '\u{2028}', '\u{2029}']) =>
        {
            (
                "a Unicode line separator ends the line",
                "put the string in quotes, or remove that sign",
            )
        }
        Style::Double if written().split(r"\\").any(|part| part.contains(r"\/")) => {
            (r"it has no escape `\/`", "write a plain `/`")
        }
        _ => return None,
    };
    Some(Unparsable { part: place.body()..place.end(), cause, help })
}
