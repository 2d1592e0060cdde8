//! Places in source text.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::secrets::{HIDDEN, secret_lines};

/// A file that was read, or the text that a macro expanded to.
pub struct SourceFile {
    pub path: PathBuf,
    pub text: String,
    /// For an expansion, the call that reports point at in its stead.
    pub expanded_from: Option<Span>,
    /// The parts of an expansion that stand for text of the user's, in order.
    origins: Vec<(Range<usize>, Span)>,
    /// For one document of a stream, the lines of the file that are above it.
    lines_above: usize,
    /// Made once a report needs it.
    index: OnceLock<LineIndex>,
    secret_lines: OnceLock<Vec<Range<usize>>>,
}

/// Finds lines and columns in a time that does not grow with a line, which may be a whole JSON file.
struct LineIndex {
    breaks: Vec<usize>,
    /// The characters before each block.
    characters: Vec<usize>,
}

const BLOCK_BYTES: usize = 512;

fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| *byte & 0xc0 != 0x80).count()
}

impl LineIndex {
    fn new(text: &str) -> Self {
        let mut characters = vec![0];
        for block in text.as_bytes().chunks(BLOCK_BYTES) {
            characters.push(characters[characters.len() - 1] + count_characters(block));
        }
        Self { breaks: memchr::memchr_iter(b'\n', text.as_bytes()).collect(), characters }
    }

    fn characters_before(&self, text: &str, offset: usize) -> usize {
        let block = offset / BLOCK_BYTES;
        self.characters[block] + count_characters(&text.as_bytes()[block * BLOCK_BYTES..offset])
    }
}

impl SourceFile {
    pub fn new(path: PathBuf, text: String) -> Arc<Self> {
        Self::excerpt(path, text, 0)
    }

    /// Whole lines from further down in a file.
    pub fn excerpt(path: PathBuf, text: String, lines_above: usize) -> Arc<Self> {
        Arc::new(Self {
            path,
            text,
            expanded_from: None,
            origins: Vec::new(),
            lines_above,
            index: OnceLock::new(),
            secret_lines: OnceLock::new(),
        })
    }

    /// With no byte order mark and with Unix's line ends, as rustc reads files, so that a
    /// checkout on Windows gives the same CRDs.
    pub fn normalized(path: PathBuf, mut text: String) -> Arc<Self> {
        if text.contains('\r') {
            text = text.replace("\r\n", "\n");
        }
        Self::new(path, crate::input::without_bom(text))
    }

    pub fn expansion(call: &Span, text: String) -> Arc<Self> {
        Self::spliced(call, text, Vec::new())
    }

    /// An expansion whose reports point at the origin of each part. A part that is as long as its
    /// origin is taken for a copy of it.
    pub fn spliced(call: &Span, text: String, origins: Vec<(Range<usize>, Span)>) -> Arc<Self> {
        let path = call.file.path.clone();
        Arc::new(Self {
            path,
            text,
            expanded_from: Some(call.visible()),
            origins,
            lines_above: 0,
            index: OnceLock::new(),
            secret_lines: OnceLock::new(),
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
    pub fn visible(&self) -> Self {
        let Some(call) = &self.file.expanded_from else { return self.clone() };
        let (origins, Range { start, end }) = (&self.file.origins, self.range.clone());
        match origins.get(origins.partition_point(|(part, _)| part.end <= start)) {
            Some((part, _)) if start < part.start => call.clone(),
            Some((part, origin)) if part.len() == origin.range.len() => {
                origin.part(start - part.start..end.min(part.end) - part.start).visible()
            }
            Some((_, origin)) => origin.visible(),
            None => call.clone(),
        }
    }

    /// The file of [`visible`](Self::visible). An expansion's origins are all in that of its call.
    pub fn visible_file(&self) -> &SourceFile {
        self.file.expanded_from.as_ref().map_or(&self.file, |call| &call.file)
    }

    /// A number that orders the spans of a file, also those of its excerpts.
    pub(super) fn rank(&self) -> (usize, usize) {
        (self.file.lines_above, self.visible().range.start)
    }

    pub fn locate(&self) -> Location {
        let (location, before, rest) = self.locate_in_line();
        let source_line =
            if self.is_in_secret() { HIDDEN.to_owned() } else { [before, rest].concat() };
        Location { source_line, ..location }
    }

    /// Its location, as programs are given it.
    pub fn to_json(&self) -> serde_json::Value {
        let Location { path, line, column, length, .. } = self.locate_in_line().0;
        serde_json::json!({ "file": path.to_string_lossy(), "line": line, "column": column, "length": length })
    }

    /// Whether its line may hold the value of a Secret, and so must not be shown.
    pub(super) fn is_in_secret(&self) -> bool {
        let Self { file, range } = self.visible();
        if file.path.extension().is_some_and(|extension| extension == "rs") {
            return false;
        }
        let lines = file.secret_lines.get_or_init(|| secret_lines(&file.text));
        // A fault at the very end of the text is shown on its last line.
        let start = range.start.min(file.text.len().saturating_sub(1));
        let next = lines.partition_point(|line| line.end <= start);
        lines.get(next).is_some_and(|line| line.contains(&start))
    }

    /// Its location with no `source_line`, the text of the line before it, and the rest of that line.
    pub fn locate_in_line(&self) -> (Location, &str, &str) {
        let (file, range) = (self.visible_file(), self.visible().range);
        let (text, index) = (&file.text, file.index.get_or_init(|| LineIndex::new(&file.text)));
        let start = text.floor_char_boundary(range.start);
        let line = index.breaks.partition_point(|at| *at < start);
        let line_start = line.checked_sub(1).map_or(0, |above| index.breaks[above] + 1);
        let line_end = index.breaks.get(line).copied().unwrap_or(text.len());
        let rest = &text[start..line_end];
        let rest = rest.strip_suffix('\r').unwrap_or(rest);
        let end = text.floor_char_boundary(range.end.clamp(start, start + rest.len()));
        let characters = |offset| index.characters_before(text, offset);
        let location = Location {
            path: file.path.clone(),
            line: file.lines_above + line + 1,
            column: characters(start) - characters(line_start) + 1,
            length: (characters(end) - characters(start)).max(1),
            source_line: String::new(),
        };
        (location, &text[line_start..start], rest)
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
        a.range == b.range && a.file.path == b.file.path && a.file.lines_above == b.file.lines_above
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
