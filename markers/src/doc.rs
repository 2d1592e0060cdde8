//! Tells a comment's text from its markers, its separator and its code.

use pulldown_cmark::{Event, Parser, Tag};

use crate::marker::{parse, parse_standalone, split_name};
use crate::registry::lookup;

/// What one line of a comment is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LineKind {
    /// Prose.
    Text,
    /// Part of a code block, whatever it looks like.
    Code,
    /// A `+marker`, of any tool.
    Marker,
    /// `---`, which ends the description.
    Separator,
    /// `\---`, which stands for the dashes themselves.
    EscapedSeparator,
    /// A line that starts with the word `TODO`.
    Todo,
}

/// Classifies the lines of one comment, given without their `///`.
///
/// Code is looked for only in a comment where it would make a difference.
pub fn classify(lines: &[&str]) -> Vec<LineKind> {
    let mut kinds: Vec<LineKind> = lines.iter().map(|line| classify_line(line.trim())).collect();
    let may_open_code = |line: &&str| ["```", "~~~", "    ", "\t"].iter().any(|s| line.contains(s));
    let may_be_marker = |line: &&str| line.contains('+') || crate::near_miss(line).is_some();
    if lines.iter().any(may_open_code)
        && (kinds.iter().any(|kind| *kind != LineKind::Text) || lines.iter().any(may_be_marker))
    {
        mark_code(lines, &mut kinds);
    }
    kinds
}

fn classify_line(line: &str) -> LineKind {
    let is_todo = |rest: &str| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    if is_separator(line) || line.strip_prefix('+').is_some_and(|l| is_separator(l.trim_start())) {
        LineKind::Separator
    } else if line.strip_prefix('\\').is_some_and(is_separator) {
        LineKind::EscapedSeparator
    } else if is_marker(line) {
        LineKind::Marker
    } else if line.strip_prefix("TODO").is_some_and(is_todo) {
        LineKind::Todo
    } else {
        LineKind::Text
    }
}

fn is_separator(line: &str) -> bool {
    let rest = line.trim_start_matches('-');
    let dashes = line.len() - rest.len();
    // Neither `--- | ---` nor `--- -----`, which underline a table's head.
    let is_text = rest.starts_with([' ', '\t']) && !rest.chars().all(|c| "-|:+ \t".contains(c));
    (dashes >= 3 && rest.is_empty()) || (dashes == 3 && is_text)
}

/// Whether a line is a marker rather than a bullet or prose such as `+Inf means no limit`.
pub fn is_marker(line: &str) -> bool {
    let Some((name, rest)) = split_name(line) else { return false };
    let is_namespaced = name.trim_end_matches(':').contains(':');
    let is_lone_word = rest.is_empty()
        && !name.ends_with(['.', ':'])
        && (name.starts_with(char::is_lowercase) || crate::suggest::is_ours(name));
    is_namespaced || is_lone_word || rest.starts_with('=') || lookup(name).is_some()
}

fn mark_code(lines: &[&str], kinds: &mut [LineKind]) {
    let text = lines.join("\n");
    let mut starts = Vec::with_capacity(lines.len());
    let mut offset = 0;
    for line in lines {
        starts.push(offset);
        offset += line.len() + 1;
    }
    for (event, range) in Parser::new(&text).into_offset_iter() {
        if let Event::Start(Tag::CodeBlock(block)) = event {
            let first = starts.partition_point(|start| *start <= range.start) - 1;
            // A block inside a list may end in the indentation of the line after it.
            let end = text[..range.end].trim_end().len().max(range.start + 1);
            for index in first..starts.partition_point(|start| *start < end) {
                // gofmt and people indent markers, and controller-gen applies them all the same.
                let line = lines[index];
                let is_ours = || parse(line) != Ok(None) || parse_standalone(line) != Ok(None);
                if block.is_fenced() || kinds[index] != LineKind::Marker || !is_ours() {
                    kinds[index] = LineKind::Code;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::LineKind::*;
    use super::*;

    fn kinds(text: &str) -> Vec<LineKind> {
        classify(&text.lines().collect::<Vec<_>>())
    }

    #[test]
    fn separator_under_text_is_no_heading() {
        assert_eq!(
            kinds("a\n---\n------\n--- b\n+ ---"),
            [Text, Separator, Separator, Separator, Separator]
        );
    }

    #[test]
    fn other_dashes_are_text() {
        assert_eq!(kinds("--\n-----BEGIN X-----\n--- | ---\n---a\n+---+---+"), [Text; 5]);
    }

    #[test]
    fn separator_inside_a_fence_is_kept() {
        assert_eq!(kinds("~~~\n---\n+optional\n~~~\n---"), [Code, Code, Code, Code, Separator]);
    }

    #[test]
    fn indented_code_is_code() {
        assert_eq!(kinds("a\n\n    ---\n\n+optional"), [Text, Text, Code, Text, Marker]);
    }

    #[test]
    fn an_indented_marker_is_one_unless_it_is_another_tools() {
        assert_eq!(kinds("a\n\n\t+optional\n    +replicas=3"), [Text, Text, Marker, Code]);
    }

    #[test]
    fn plus_in_prose_is_no_marker() {
        assert_eq!(kinds("+ fast\n+1 is a step\n+Inf means none\n+Inf\n+Inf."), [Text; 5]);
        assert_eq!(kinds("+genclient\n+a:b c\n+featureGate=X\n+Optional"), [Marker; 4]);
    }
}
