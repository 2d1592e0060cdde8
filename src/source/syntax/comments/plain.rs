//! Plain `//` comments, which the compiler drops and Go authors put markers in.
//!
//! A marker in one belongs to the next field or item. One that has none is reported, never lost.

use std::collections::HashMap;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};

use super::scan::{CommentToken, comments_in};
use crate::model::CommentLine;
use crate::source::syntax::item::ItemSyntax;
use crate::source::syntax::lex::{Lexer, Tok};

/// The plain comments in and above one item.
#[derive(Default)]
pub(crate) struct PlainComments {
    /// By the offset of the first token after them that is no attribute.
    above: HashMap<usize, Vec<CommentLine>>,
    /// Markers that belong to nothing.
    pub faults: Vec<Diagnostic>,
}

impl PlainComments {
    pub fn of(item: &ItemSyntax) -> Self {
        let text = &item.file.text;
        let line_end =
            text[item.raw.range.end..].find('\n').map_or(text.len(), |at| item.raw.range.end + at);
        let mut found = Self::default();
        let has_plain_plus = |line: &str| {
            (line.contains(['+', '＋']) || line.contains("// k"))
                && !line.trim_start().starts_with("/// ")
        };
        if !text[item.raw.lead..line_end].lines().any(has_plain_plus) {
            return found;
        }
        let mut lexer = Lexer::new(text, item.raw.lead..line_end);
        let mut pending: Vec<CommentLine> = Vec::new();
        while let Ok(Some(token)) = lexer.token() {
            let comment = CommentToken::of(&item.file, &token);
            if let Some(block) = comment.as_ref().filter(|comment| comment.is_plain_block()) {
                // A block that has code too is commented out as a whole.
                let lines = block.lines();
                if !lines.iter().any(|line| looks_like_code(line.text.trim())) {
                    found.orphan(lines, "is in a `/* */` comment", "write it after `///`");
                }
            }
            match (token.kind, comment.and_then(|comment| comment.plain_line())) {
                (_, Some(line)) => {
                    let before = text[..token.start].rsplit('\n').next().unwrap_or_default();
                    if !before.trim().is_empty() {
                        found.orphan(
                            vec![line],
                            "trails code on its line",
                            "put it on a line of its own, above its field",
                        );
                    } else if looks_like_code(line.text.trim()) {
                        found.orphan(
                            std::mem::take(&mut pending),
                            "stands above commented-out code",
                            "remove it with that code",
                        );
                    } else {
                        pending.push(line);
                    }
                }
                (Tok::Comment | Tok::OuterDoc | Tok::InnerDoc, _) => {}
                (Tok::Punct(b'#'), _) => {
                    if let Ok(Some(open)) = lexer.code() {
                        lexer.close(open).ok();
                    }
                }
                (Tok::Close(_), _) => found.orphan(
                    std::mem::take(&mut pending),
                    "has no field after it",
                    "put it above its field",
                ),
                _ if pending.is_empty() => {}
                _ => drop(found.above.insert(token.start, std::mem::take(&mut pending))),
            }
        }
        found
    }

    fn orphan(&mut self, lines: Vec<CommentLine>, cause: &str, help: &str) {
        let is_ours = |line: &&CommentLine| {
            crdgen_markers::is_marker(&line.text)
                && !matches!(crdgen_markers::parse(&line.text), Ok(None))
        };
        for line in lines.iter().filter(is_ours) {
            let fault = Diagnostic::new(Code::MisplacedMarker, format!("this marker {cause}"));
            self.faults.push(fault.or_at(line.span.as_ref()).with_help(help));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.above.is_empty()
    }

    pub fn above(&self, offset: usize) -> Vec<CommentLine> {
        self.above.get(&offset).cloned().unwrap_or_default()
    }
}

/// The `//` comments in a span, whatever they stand above.
pub(crate) fn plain_lines(span: &Span) -> Vec<CommentLine> {
    comments_in(span).filter_map(|comment| comment.plain_line()).collect()
}

/// Whether a comment's line is a field, a variant or an item rather than prose.
fn looks_like_code(line: &str) -> bool {
    let starts_item = ["pub ", "pub(", "#["].iter().any(|start| line.starts_with(start))
        || (["struct ", "enum ", "type "].iter().any(|start| line.starts_with(start))
            && line.ends_with(['{', ';', '}']));
    let name_end =
        line.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '#').unwrap_or(line.len());
    let is_member = name_end > 0
        && match &line[name_end..] {
            "," | " {" => line.starts_with(char::is_uppercase),
            rest if rest.starts_with(": ") => {
                line.starts_with(char::is_lowercase) && !rest[2..].replace(", ", ",").contains(' ')
            }
            rest => {
                (rest.starts_with('(') && rest.ends_with("),"))
                    || (rest.starts_with(" { ") && rest.ends_with("},"))
            }
        };
    starts_item || is_member
}
