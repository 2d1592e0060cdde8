//! A Helm template as plain YAML that the editor can take.
//!
//! Each action, `{{ ... }}`, is masked by a word, and a line of nothing but actions by a comment.

#[cfg(feature = "cli")]
mod rule_conditions;
#[cfg(feature = "yaml")]
mod unmask;

use std::ops::Range;
use std::path::Path;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, SourceFile, Span};

#[cfg(feature = "cli")]
pub(crate) use self::rule_conditions::BY_VALUES;
use super::helm::{BRACES, ChartFolder};

#[cfg_attr(not(feature = "yaml"), allow(dead_code))]
pub(crate) struct Template {
    masked: String,
    /// Each mask is this, its number, and `_`.
    prefix: String,
    pieces: Vec<Piece>,
    /// The `end`s that close the last document's conditions. They are kept from the editor, so
    /// that what it adds at the end is inside them.
    tail: String,
}

/// The text that one mask stands for.
#[cfg_attr(not(feature = "yaml"), allow(dead_code))]
struct Piece {
    text: String,
    /// It is a line of its own, and its mask a comment.
    is_line: bool,
    effects: Vec<Effect>,
}

/// What an action does to the nesting of blocks.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Open,
    Else,
    End,
}

/// A line, with the further ones that an action in it runs over.
struct Line<'a> {
    text: &'a str,
    actions: Vec<Range<usize>>,
}

/// A block that is open while a template is masked.
#[derive(Default)]
struct Block {
    /// It has the top-level keys of an object.
    wraps_object: bool,
    /// It is past an `else` that repeats keys, so the editor must not see its lines.
    is_hidden: bool,
}

/// The first two keys on the way to a line.
#[derive(Default)]
struct Section<'a> {
    top: &'a str,
    second: Option<(usize, &'a str)>,
}

impl<'a> Section<'a> {
    fn enter(&mut self, indent: usize, key: &'a str) {
        if indent == 0 {
            (self.top, self.second) = (key, None);
        } else if self.second.is_none_or(|(level, _)| indent <= level) && !key.starts_with('-') {
            self.second = Some((indent, key));
        }
    }

    /// crdgen keeps what it finds in these, so a hidden branch there cannot go stale.
    fn is_left_to_chart(&self) -> bool {
        self.top == "metadata" || matches!(self.second, Some((_, "conversion")))
    }
}

impl Template {
    /// Whether a file is one, though no setting says so.
    pub fn is_likely(path: &Path, text: &str) -> bool {
        let is_in_chart = ChartFolder::of(path) == Some(ChartFolder::Templates);
        let is_yaml = || super::parse::documents(text).1;
        let is_json = path.extension().is_some_and(|extension| extension == "json");
        !is_json && (is_in_chart || (text.contains("{{") && !is_yaml()))
    }

    pub fn new(path: &Path, text: &str) -> Result<Self, Diagnostic> {
        let mut prefix = "ACTION_".to_owned();
        while text.contains(&prefix) {
            prefix.push('X');
        }
        let mut template =
            Self { masked: String::new(), prefix, pieces: Vec::new(), tail: String::new() };
        let mut blocks: Vec<Block> = Vec::new();
        let mut section = Section::default();
        // Where the tail would start: in the masked text, among the pieces, and in the file.
        let mut tail_start = None;
        let mut offset = 0;
        for line in lines(path, text)? {
            let was_hidden = blocks.iter().any(|block| block.is_hidden);
            let mut ends_object = false;
            for effect in line.effects() {
                match (effect, blocks.last_mut()) {
                    (Effect::Open, _) => blocks.push(Block::default()),
                    (Effect::Else, Some(block)) => {
                        block.is_hidden = !block.wraps_object && section.is_left_to_chart();
                    }
                    (Effect::End, _) => {
                        ends_object |= blocks.pop().is_some_and(|block| block.wraps_object)
                    }
                    (Effect::Else, None) => {}
                }
            }
            if was_hidden || line.is_only_actions() {
                if ends_object {
                    tail_start =
                        tail_start.or(Some((template.masked.len(), template.pieces.len(), offset)));
                }
                template.mask_line(&line);
            } else {
                if let Some((indent, key)) = key_of(line.text) {
                    tail_start = None;
                    section.enter(indent, key);
                    if (indent, key) == (0, "kind") {
                        blocks.iter_mut().for_each(|block| block.wraps_object = true);
                    }
                }
                template.mask_actions(&line);
            }
            offset += line.text.len();
        }
        if let Some((masked_end, piece_count, file_offset)) = tail_start {
            template.masked.truncate(masked_end);
            template.pieces.truncate(piece_count);
            text[file_offset..].clone_into(&mut template.tail);
        }
        Ok(template)
    }

    pub fn masked(&self) -> &str {
        &self.masked
    }

