//! Diagnostics as text, in rustc's layout.

use std::fmt::{self, Display, Formatter};

use anstyle::{AnsiColor, Style};

use super::{Diagnostic, Severity, Span};

/// A longer source line is cut down to the part round the carets.
const WIDEST_LINE: usize = 160;
/// How many characters of such a line are kept before the carets.
const CONTEXT_BEFORE: usize = 20;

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

/// What an excerpt of source is shown for.
#[derive(Clone, Copy)]
enum Role<'a> {
    Primary,
    Related { label: &'a str },
}

impl Display for Rendered<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let diagnostic = self.diagnostic;
        let (level, bold) = (self.level_style(), self.style(Style::new()));
        write!(f, "{level}{}[{}]{level:#}", diagnostic.severity(), diagnostic.code())?;
        write!(f, "{bold}: {}{bold:#}", printable(diagnostic.message()))?;

        let primary = diagnostic.0.span.iter().map(|span| (span, Role::Primary));
        let related =
            diagnostic.0.related.iter().map(|(span, label)| (span, Role::Related { label }));
        let excerpts: Vec<(&Span, Role<'_>)> = primary.chain(related).collect();
        let digits = |span: &Span| span.locate_in_line().0.line.to_string().len();
        let width = excerpts.iter().map(|(span, _)| digits(span)).max().unwrap_or(1);
        for (span, role) in excerpts {
            self.excerpt(f, width, span, role)?;
        }

        let gutter = self.gutter_style();
        let mut footer = |title: &str, text: &str| {
            write!(f, "\n{gutter}{:width$} ={gutter:#} {title}: {}", "", printable(text))
        };
        for note in diagnostic.notes() {
            footer("note", note)?;
        }
        let is_subject = |field: &&str| diagnostic.message().starts_with(&format!("`{field}` "));
        if let Some(field) = diagnostic.field().filter(|field| !is_subject(field)) {
            footer("note", &format!("at `{field}`"))?;
        }
        // The server would name this path, so one who has met its refusal can match the two.
        if let Some(path) =
            diagnostic.crd_path().filter(|_| diagnostic.severity() == Severity::Error)
        {
            footer("note", &format!("in the CRD, `{path}`"))?;
        }
        diagnostic.help().map_or(Ok(()), |help| footer("help", help))
    }
}

impl Rendered<'_> {
    fn style(&self, style: Style) -> Style {
        if self.colour == Colour::On { style.bold() } else { Style::new() }
    }

    fn gutter_style(&self) -> Style {
        self.style(AnsiColor::BrightBlue.on_default())
    }

    fn level_style(&self) -> Style {
        let colour = match self.diagnostic.severity() {
            Severity::Error => AnsiColor::BrightRed,
            Severity::Warning => AnsiColor::Yellow,
            Severity::Note => AnsiColor::BrightGreen,
        };
        self.style(colour.on_default())
    }

    /// `width` is that of the line numbers.
    fn excerpt(
        &self,
        f: &mut Formatter<'_>,
        width: usize,
        span: &Span,
        role: Role<'_>,
    ) -> fmt::Result {
        let (arrow, mark, label, style) = match role {
            Role::Primary => ("-->", "^", "", self.level_style()),
            Role::Related { label } => (":::", "-", label, Style::new()),
        };
        // A line may be a whole JSON file.
        let (location, before, rest) = span.locate_in_line();
        let (before, rest) =
            if span.is_in_secret() { ("", crate::secrets::HIDDEN) } else { (before, rest) };
        let is_long = before.chars().chain(rest.chars()).nth(WIDEST_LINE).is_some();
        let is_cut = is_long && location.column > WIDEST_LINE / 2 + 1;
        let kept = if is_cut { CONTEXT_BEFORE } else { WIDEST_LINE };
        let mut shown: Vec<char> = before.chars().rev().take(kept).collect();
        shown.reverse();
        let column = shown.len();
        shown.extend(rest.chars().take(WIDEST_LINE - column));

        let expand = |chars: &[char]| printable(&String::from_iter(chars)).replace('\t', "    ");
        let indent = " ".repeat(expand(&shown[..column]).chars().count());
        let marks = mark.repeat(location.length.min(shown.len() - column).max(1));
        let underline = format!(" {indent}{marks} {}", printable(label));

        let (gutter, blank) = (self.gutter_style(), " ".repeat(width));
        write!(f, "\n{gutter}{blank}{arrow}{gutter:#} {}", printable(&location.to_string()))?;
        write!(f, "\n{gutter}{blank} |{gutter:#}")?;
        write!(f, "\n{gutter}{:>width$} |{gutter:#} {}", location.line, expand(&shown))?;
        write!(f, "\n{gutter}{blank} |{gutter:#}{style}{}{style:#}", underline.trim_end())
    }
}
