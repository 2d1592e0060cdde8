//! Collects the doc comments and the plain `//` comments of items and fields.

use std::collections::HashMap;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use syn::Attribute;

use super::Sources;
use crate::model::{Comment, CommentLine};
use crate::source::ir::Scope;
use crate::source::names::Item;
use crate::source::syntax::args::string_literal;
use crate::source::syntax::lex::{Lexer, Tok, doc_run};

/// The plain comments in and above one item.
#[derive(Default)]
pub(super) struct PlainComments {
    /// By the offset of the first token after them that is no attribute.
    above: HashMap<usize, Vec<CommentLine>>,
    /// Markers that belong to nothing.
    pub faults: Vec<Diagnostic>,
}

impl PlainComments {
    pub fn of(item: &Item) -> Self {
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
            let comment = (token.kind == Tok::Comment)
                .then(|| line_comment(&Span::new(&item.file, token.start..token.end), "//"));
            match (token.kind, comment.flatten()) {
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
pub(super) fn plain_lines(span: &Span) -> Vec<CommentLine> {
    let mut lexer = Lexer::new(&span.file.text, span.range.clone());
    let comments = std::iter::from_fn(|| lexer.token().ok().flatten())
        .filter(|token| token.kind == Tok::Comment);
    comments
        .filter_map(|token| line_comment(&Span::new(&span.file, token.start..token.end), "//"))
        .collect()
}

fn line_comment(span: &Span, opener: &str) -> Option<CommentLine> {
    let comment = span.text().strip_prefix(opener)?;
    let body = comment.strip_prefix(' ').unwrap_or(comment);
    Some(CommentLine::plain(
        body,
        Some(span.part(span.text().len() - body.len()..span.text().len())),
    ))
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

impl Sources {
    pub(super) fn comment(
        &self,
        attrs: &[Attribute],
        plain: Vec<CommentLine>,
        scope: &Scope,
    ) -> Comment {
        let mut lines = Vec::new();
        let mut faults = Vec::new();
        for attr in attrs.iter().filter(|attr| attr.path().is_ident("doc")) {
            let Ok(doc) = attr.meta.require_name_value() else { continue };
            let span = self.names().parser.span(attr.pound_token.span);
            if let Some(first) = span.as_ref().filter(|span| span.text().starts_with("///")) {
                let run = doc_run(&first.file.text, first.range.start)
                    .map(|line| Span::new(&first.file, line));
                lines.extend(run.filter_map(|line| line_comment(&line, "///")));
                continue;
            }
            match string_literal(&doc.value) {
                Some(literal) => lines.extend(doc_lines(
                    &literal.value(),
                    self.names().parser.span(literal.span()),
                    true,
                )),
                None => match self.names().literal_text(&doc.value, scope.site) {
                    Ok(text) => lines.extend(doc_lines(&text, span, false)),
                    Err(cause) => faults.push(
                        (cause.diagnose(
                            Code::UnknownMacro,
                            "cannot compute this doc comment, so it is left out",
                        ))
                        .with_help("write it as a `///` comment"),
                    ),
                },
            }
        }
        let mut comment =
            Comment::new(lines, plain, !self.names().crate_of(scope.site.module).is_local());
        faults.into_iter().for_each(|fault| comment.report(fault));
        comment
    }
}

/// The lines of one doc attribute. As in schemars, a literal loses one leading space.
fn doc_lines(value: &str, span: Option<Span>, is_literal: bool) -> Vec<CommentLine> {
    let skipped = usize::from(is_literal && value.starts_with(' '));
    let opener = span.as_ref().and_then(|span| span.text().get(..3)).unwrap_or_default().to_owned();
    let raw: Vec<&str> = value[skipped..].split('\n').collect();
    let later = || raw.iter().skip(1).filter(|line| !line.trim().is_empty());
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let has_stars =
        opener.starts_with("/*") && later().all(|line| line.trim_start().starts_with('*'));
    let margin = later().map(|line| indent(line)).min().unwrap_or(0);
    let mut offset = 3 + skipped;
    let line = |(index, raw): (usize, &&str)| {
        let text = match raw[indent(raw)..].strip_prefix('*') {
            _ if index == 0 => raw,
            Some(rest) if has_stars => rest.strip_prefix(' ').unwrap_or(rest),
            _ => &raw[margin.min(indent(raw))..],
        };
        let end = offset + raw.len();
        offset = end + 1;
        let place = |span: &Span| {
            if opener.starts_with('/') { span.part(end - text.len()..end) } else { span.clone() }
        };
        CommentLine {
            raw: (*raw).to_owned(),
            text: text.to_owned(),
            span: span.as_ref().map(place),
        }
    };
    raw.iter().enumerate().map(line).collect()
}
