//! Writes in flow style, JSON included. An entry owns the comment after it on its line, and those above it.

use std::ops::Range;

use super::Writer;
use crate::lines::Lines;
use crate::tree::{Id, Place, Style};

/// A longer value does not go between brackets that were empty.
const WIDEST_FILLING: usize = 80;

/// What stands between two entries, or between an entry and a bracket, without the comma.
struct Gap {
    range: Range<usize>,
    has_comma: bool,
    /// The comment that ends the first line.
    provenance: String,
    lead: String,
}

impl Gap {
    fn new(text: &str, range: Range<usize>) -> Self {
        let comma = Some(text.next_token(range.start)).filter(|at| *at < range.end);
        let mut provenance = match comma {
            Some(at) => [&text[range.start..at], &text[at + 1..range.end]].concat(),
            None => text[range.clone()].to_owned(),
        };
        let first_line = provenance.line_end(0);
        let lead = provenance.split_off(if provenance[..first_line].contains('#') {
            first_line
        } else {
            0
        });
        Self { range, has_comma: comma.is_some(), provenance, lead }
    }

    /// The lead without comments and blank lines.
    fn spacing(&self) -> &str {
        let last_break =
            self.lead.rfind('\n').map(|at| at - usize::from(self.lead[..at].ends_with('\r')));
        &self.lead[last_break.unwrap_or(0)..]
    }
}

