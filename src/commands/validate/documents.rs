//! Finds the YAML and JSON documents in files, and in the code blocks of Markdown.
//!
//! Each is parsed by itself. So a template hides no other document, and memory stays level.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crdgen_base::diagnostic::{Diagnostic, DiagnosticExt, SourceFile, Span};
use crdgen_base::documents::Splitter;
use crdgen_base::{Step, input};
use crdgen_check::object::Blame;
use crdgen_krm::manifest::{self, LocatedObject, ManifestSource};

use super::fences;
use crate::Format;

/// How a document came to be read, which decides how much is expected of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    NamedFile,
    FoundFile,
    Markdown,
}

pub(super) struct Document {
    file: Arc<SourceFile>,
    /// Its text, in pieces. A code block in a list or a quotation has a prefix on each line.
    pieces: Vec<Range<usize>>,
    pub setting: Setting,
}

impl Document {
    /// Its text as a file of its own.
    pub fn excerpt(&self) -> Arc<SourceFile> {
        let text = self.pieces.iter().map(|piece| &self.file.text[piece.clone()]).collect();
        SourceFile::new(self.file.path.clone(), text)
    }

    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// Its text, if that is one stretch of its file.
    pub fn unbroken_text(&self) -> Option<&str> {
        let [only] = &self.pieces[..] else { return None };
        Some(&self.file.text[only.clone()])
    }

    /// `pieces` are of its unbroken text.
    pub fn part(&self, pieces: impl IntoIterator<Item = Range<usize>>) -> Self {
        let start = self.pieces.first().map_or(0, |piece| piece.start);
        let pieces = pieces.into_iter().map(|piece| start + piece.start..start + piece.end);
        Self { file: Arc::clone(&self.file), pieces: pieces.collect(), setting: self.setting }
    }

    pub fn parse(&self, excerpt: &Arc<SourceFile>) -> Result<Vec<LocatedObject>, Diagnostic> {
        manifest::requests(excerpt).map_err(|fault| self.placed(fault))
    }

    /// A fault of the excerpt, in the file.
    pub fn placed(&self, fault: Diagnostic) -> Diagnostic {
        match fault.span().map(|span| self.in_file(span)) {
            Some(span) => fault.at(&span),
            None => fault,
        }
    }

    /// A part of one of its objects, in the file.
    pub fn locate(&self, object: &ManifestSource, path: &[Step<'_>], blame: Blame) -> Span {
        self.in_file(&match blame {
            Blame::Key => object.locate_key(path),
            Blame::Value => object.locate(path),
        })
    }

    /// A span of the excerpt, in the file.
    pub fn in_file(&self, span: &Span) -> Span {
        let mut offset = span.range.start;
        for piece in &self.pieces {
            if offset < piece.len() {
                let start = piece.start + offset;
                return Span::new(&self.file, start..piece.end.min(start + span.range.len()));
            }
            offset -= piece.len();
        }
        let end = self.pieces.last().map_or(0, |piece| piece.end);
        Span::new(&self.file, end..end)
    }
}

fn is_markdown(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["md", "markdown", "mdx"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

pub(crate) fn may_hold_objects(path: &Path) -> bool {
    Format::of_path(path).is_some() || is_markdown(path)
}

/// Those of a file, of standard input, or of each file in a folder that may hold an object.
/// `most_bytes` is the limit for the first two.
pub(super) fn read(
    path: &Path,
    most_bytes: usize,
    take: &mut dyn FnMut(Result<Document, Diagnostic>),
) {
    let mut of_file = |path: &Path, text: Result<Option<String>, Diagnostic>, setting| match text {
        Ok(Some(text)) => {
            let file = SourceFile::normalized(input::name(path).to_owned(), text);
            split(&file, setting, &mut |document| take(Ok(document)));
        }
        Ok(None) => {}
        Err(fault) => take(Err(fault)),
    };
    if !path.is_dir() {
        return of_file(path, input::read_up_to(path, most_bytes).map(Some), Setting::NamedFile);
    }
    for entry in input::files_under(path, may_hold_objects) {
        match entry {
            Ok(file) => {
                // An object that lacks its `apiVersion` is a fault too.
                let text = input::read_if_it_names(&file, &["apiVersion", "metadata"]);
                of_file(&file, text, Setting::FoundFile)
            }
            Err(fault) => of_file(path, Err(fault), Setting::FoundFile),
        }
    }
}

pub(super) fn split(file: &Arc<SourceFile>, setting: Setting, take: &mut dyn FnMut(Document)) {
    if !is_markdown(&file.path) {
        return split_stream(file, std::iter::once(0..file.text.len()), setting, take);
    }
    for block in fences::yaml_blocks(&file.text) {
        split_stream(file, block.into_iter(), Setting::Markdown, take);
    }
}

/// Parts a stream at each `---` line, as kubectl does.
fn split_stream(
    file: &Arc<SourceFile>,
    stream: impl Iterator<Item = Range<usize>>,
    setting: Setting,
    take: &mut dyn FnMut(Document),
) {
    let mut pieces: Vec<Range<usize>> = Vec::new();
    let mut end_document = |pieces: &mut Vec<Range<usize>>| {
        if !pieces.is_empty() {
            take(Document { file: Arc::clone(file), pieces: std::mem::take(pieces), setting });
        }
    };
    let mut splitter = Splitter::default();
    for range in stream {
        let mut start = range.start;
        for line in file.text[range].split_inclusive('\n') {
            if splitter.starts_document(line) {
                end_document(&mut pieces);
            }
            let end = start + line.len();
            match pieces.last_mut().filter(|last| last.end == start) {
                Some(last) => last.end = end,
                None => pieces.push(start..end),
            }
            start = end;
        }
    }
    end_document(&mut pieces);
}
