//! One document of a stream.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crdgen_base::Error;
use crdgen_base::diagnostic::{Diagnostic, DiagnosticExt, SourceFile, Span};

use super::fault::Fault;
use super::tree::{ROOT, State, Tree};
use super::{Editor, Node};

/// A YAML or JSON document. `Display` gives its text, with the `---` and the comments before it.
#[derive(Clone, Debug)]
pub struct Document {
    pub(super) tree: Tree,
    pub(super) origin: Origin,
}

/// The file that a text is from, and how many lines are above it there.
#[derive(Clone, Debug)]
pub(super) struct Origin {
    pub path: Arc<Path>,
    pub lines_above: usize,
}

impl Origin {
    pub fn span(&self, text: &str, range: Range<usize>) -> Span {
        Span::new(
            &SourceFile::excerpt(self.path.to_path_buf(), text.to_owned(), self.lines_above),
            range,
        )
    }

    pub fn report(&self, text: &str, fault: Fault) -> Diagnostic {
        let span = self.span(text, fault.range.unwrap_or_default());
        Diagnostic::new(fault.code, fault.message).at(&span).with_help(fault.help)
    }
}

impl Document {
    /// Its value. That of an empty document is null.
    pub fn root(&self) -> Node<'_> {
        Node::new(self, ROOT, String::new())
    }

    /// Makes any number of changes, then writes the text once and reads it back.
    ///
    /// If `change` fails, or the text would not mean exactly what was intended, nothing changes.
    ///
    /// ```
    /// let mut stream = crdgen::krm::Stream::parse("a: 1  # one\nb: [x]\n")?;
    /// stream.documents_mut()[0].edit(|root| {
    ///     root.set("/a", &2)?;
    ///     root.insert("/b/-", "on")
    /// })?;
    /// assert_eq!(stream.to_string(), "a: 2  # one\nb: [x, \"on\"]\n");
    /// # Ok::<(), crdgen::Error>(())
    /// ```
    pub fn edit<T>(
        &mut self,
        change: impl FnOnce(&mut Editor<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.tree.require_meaning().map_err(|fault| self.error(fault))?;
        let before = self.tree.text.clone();
        let outcome = change(&mut Editor::new(self)).and_then(|value| {
            self.tree.commit(false).map_err(|fault| self.error(fault))?;
            Ok(value)
        });
        if outcome.is_err()
            && (self.tree[ROOT].state != State::Untouched || self.tree.text != before)
        {
            self.tree.restore(&before);
        }
        outcome
    }

    pub(super) fn report(&self, fault: Fault) -> Diagnostic {
        self.origin.report(&self.tree.text, fault)
    }

    pub(super) fn error(&self, fault: Fault) -> Error {
        self.report(fault).into()
    }
}

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.tree.text)
    }
}
