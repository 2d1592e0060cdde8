//! Makes an edited tree's text: the old bytes wherever nothing changed, and new ones between.

mod block;
mod flow;
mod respell;
mod scalar;
mod style;

use std::ops::Range;

use style::DocumentStyle;

use super::lines::{BOM, Lines};
use super::tree::{Id, Kept, Place, ROOT, State, Style, Tree};

struct Writer<'a> {
    tree: &'a Tree,
    text: &'a str,
    document_style: DocumentStyle<'a>,
    /// New strings are quoted, for a block scalar can swallow what follows it.
    is_cautious: bool,
    out: String,
    kept: Vec<Kept>,
    /// The ends of the `|+` scalars, each of which would take in blank lines that came to follow it.
    keeping: Vec<usize>,
}

/// The new text, and the parts of the old one that are in it.
pub(super) fn write(tree: &Tree, is_json: bool, is_cautious: bool) -> (String, Vec<Kept>) {
    let text = tree.text.as_str();
    let blocks = tree
        .nodes
        .iter()
        .filter_map(|node| node.place)
        .filter(|place| place.style.block_indent().is_some());
    let keeping = blocks
        .filter(|place| scalar::header(text, *place).contains('+'))
        .map(|place| text.next_line(place.end()))
        .collect();
    let out = String::with_capacity(text.len() + 1024);
    let mut writer = Writer {
        tree,
        text,
        document_style: DocumentStyle::of(tree, is_json),
        is_cautious,
        out,
        kept: Vec::new(),
        keeping,
    };
    writer.entry(ROOT, 0..text.len());
    (writer.out, writer.kept)
}

impl Writer<'_> {
    fn copy(&mut self, mut range: Range<usize>) {
        if let Some((last, start)) = self.kept.last() {
            let is_adjacent = start + last.len() == self.out.len();
            while is_adjacent
                && last.end != range.start
                && self.keeping.binary_search(&last.end).is_ok()
                && range.start < range.end
                && self.text[range.start..self.text.line_end(range.start)].trim_ascii().is_empty()
                && self.text[range.start..range.end].contains('\n')
            {
                range.start = self.text.next_line(range.start);
            }
        }
        if range.is_empty() {
            return;
        }
        match self.kept.last_mut() {
            Some((last, start))
                if last.end == range.start && *start + last.len() == self.out.len() =>
            {
                last.end = range.end
            }
            _ => self.kept.push((range.clone(), self.out.len())),
        }
        self.out.push_str(&self.text[range]);
    }

    fn is_at_line_start(&self) -> bool {
        self.out.is_empty() || self.out == BOM || self.out.ends_with('\n')
    }

    fn end_line(&mut self) {
        if !self.is_at_line_start() {
            self.out.push_str(self.document_style.newline);
        }
    }

    fn pad(&mut self, columns: usize) {
        self.out.extend(std::iter::repeat_n(' ', columns));
    }

    /// Writes `text`, parted from what is before it.
    fn word(&mut self, text: &str) {
        if !self.is_at_line_start() && !self.out.ends_with([' ', '\t']) && !text.is_empty() {
            self.out.push(' ');
        }
        self.out.push_str(text);
    }

    /// Where the bytes that belong to an entry end.
    fn extent(&self, place: Place, parent: Style) -> usize {
        match parent {
            Style::Block => self.text.past_comments(place.end(), self.text.column(place.entry())),
            _ => place.end(),
        }
    }

    fn is_in_flow(&self, id: Id) -> bool {
        id != ROOT && self.tree[self.tree[id].parent()].style() != Some(Style::Block)
    }

    /// Writes `range`, which holds all of a node that is in the text.
    fn entry(&mut self, id: Id, range: Range<usize>) {
        let tree = self.tree;
        let Some(place) = tree[id].place else { return };
        let is_rearranged =
            tree[id].state == State::Rearranged && tree[id].children() != tree.written_children(id);
        match tree[id].state {
            State::Untouched => self.copy(range),
            State::Replaced if self.is_in_flow(id) || self.document_style.is_json => {
                self.replace_in_flow(id, place, range)
            }
            State::Replaced => self.replace_in_block(id, place, range),
            _ if is_rearranged && place.style == Style::Block => {
                self.rearrange_block(id, place, range)
            }
            _ if is_rearranged && self.outgrows_flow(id, place) => {
                self.replace_in_block(id, place, range)
            }
            _ if is_rearranged => self.rearrange_flow(id, place, range),
            _ => {
                let mut at = range.start;
                for &child in tree[id]
                    .children()
                    .iter()
                    .filter(|child| tree[**child].state != State::Untouched)
                {
                    let Some(child_place) = tree[child].place else { continue };
                    let end = self.extent(child_place, place.style);
                    self.entry(child, at..end);
                    at = end;
                }
                self.copy(at..range.end);
            }
        }
    }

    /// Writes all from `from` to a replaced node's value, with its anchor and its tag as they are now.
    fn lead_in(&mut self, id: Id, place: Place, from: usize) {
        self.copy(from..place.mark());
        if place.lacks_colon {
            if !self.is_in_flow(id) {
                self.end_line();
                self.pad(self.text.column(place.entry()));
            }
            self.out.push(':');
        }
        let written = &self.text[place.mark()..place.lead()];
        let has_same_tag = written.split_ascii_whitespace().find(|token| token.starts_with('!'))
            == self.tree[id].tag();
        if has_same_tag {
            self.copy(place.mark()..place.lead());
        } else {
            self.properties(id);
        }
    }

    fn properties(&mut self, id: Id) {
        let node = &self.tree[id];
        if let Some(anchor) = node.anchor() {
            self.word(&format!("&{anchor}"));
        }
        self.word(node.tag().filter(|_| !self.document_style.is_json).unwrap_or_default());
    }
}
