//! Places in source text.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// A file that was read, or the text that a macro expanded to.
pub struct SourceFile {
    pub path: PathBuf,
    pub text: String,
    /// For an expansion, the call that reports point at in its stead.
    pub expanded_from: Option<Span>,
    /// Where its line breaks are, once a report needs them.
    breaks: OnceLock<Vec<usize>>,
}

impl SourceFile {
    pub fn new(path: PathBuf, text: String) -> Arc<Self> {
        Arc::new(Self { path, text, expanded_from: None, breaks: OnceLock::new() })
    }

    /// With no byte order mark and with Unix's line ends, as rustc reads files, so that a
    /// checkout on Windows gives the same CRDs.
    pub fn normalized(path: PathBuf, mut text: String) -> Arc<Self> {
        if text.contains('\r') {
            text = text.replace("\r\n", "\n");
        }
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Self::new(path, text)
    }

    pub fn expansion(call: &Span, text: String) -> Arc<Self> {
        let path = call.file.path.clone();
        Arc::new(Self {
            path,
            text,
            expanded_from: Some(call.visible().clone()),
            breaks: OnceLock::new(),
        })
    }
}

/// Some bytes of a [`SourceFile`].
#[derive(Clone)]
pub struct Span {
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
}

impl Span {
    pub fn new(file: &Arc<SourceFile>, range: Range<usize>) -> Self {
        Self { file: Arc::clone(file), range }
    }

    pub fn text(&self) -> &str {
        self.file.text.get(self.range.clone()).unwrap_or_default()
    }

    /// A part of this span, or all of it if the part is not within it.
    pub fn part(&self, part: Range<usize>) -> Self {
        match self.text().get(part.clone()) {
            Some(_) => {
                Self::new(&self.file, self.range.start + part.start..self.range.start + part.end)
            }
            None => self.clone(),
        }
    }

    /// The span that a user can open in an editor.
    pub fn visible(&self) -> &Self {
        self.file.expanded_from.as_ref().unwrap_or(self)
    }

    pub fn locate(&self) -> Location {
        let Self { file, range } = self.visible();
        let start = file.text.floor_char_boundary(range.start);
        let line_start = file.text[..start].rfind('\n').map_or(0, |at| at + 1);
        let source_line = file.text[line_start..].lines().next().unwrap_or_default();
        let end = file.text.floor_char_boundary(range.end.min(line_start + source_line.len()));
        let breaks =
            file.breaks.get_or_init(|| file.text.match_indices('\n').map(|(at, _)| at).collect());
        Location {
            path: file.path.clone(),
            line: breaks.partition_point(|at| *at < start) + 1,
            column: file.text[line_start..start].chars().count() + 1,
            length: file.text[start..end.max(start)].chars().count().max(1),
            source_line: source_line.to_owned(),
        }
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.locate().fmt_short(f)
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (self.visible(), other.visible());
        a.range == b.range && a.file.path == b.file.path
    }
}

/// Where a diagnostic points.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file.
    pub path: PathBuf,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// How many characters of the line are meant.
    pub length: usize,
    /// The text of the line.
    pub source_line: String,
}

impl Location {
    fn fmt_short(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", shown(&self.path).display(), self.line, self.column)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fmt_short(f)
    }
}

/// A path as reports show it: relative, if it is under the current folder.
pub fn shown(path: &Path) -> &Path {
    let relative = std::env::current_dir().ok().and_then(|dir| path.strip_prefix(dir).ok());
    match relative {
        Some(relative) if relative.as_os_str().is_empty() => Path::new("."),
        Some(relative) => relative,
        None => path,
    }
}
