//! How people show that a text is not all there, and what is wrong with it even so.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::documents::Setting;

const DOTS: [&str; 2] = ["...", "…"];

/// Whether text has a gap that a tool or a reader is to fill.
pub(super) fn has_placeholder(text: &str, setting: Setting) -> bool {
    let is_bracketed = || text.split_once('<').is_some_and(|(_, rest)| rest.contains('>'));
    let starts_variable =
        |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '(');
    text.contains("{{")
        || text.contains("${")
        || (setting == Setting::Markdown
            && (is_bracketed()
                || text.contains('`')
                || text.split('$').skip(1).any(starts_variable)))
}

/// A line's YAML, and its comment.
fn split_comment(line: &str) -> (&str, &str) {
    let line = line.trim();
    let parts = line.strip_prefix('#').map(|comment| ("", comment)).or(line.split_once(" #"));
    parts.unwrap_or((line, ""))
}

fn is_ellipsis(word: &str) -> bool {
    DOTS.contains(&word.trim().trim_matches(['[', ']', '{', '}', '(', ')', '<', '>']))
}

/// Whether an example says that it leaves something out.
pub(super) fn has_ellipsis(text: &str) -> bool {
    text.lines().map(split_comment).any(|(yaml, comment)| {
        let comment = comment.trim_matches([' ', '#', '[', ']', '(', ')', '<', '>']);
        // Beside a value, a comment such as `a, b, ...` is about that value.
        let has_no_value = yaml.is_empty() || yaml.trim_end().ends_with([':', '-']);
        let has_dots = DOTS.iter().any(|dots| comment.starts_with(dots) || comment.ends_with(dots))
            || comment.contains("omitted");
        yaml.split_whitespace().next_back().is_some_and(is_ellipsis)
            || is_ellipsis(comment)
            || (has_no_value && has_dots)
    })
}

/// With spaces in the place of what is no YAML: a line that is just an ellipsis, and VitePress's
/// mark at the end of one.
pub(super) fn without_elided_lines(text: &str) -> String {
    let blanked = |line: &str| {
        let content = line.trim_end_matches('\n');
        let is_elided = is_ellipsis(split_comment(line).0);
        let start = if is_elided { 0 } else { content.find("// [!code").unwrap_or(content.len()) };
        [&line[..start], &" ".repeat(content.len() - start), &line[content.len()..]].concat()
    };
    text.split_inclusive('\n').map(blanked).collect()
}

pub(super) fn with_hint(finding: Diagnostic) -> Diagnostic {
    let is_missing = finding.is_error() && finding.message().ends_with("is required");
    if is_missing {
        finding.with_note("if this is an excerpt, say so with a line `# ...`")
    } else {
        finding
    }
}

/// Whether a finding holds whatever an excerpt leaves out.
pub(super) fn is_fault_of_excerpt(finding: &Diagnostic) -> bool {
    let is_gap = finding.span().is_some_and(|span| has_ellipsis(span.text()));
    matches!(finding.code(), Code::UnknownField | Code::UnknownKind) && !is_gap
}

/// Whether a finding holds whatever a patch is merged into.
pub(super) fn is_fault_of_patch(finding: &Diagnostic) -> bool {
    const OF_ONE_VALUE: [&str; 8] =
        ["enum", "format", "maximum", "maxLength", "minimum", "minLength", "pattern", "type"];
    // As `$patch: delete` is.
    let is_directive =
        finding.field().is_some_and(|field| field.starts_with('$') || field.contains(".$"));
    let keyword = finding.crd_path().and_then(|path| path.rsplit('.').next()).unwrap_or_default();
    match finding.code() {
        Code::InvalidValue => {
            OF_ONE_VALUE.contains(&keyword) && !finding.message().contains("$patch")
        }
        Code::UnknownField | Code::UnknownKind | Code::DuplicateField => !is_directive,
        _ => false,
    }
}
