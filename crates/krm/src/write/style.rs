//! How a document is written, so that new values can be written alike.

use std::cell::OnceCell;

use crate::lines::Lines;
use crate::spelling::{can_be_bare, reads_as_string};
use crate::tree::{Id, ROOT, State, Style, Tree};

/// How many neighbours are looked at.
const NEAR: usize = 16;

pub(super) struct DocumentStyle<'a> {
    tree: &'a Tree,
    pub newline: &'static str,
    pub is_json: bool,
    pub after_colon: &'static str,
    pub after_comma: &'static str,
    /// One level of indentation in JSON.
    pub unit: &'a str,
    /// Of a map and of a list under a key, and of either under a dash.
    steps: [OnceCell<Option<usize>>; 3],
    prefers_single: OnceCell<bool>,
}

impl<'a> DocumentStyle<'a> {
    pub fn of(tree: &'a Tree, is_json: bool) -> Self {
        let text = tree.text.as_str();
        let first = tree.written_children(ROOT).first().and_then(|first| tree[*first].place);
        let unit = first
            .filter(|first| is_json && text.starts_line(first.entry()))
            .map(|first| &text[text.line_start(first.entry())..first.entry()]);
        let is_tight = is_json && {
            let entries =
                tree.nodes.iter().filter(|node| node.key().is_some()).filter_map(|node| node.place);
            let spaced = entries.map(|place| place.mark() < place.body()).next();
            !spaced.unwrap_or_else(|| !text.contains(',') || text.contains(", "))
        };
        let space = if is_tight { "" } else { " " };
        Self {
            tree,
            newline: text.newline(),
            is_json,
            after_colon: space,
            after_comma: space,
            unit: unit.filter(|unit| !unit.is_empty()).unwrap_or("  "),
            steps: Default::default(),
            prefers_single: OnceCell::new(),
        }
    }

    /// How far a collection's entries stand right of its own key or dash.
    pub fn step(&self, id: Id, is_item: bool, is_list: bool) -> usize {
        let tree = self.tree;
        let measure = |id: Id| {
            let place = tree[id].place.filter(|place| place.style == Style::Block && id != ROOT)?;
            let is_alike = tree[id].state != State::Replaced
                && tree[id].key().is_none() == is_item
                && (is_item || tree[id].is_list() == is_list);
            let step = tree.text.column(place.body()).checked_sub(tree.text.column(place.entry()));
            step.filter(|step| is_alike && (*step > 1 || !is_item) && (*step > 0 || is_list))
        };
        let near = tree.ancestors(id).flat_map(|above| {
            tree.written_children(above).iter().rev().take(NEAR).copied().chain([above])
        });
        let anywhere = &self.steps[if is_item { 2 } else { usize::from(is_list) }];
        let found = near
            .filter_map(measure)
            .next()
            .or_else(|| *anywhere.get_or_init(|| (0..tree.nodes.len()).find_map(measure)));
        found.unwrap_or(if is_list && !is_item { 0 } else { 2 })
    }

    /// The quotes that the keys or the strings near a new node all have, with no need.
    pub fn quotes_near(&self, id: Id, of_keys: bool) -> Option<Style> {
        let tree = self.tree;
        let parent = tree
            .ancestors(id)
            .skip(1)
            .find(|above| tree[*above].place.is_some() && tree[*above].state != State::Replaced)?;
        let near = tree
            .written_children(parent)
            .iter()
            .rev()
            .take(NEAR)
            .filter_map(|near| if of_keys { tree[*near].key() } else { Some(*near) });
        let mut styles = near
            .filter(|near| {
                let text = tree.characters(*near);
                tree.scalar(*near).is_some() && can_be_bare(text, false) && reads_as_string(text)
            })
            .filter_map(|near| tree[near].style());
        let first = styles.next().filter(|first| matches!(first, Style::Single | Style::Double))?;
        styles.all(|style| style == first).then_some(first)
    }

    pub fn prefers_single(&self) -> bool {
        let count =
            |style| self.tree.nodes.iter().filter(|node| node.style() == Some(style)).count();
        *self.prefers_single.get_or_init(|| count(Style::Single) > count(Style::Double))
    }
}
