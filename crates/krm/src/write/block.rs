//! Writes in block style, where an entry owns whole lines: its own, the comments directly
//! above it, and those under it that are indented further. Other lines belong to none, and stay.

use std::collections::HashSet;
use std::ops::Range;

use super::Writer;
use super::scalar::{Spelt, header};
use crate::lines::Lines;
use crate::tree::{Id, Place, ROOT, Style};

/// The lines of one entry.
struct Chunk {
    id: Id,
    /// Its head comments.
    above: Range<usize>,
    entry: Range<usize>,
}

impl Writer<'_> {
    fn chunks(&self, id: Id, place: Place) -> Vec<Chunk> {
        let mut floor = place.lead();
        let chunk = |&child: &Id| {
            let child_place = self.tree[child].place?;
            let above = match self.text.starts_line(child_place.entry()) {
                // What is above a document's first key speaks of the document.
                true if id == ROOT
                    && child_place.entry() == place.body()
                    && self.tree[child].key().is_some() =>
                {
                    self.text.comments_above(child_place.entry(), usize::MAX)
                }
                true => self.text.comments_above(
                    child_place.entry(),
                    if id == ROOT && child_place.entry() == place.body() && floor == place.body() {
                        0
                    } else {
                        floor
                    },
                ),
                false => child_place.entry()..child_place.entry(),
            };
            floor = self.extent(child_place, Style::Block);
            Some(Chunk { id: child, above, entry: child_place.entry()..floor })
        };
        self.tree.written_children(id).iter().filter_map(chunk).collect()
    }

    /// Copies whole lines, where the output may stand after a dash.
    fn lines(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            if !self.is_at_line_start() && self.out.ends_with("- ") {
                self.out.pop();
            }
            self.end_line();
            self.copy(range);
        }
    }

    pub(super) fn rearrange_block(&mut self, id: Id, place: Place, range: Range<usize>) {
        let (tree, column) = (self.tree, self.text.column(place.body()));
        let chunks = self.chunks(id, place);
        let (Some(first), Some(last)) = (chunks.first(), chunks.last()) else { return };
        let is_compact = !self.text.starts_line(place.body());
        let empty =
            tree[id].children().is_empty().then_some(if tree[id].is_map() { "{}" } else { "[]" });
        match empty {
            Some(empty) if id != ROOT && !is_compact => {
                self.copy(range.start..place.lead());
                self.word(empty);
                self.copy(place.lead()..first.above.start);
            }
            _ => {
                self.copy(range.start..first.above.start);
                if let Some(empty) = empty {
                    self.word(empty);
                    self.end_line();
                }
            }
        }
        // The n-th entry that is left takes the n-th place that is left, after the loose lines before that.
        let left: HashSet<Id> = tree[id].children().iter().copied().collect();
        let mut places = (0..chunks.len()).filter(|index| left.contains(&chunks[*index].id));
        let mut passed = 0;
        let mut pass = |writer: &mut Self, to: usize| {
            (passed..to).for_each(|index| {
                writer.lines(chunks[index].entry.end..chunks[index + 1].above.start)
            });
            passed = to;
        };
        for (index, &child) in tree[id].children().iter().enumerate() {
            let chunk = chunks
                .binary_search_by_key(&child, |chunk| chunk.id)
                .ok()
                .map(|found| &chunks[found]);
            if index > 0 {
                self.end_line();
            }
            if let Some(chunk) = chunk {
                pass(self, places.next().unwrap_or_default());
                self.lines(chunk.above.clone());
            }
            match chunk {
                Some(chunk)
                    if self.is_at_line_start() && self.text.starts_line(chunk.entry.start) =>
                {
                    self.entry(child, chunk.above.end..chunk.entry.end)
                }
                _ => {
                    self.pad(if self.is_at_line_start() { column } else { 0 });
                    match chunk {
                        Some(chunk) => self.entry(child, chunk.entry.clone()),
                        None => self.new_entry(child, column),
                    }
                }
            }
        }
        pass(self, chunks.len() - 1);
        if last.entry.end < self.text.len() {
            self.end_line();
        }
        self.copy(last.entry.end..range.end);
    }

    pub(super) fn replace_in_block(&mut self, id: Id, place: Place, range: Range<usize>) {
        let text = self.text;
        let column = (id != ROOT).then(|| text.column(place.entry()));
        let spelt = self.spell(id, column, false);
        let first_end = match place.style {
            Style::Literal { .. } | Style::Folded { .. } => {
                place.body() + header(text, place).len()
            }
            Style::Block => place.lead(),
            _ => place.end(),
        };
        let is_compact = place.style == Style::Block
            && (!text.starts_line(place.body()) || (id == ROOT && place.lead() == place.body()));
        let comment = if is_compact { 0..0 } else { first_end..text.line_end(first_end) };
        self.lead_in(id, place, range.start);
        if id == ROOT && place.lead() == text.len() && !self.out.ends_with("---") {
            self.end_line();
        }
        // An old scalar's own line is kept for a new one. Comments on the way to it stay in any case.
        let gap = place.lead()..place.body();
        if place.style != Style::Block && (spelt.is_some() || text[gap.clone()].contains('#')) {
            self.copy(gap);
        }
        let rest = match self.chunks(id, place).last().filter(|_| place.style == Style::Block) {
            Some(last) => last.entry.end,
            None => text.next_line(place.end()),
        };
        match spelt {
            Some(Spelt { first, lines }) => {
                self.word(&first);
                self.copy(comment);
                if let Some(lines) = lines {
                    self.end_line();
                    self.out.push_str(&lines);
                    self.out.push_str(self.document_style.newline);
                } else if text[..rest].ends_with('\n') {
                    self.copy(text.line_end(text.line_start(rest - 1))..rest);
                }
            }
            None => {
                let has_comment = text[comment.clone()].contains('#');
                self.copy(if has_comment { comment } else { 0..0 });
                self.nested(id, column, !has_comment && self.out.ends_with('-'));
            }
        }
        self.copy(rest..range.end);
    }

    /// Writes `key: value` or `- value`, with its line break.
    fn new_entry(&mut self, id: Id, column: usize) {
        let opening =
            self.tree[id].key().map_or("-".to_owned(), |_| self.spell_key(id, false) + ":");
        self.out.push_str(&opening);
        self.properties(id);
        match self.spell(id, Some(column), false) {
            Some(Spelt { first, lines }) => {
                self.word(&first);
                if let Some(lines) = lines {
                    self.end_line();
                    self.out.push_str(&lines);
                }
                self.out.push_str(self.document_style.newline);
            }
            None => self.nested(id, Some(column), self.tree[id].properties.is_none()),
        }
    }

    /// Writes the entries of a new collection, whose own entry is at `column`.
    fn nested(&mut self, id: Id, column: Option<usize>, may_be_compact: bool) {
        let is_item = id != ROOT && self.tree[id].key().is_none();
        let step = self.document_style.step(id, is_item, self.tree[id].is_list());
        let inner = column.map_or(0, |column| column + step);
        for (index, &child) in self.tree[id].children().iter().enumerate() {
            if index == 0 && is_item && may_be_compact {
                self.pad(step - 1);
            } else {
                self.end_line();
                self.pad(inner);
            }
            self.new_entry(child, inner);
        }
    }
}
