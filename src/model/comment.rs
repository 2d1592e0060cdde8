//! A comment, split into its description and its markers.

use std::borrow::Cow;
use std::sync::Arc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Fix, Span};
use crdgen_markers::{LineKind, Marker, MarkerError, MarkerErrorKind, Role, Target};

use super::{Conventions, Quirk};

/// One line of a comment.
#[derive(Clone)]
pub(crate) struct CommentLine {
    /// As schemars has it, with the stars of a block comment, where that differs from `text`.
    pub raw: Option<String>,
    /// Without that decoration.
    pub text: String,
    /// Where `text` is, if it came from a file.
    pub span: Option<Span>,
}

/// A marker and where it stands.
#[derive(Clone, Debug)]
pub(crate) struct SpannedMarker {
    pub marker: Marker,
    pub span: Option<Span>,
    /// It is in another project's source, so its faults are not the user's to fix.
    pub is_foreign: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Comment {
    /// Shared with the item tree that they were read into.
    lines: Arc<[(CommentLine, LineKind)]>,
    pub markers: Vec<SpannedMarker>,
    pub faults: Vec<Diagnostic>,
    pub is_foreign: bool,
}

/// The two sorts of marker. Each has its own pass over the comments, which reports its faults.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// It speaks of the item that it stands on.
    Item,
    /// It counts in any comment, as those of RBAC do.
    Anywhere,
}

impl Reach {
    fn of(marker: &str) -> Self {
        if crdgen_markers::parse_standalone(marker) == Ok(None) {
            Self::Item
        } else {
            Self::Anywhere
        }
    }
}

impl CommentLine {
    pub fn plain(text: &str, span: Option<Span>) -> Self {
        Self { raw: None, text: text.to_owned(), span }
    }

    /// Text that a macro made, or that has escapes in the source, cannot be fixed by its offsets.
    fn fix(&self, error: &MarkerError) -> Option<Fix> {
        let (range, text) = crdgen_markers::certain_fix(&self.text, error)?;
        let span = self.span.as_ref()?.part(range.clone()).visible();
        (span.text() == &self.text[range]).then_some(Fix { span, text })
    }

    fn diagnose(&self, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, message).or_at(self.span.as_ref())
    }
}

impl SpannedMarker {
    pub fn diagnose(&self, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, message).or_at(self.span.as_ref())
    }
}

impl Comment {
    /// Splits `docs`. Of the `plain` lines only markers count.
    pub fn new(docs: Vec<CommentLine>, plain: Vec<CommentLine>, is_foreign: bool) -> Self {
        let classified = |lines: Vec<CommentLine>| {
            let texts: Vec<&str> = lines.iter().map(|line| line.text.as_str()).collect();
            let kinds = crdgen_markers::classify(&texts);
            lines.into_iter().zip(kinds).collect::<Vec<_>>()
        };
        let (mut lines, mut plain) = (classified(docs), classified(plain));
        let mut comment = Self { is_foreign, ..Self::default() };
        for run in [&mut lines, &mut plain] {
            comment.report_near_misses(run, Reach::Item);
            comment.report_mangled(run, Reach::Item);
        }
        let mut marker_lines: Vec<&CommentLine> = (plain.iter().chain(&lines))
            .filter_map(|(line, kind)| (*kind == LineKind::Marker).then_some(line))
            .collect();
        marker_lines.sort_by_key(|line| line.span.as_ref().map(|span| span.range.start));
        for line in marker_lines {
            comment.add_marker(line, crdgen_markers::parse(&line.text));
        }
        comment.lines = lines.into();
        comment.report_unclosed_fence();
        comment
    }

    /// A comment in which no line is a marker or a separator.
    pub fn of_prose(docs: Vec<CommentLine>) -> Self {
        Self {
            lines: docs.into_iter().map(|line| (line, LineKind::Text)).collect(),
            ..Self::default()
        }
    }

    /// Splits a description that was not a doc comment.
    pub fn from_text(text: &str, is_foreign: bool) -> Self {
        let lines = text.split('\n').map(|line| CommentLine::plain(line, None));
        Self::new(lines.collect(), Vec::new(), is_foreign)
    }

    /// Of these lines, only the markers that may stand in any comment.
    pub fn standalone(lines: &[CommentLine]) -> Self {
        let kinds =
            crdgen_markers::classify(&Vec::from_iter(lines.iter().map(|line| line.text.as_str())));
        let mut comment = Self::default();
        let mut lines: Vec<_> = lines.iter().cloned().zip(kinds).collect();
        comment.report_near_misses(&mut lines, Reach::Anywhere);
        comment.report_mangled(&lines, Reach::Anywhere);
        for (line, _) in lines.iter().filter(|(_, kind)| *kind == LineKind::Marker) {
            comment.add_marker(line, crdgen_markers::parse_standalone(&line.text));
        }
        comment
    }

