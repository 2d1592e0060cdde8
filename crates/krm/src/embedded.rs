//! YAML or JSON that is held in a string of another document.

use crdgen_base::diagnostic::Code;
use serde::de::IgnoredAny;

use super::data::Data;
use super::fault::Fault;
use super::lines::Lines;
use super::tree::{Id, Kind, State, Style, Tree};
use super::{parse, pointer};

pub(super) struct Embedded {
    pub path: Vec<String>,
    pub is_json: bool,
    /// The first document, which is the one that Karmada edits.
    pub tree: Tree,
    rest: String,
    holder: Id,
}

impl Embedded {
    pub fn open(outer: &Tree, path: &[String], is_json: bool) -> Result<Self, Fault> {
        let found = outer.find(path)?;
        let holder = outer.resolve(found);
        if outer.describe(holder) != "a string" {
            let message = format!(
                "`{}` is {}, not a string that holds a document",
                pointer::spell(path),
                outer.describe(holder)
            );
            return Err(outer.fault(found, message, "use a `plaintext` overrider for it"));
        }
        let text = outer.characters(holder);
        let place = |fault| place_in(outer, holder, path, text, fault);
        if is_json && let Err(error) = serde_json::from_str::<IgnoredAny>(text) {
            let line = (1..error.line()).fold(0, |at, _| text.next_line(at));
            let at = text.floor_char_boundary(line + error.column().saturating_sub(1));
            let fault = Fault::new(
                format!("cannot read this as JSON: {error}"),
                "fix it, or use `yaml` operations",
            );
            return Err(place(Fault { code: Code::Parse, range: Some(at..at), ..fault }));
        }
        let tree = parse::documents(text).map_err(place)?.swap_remove(0);
        tree.require_meaning().map_err(place)?;
        Ok(Self {
            path: path.to_vec(),
            is_json,
            rest: text[tree.text.len()..].to_owned(),
            tree,
            holder,
        })
    }

    /// A fault of the inner document, as one of the outer.
    pub fn place(&self, outer: &Tree, fault: Fault) -> Fault {
        place_in(outer, self.holder, &self.path, &self.tree.text, fault)
    }

    /// Puts the edited text back in its string.
    pub fn close(mut self, outer: &mut Tree) -> Result<(), Fault> {
        let old_length = self.tree.text.len();
        let mut kept = self.tree.commit(self.is_json).map_err(|fault| self.place(outer, fault))?;
        kept.push((old_length..old_length + self.rest.len(), self.tree.text.len()));
        let text = self.tree.text + &self.rest;
        if text == outer.characters(self.holder) {
            return Ok(());
        }
        let id = outer.claim(&self.path)?;
        let is_first_change = id == self.holder && outer[id].state == State::Untouched;
        outer.replace(id, &Data::scalar(text));
        if is_first_change && let Kind::NewScalar(new) = &mut outer[id].kind {
            new.kept = kept;
        }
        Ok(())
    }
}

/// In a literal scalar, each inner line is an outer one. Elsewhere the message gives the line.
fn place_in(outer: &Tree, holder: Id, path: &[String], text: &str, fault: Fault) -> Fault {
    let inner = fault.range.unwrap_or_default();
    let line = text[..inner.start].matches('\n').count();
    let message = format!("in `{}`, {}", pointer::spell(path), fault.message);
    match outer[holder]
        .place
        .filter(|_| outer[holder].state == State::Untouched)
        .map(|place| (place, place.style))
    {
        Some((place, Style::Literal { indent })) => {
            let start = (0..=line).fold(place.body(), |at, _| outer.text.next_line(at));
            let at = (start + usize::from(indent) + text.column(inner.start)).min(place.end());
            Fault { range: Some(at..at + inner.len()), message, ..fault }
        }
        _ => {
            let message = if line > 0 {
                format!("{message} (line {} of the string)", line + 1)
            } else {
                message
            };
            Fault { code: fault.code, ..outer.fault(holder, message, fault.help) }
        }
    }
}