    /// Puts the actions back in the strings of a value that was read from the masked text.
    #[cfg(feature = "cli")]
    pub fn reveal(&self, value: &mut serde_json::Value) {
        use serde_json::Value;
        match value {
            Value::String(text) if text.contains(&self.prefix) => {
                for (number, piece) in self.pieces.iter().enumerate() {
                    *text = text.replace(&format!("{}{number}_", self.prefix), &piece.text);
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.reveal(item)),
            Value::Object(entries) => entries.values_mut().for_each(|inner| self.reveal(inner)),
            _ => {}
        }
    }

    /// Whether a string that was read from the masked text has an action in it.
    #[cfg(feature = "yaml")]
    pub fn has_action(&self, text: &str) -> bool {
        text.contains(&self.prefix)
    }

    fn push_mask(&mut self, text: &str, is_line: bool, effects: Vec<Effect>) {
        let sign = if is_line { "#" } else { "" };
        self.masked += &format!("{sign}{}{}_", self.prefix, self.pieces.len());
        self.pieces.push(Piece { text: text.to_owned(), is_line, effects });
    }

    /// A comment for each of its lines, so that faults keep their line numbers.
    fn mask_line(&mut self, line: &Line<'_>) {
        let mut effects = line.effects();
        for part in line.text.split_inclusive('\n') {
            let (content, ending) = part.split_at(part.trim_end_matches(['\r', '\n']).len());
            let code = content.trim_start_matches(' ');
            self.masked += &content[..content.len() - code.len()];
            self.push_mask(code, true, std::mem::take(&mut effects));
            self.masked += ending;
        }
    }

    fn mask_actions(&mut self, line: &Line<'_>) {
        let mut end = 0;
        for action in &line.actions {
            self.masked += &line.text[end..action.start];
            match &line.text[action.clone()] {
                // It is mere text, which is escaped again on the way back.
                BRACES => self.masked += "{{",
                text => self.push_mask(text, false, Vec::from_iter(effect_of(text))),
            }
            end = action.end;
        }
        self.masked += &line.text[end..];
    }
}

/// A text with a variable of the same length in the place of each action. `None` if an action may
/// give more than one value, so that nothing can be said of the rest.
#[cfg(feature = "validate")]
pub(crate) fn with_actions_as_variables(text: &str) -> Option<String> {
    let mut plain = String::with_capacity(text.len());
    for line in lines("".as_ref(), text).ok()? {
        let mut end = 0;
        for action in &line.actions {
            let code = &line.text[action.clone()];
            let starts_line = line.text[..action.start].trim().is_empty();
            if starts_line
                || effect_of(code).is_some()
                || code.contains("indent")
                || code.contains('\n')
            {
                return None;
            }
            plain.extend([&line.text[end..action.start], "${", &"_".repeat(code.len() - 3), "}"]);
            end = action.end;
        }
        plain += &line.text[end..];
    }
    Some(plain)
}

impl Line<'_> {
    fn effects(&self) -> Vec<Effect> {
        self.actions.iter().filter_map(|action| effect_of(&self.text[action.clone()])).collect()
    }

    fn is_only_actions(&self) -> bool {
        let is_blank = |text: &str| text.trim().is_empty();
        let mut end = 0;
        for action in &self.actions {
            if !is_blank(&self.text[end..action.start]) || self.text[action.clone()] == *BRACES {
                return false;
            }
            end = action.end;
        }
        end > 0 && (is_blank(&self.text[end..]) || self.text[end..].trim_start().starts_with('#'))
    }
}

/// The indent of a line of YAML, and all before its colon. Blank lines, comments and `---` have none.
fn key_of(line: &str) -> Option<(usize, &str)> {
    let code = line.trim_start_matches(' ');
    let key = code.split(':').next()?.trim_end();
    let indent = line.len() - code.len();
    (!key.is_empty() && !key.starts_with('#') && !key.starts_with("---")).then_some((indent, key))
}

fn effect_of(action: &str) -> Option<Effect> {
    let code = action.trim_start_matches(['{', '-']).trim_start();
    match code.split(|c: char| !c.is_alphanumeric()).next()? {
        "if" | "range" | "with" | "define" | "block" => Some(Effect::Open),
        "else" => Some(Effect::Else),
        "end" => Some(Effect::End),
        _ => None,
    }
}

fn lines<'a>(path: &Path, text: &'a str) -> Result<Vec<Line<'a>>, Diagnostic> {
    let mut lines = Vec::new();
    let (mut start, mut at, mut actions) = (0, 0, Vec::new());
    while at < text.len() {
        let line_end = text[at..].find('\n').map_or(text.len(), |length| at + length + 1);
        let Some(open) = text[at..line_end].find("{{").map(|length| at + length) else {
            lines
                .push(Line { text: &text[start..line_end], actions: std::mem::take(&mut actions) });
            (start, at) = (line_end, line_end);
            continue;
        };
        let length = action_length(&text[open..]).ok_or_else(|| {
            Diagnostic::new(Code::Parse, "this template action is never closed")
                .at(&Span::new(&SourceFile::new(path.to_owned(), text.to_owned()), open..open + 2))
                .with_help(format!(
                    "close it with `}}}}`; for the braces themselves, write `{BRACES}`"
                ))
        })?;
        at = open + length;
        actions.push(open - start..at - start);
    }
    if start < text.len() {
        lines.push(Line { text: &text[start..], actions });
    }
    Ok(lines)
}

/// As Go's lexer has it: a `}}` in a string or a comment does not end an action.
fn action_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 2;
    loop {
        at += match bytes.get(at..).filter(|rest| !rest.is_empty())? {
            [b'}', b'}', ..] => return Some(at + 2),
            [b'/', b'*', ..] => text[at..].find("*/")? + 2,
            [b'`', ..] => text[at + 1..].find('`')? + 2,
            [quote @ (b'"' | b'\''), rest @ ..] => {
                let mut length = 0;
                while rest.get(length)? != quote {
                    length += if rest[length] == b'\\' { 2 } else { 1 };
                }
                length + 2
            }
            _ => 1,
        };
    }
}
