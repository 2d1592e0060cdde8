//! Diagnostics as text, in rustc's layout.

use std::fmt::{self, Display, Formatter};

use super::{Diagnostic, Location, Severity};

/// A longer source line is cut down to the part round the carets.
const WIDEST_LINE: usize = 160;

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
        write!(f, "{}[{}]: {}", self.severity(), self.code(), self.message())?;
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
            write!(f, "\n{:width$} = note: {note}", "")?;
        }
        if let Some(help) = self.help() {
            write!(f, "\n{:width$} = help: {help}", "")?;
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
    let chars: Vec<char> = location.source_line.chars().collect();
    let column = (location.column - 1).min(chars.len());
    let from = if column > WIDEST_LINE / 2 && chars.len() > WIDEST_LINE { column - 20 } else { 0 };
    let to = chars.len().min(from + WIDEST_LINE);
    let expand = |chars: &[char]| chars.iter().collect::<String>().replace('\t', "    ");
    let indent = expand(&chars[from..column]).chars().count();
    let marks = mark.to_string().repeat(location.length.min(to - column).max(1));
    write!(f, "\n{:width$}{arrow} {location}\n{:width$} |", "", "")?;
    write!(f, "\n{:>width$} | {}", location.line, expand(&chars[from..to]))?;
    write!(f, "\n{:width$} | {:indent$}{}", "", "", format!("{marks} {label}").trim_end())
}
