//! The comments that bear on items and fields: doc comments, and the plain `//` ones above them.

mod plain;
pub(super) mod scan;

use crdgen_base::diagnostic::{Code, DiagnosticExt, Span};
use syn::Attribute;

pub(super) use self::plain::{PlainComments, plain_lines};
use self::scan::{CommentToken, attribute_lines};
use super::Sources;
use crate::model::{Comment, CommentLine};
use crate::source::ir::Scope;
use crate::source::syntax::args::string_literal;
use crate::source::syntax::lex::doc_run;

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
                lines.extend(run.flat_map(|line| CommentToken::doc(line).lines()));
                continue;
            }
            match string_literal(&doc.value) {
                Some(literal) => lines.extend(attribute_lines(
                    &literal.value(),
                    self.names().parser.span(literal.span()),
                    true,
                )),
                None => match self.names().literal_text(&doc.value, scope.site) {
                    Ok(text) => lines.extend(attribute_lines(&text, span, false)),
                    Err(cause) => faults.push(
                        (cause.diagnose(
                            Code::UnknownMacro,
                            "cannot compute this doc comment, which may hold markers",
                        ))
                        .with_help(
                            "write it as a `///` comment, or allow `unknown-macro` to leave it out",
                        ),
                    ),
                },
            }
        }
        let is_foreign = !self.names().crate_of(scope.site.module).is_local();
        let mut comment = match self.names().options.ignores_markers {
            true => Comment::of_prose(lines),
            false => Comment::new(lines, plain, is_foreign),
        };
        faults.into_iter().for_each(|fault| comment.report(fault));
        comment
    }
}
