//! Markers that rustfmt's `wrap_comments` or `clippy --fix` has moved or cut, and that would pass as prose.

use crate::marker::{parse, parse_standalone, split_name};
use crate::near_miss::is_valid;

/// rustfmt wraps at 80 columns unless told otherwise, and the indent and the slashes count.
const SHORTEST_WRAPPED: usize = 60;
/// With no space to break at, rustfmt breaks after one of these.
const BREAKS_AFTER: [char; 12] = [',', ';', ':', '.', '/', '*', '&', '%', '#', '@', '!', '?'];

/// The offset of a marker that stands after other text on its line. One in backticks is prose.
///
/// ```
/// assert_eq!(crdgen_markers::buried_marker("Its name. +optional"), Some(10));
/// assert_eq!(crdgen_markers::buried_marker("It is not `+optional`."), None);
/// ```
pub fn buried_marker(line: &str) -> Option<usize> {
    let mut is_in_backticks = false;
    for (at, sign) in line.match_indices(['`', '+']) {
        let before = &line[..at];
        let follows_text = before.ends_with(char::is_whitespace) && !before.trim().is_empty();
        if sign == "`" {
            is_in_backticks = !is_in_backticks;
        } else if follows_text && !is_in_backticks && starts_with_marker(&line[at..]) {
            return Some(at);
        }
    }
    None
}

fn starts_with_marker(text: &str) -> bool {
    // clippy puts backticks around a name such as `listMapKey=a_b`, but leaves the plus outside.
    let text = text.replacen("+`", "+", 1);
    let Some((name, rest)) = split_name(&text) else { return false };
    let is_ours = parse(&text) != Ok(None) || parse_standalone(&text) != Ok(None);
    if rest.starts_with('=') {
        return is_ours;
    }
    // A sentence may well speak of `+optional`. rustfmt leaves it last, or before the next marker.
    let is_last = rest.trim().is_empty() || rest.trim_start().starts_with('+');
    is_valid(&format!("+{name}")) && (is_last || name.contains(':'))
}

/// Whether a marker seems to go on in the prose of the next line, which is empty if there is none.
pub fn is_cut(marker: &str, next: &str) -> bool {
    let (marker, next) = (marker.trim(), next.trim());
    if marker.ends_with(',') || next.starts_with([',', ';']) {
        return true;
    }
    let is_closed = marker.ends_with(['"', '`', '}', ']']);
    let last_value = marker.rsplit(['=', '"', '`']).next().unwrap_or_default();
    // Most of these signs also end a whole value, as in `verbs=*` and in a pattern.
    let may_be_whole = marker.ends_with("=*") || (starts_sentence(next) && !marker.ends_with(';'));
    let is_open = (marker.ends_with(BREAKS_AFTER) && !may_be_whole)
        || (!is_closed && last_value.contains(' '));
    is_open && marker.len() >= SHORTEST_WRAPPED && !next.is_empty()
}

fn starts_sentence(line: &str) -> bool {
    let Some((word, _)) = line.split_once(' ') else { return false };
    word.starts_with(char::is_uppercase) && word.chars().all(char::is_alphabetic)
}

/// Whether the `---` of the next line has been pulled up onto the end of wrapped prose.
pub fn has_buried_separator(previous: &str, line: &str) -> bool {
    previous.trim().len() >= SHORTEST_WRAPPED && line.trim_end().ends_with(" ---")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_that_rustfmt_and_clippy_moved_are_found() {
        for line in [
            "application owns. +kubebuilder:validation:MaxLength=63",
            "application owns. +optional",
            "owns. +optional +listType=set",
            "owns. +kubebuilder:subresource:status More prose.",
            "owns. +`listMapKey=container_port`",
            "namespace=ops +kubebuilder:rbac:groups=core,resources=pods,verbs=get",
            "> +kubebuilder:validation:Minimum=1",
        ] {
            assert_eq!(buried_marker(line), line.find('+'), "{line}");
        }
    }

    #[test]
    fn prose_about_markers_is_left_alone() {
        for line in [
            "This has no `+kubebuilder:validation:MaxLength=8` on purpose.",
            "Write `// +optional` above it.",
            "Use +optional for such a field.",
            "Add a +kubebuilder:rbac marker.",
            "a + b, or x +y=3",
            "  +optional",
            "Made by +genclient",
        ] {
            assert_eq!(buried_marker(line), None, "{line}");
        }
    }

    #[test]
    fn only_a_line_that_rustfmt_could_have_broken_counts_as_cut() {
        let long = format!("+kubebuilder:default=registry.example.com/{}/", "a".repeat(30));
        assert!(is_cut(&long, "b:v1"));
        assert!(!is_cut(&long, ""));
        assert!(!is_cut(&long, "The image to pull."));
        let rule = "+kubebuilder:rbac:groups=example.com,resources=things/status,verbs=*";
        assert!(!is_cut(rule, "for the status"));
        assert!(!is_cut("+kubebuilder:default=/", "The path."));
        assert!(is_cut("+kubebuilder:rbac:verbs=get,", ""));
        assert!(is_cut("+kubebuilder:printcolumn:name=\"A\"", ",priority=1"));
    }
}
