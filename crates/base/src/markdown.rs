//! Users' text as Markdown that shows just that text: on GitHub, in MkDocs and as MDX.

use std::ops::Range;

use crate::diagnostic::{printable, printable_lines};

/// Plain text on one line.
pub fn escape(text: &str) -> String {
    escape_part(text, 0..text.len())
}

/// It escapes no more than it must, for a backslash in a bare URL would become a part of it.
pub fn escape_part(whole: &str, part: Range<usize>) -> String {
    let mut out = String::new();
    for (at, c) in whole[part.clone()].char_indices().map(|(at, c)| (part.start + at, c)) {
        let (before, after) = (&whole[..at], &whole[at + c.len_utf8()..]);
        let is_in_word =
            before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        match c {
            '_' if is_in_word => out.push(c),
            '#' if before.ends_with(|c: char| !c.is_whitespace()) && at > part.start => out.push(c),
            '&' if !after
                .trim_start_matches(|c: char| c.is_alphanumeric() || c == '#')
                .starts_with(';') =>
            {
                out.push(c)
            }
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '{' => out.extend(['\\', c]),
            // MkDocs would show a backslash before these.
            '~' => out.push_str("&#126;"),
            '$' => out.push_str("&#36;"),
            _ if c.is_control() => out.push(' '),
            _ => out.push(c),
        }
    }
    out
}

fn ticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

fn on_one_line(text: &str) -> String {
    printable(&Vec::from_iter(text.lines().map(str::trim)).join(" ").replace('\r', " "))
}

/// A code span for a table's cell.
pub fn code(text: &str) -> String {
    let text = on_one_line(text);
    // Renderers disagree on whether `\\|` ends a cell.
    if text.contains("\\|") || text.is_empty() {
        return format!("<code>{}</code>", escape(&text).replace("\\|", "&#124;"));
    }
    span(&text.replace('|', "\\|"))
}

pub fn fenced(language: &str, text: &str) -> String {
    let ticks = ticks(text, 3);
    format!("{ticks}{language}\n{}\n{ticks}\n", printable_lines(text.trim_end()))
}

/// A message whose values stand in code spans, as [`span`] writes them, for a table's cell.
pub fn message(text: &str) -> String {
    let (mut out, mut rest) = (String::new(), text);
    while let Some(start) = rest.find('`') {
        let inner = rest[start..].trim_start_matches('`');
        let fence = &rest[start..rest.len() - inner.len()];
        let Some((value, after)) = inner.split_once(fence) else { break };
        out += &escape(&rest[..start]);
        out += &code(value);
        rest = after;
    }
    out + &escape(rest)
}

/// A value in backticks, with as many of them as it needs to stay one code span.
pub fn span(value: &str) -> String {
    let (ticks, padding) =
        (ticks(value, 1), if value.contains('`') || value.is_empty() { " " } else { "" });
    format!("{ticks}{padding}{value}{padding}{ticks}")
}
