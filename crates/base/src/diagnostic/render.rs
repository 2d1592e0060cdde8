//! Diagnostics as text, in rustc's layout.

use std::fmt::{self, Display, Formatter};

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Severity, Span, shown};

/// A longer source line is cut down to the part around the carets.
const WIDEST_LINE: usize = 160;
/// A line may be a whole JSON file, which is too long to lay out for each diagnostic.
const LAST_SHOWN_COLUMN: usize = 4096;

/// Text that a terminal shows and does not obey. As in rustc, a control character becomes its picture.
#[doc(hidden)]
pub fn printable(text: &str) -> String {
    let picture = |c: char| match c {
        '\t' => c,
        '\0'..='\x1f' => {
            char::from_u32(0x2400 + u32::from(c)).unwrap_or(char::REPLACEMENT_CHARACTER)
        }
        '\x7f' => '␡',
        // The last two ranges turn the direction of text round.
        '\u{80}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ => c,
    };
    text.chars().map(picture).collect()
}

/// As [`printable`], for a text whose line breaks are meant.
#[doc(hidden)]
pub fn printable_lines(text: &str) -> String {
    Vec::from_iter(text.split('\n').map(printable)).join("\n")
}

impl Display for Severity {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Rendered { diagnostic: self, colour: Colour::Off }.fmt(f)
    }
}

/// Whether text has a terminal's colour codes in it.
#[derive(Clone, Copy, PartialEq)]
pub enum Colour {
    Off,
    On,
}

pub(super) struct Rendered<'a> {
    pub diagnostic: &'a Diagnostic,
    pub colour: Colour,
}

impl Display for Rendered<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let diagnostic = self.diagnostic;
        let level = match diagnostic.severity() {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let title =
            level.primary_title(printable(diagnostic.message())).id(diagnostic.code().name());

        let mut group = Group::with_title(title);
        if let Some(span) = &diagnostic.0.span {
            group = group.element(excerpt(span, None));
        }
        for (span, label) in &diagnostic.0.related {
            group = group.element(excerpt(span, Some(label)));
        }
        let notes = notes(diagnostic).into_iter().map(|note| Level::NOTE.message(printable(&note)));
        let help = diagnostic.help().map(|help| Level::HELP.message(printable(help)));
        let group = group.elements(notes).elements(help);

        let renderer =
            if self.colour == Colour::On { Renderer::styled() } else { Renderer::plain() };
        f.write_str(&renderer.term_width(WIDEST_LINE).render(&[group]))
    }
}

fn notes(diagnostic: &Diagnostic) -> Vec<String> {
    let mut notes = Vec::from_iter(diagnostic.notes().map(str::to_owned));
    let is_subject = |field: &&str| diagnostic.message().starts_with(&format!("`{field}` "));
    if let Some(field) = diagnostic.field().filter(|field| !is_subject(field)) {
        notes.push(format!("at `{field}`"));
    }
    // The server would name this path, so one who has met its refusal can match the two.
    if let Some(path) = diagnostic.crd_path().filter(|_| diagnostic.severity() == Severity::Error) {
        notes.push(format!("in the CRD, `{path}`"));
    }
    notes
}

/// A span's place, and its first line. A related span has a label.
fn excerpt(span: &Span, label: Option<&str>) -> Element<'static> {
    let (location, before, rest) = span.locate_in_line();
    let path = printable(&shown(&location.path).display().to_string());
    if span.is_in_secret() || location.column > LAST_SHOWN_COLUMN {
        return Origin::path(path).line(location.line).char_column(location.column).into();
    }

    let before = printable(before);
    let rest = printable(&String::from_iter(rest.chars().take(WIDEST_LINE)));
    let length: usize = rest.chars().take(location.length).map(char::len_utf8).sum();
    let marked = before.len()..before.len() + length;
    let annotation = match label {
        None => AnnotationKind::Primary.span(marked),
        Some(label) => AnnotationKind::Context.span(marked).label(printable(label)),
    };
    Snippet::source(before + &rest)
        .path(path)
        .line_start(location.line)
        .annotation(annotation)
        .into()
}
