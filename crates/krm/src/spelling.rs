//! How a string may be written so that YAML 1.1, YAML 1.2 and kubectl all read it back.

use std::fmt::Write;

use crate::plain::plain;

pub(super) fn is_date(text: &str) -> bool {
    let date = text.split(['T', 't', ' ']).next().unwrap_or_default();
    let parts = || date.split('-');
    (8..=10).contains(&date.len())
        && parts().count() == 3
        && parts().next().is_some_and(|year| year.len() == 4)
        && parts().all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()))
        && text[date.len()..].bytes().all(|byte| b"0123456789TtZ:.+- ".contains(&byte))
}

/// Characters that only an escape can give. YAML 1.1 breaks lines at some of them.
pub(super) fn needs_escape(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether, with no quotes, it would be a string to every reader.
pub(super) fn reads_as_string(text: &str) -> bool {
    let digits = text.trim_start_matches(['+', '-']);
    let is_numeric = digits.starts_with(|c: char| c.is_ascii_digit())
        && (digits.parse::<f64>().is_ok()
            || digits.starts_with("0x")
            || digits.starts_with("0o")
            || (digits.contains(':')
                && digits.bytes().all(|byte| b"0123456789_:.".contains(&byte))
                && digits.matches('.').count() < 2));
    !is_numeric
        && !is_date(text)
        && text != "<<"
        && text != "="
        && plain(text).is_some_and(|value| value.is_string())
}

/// Whether its characters survive with no quotes.
pub(super) fn can_be_bare(text: &str, in_flow: bool) -> bool {
    let Some(first) = text.chars().next() else { return false };
    let opens = match first {
        '-' => text.len() > 1 && !text.starts_with("- ") && !text.starts_with("---"),
        _ => !" ?:,[]{}#&*!|>'\"%@`".contains(first) && !text.starts_with("..."),
    };
    opens
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.contains(|c: char| {
            needs_escape(c) || c == '\n' || c == '\t' || (in_flow && ",[]{}?".contains(c))
        })
}

/// The inside of double quotes, in the escapes that JSON has too.
pub(super) fn escape(text: &str, out: &mut String) {
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if needs_escape(c) => write!(out, "\\u{:04x}", u32::from(c)).unwrap_or_default(),
            _ => out.push(c),
        }
    }
}

pub(super) fn quoted(text: &str, prefers_single: bool) -> String {
    if prefers_single && !text.contains(|c: char| c == '\n' || needs_escape(c)) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let mut out = String::from('"');
    escape(text, &mut out);
    out + "\""
}
