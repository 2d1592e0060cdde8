//! The comments that bear on items and fields: doc comments, and the plain `//` ones above them.

mod plain;
pub(crate) mod scan;

use crdgen_base::diagnostic::Span;

pub(crate) use self::plain::{PlainComments, plain_lines};
use self::scan::{CommentToken, attribute_lines};
use super::attrs::Attr;
use super::lex::doc_run;
use crate::model::{Comment, CommentLine};

/// The comments on a type, a variant or a field.
pub(crate) struct WrittenComment {
    /// The `//` lines above it.
    pub plain: Vec<CommentLine>,
    /// Its description and markers, as they are in the user's own crate.
    /// `None` if a macro or a `cfg_attr` may add to them.
    pub literal: Option<Comment>,
}

impl WrittenComment {
    pub fn new(attrs: &[Attr], plain: Vec<CommentLine>) -> Self {
        let is_conditional = attrs.iter().any(|attr| attr.is("cfg_attr"));
        let docs = attrs.iter().filter(|attr| is_description(attr)).map(literal_lines);
        let literal = match docs.collect::<Option<Vec<_>>>() {
            Some(docs) if !is_conditional => {
                Some(Comment::new(docs.into_iter().flatten().collect(), plain.clone(), false))
            }
            _ => None,
        };
        Self { plain, literal }
    }
}

/// `#[doc(hidden)]` is none.
pub(crate) fn is_description(attr: &Attr) -> bool {
    attr.is_doc_comment() || (attr.is("doc") && attr.value().is_some())
}

/// The lines of a doc comment or of `#[doc = "..."]`. `None` if a macro gives the text.
pub(crate) fn literal_lines(doc: &Attr) -> Option<Vec<CommentLine>> {
    if !doc.is_doc_comment() {
        return Some(attribute_lines(&doc.string()?, doc.value(), true));
    }
    let (comment, text) = (&doc.path, doc.path.text());
    if text.starts_with("///") {
        let run = doc_run(&comment.file.text, comment.range.start);
        let lines = run.flat_map(|line| CommentToken::doc(Span::new(&comment.file, line)).lines());
        return Some(lines.collect());
    }
    let closer = if text.starts_with("/*") { "*/" } else { "" };
    let inside = text.get("//!".len()..text.len() - closer.len()).unwrap_or_default();
    Some(attribute_lines(inside, Some(comment.clone()), true))
}
