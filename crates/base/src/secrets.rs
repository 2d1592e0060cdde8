//! Finds the values of Secrets in manifests, so that no report prints one.
//!
//! It goes by lines, for the text that a report quotes may be text that does not parse. In doubt
//! it hides a line.

use std::borrow::Cow;
use std::ops::Range;

/// What stands for a hidden line.
pub const HIDDEN: &str = "(a line of a Secret)";

/// kubectl's record of the last apply repeats the whole Secret.
const VALUE_KEYS: [&str; 3] =
    ["data", "stringData", "kubectl.kubernetes.io/last-applied-configuration"];
const OTHER_KEYS: [&str; 5] = ["apiVersion", "kind", "metadata", "type", "immutable"];

/// The bytes of the lines that may hold a Secret's value, in order.
pub fn secret_lines(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    // Most CRDs speak of Secrets, and have none.
    let follows_kind =
        |at| text[..at].trim_end_matches(['"', '\'', ' ', '\t', ':']).ends_with("kind");
    if !memchr::memmem::find_iter(text.as_bytes(), "Secret").any(follows_kind) {
        return found;
    }
    let mut document = Document::default();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if crate::documents::is_separator(line) || line.starts_with("```") {
            found.extend(std::mem::take(&mut document).finish());
        }
        document.add(line, start..start + line.len());
        start += line.len();
    }
    found.extend(document.finish());
    found
}

/// A text with each such line replaced.
pub fn hide(text: &str) -> Cow<'_, str> {
    let lines = secret_lines(text);
    if lines.is_empty() {
        return text.into();
    }
    let (mut shown, mut end) = (String::new(), 0);
    for line in lines {
        shown.extend([&text[end..line.start], HIDDEN, "\n"]);
        end = line.end;
    }
    (shown + &text[end..]).into()
}

#[derive(Default)]
struct Document {
    has_secret: bool,
    /// The indent of the key whose values the last line was among.
    values_indent: Option<usize>,
    lines: Vec<Range<usize>>,
}

impl Document {
    fn add(&mut self, line: &str, range: Range<usize>) {
        let code = line.trim_start_matches([' ', '\t', '-']);
        let indent = line.len() - code.len();
        let mut kinds = values_of(line, "kind")
            .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next());
        self.has_secret |= kinds.any(|kind| kind == "Secret" || kind == "SecretList");

        let starts_other_key = || {
            let key = code.split(':').next().unwrap_or_default().trim_matches(['"', '\'']);
            OTHER_KEYS.contains(&key)
        };
        if self.values_indent.is_some_and(|of_key| indent <= of_key && starts_other_key()) {
            self.values_indent = None;
        }
        if self.values_indent.is_none()
            && VALUE_KEYS.iter().any(|key| values_of(line, key).next().is_some())
        {
            self.values_indent = Some(indent);
        }
        if self.values_indent.is_some() {
            self.lines.push(range);
        }
    }

    fn finish(self) -> Vec<Range<usize>> {
        if self.has_secret { self.lines } else { Vec::new() }
    }
}

/// What follows each `key:` on a line of YAML or JSON, without its opening quote.
fn values_of<'a>(line: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    const AROUND: [char; 4] = ['"', '\'', ' ', '\t'];
    line.match_indices(key).filter_map(move |(at, _)| {
        let is_whole_word = !line[..at].ends_with(char::is_alphanumeric);
        let value = line[at + key.len()..].trim_start_matches(AROUND).strip_prefix(':')?;
        is_whole_word.then(|| value.trim_start_matches(AROUND))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_values_of_a_secret_are_hidden() {
        let text = "data:\n  a: b\nkind: Secret\nmetadata: {name: x}\n---\nkind: SecretStore\ndata:\n  c: d\n";
        let shown = "HIDDEN\nHIDDEN\nkind: Secret\nmetadata: {name: x}\n---\nkind: SecretStore\ndata:\n  c: d\n";
        assert_eq!(hide(text), shown.replace("HIDDEN", HIDDEN));
    }

    #[test]
    fn a_value_is_hidden_in_json_and_under_a_wrong_indent() {
        assert!(!hide(r#"{"kind":"Secret","stringData":{"a":"word"}}"#).contains("word"));
        assert!(!hide("kind: Secret\nstringData:\n  a: |\nword\n").contains("word"));
    }
}
