//! Changes a part of a string, and leaves the rest as it is written: its escapes, folds and blank lines.

use std::ops::Range;

use crate::parse;
use crate::spelling::escape;
use crate::tree::{Kept, ROOT, Style};

pub(super) struct Respelling<'a> {
    pub style: Style,
    /// How `old` is written.
    pub source: &'a str,
    pub old: &'a str,
    pub new: &'a str,
    pub indent: usize,
    pub newline: &'a str,
}

impl Respelling<'_> {
    /// A plain or quoted scalar. `None` if the style cannot hold the new string.
    pub fn inline(mut self, kept: &[Kept]) -> Option<String> {
        let quote = if self.style == Style::Plain { "" } else { self.source.get(..1)? };
        self.source = self.source.strip_prefix(quote)?.strip_suffix(quote)?;
        let written = format!("{quote}{}{quote}", self.splice(kept)?);
        (!written.contains('\n') || self.reads_back(&written)).then_some(written)
    }

    /// The lines of a block scalar.
    pub fn block(&self, kept: &[Kept]) -> Option<String> {
        let lines = self.splice(kept)?;
        let is_literal = matches!(self.style, Style::Literal { .. });
        (is_literal || self.reads_back(&format!(">-\n{lines}"))).then_some(lines)
    }

    fn reads_back(&self, written: &str) -> bool {
        parse::documents(written)
            .is_ok_and(|trees| trees.len() == 1 && trees[0].characters(ROOT) == self.new)
    }

    /// The shared start and end, for a change of which no more is known.
    fn shared_ends(&self) -> Vec<Kept> {
        let (old, new) = (self.old.as_bytes(), self.new.as_bytes());
        let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let end = old[start..]
            .iter()
            .rev()
            .zip(new[start..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        vec![(0..start, 0), (old.len() - end..old.len(), new.len() - end)]
    }

    /// Goes through the old string piece by piece, and copies each that lies wholly in a kept part.
    fn splice(&self, kept: &[Kept]) -> Option<String> {
        let ends = if kept.is_empty() { self.shared_ends() } else { Vec::new() };
        let mut kept = kept.iter().chain(&ends).peekable();
        let mut out = String::with_capacity(self.source.len() + 64);
        let (mut old_at, mut source_at, mut new_at) = (0, 0, 0);
        while source_at < self.source.len() {
            let (length, written) = self.piece(old_at, source_at)?;
            while kept.next_if(|(part, _)| part.end < old_at + length).is_some() {}
            if let Some((part, start)) = kept.peek().filter(|(part, _)| part.start <= old_at) {
                let at = start + old_at - part.start;
                let (piece, source) = (
                    self.old.get(old_at..old_at + length)?,
                    &self.source[source_at..source_at + written],
                );
                if at >= new_at
                    && self.new.get(at..at + length) == Some(piece)
                    && self.stands_alike(piece, source, at)
                {
                    self.encode(new_at..at, &mut out)?;
                    if !matches!(self.style, Style::Literal { .. }) {
                        self.indent_line(&mut out);
                    }
                    out.push_str(source);
                    new_at = at + length;
                }
            }
            (old_at, source_at) = (old_at + length, source_at + written);
        }
        self.encode(new_at..self.new.len(), &mut out)?;
        Some(out)
    }

    /// A line must still be a whole line, and a fold must still stand between two words.
    fn stands_alike(&self, piece: &str, written: &str, at: usize) -> bool {
        let (before, after) = (&self.new[..at], &self.new[at + piece.len()..]);
        let is_word = |next: Option<char>| next.is_some_and(|c| !c.is_ascii_whitespace());
        match self.style {
            Style::Literal { .. } => {
                (at == 0 || before.ends_with('\n')) && (piece.ends_with('\n') || after.is_empty())
            }
            _ if written.contains('\n') && !written.starts_with('\\') => {
                self.style == Style::Double
                    || (is_word(before.chars().next_back()) && is_word(after.chars().next()))
            }
            // The indentation of a folded scalar's first line.
            Style::Folded { .. } if piece.len() < written.len() => false,
            _ => true,
        }
    }

    /// The length of the next piece, in the old string and as it is written.
    fn piece(&self, old_at: usize, source_at: usize) -> Option<(usize, usize)> {
        let (old, source) = (self.old.get(old_at..)?, &self.source[source_at..]);
        if matches!(self.style, Style::Literal { .. }) {
            let line = |text: &str| text.find('\n').map_or(text.len(), |end| end + 1);
            return Some((line(old), line(source)));
        }
        let blank =
            |text: &str| text.len() - text.trim_start_matches([' ', '\t', '\r', '\n']).len();
        let next = old.chars().next().map_or(0, char::len_utf8);
        let run = blank(source);
        Some(match (self.style, source.as_bytes()) {
            (Style::Folded { .. }, _) if run > 0 => (blank(old), run),
            _ if run > 0 => match source[..run].matches('\n').count() {
                0 => (run, run),
                breaks => ((breaks - 1).max(1), run),
            },
            (Style::Single, [b'\'', ..]) => (1, 2),
            (Style::Double, [b'\\', b'\r' | b'\n', ..]) => {
                let run = 1 + blank(&source[1..]);
                (source[..run].matches('\n').count().saturating_sub(1), run)
            }
            (Style::Double, [b'\\', letter, ..]) => (
                next,
                match letter {
                    b'x' => 4,
                    b'u' if next == 4 => 12,
                    b'u' => 6,
                    b'U' => 10,
                    _ => 2,
                },
            ),
            _ => (next, next),
        })
        .filter(|(_, written)| *written > 0 && source.is_char_boundary(*written))
    }

    fn indent_line(&self, out: &mut String) {
        if out.ends_with('\n') || (out.is_empty() && self.style.block_indent().is_some()) {
            out.extend(std::iter::repeat_n(' ', self.indent));
        }
    }

    fn encode(&self, range: Range<usize>, out: &mut String) -> Option<()> {
        let text = self.new.get(range.clone())?;
        if self.style == Style::Double {
            escape(text, out);
            return Some(());
        }
        let is_word = |line: &str| !line.is_empty() && !line.starts_with([' ', '\t']);
        for (at, c) in text.char_indices().map(|(offset, c)| (range.start + offset, c)) {
            let (before, after) = self.new.split_at(at);
            if c == '\n' {
                // Between two words, one break would fold into a space.
                let line = &before[before.rfind('\n').map_or(0, |end| end + 1)..];
                let folds = match self.style {
                    Style::Literal { .. } => false,
                    Style::Folded { .. } => {
                        is_word(line) && is_word(after.trim_start_matches('\n'))
                    }
                    _ => !before.ends_with('\n'),
                };
                out.extend([self.newline, if folds { self.newline } else { "" }]);
            } else {
                self.indent_line(out);
                out.extend(std::iter::repeat_n(
                    c,
                    if c == '\'' && self.style == Style::Single { 2 } else { 1 },
                ));
            }
        }
        Some(())
    }
}