    /// Reports the lines that are almost markers.
    /// Those that start with `+` then count as markers, so that they stay out of the description.
    fn report_near_misses(&mut self, lines: &mut [(CommentLine, LineKind)], reach: Reach) {
        let is_bullet = |line: &CommentLine| line.text.trim_start().starts_with("+ ");
        let bullets =
            lines.iter().filter(|(line, kind)| *kind == LineKind::Text && is_bullet(line)).count();
        let mut is_after_separator = false;
        for (line, kind) in lines {
            is_after_separator |= *kind == LineKind::Separator;
            // Kubernetes' own source turns markers off by a space after the plus, under a separator.
            if !matches!(kind, LineKind::Text | LineKind::Marker)
                || (is_after_separator && is_bullet(line))
            {
                continue;
            }
            let Some(meant) = crdgen_markers::near_miss(&line.text) else { continue };
            let is_word_in_list = is_bullet(line) && bullets > 1 && !meant.contains([':', '=']);
            if is_word_in_list {
                continue;
            }
            if line.text.trim_start().starts_with('+') {
                *kind = LineKind::Marker;
            }
            if Reach::of(&meant) == reach {
                let fault = line.diagnose(
                    Code::MistypedMarker,
                    "this line is almost a marker, and has no effect",
                );
                self.report(
                    fault
                        .with_help(format!("write `{meant}`; if it is prose, put it in backticks")),
                );
            }
        }
    }

    /// Reports what a formatter has made of a marker, for a part of it or all would be lost.
    fn report_mangled(&mut self, lines: &[(CommentLine, LineKind)], reach: Reach) {
        const KEEP_IT_SO: &str =
            "`#[rustfmt::skip]` on the item keeps `wrap_comments` away from it";
        let prose_at = |index: Option<usize>| match index.and_then(|index| lines.get(index)) {
            Some((line, LineKind::Text)) => line.text.as_str(),
            _ => "",
        };
        for (index, (line, kind)) in lines.iter().enumerate() {
            let text = line.text.as_str();
            let (message, help) = match kind {
                LineKind::Marker
                    if crdgen_markers::is_cut(text, prose_at(Some(index + 1)))
                        && Reach::of(text) == reach
                        && (reach == Reach::Anywhere
                            || crdgen_markers::parse(text) != Ok(None)) =>
                {
                    (
                        "this marker seems to be cut short",
                        "write it on one line; if it is whole, put a blank line under it",
                    )
                }
                LineKind::Text
                    if let Some(start) = crdgen_markers::buried_marker(text)
                        && Reach::of(&text[start..].replacen('`', "", 2)) == reach =>
                {
                    (
                        "a marker has no effect after other text",
                        "give it a line of its own; if it is prose, put it in backticks",
                    )
                }
                LineKind::Text
                    if reach == Reach::Item
                        && crdgen_markers::has_buried_separator(
                            prose_at(index.checked_sub(1)),
                            text,
                        ) =>
                {
                    ("`---` ends no description after other text", "give it a line of its own")
                }
                _ => continue,
            };
            self.report(
                line.diagnose(Code::MistypedMarker, message).with_note(KEEP_IT_SO).with_help(help),
            );
        }
    }

    fn add_marker(&mut self, line: &CommentLine, parsed: Result<Option<Marker>, MarkerError>) {
        // A near miss has been reported.
        if !crdgen_markers::is_marker(&line.text) {
            return;
        }
        match parsed {
            Ok(None) => {}
            Ok(Some(marker)) => {
                let indent = line.text.len() - line.text.trim_start().len();
                let span = line.span.as_ref().map(|s| s.part(indent..line.text.trim_end().len()));
                self.markers.push(SpannedMarker { marker, span, is_foreign: self.is_foreign });
            }
            Err(error) => {
                let code = match error.kind {
                    MarkerErrorKind::Unknown => Code::UnknownMarker,
                    _ => Code::BadMarker,
                };
                let fix = line.fix(&error);
                let span = line.span.as_ref().map(|span| span.part(error.range));
                let fault = Diagnostic::new(code, error.message).or_at(span.as_ref());
                let fault = fix.into_iter().fold(fault, Diagnostic::with_fix);
                self.report(fault.with_help(error.help));
            }
        }
    }