impl Writer<'_> {
    /// Whether `{}` or `[]` in a block now holds more than a short line of scalars.
    pub(super) fn outgrows_flow(&self, id: Id, place: Place) -> bool {
        let tree = self.tree;
        let width = |child: &Id| match tree.scalar(*child) {
            Some(_) if !tree.characters(*child).contains('\n') => {
                tree.key_of(*child).len() + tree.characters(*child).len() + 4
            }
            _ => WIDEST_FILLING + 1,
        };
        place.end() - place.body() == 2
            && !self.document_style.is_json
            && !self.is_in_flow(id)
            && tree[id].children().iter().map(width).sum::<usize>() > WIDEST_FILLING
    }

    pub(super) fn rearrange_flow(&mut self, id: Id, place: Place, range: Range<usize>) {
        let tree = self.tree;
        let written = tree.written_children(id);
        if written.is_empty() && !self.text[place.body()..place.end()].contains('#') {
            self.copy(range.start..place.body());
            self.new_flow(id, self.margin(id, place).as_deref());
            return self.copy(place.end()..range.end);
        }
        let bracket = usize::from(place.style == Style::Flow);
        let places: Vec<Place> = written.iter().filter_map(|child| tree[*child].place).collect();
        let starts =
            [place.body() + bracket].into_iter().chain(places.iter().map(|child| child.end()));
        let ends = places.iter().map(|child| child.entry()).chain([place.end() - bracket]);
        let gaps: Vec<Gap> =
            starts.zip(ends).map(|(start, end)| Gap::new(self.text, start..end)).collect();
        let closing = &gaps[written.len()];
        let usual = match written.len() {
            0 => format!("{}{}", closing.spacing(), self.document_style.unit),
            1 if !gaps[0].lead.contains('\n') => self.document_style.after_comma.to_owned(),
            count => gaps[count - 1].spacing().to_owned(),
        };

        self.copy(range.start..place.body() + bracket);
        self.out.push_str(if bracket == 0 { "{" } else { "" });
        // The gap that follows what was last written, if that is in the text.
        let mut behind = Some(0);
        for (count, &child) in tree[id].children().iter().enumerate() {
            let index = written.binary_search(&child).ok();
            if let Some(index) = index.filter(|index| behind == Some(*index)) {
                self.copy(gaps[index].range.clone());
            } else {
                let lead = match index.map(|index| (index, &gaps[index])) {
                    Some((index, gap)) if gap.lead.contains('#') || (index > 0 && count > 0) => {
                        &gap.lead
                    }
                    _ if count == 0 && !written.is_empty() => gaps[0].spacing(),
                    _ => &usual,
                };
                self.separate(count > 0, behind.map(|gap| &gaps[gap]), lead, place);
            }
            match index {
                Some(index) => self.entry(child, places[index].entry()..places[index].end()),
                None => {
                    self.new_flow_entry(child, usual.rsplit_once('\n').map(|(_, margin)| margin))
                }
            }
            behind = index.map(|index| index + 1);
        }
        let is_empty = tree[id].children().is_empty();
        if behind == Some(written.len()) {
            self.copy(closing.range.clone());
        } else if !is_empty || closing.lead.contains('#') || !gaps[0].provenance.is_empty() {
            self.separate(
                closing.has_comma && !is_empty,
                behind.map(|gap| &gaps[gap]),
                &closing.lead,
                place,
            );
        }
        self.out.push_str(if bracket == 0 { "}" } else { "" });
        self.copy(place.end() - bracket..range.end);
    }

    fn separate(&mut self, needs_comma: bool, behind: Option<&Gap>, lead: &str, place: Place) {
        let provenance = behind.map_or("", |gap| gap.provenance.as_str());
        if needs_comma {
            // In `{a:, b}`, libyaml would take the comma for a part of the key.
            self.out.push_str(if self.out.ends_with(':') { " ," } else { "," });
        }
        self.out.push_str(provenance);
        if provenance.is_empty() || lead.contains('\n') {
            self.out.push_str(lead);
        } else {
            self.end_line();
            self.pad(self.text.column(place.body()) + 1);
        }
    }

    /// The indentation of a value's line, if its entries should each have a line too.
    fn margin(&self, id: Id, place: Place) -> Option<String> {
        let is_spread = self.document_style.is_json
            && self.text.starts_line(place.entry())
            && self.is_in_flow(id);
        is_spread.then(|| self.text[self.text.line_start(place.entry())..place.entry()].to_owned())
    }

    pub(super) fn replace_in_flow(&mut self, id: Id, place: Place, range: Range<usize>) {
        self.lead_in(id, place, range.start);
        self.copy(place.lead()..place.body());
        if (place.body() == place.end()
            || self.tree[id].properties.is_some()
            || (!self.document_style.is_json && self.out.ends_with(':')))
            && !self.out.ends_with(['[', ','])
        {
            self.word(" ");
            self.out.pop();
        }
        self.new_flow(id, self.margin(id, place).as_deref());
        self.copy(place.end()..range.end);
    }

    fn new_flow_entry(&mut self, id: Id, margin: Option<&str>) {
        if self.tree[id].key().is_some() {
            let key = self.spell_key(id, true);
            self.out.extend([&key, ":", self.document_style.after_colon]);
        }
        if let Some(tag) = self.tree[id].tag().filter(|_| !self.document_style.is_json) {
            self.out.extend([tag, " "]);
        }
        self.new_flow(id, margin.filter(|_| self.document_style.is_json));
    }

    fn new_flow(&mut self, id: Id, margin: Option<&str>) {
        if let Some(spelt) = self.spell(id, None, true) {
            return self.out.push_str(&spelt.first);
        }
        let brackets = if self.tree[id].is_map() { ['{', '}'] } else { ['[', ']'] };
        let inner = margin.map(|margin| format!("{margin}{}", self.document_style.unit));
        self.out.push(brackets[0]);
        for (index, &child) in self.tree[id].children().iter().enumerate() {
            match &inner {
                Some(inner) => self.out.extend([
                    if index > 0 { "," } else { "" },
                    self.document_style.newline,
                    inner,
                ]),
                None if index > 0 => self.out.extend([",", self.document_style.after_comma]),
                None => {}
            }
            self.new_flow_entry(child, inner.as_deref());
        }
        if let Some(margin) = margin {
            self.out.extend([self.document_style.newline, margin]);
        }
        self.out.push(brackets[1]);
    }
}
