//! The forms that Kubernetes demands of names and labels, as apimachinery's `validation` package has them.

use std::borrow::Cow;

/// Letters and digits at both ends, and `inner` too between them.
fn is_word(text: &str, inner: &str, is_end: fn(char) -> bool) -> bool {
    text.starts_with(is_end)
        && text.ends_with(is_end)
        && text.chars().all(|c| is_end(c) || inner.contains(c))
}

fn is_lower(c: char) -> bool {
    c.is_ascii_lowercase() || c.is_ascii_digit()
}

pub fn is_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(|label| is_word(label, "-", is_lower))
}

/// RFC 1123's label, which may start with a digit.
pub fn is_dns_label(text: &str) -> bool {
    text.len() <= 63 && is_word(text, "-", is_lower)
}

/// The name by which the server judges a `generateName`: a last `-` and the byte before it count as a letter.
pub fn name_from_prefix(prefix: &str) -> Cow<'_, str> {
    let stem = prefix.strip_suffix('-').and_then(|rest| rest.get(..rest.len().checked_sub(1)?));
    stem.map_or(prefix.into(), |stem| format!("{stem}a").into())
}

/// RFC 1035's label, which starts with a letter.
pub fn is_label(text: &str) -> bool {
    is_dns_label(text) && text.starts_with(|c: char| c.is_ascii_lowercase())
}

/// The part of a label's key after its prefix.
fn is_short_name(text: &str) -> bool {
    text.len() <= 63 && is_word(text, "-_.", |c| c.is_ascii_alphanumeric())
}

pub fn is_label_value(text: &str) -> bool {
    text.is_empty() || is_short_name(text)
}

pub fn is_qualified_name(key: &str) -> bool {
    key.split_once('/')
        .map_or(is_short_name(key), |(prefix, name)| is_subdomain(prefix) && is_short_name(name))
}

pub const LABEL_HELP: &str =
    "use at most 63 letters, digits and inner `-`, `_` or `.`; a key may start with `example.com/`";

/// The words of a name in any case, such as `HTTP` and `Route` of `HTTPRoute`.
pub fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()) {
        let (bytes, mut start) = (part.as_bytes(), 0);
        for at in 1..bytes.len() {
            let is_lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
            // The `s` of `podIPs` starts no word.
            let is_plural = bytes.get(at + 1) == Some(&b's') && !is_lower(at + 2);
            let ends_acronym = is_lower(at + 1) && !is_plural;
            if bytes[at].is_ascii_uppercase()
                && (!bytes[at - 1].is_ascii_uppercase() || ends_acronym)
            {
                words.push(&part[start..at]);
                start = at;
            }
        }
        words.push(&part[start..]);
    }
    words
}

/// The name of a version in Kubernetes' form: `v1`, `v2beta1` and the like.
///
/// They sort by age, so `v1` comes before `v2alpha1`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct VersionName {
    major: u64,
    stage: Stage,
    minor: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Alpha,
    Beta,
    Stable,
}

impl VersionName {
    pub fn parse(name: &str) -> Option<Self> {
        let number = |text: &str| text.parse().ok().filter(|_| !text.starts_with('+'));
        let numbers = name.strip_prefix('v')?;
        for (stage, word) in [(Stage::Alpha, "alpha"), (Stage::Beta, "beta")] {
            if let Some((major, minor)) = numbers.split_once(word) {
                return Some(Self { major: number(major)?, stage, minor: number(minor)? });
            }
        }
        Some(Self { major: number(numbers)?, stage: Stage::Stable, minor: 0 })
    }

    /// Also takes `v1alpha`, which people write though Kubernetes gives it no rank.
    pub fn parse_loosely(name: &str) -> Option<Self> {
        let lacks_minor = name.ends_with("alpha") || name.ends_with("beta");
        if lacks_minor { Self::parse(&format!("{name}0")) } else { Self::parse(name) }
    }
}

/// Sorts versions as Kubernetes prefers them: `v2`, `v1`, `v2beta1`, `v1alpha2`, and then all others.
pub fn version_priority(name: &str) -> impl Ord + use<> {
    std::cmp::Reverse(VersionName::parse(name).map(|it| (it.stage, it.major, it.minor)))
}

/// For paths such as `spec.ports[*].name`. The empty one is the whole object.
pub fn is_at_or_below(field: &str, ancestor: &str) -> bool {
    let rest = field.strip_prefix(ancestor);
    ancestor.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// Whether a text has a word, and not only longer names that it is a part of.
pub fn has_word(text: &str, word: &str) -> bool {
    let is_part_of_name = |c: char| c.is_alphanumeric() || c == '_';
    text.contains(word)
        && text.match_indices(word).any(|(at, _)| {
            !text[..at].ends_with(is_part_of_name)
                && !text[at + word.len()..].starts_with(is_part_of_name)
        })
}
