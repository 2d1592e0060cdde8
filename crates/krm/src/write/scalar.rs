//! Chooses how a new scalar is written: as the one it replaces, else as its neighbours.

use serde_json::Value;

use super::Writer;
use super::respell::Respelling;
use crate::lines::Lines;
use crate::spelling::{can_be_bare, is_date, needs_escape, quoted, reads_as_string};
use crate::tree::{Id, Kind, NewScalar, Place, Style};

pub(super) struct Spelt {
    /// What stands on the entry's line.
    pub first: String,
    /// A block scalar's lines, without the last break.
    pub lines: Option<String>,
}

impl From<String> for Spelt {
    fn from(first: String) -> Self {
        Self { first, lines: None }
    }
}

/// A block scalar's `|` or `>`, with its digit and its sign.
pub(super) fn header(text: &str, place: Place) -> &str {
    let rest = &text[place.body()..];
    &rest[..rest.find([' ', '\t', '\r', '\n']).unwrap_or(rest.len())]
}

impl Writer<'_> {
    /// `None` for a collection that has entries. `column` is that of the entry, in a block.
    pub(super) fn spell(&self, id: Id, column: Option<usize>, in_flow: bool) -> Option<Spelt> {
        let new = match &self.tree[id].kind {
            Kind::NewScalar(new) => new,
            Kind::Map(entries) => return entries.is_empty().then(|| "{}".to_owned().into()),
            _ => return self.tree[id].children().is_empty().then(|| "[]".to_owned().into()),
        };
        let Value::String(text) = &new.value else {
            let is_usable = |spelling: &&String| {
                !self.document_style.is_json
                    || serde_json::from_str::<serde_json::Number>(spelling).is_ok()
            };
            return Some(
                new.spelling
                    .as_ref()
                    .filter(is_usable)
                    .map_or_else(|| new.value.to_string(), String::clone)
                    .into(),
            );
        };
        let old = self.tree[id].place.zip(new.old.as_deref());
        let in_old_style = old
            .filter(|_| !self.is_cautious)
            .and_then(|(place, old)| self.in_old_style(id, new, place, old, in_flow));
        Some(
            in_old_style.unwrap_or_else(|| {
                self.afresh(id, new, text, column.filter(|_| !in_flow), in_flow)
            }),
        )
    }

    fn may_be_bare(&self, id: Id, new: &NewScalar, text: &str, in_flow: bool) -> bool {
        let replaces_date = self.tree[id].style() == Some(Style::Plain)
            && new.old.as_deref().is_some_and(is_date)
            && is_date(text);
        !self.document_style.is_json
            && can_be_bare(text, in_flow)
            && (reads_as_string(text)
                || replaces_date
                || new.spelling.is_some()
                || self.tree[id].tag().is_some())
    }

    fn in_old_style(
        &self,
        id: Id,
        new: &NewScalar,
        place: Place,
        old: &str,
        in_flow: bool,
    ) -> Option<Spelt> {
        let text = new.value.as_str()?;
        let respelling = |old, text, source, indent| Respelling {
            style: place.style,
            source,
            old,
            new: text,
            indent,
            newline: self.document_style.newline,
        };
        let Some(indent) = place.style.block_indent() else {
            let source = &self.text[place.body()..place.end()];
            let fits = match place.style {
                Style::Plain => source.contains('\n') && self.may_be_bare(id, new, text, in_flow),
                Style::Single => {
                    !text.contains(needs_escape) && (source.contains('\n') || !text.contains('\n'))
                }
                _ => true,
            };
            let indent = if source.contains('\n') { source.indentation(source.len()) } else { 0 };
            return fits
                .then(|| respelling(old, text, source, indent).inline(&new.kept))
                .flatten()
                .map(Spelt::from);
        };
        let header = header(self.text, place);
        let sign = match text.len() - text.trim_end_matches('\n').len() {
            0 => "-",
            _ if header.contains('+') => "+",
            1 => "",
            _ => return None,
        };
        let has_digit = header.contains(|c: char| c.is_ascii_digit());
        let starts_blank = text.trim_start_matches('\n').starts_with([' ', '\t']);
        let first_line = self.text.next_line(place.body());
        if text.trim_ascii().is_empty()
            || text.contains(needs_escape)
            || (starts_blank && !has_digit)
            || first_line > place.end()
        {
            return None;
        }
        let (old, text) =
            (old.strip_suffix('\n').unwrap_or(old), text.strip_suffix('\n').unwrap_or(text));
        let lines =
            respelling(old, text, &self.text[first_line..place.end()], indent).block(&new.kept)?;
        let has_sign = header.contains(sign) && header.contains(['+', '-']) != sign.is_empty();
        Some(Spelt {
            first: if has_sign { header.to_owned() } else { header.replace(['+', '-'], "") + sign },
            lines: Some(lines),
        })
    }

    fn afresh(
        &self,
        id: Id,
        new: &NewScalar,
        text: &str,
        column: Option<usize>,
        in_flow: bool,
    ) -> Spelt {
        let body = text.strip_suffix('\n').unwrap_or(text);
        let suits_block = text.contains('\n')
            && !body.ends_with('\n')
            && !body.trim_ascii().is_empty()
            && !body.trim_start_matches('\n').starts_with([' ', '\t'])
            && !text.contains(needs_escape);
        if let Some(column) = column.filter(|_| suits_block && !self.is_cautious) {
            let margin = " ".repeat(
                column + self.document_style.step(id, self.tree[id].key().is_none(), false),
            );
            let lines: Vec<String> = body
                .split('\n')
                .map(|line| if line.is_empty() { String::new() } else { format!("{margin}{line}") })
                .collect();
            return Spelt {
                first: if body == text { "|-" } else { "|" }.to_owned(),
                lines: Some(lines.join(self.document_style.newline)),
            };
        }
        let was_string = new.old.as_ref().is_some_and(|old| !old.is_empty());
        let style = self.tree[id].style().filter(|_| was_string).or_else(|| {
            self.document_style.quotes_near(id, false).filter(|_| new.spelling.is_none())
        });
        self.one_line(text, style, self.may_be_bare(id, new, text, in_flow)).into()
    }

    fn one_line(&self, text: &str, style: Option<Style>, may_be_bare: bool) -> String {
        match style {
            _ if self.document_style.is_json => quoted(text, false),
            Some(Style::Single | Style::Double) => quoted(text, style == Some(Style::Single)),
            _ if may_be_bare => text.to_owned(),
            _ => quoted(text, self.document_style.prefers_single()),
        }
    }

    pub(super) fn spell_key(&self, id: Id, in_flow: bool) -> String {
        let key = self.tree.key_of(id);
        self.one_line(
            key,
            self.document_style.quotes_near(id, true),
            can_be_bare(key, in_flow) && reads_as_string(key),
        )
    }
}
