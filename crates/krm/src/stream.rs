//! A file of documents.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::plan::Plan;
use crdgen_base::{Error, input};
use serde::Serialize;

use super::document::Origin;
use super::tree::{Place, ROOT, Style};
use super::{Document, parse};

/// The documents of one YAML or JSON text. `Display` gives that text, with the edits made.
#[derive(Clone, Debug)]
pub struct Stream {
    documents: Vec<Document>,
    path: Arc<Path>,
    /// The text of the file, if it is from one.
    on_disk: Option<String>,
}

impl Stream {
    /// Reads a text. One with no value in it has one document, which is null.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::named("<text>".as_ref(), text)
    }

    /// Reads a file, or standard input for `-`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, text) = (path.as_ref(), input::read_for_editing(path.as_ref())?);
        let stream = Self::named(input::name(path), &text)?;
        Ok(Self { on_disk: (!input::is_standard(path)).then_some(text), ..stream })
    }

    /// The documents, empty ones included.
    pub fn documents(&self) -> &[Document] {
        &self.documents
    }

    /// The documents, to edit.
    pub fn documents_mut(&mut self) -> &mut [Document] {
        &mut self.documents
    }

    /// Adds a document at the end.
    pub fn push(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        let mut new = Self::named(&self.path, "")?;
        new.documents[0].edit(|root| root.set("", value))?;
        self.append(&new.to_string())
    }

    /// Keeps only the documents that `keep` chooses.
    pub fn retain(&mut self, keep: impl FnMut(&Document) -> bool) {
        self.documents.retain(keep);
    }

    /// Writes the streams that changed back to their files: all of them, or none.
    ///
    /// A file that changed on disk since it was read is an error.
    ///
    /// ```
    /// use crdgen::krm::Stream;
    ///
    /// let file = tempfile::NamedTempFile::new()?;
    /// std::fs::write(&file, "a: 1 # one\n")?;
    /// let mut stream = Stream::open(&file)?;
    /// stream.documents_mut()[0].edit(|root| root.set("/a", &2))?;
    /// Stream::save_all([&stream])?;
    /// assert_eq!(std::fs::read_to_string(&file)?, "a: 2 # one\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save_all<'a>(streams: impl IntoIterator<Item = &'a Self>) -> Result<(), Error> {
        let mut plan = Plan::default();
        for stream in streams {
            let refusal = |code, cause: &str, help| {
                Diagnostic::new(code, format!("`{}` {cause}", stream.path.display()))
                    .with_help(help)
            };
            let old = stream.on_disk.as_ref().ok_or_else(|| {
                refusal(Code::Usage, "is no file, so it cannot be edited in place", "name files")
            })?;
            let text = stream.to_string();
            if text != *old {
                // Even a change of line ends must be written.
                plan.force(&stream.path, Some(old.clone()), text)?;
            }
        }
        plan.verify(&Default::default())?;
        Ok(plan.apply()?)
    }
}

/// What `crdgen` needs of a stream, and does not export.
#[doc(hidden)]
pub trait StreamExt: Sized {
    fn named(path: &Path, text: &str) -> Result<Self, Error>;
    fn append(&mut self, document: &str) -> Result<(), Error>;
}

impl StreamExt for Stream {
    fn named(path: &Path, text: &str) -> Result<Self, Error> {
        let mut origin = Origin { path: path.into(), lines_above: 0 };
        let trees = parse::documents(text).map_err(|fault| origin.report(text, fault))?;
        let mut documents: Vec<Document> = Vec::new();
        for tree in trees {
            origin.lines_above +=
                documents.last().map_or(0, |above| above.tree.text.matches('\n').count());
            documents.push(Document { tree, origin: origin.clone() });
        }
        Ok(Self { documents, path: origin.path, on_disk: None })
    }

    fn append(&mut self, document: &str) -> Result<(), Error> {
        // Only the last document can change by what follows it.
        let mut text = self.documents.last().map(Document::to_string).unwrap_or_default();
        let has_crlf = |document: &Document| document.tree.text.contains("\r\n");
        let newline = if self.documents.first().is_some_and(has_crlf) || text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        if !text.is_empty() && !text.ends_with('\n') {
            text += newline;
        }
        if !self.documents.last().is_none_or(is_bare) {
            text.extend(["---", newline]);
        }
        let joined = Self::named(&self.path, &(text + &document.replace('\n', newline)))?;
        if let Some((old, new)) = self.documents.last().zip(joined.documents.first())
            && !is_bare(old)
            && (old.tree.looks_like_json() || old.tree.data(ROOT).ok() != new.tree.data(ROOT).ok())
        {
            let message = "no document can follow this one: it is JSON, or a line break would change its last string";
            return Err(old.error(old.tree.fault(
                ROOT,
                message,
                "use a YAML file that ends with a line break",
            )));
        }
        let lines_above = self.documents.pop().map_or(0, |last| last.origin.lines_above);
        for mut document in joined.documents {
            document.origin.lines_above += lines_above;
            self.documents.push(document);
        }
        Ok(())
    }
}

/// Whether a document is empty and still open, so that what is appended becomes its value.
fn is_bare(Document { tree, .. }: &Document) -> bool {
    let is_empty = |place: Place| place.style == Style::Plain && place.body() == place.end();
    tree[ROOT].place.is_some_and(is_empty)
        && tree[ROOT].properties.is_none()
        && !tree.text.lines().any(|line| line.starts_with("..."))
}

impl fmt::Display for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.documents.iter().try_for_each(|document| document.fmt(f))
    }
}