    /// A fence that is never closed would swallow the markers after it.
    fn report_unclosed_fence(&mut self) {
        let tail = self.lines.iter().rev().take_while(|(_, kind)| *kind == LineKind::Code);
        let tail: Vec<&CommentLine> = tail.map(|(line, _)| line).collect();
        let is_fence = |line: &CommentLine| line.text.trim_start().starts_with(['`', '~']);
        let is_marker =
            |line: &&CommentLine| matches!(crdgen_markers::parse(&line.text), Ok(Some(_)));
        if tail.iter().filter(|line| is_fence(line)).count() % 2 == 1
            && let Some(line) = tail.into_iter().take_while(|line| !is_fence(line)).find(is_marker)
        {
            let fault = line
                .diagnose(
                    Code::MisplacedMarker,
                    "this marker is inside a code fence that is never closed",
                )
                .with_help("close the fence above it");
            self.report(fault);
        }
    }

    pub fn report(&mut self, fault: Diagnostic) {
        if !self.is_foreign {
            self.faults.push(fault);
        }
    }

    /// Reports and drops the markers that have no meaning on any of `targets`.
    pub fn keep_for(mut self, targets: &[Target], place: &str) -> Self {
        let fits =
            |p: &SpannedMarker| p.marker.definition().targets.iter().any(|t| targets.contains(t));
        let (kept, misplaced) = std::mem::take(&mut self.markers).into_iter().partition(fits);
        self.markers = kept;
        for spanned in misplaced {
            let homes = spanned.marker.definition().targets.iter().map(|target| match target {
                Target::Module => "in a module's `//!` comment",
                Target::Kind => "on the type that is a kind",
                Target::Type => "on a type",
                _ => "on a field",
            });
            let message = format!("`+{}` has no meaning on {place}", spanned.marker.name());
            let help = format!("it belongs {}", homes.collect::<Vec<_>>().join(" or "));
            self.report(spanned.diagnose(Code::MisplacedMarker, message).with_help(help));
        }
        self
    }

    pub fn find(&self, role: Role) -> Option<&SpannedMarker> {
        self.markers.iter().rfind(|spanned| spanned.marker.role() == role)
    }

    pub fn has_text(&self) -> bool {
        !self.lines.is_empty()
    }

    /// The text for users: no markers, and nothing from the separator on.
    pub fn description(&self, conventions: Conventions, keep_separators: bool) -> String {
        let tidy = conventions == Conventions::ControllerGen;
        let mut kept: Vec<Cow<'_, str>> = Vec::new();
        for (line, kind) in self.lines.iter() {
            let text =
                if tidy { line.text.trim_end() } else { line.raw.as_ref().unwrap_or(&line.text) };
            let after_blank = kept.last().is_some_and(|last| last.is_empty());
            match kind {
                LineKind::Separator if !keep_separators => break,
                LineKind::Marker => {}
                LineKind::Todo if tidy => {}
                LineKind::Text if tidy && text.is_empty() && after_blank => {}
                LineKind::EscapedSeparator => kept.push(text.replacen('\\', "", 1).into()),
                _ => kept.push(text.into()),
            }
        }
        if conventions.has(Quirk::JoinedDocLines) {
            return without_margins(&kept);
        }
        kept.join("\n").trim_ascii().to_owned()
    }

    /// Warns if the separator seems to part two documents of a YAML example.
    pub fn check_cut(&self) -> Option<Diagnostic> {
        let at = self.lines.iter().position(|(_, kind)| *kind == LineKind::Separator)?;
        let (separator, _) = &self.lines[at];
        let prose = |(line, kind): &(CommentLine, LineKind)| {
            let text = line.text.trim();
            (*kind == LineKind::Text && !text.is_empty() && !text.starts_with('#'))
                .then(|| looks_like_yaml(text))
        };
        let mut after = self.lines[at + 1..].iter().filter_map(prose);
        let before = self.lines[..at].iter().rev().find_map(prose);
        let is_yaml =
            after.next() == Some(true) && (before == Some(true) || after.next() == Some(true));
        (is_yaml && separator.text.trim() == "---" && !self.is_foreign).then(|| {
            separator
                .diagnose(Code::CutDescription, "the description ends here, inside what looks like YAML")
                .with_help("put the example in a code fence, write `\\---`, or set `keep-separators = true`")
        })
    }
}

/// Each line trimmed, and without its star if all have one, as in a block comment.
fn without_margins(lines: &[Cow<'_, str>]) -> String {
    let text = Vec::from_iter(lines.iter().map(|line| line.trim())).join("\n");
    let lines = || text.trim().lines();
    let starless: Option<Vec<&str>> =
        lines().map(|line| Some(line.strip_prefix('*')?.trim())).collect();
    starless.unwrap_or_else(|| lines().collect()).join("\n").trim().to_owned()
}

fn looks_like_yaml(line: &str) -> bool {
    let Some((key, value)) = line.trim_start_matches("- ").split_once(':') else { return false };
    key.starts_with(|c: char| c.is_ascii_lowercase())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c))
        && (value.is_empty() || value.starts_with(' '))
}
