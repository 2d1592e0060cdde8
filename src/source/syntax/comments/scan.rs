//! The one scanner of comments: it takes off their `//`, `///` and `/* */`, and places each line.

use std::sync::Arc;

use crdgen_base::diagnostic::{SourceFile, Span};

use crate::model::CommentLine;
use crate::source::syntax::lex::{Lexer, Tok, Token};

/// One comment as the lexer gives it: a line, or a whole block.
pub(crate) struct CommentToken {
    pub span: Span,
    is_doc: bool,
}

impl CommentToken {
    pub fn of(file: &Arc<SourceFile>, token: &Token) -> Option<Self> {
        let is_doc = match token.kind {
            Tok::Comment => false,
            Tok::OuterDoc | Tok::InnerDoc => true,
            _ => return None,
        };
        Some(Self { span: Span::new(file, token.start..token.end), is_doc })
    }

    pub fn doc(span: Span) -> Self {
        Self { span, is_doc: true }
    }

    fn is_block(&self) -> bool {
        self.span.text().starts_with("/*")
    }

    pub fn is_plain_block(&self) -> bool {
        self.is_block() && !self.is_doc
    }

    /// Its text, if it is a `//` comment.
    pub fn plain_line(&self) -> Option<CommentLine> {
        if self.is_doc || self.is_block() { None } else { self.lines().pop() }
    }

    pub fn lines(&self) -> Vec<CommentLine> {
        let text = self.span.text();
        let opener = if self.is_doc { "///" } else { "//" };
        let closer = if self.is_block() { "*/" } else { "" };
        let body =
            text.get(opener.len()..text.len().saturating_sub(closer.len())).unwrap_or_default();

        let mut lines = Vec::new();
        let mut start = opener.len();
        for line in body.split('\n') {
            let bare = match self.is_block() {
                true => line.trim_start().trim_start_matches('*').trim_start(),
                false => line.strip_prefix(' ').unwrap_or(line),
            };
            let end = start + line.len();
            lines.push(CommentLine::plain(bare, Some(self.span.part(end - bare.len()..end))));
            start = end + "\n".len();
        }
        lines
    }
}

/// Every comment in a span, up to the first thing that is no Rust token.
pub(crate) fn comments_in(span: &Span) -> impl Iterator<Item = CommentToken> {
    let mut lexer = Lexer::new(&span.file.text, span.range.clone());
    let tokens = std::iter::from_fn(move || lexer.token().ok().flatten());
    tokens.filter_map(|token| CommentToken::of(&span.file, &token))
}

/// The lines of a doc attribute's value. These are descriptions, so they keep their indentation,
/// and as in schemars a literal loses one leading space.
pub(crate) fn attribute_lines(
    value: &str,
    span: Option<Span>,
    is_literal: bool,
) -> Vec<CommentLine> {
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
            raw: Some((*raw).to_owned()),
            text: text.to_owned(),
            span: span.as_ref().map(place),
        }
    };
    raw.iter().enumerate().map(line).collect()
}
