//! Reads a comment into its description and its markers.

use crdgen_base::diagnostic::{Code, DiagnosticExt};

use super::Sources;
use crate::model::{Comment, CommentLine};
use crate::source::lookup::Cause;
use crate::source::names::Site;
use crate::source::syntax::attrs::Attr;
use crate::source::syntax::comments::scan::attribute_lines;
use crate::source::syntax::comments::{WrittenComment, is_description, literal_lines};

impl Sources {
    /// `attrs` are those of the same item or field that hold.
    pub(super) fn comment(&self, written: &WrittenComment, attrs: &[Attr], site: Site) -> Comment {
        let is_foreign = !self.names().crate_of(site.module).is_local();
        let ignores_markers = self.names().options.ignores_markers;
        if let Some(literal) = written.literal.as_ref().filter(|_| !is_foreign && !ignores_markers)
        {
            return literal.clone();
        }

        let (mut lines, mut unknown) = (Vec::new(), Vec::new());
        for doc in attrs.iter().filter(|attr| is_description(attr)) {
            match literal_lines(doc).map_or_else(|| self.computed_lines(doc, site), Ok) {
                Ok(more) => lines.extend(more),
                Err(cause) => unknown.push(cause),
            }
        }
        let mut comment = if ignores_markers {
            Comment::of_prose(lines)
        } else {
            Comment::new(lines, written.plain.clone(), is_foreign)
        };
        for cause in unknown {
            let message = "cannot compute this doc comment, which may hold markers";
            let help = "write it as a `///` comment, or allow `unknown-macro` to leave it out";
            comment.report(cause.diagnose(Code::UnknownMacro, message).with_help(help));
        }
        comment
    }

    /// The lines of a `#[doc = ...]` whose value is the call of a macro.
    fn computed_lines(&self, doc: &Attr, site: Site) -> Result<Vec<CommentLine>, Cause> {
        let value = doc.value().unwrap_or_else(|| doc.span());
        let expr = self.names().parser.parse(&value, |input| input.parse())?;
        Ok(attribute_lines(&self.names().literal_text(&expr, site)?, Some(doc.path.clone()), false))
    }
}
