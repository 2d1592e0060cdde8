//! Diagnostics as text, in rustc's layout.

use std::fmt::{self, Display, Formatter};

use super::{Diagnostic, Location, Severity};

/// A longer source line is cut down to the part round the carets.
const WIDEST_LINE: usize = 160;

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
        write!(f, "{}[{}]: {}", self.severity(), self.code(), printable(self.message()))?;
        let main = self.location();
        let others: Vec<_> = self.related().collect();
        let lines = main.iter().chain(others.iter().map(|(location, _)| location));
        let width = lines.map(|location| location.line.to_string().len()).max().unwrap_or(1);
        if let Some(location) = &main {
            excerpt(f, width, "-->", location, ('^', ""))?;
        }
        for (location, label) in &others {
            excerpt(f, width, ":::", location, ('-', label))?;
        }
        let field = self.field().map(|field| format!("at `{field}`"));
        let path = self.crd_path().filter(|_| self.severity() == Severity::Error);
        let path = path.map(|path| format!("in the CRD, `{path}`"));
        for note in self.notes().chain(field.as_deref()).chain(path.as_deref()) {
            write!(f, "\n{:width$} = note: {}", "", printable(note))?;
        }
        if let Some(help) = self.help() {
            write!(f, "\n{:width$} = help: {}", "", printable(help))?;
        }
        Ok(())
    }
}

fn excerpt(
    f: &mut Formatter<'_>,
    width: usize,
    arrow: &str,
    location: &Location,
    (mark, label): (char, &str),
) -> fmt::Result {
    // A line may be a whole JSON file.
    let line = || location.source_line.chars();
    let is_wide = line().nth(WIDEST_LINE).is_some();
    let from =
        if location.column > WIDEST_LINE / 2 + 1 && is_wide { location.column - 21 } else { 0 };
    let shown: Vec<char> = line().skip(from).take(WIDEST_LINE).collect();
    let column = (location.column - 1 - from).min(shown.len());
    let expand = |chars: &[char]| printable(&String::from_iter(chars)).replace('\t', "    ");
    let indent = expand(&shown[..column]).chars().count();
    let marks = mark.to_string().repeat(location.length.min(shown.len() - column).max(1));
    write!(f, "\n{:width$}{arrow} {}\n{:width$} |", "", printable(&location.to_string()), "")?;
    write!(f, "\n{:>width$} | {}", location.line, expand(&shown))?;
    write!(
        f,
        "\n{:width$} | {:indent$}{}",
        "",
        "",
        format!("{marks} {}", printable(label)).trim_end()
    )
}
