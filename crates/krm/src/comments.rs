//! Finds and sets the comments of an entry.

use std::ops::Range;

use super::fault::Fault;
use super::lines::Lines;
use super::spelling::needs_escape;
use super::tree::{Id, Place, ROOT, Style, Tree};
use super::verify;

/// Which of an entry's comments is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Comment {
    /// The lines directly above it.
    Head,
    /// The one that ends its line.
    Line,
    /// The lines directly under it, unless they stand directly above the next entry.
    Foot,
}

impl Tree {
    /// The bytes that the comment has or would have, and its column. `None` if the entry has no line of its own.
    fn comment_place(&self, id: Id, which: Comment) -> Option<(Range<usize>, usize)> {
        let (text, place) = (self.text.as_str(), self[id].place?);
        let start = if id == ROOT { text.next_token(place.mark()) } else { place.entry() };
        let column = text.column(start);
        // What follows `at` on its line, past a comma, if that is no more than a comment.
        let rest = |at: usize| {
            let at = at
                + text[at..]
                    .find(|c| c != ' ')
                    .filter(|blanks| text[at + blanks..].starts_with(','))
                    .map_or(0, |blanks| blanks + 1);
            let end = text.line_end(at);
            (text.next_token(at) >= end).then_some(at..end)
        };
        let range = match which {
            Comment::Head if text.starts_line(start) => {
                text.comments_above(start, self.floor(id, place))
            }
            // In `- name: a`, the key shares the lines above the dash.
            Comment::Head => {
                return self.comment_place(
                    Some(self[id].parent()).filter(|parent| {
                        id != ROOT && self[*parent].style() == Some(Style::Block)
                    })?,
                    which,
                );
            }
            Comment::Line => match place.style {
                Style::Block if id == ROOT || !text.starts_line(place.body()) => {
                    return self.comment_place(*self.written_children(id).first()?, which);
                }
                Style::Block => rest(place.lead())?,
                Style::Literal { .. } | Style::Folded { .. } => {
                    rest(place.body() + text[place.body()..].find([' ', '\t', '\r', '\n'])?)?
                }
                _ => rest(place.end())?,
            },
            Comment::Foot => self.foot(place, rest(place.end())?.end, column),
        };
        Some((range, column))
    }

    /// Where the lines of what comes before an entry end.
    fn floor(&self, id: Id, place: Place) -> usize {
        let parent = self[id].parent();
        let earlier = self
            .written_children(parent)
            .iter()
            .filter_map(|sibling| self[*sibling].place)
            .take_while(|sibling| sibling.entry() < place.entry())
            .last();
        match earlier.filter(|_| id != ROOT) {
            Some(sibling) if self[parent].style() == Some(Style::Block) => {
                self.text.past_comments(sibling.end(), self.text.column(sibling.entry()))
            }
            Some(sibling) => sibling.end(),
            None => 0,
        }
    }

    fn foot(&self, place: Place, end: usize, column: usize) -> Range<usize> {
        let text = self.text.as_str();
        let run = |mut line: usize, belongs: &dyn Fn(usize) -> bool| {
            while text.comment_column(line).is_some_and(belongs) {
                line = text.next_line(line);
            }
            line
        };
        let below = text.next_line(end);
        let deeper = run(below, &|indent| indent > column);
        let level = run(deeper, &|indent| indent == column);
        let is_head_of_next = self.starts_entry_at(level, column);
        (if place.style == Style::Block { deeper } else { below })..(if is_head_of_next {
            deeper
        } else {
            level
        })
    }

    fn starts_entry_at(&self, line: usize, column: usize) -> bool {
        let token = self.text.next_token(line);
        token < self.text.line_end(line)
            && token - line == column
            && !["---", "...", "]", "}"].iter().any(|end| self.text[token..].starts_with(end))
    }

    /// Without each line's `#` and the space after it.
    pub fn comment(&self, id: Id, which: Comment) -> Option<String> {
        let lines = self.text[self.comment_place(id, which)?.0]
            .lines()
            .filter_map(|line| line.trim_ascii().strip_prefix('#'));
        let lines: Vec<&str> = lines.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// The tree must have no edits that are not yet in its text.
    pub fn set_comment(
        &mut self,
        id: Id,
        which: Comment,
        comment: Option<&str>,
    ) -> Result<(), Fault> {
        if self.comment(id, which).as_deref() == comment {
            return Ok(());
        }
        let refusal = |cause: &str, help| {
            self.fault(
                id,
                format!("`{}` cannot have this comment: {cause}", self.pointer(id)),
                help,
            )
        };
        if comment.is_some_and(|text| {
            text.contains(needs_escape) || (which == Comment::Line && text.contains('\n'))
        }) {
            return Err(refusal("it holds a line break or a control character", "take that out"));
        }
        let place = self.comment_place(id, which).filter(|_| !self.looks_like_json());
        let (range, column) = place
            .ok_or_else(|| refusal("it is JSON, or shares its line", "write it in block style"))?;
        let text = self.text.as_str();
        let newline = text.newline();
        let lines = comment
            .into_iter()
            .flat_map(|comment| comment.split('\n'))
            .map(|line| format!("# {line}").trim_end().to_owned());
        let mut new = text[..range.start].to_owned();
        if which == Comment::Line {
            let gap = text[range.clone()].split_once('#').map_or(" ", |(gap, _)| gap);
            new.extend(lines.map(|line| format!("{gap}{line}")));
        } else {
            let is_needed = |holds: bool| if holds && comment.is_some() { newline } else { "" };
            new += is_needed(which == Comment::Foot && !new.ends_with('\n'));
            new.extend(lines.map(|line| format!("{:column$}{line}{newline}", "")));
            // A blank line tells a foot from the next entry's head.
            let next = text
                .comment_column(range.end)
                .or_else(|| self.starts_entry_at(range.end, column).then_some(column));
            new += is_needed(which == Comment::Foot && next == Some(column));
        }
        new += &text[range.end..];
        *self = verify::read_back(self, &new, false)
            .ok_or_else(|| refusal("it would change a value", "put it elsewhere"))?;
        Ok(())
    }
}
