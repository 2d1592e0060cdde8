//! Finds a string of the CRD in the source that it came from, where it may be escaped or folded.

use std::ops::Range;

use crdgen_base::Step;
use crdgen_base::diagnostic::Span;
use serde_json::Value;

use super::Origins;
use super::cursor::JsonCursor;
use super::json::text;

/// How far from a span a string is looked for, and round how many of the likeliest spans.
/// Without these, each finding would cost a search of whole files.
const NEAR_BYTES: usize = 32 << 10;
const NEAR_SPANS: usize = 12;
/// Among how many markers a changed rule is looked for, or many rules would take their square.
const MARKERS_OF_RULES: usize = 64;

/// The narrowest source of a value, or of a part of it if it is a string.
pub(super) fn best(
    origins: &dyn Origins,
    at: &JsonCursor<'_>,
    part: Option<Range<usize>>,
) -> Option<Span> {
    let path = at.path();
    let spans = origins.spans(&path);
    let text = at.text().trim_end();
    let part = part.unwrap_or(0..text.len());
    // A description often quotes the default.
    let is_default = path.last() == Some(&Step::Key("default"));
    let is_source = |found: &Span| !is_default || !is_in_prose(found);
    let within = |span: &Span| occurrences(span, text, &part).find(is_source);
    let near = |span: &Span| {
        let span = span.visible();
        let source = &span.file.text;
        let start = source.floor_char_boundary(span.range.start.saturating_sub(NEAR_BYTES));
        let whole =
            Span::new(&span.file, start..source.floor_char_boundary(span.range.end + NEAR_BYTES));
        let (above, below): (Vec<_>, Vec<_>) = occurrences(&whole, text, &part)
            .filter(is_source)
            .partition(|found| found.range.start < span.range.end);
        // Schema code may stand anywhere, but a short word below is likelier another field's.
        above.last().or(below.first().filter(|_| text.len() > 10)).cloned()
    };
    // A word such as `integer` comes from the field's type, and is another field's if it stands near.
    let is_of_type = matches!(path.last(), Some(Step::Key("type" | "format")))
        && path.contains(&Step::Key("openAPIV3Schema"));
    let searched = if origins.is_approximate() && !is_of_type { NEAR_SPANS } else { 0 };
    let exact = spans.iter().find_map(within);
    exact.or_else(|| spans.iter().take(searched).find_map(near)).or(spans.first().cloned())
}

fn is_in_prose(span: &Span) -> bool {
    let line = span.file.text[..span.range.start].rsplit('\n').next().unwrap_or_default();
    line.trim_start().starts_with("//") && !line.contains('+')
}

/// The likeliest source of a value. Of a schema's markers for rules, that is the one that spells this rule.
pub(super) fn of_change(origins: &dyn Origins, crd: &Value, path: &[Step<'_>]) -> Option<Span> {
    if path.last() != Some(&Step::Key("rule")) {
        return origins.first_span(path);
    }
    let rule = text(Step::follow(path, crd));
    let spans = origins.first_spans(path, MARKERS_OF_RULES);
    let spells_it = |span: &&Span| occurrences(span, rule, &(0..rule.len())).next().is_some();
    spans.iter().find(spells_it).or(spans.first()).cloned()
}

/// The place of `part` in each spelling of `text`.
fn occurrences<'a>(
    span: &'a Span,
    text: &'a str,
    part: &'a Range<usize>,
) -> impl Iterator<Item = Span> + 'a {
    let (source, first) = (span.text(), text.chars().next());
    let starts = source.char_indices().filter(move |(at, c)| {
        let is_opened = || {
            *at == 0
                || source[..*at]
                    .trim_end_matches([' ', '\t'])
                    .ends_with(['"', '\'', '`', '=', ';', ',', '{', '\n'])
        };
        first.is_some_and(|first| first == *c || *c == '\\') && is_opened()
    });
    starts.filter_map(move |(start, _)| {
        let offsets = [false, true]
            .into_iter()
            .find_map(|is_escaped| spell(&source[start..], text, is_escaped))?;
        let offset = |at: usize| start + offsets[at.min(text.len())];
        Some(span.part(offset(part.start)..offset(part.end)))
    })
}

/// If `source` starts with `text`, the offset in it of each byte of `text`, and of its end.
fn spell(source: &str, text: &str, is_escaped: bool) -> Option<Vec<usize>> {
    let (mut offsets, mut at) = (Vec::new(), 0);
    let mut after_space = false;
    for c in text.chars() {
        offsets.extend(std::iter::repeat_n(at, c.len_utf8()));
        let rest = &source[at..];
        if is_escaped && c.is_whitespace() {
            let mut next = rest.trim_start();
            while let Some(more) =
                ["\\n", "\\t", "\\\n"].iter().find_map(|escape| next.strip_prefix(escape))
            {
                next = more.trim_start();
            }
            if next.len() == rest.len() && !after_space {
                return None;
            }
            at += rest.len() - next.len();
        } else {
            let is_doubled = c == '\'' && rest.starts_with("''") && !text.contains("''");
            let escape = usize::from(is_escaped && (rest.starts_with('\\') || is_doubled));
            rest[escape..].strip_prefix(c)?;
            at += escape + c.len_utf8();
        }
        after_space = c.is_whitespace();
    }
    offsets.push(at);
    source[at..]
        .trim_start_matches([' ', '\t'])
        .chars()
        .next()
        .is_none_or(|next| "\"'`;,}\n\\#".contains(next))
        .then_some(offsets)
}
