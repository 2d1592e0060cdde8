//! Turns a tree's edits into text that is known to be right.

use serde::de::IgnoredAny;

use super::data::Data;
use super::fault::Fault;
use super::lines::BOM;
use super::tree::{Kept, ROOT, State, Style, Tree};
use super::{parse, verify, write};

impl Tree {
    /// A JSON file must stay one.
    pub fn looks_like_json(&self) -> bool {
        self[ROOT].style() == Some(Style::Flow)
            && self.text.contains('"')
            && serde_json::from_str::<IgnoredAny>(self.text.trim_start_matches(BOM)).is_ok()
    }

    /// Gives the parts of the old text that are in the new one; none if nothing changed.
    pub fn commit(&mut self, is_json: bool) -> Result<Vec<Kept>, Fault> {
        if self[ROOT].state == State::Untouched {
            return Ok(Vec::new());
        }
        verify::require_anchors(self)?;
        let is_json = is_json || self.looks_like_json();
        let lacks_last_break = !self.text.is_empty() && !self.text.ends_with('\n');
        // Each attempt gives up some of the text's looks for safety.
        for attempt in usize::from(!lacks_last_break)..4 {
            if attempt == 2 {
                self.respell_last_block();
            }
            let (mut text, kept) = write::write(self, is_json, attempt == 3);
            if attempt == 0
                && let Some(line) = text.strip_suffix('\n')
            {
                text.truncate(line.strip_suffix('\r').unwrap_or(line).len());
            }
            if let Some(tree) = verify::read_back(self, &text, is_json) {
                *self = tree;
                return Ok(kept);
            }
        }
        let changed =
            (0..self.nodes.len()).find(|id| self[*id].state > State::ChangedInside).unwrap_or(ROOT);
        let message = format!(
            "the edit at `{}` cannot be written so that it reads back as meant",
            self.pointer(changed)
        );
        Err(self.fault(
            changed,
            message,
            "write this part of the file in a plainer style, or edit it by hand",
        ))
    }

    /// A block scalar that ends the text with no line break would gain one if anything came to follow it.
    fn respell_last_block(&mut self) {
        let is_open = |id: &usize| {
            self[*id].state == State::Untouched
                && self[*id].place.is_some_and(|place| {
                    place.style.block_indent().is_some() && place.end() == self.text.len()
                })
        };
        if let Some(id) = (0..self.nodes.len()).rfind(is_open) {
            self.replace(id, &Data::scalar(self.characters(id)));
        }
    }

    /// Goes back to a text that was read before.
    pub fn restore(&mut self, text: &str) {
        if let Some(tree) = parse::documents(text).ok().and_then(|trees| trees.into_iter().next()) {
            *self = tree;
        }
    }
}
