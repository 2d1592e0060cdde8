//! Lines that are almost markers, and that would otherwise pass as prose or as another tool's.

use std::sync::LazyLock;

use crate::definition::{Definition, Shape, VALIDATION};
use crate::marker::{parse, parse_standalone, split_name};
use crate::registry::{definitions, lookup};

/// What people put before a marker by mistake: a second plus or slash, a space, a pasted oddity.
fn is_stray(c: char) -> bool {
    c.is_whitespace() || "+＋/:.,;\u{200b}\u{feff}".contains(c)
}

/// The marker that a line is almost, with its `+`. A line that is one, or that is prose, gives `None`.
///
/// ```
/// assert_eq!(crdgen_markers::near_miss("+optional.").as_deref(), Some("+optional"));
/// assert_eq!(crdgen_markers::near_miss("+ optional extras cost more"), None);
/// ```
pub fn near_miss(line: &str) -> Option<String> {
    let line = line.trim();
    // `clippy --fix` puts backticks around what looks like code, and leaves the plus outside.
    if line.starts_with("+`") {
        return Some(line.replacen('`', "", 2))
            .filter(|meant| parse(meant) != Ok(None) || parse_standalone(meant) != Ok(None));
    }
    let body = line.trim_start_matches(is_stray);
    let has_plus = line[..line.len() - body.len()].contains(['+', '＋']);
    if !has_plus {
        return lacks_only_plus(body).then(|| format!("+{body}"));
    }
    // The parser has its own words for these, right or wrong.
    let is_known = split_name(line).is_some_and(|(name, _)| lookup(name).is_some());
    if is_known && !line.contains("ref(") {
        return None;
    }
    if crate::is_marker(line) && (parse(line) != Ok(None) || parse_standalone(line) != Ok(None)) {
        return None;
    }
    let (head, value) = match body.split_once('=') {
        Some((head, value)) => (head, format!("={value}")),
        None => (body, String::new()),
    };
    let is_bullet = line.starts_with("+ ");
    let meant = match respell(head, !value.is_empty()) {
        Some(name) => format!("+{name}{value}"),
        None => with_equals_sign(body)?,
    };
    // A bullet that starts a sentence is prose, unless it is a whole marker to the letter.
    let is_prose = is_bullet && !meant.contains(':') && (meant[1..] != *body || !is_valid(&meant));
    (meant != line && !is_prose).then_some(meant)
}

pub(crate) fn is_valid(marker: &str) -> bool {
    matches!(parse(marker), Ok(Some(_))) || matches!(parse_standalone(marker), Ok(Some(_)))
}

/// Plain words such as `optional` and `default=3` may be prose.
fn lacks_only_plus(body: &str) -> bool {
    let starts = [
        "kubebuilder:",
        "k8s:",
        "crdgen:",
        "listType=",
        "listMapKey=",
        "mapType=",
        "structType=",
        "groupName=",
        "versionName=",
    ];
    starts.iter().any(|start| body.starts_with(start)) && is_valid(&format!("+{body}"))
}

/// Letters and digits, in lower case.
fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
}

/// A way to start a marker: its name, perhaps for a list's items or with a first argument.
struct Head {
    name: String,
    letters: String,
    needs_value: bool,
}

fn heads(definition: &Definition) -> impl Iterator<Item = Head> {
    let mut names = vec![definition.name.to_owned()];
    names.extend(definition.items_name());
    if let Shape::Named(arguments) = definition.shape {
        let stems = names.clone();
        names.extend(stems.iter().flat_map(|stem| {
            arguments.iter().map(move |argument| format!("{stem}:{}", argument.name))
        }));
    }
    let needs_value = matches!(definition.shape, Shape::Value(_));
    names.into_iter().map(move |name| Head { letters: letters(&name), name, needs_value })
}

/// The right spelling of `written`, if they differ only in punctuation, case or a lost prefix.
fn respell(written: &str, has_value: bool) -> Option<&'static str> {
    static HEADS: LazyLock<Vec<Head>> =
        LazyLock::new(|| definitions().iter().flat_map(heads).collect());

    let written_letters = letters(written);
    let is_meant = |head: &&Head| {
        // Other tools have bare words too, so a name that lost its prefix must be exact.
        let prefix = head.name.strip_suffix(written);
        let has_lost_prefix =
            prefix == Some(VALIDATION) || (prefix == Some("kubebuilder:") && written.contains(':'));
        (has_value || !head.needs_value) && (head.letters == written_letters || has_lost_prefix)
    };
    HEADS.iter().find(is_meant).map(|head| head.name.as_str())
}

/// `+listType:map`.
fn with_equals_sign(body: &str) -> Option<String> {
    let (name, value) = body.split_once(':')?;
    Some(format!("+{name}={}", value.trim_start())).filter(|marker| is_valid(marker))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_get_their_fix() {
        for (line, meant) in [
            ("+optional.", "+optional"),
            ("+Optional.", "+optional"),
            ("+`listMapKey=a_b`", "+listMapKey=a_b"),
            ("+`kubebuilder:default=\"a_b`\"", "+kubebuilder:default=\"a_b\""),
            ("++optional", "+optional"),
            ("// +required", "+required"),
            ("＋nullable", "+nullable"),
            ("+ listType=map", "+listType=map"),
            ("+listType:map", "+listType=map"),
            ("+ kubebuilder:validation:MaxLength=3", "+kubebuilder:validation:MaxLength=3"),
            ("+kubebuilder: validation:MaxLength=3", "+kubebuilder:validation:MaxLength=3"),
            ("+validation:MaxLength=3", "+kubebuilder:validation:MaxLength=3"),
            ("+MaxLength=3", "+kubebuilder:validation:MaxLength=3"),
            ("kubebuilder:resource:scope=Cluster", "+kubebuilder:resource:scope=Cluster"),
            ("+ kubebuilder:rbac:urls=/a,verbs=get", "+kubebuilder:rbac:urls=/a,verbs=get"),
        ] {
            assert_eq!(near_miss(line).as_deref(), Some(meant), "{line}");
        }
    }

    #[test]
    fn a_slip_that_the_parser_refuses_gets_its_fix_there() {
        let line = "+kubebuilder.validation.MaxLength=3";
        assert_eq!(near_miss(line), None);
        assert!(parse(line).unwrap_err().help.contains("kubebuilder:validation:MaxLength"));
    }

    #[test]
    fn prose_and_other_tools_are_left_alone() {
        for line in [
            "+optional",
            "+genclient",
            "+enum",
            "+default=ref(Thing)",
            "+k8s:openapi-gen=true",
            "+ fast",
            "+ Optional.",
            "+ default",
            "+ default: 3",
            "+Inf.",
            "+1 is a step",
            "optional",
            "default=3",
            "`+optional`",
            "kubebuilder: a framework",
            "+patchStrategy=merge",
        ] {
            assert_eq!(near_miss(line), None, "{line}");
        }
    }
}
