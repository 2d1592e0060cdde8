//! Did-you-mean, and the line between a misspelt marker and another tool's.

use std::sync::LazyLock;

use crate::registry::{OTHER_GENERATORS, definitions};

/// The edits that turn one word into the other.
pub fn distance(a: &str, b: &str) -> usize {
    strsim::osa_distance(&a.to_ascii_lowercase(), &b.to_ascii_lowercase())
}

/// The nearest candidate that `limit` edits reach, and the first of equally near ones.
fn nearest<'a>(
    word: &str,
    limit: usize,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    // One edit adds one letter and removes one at most. That rules out most words at little cost.
    let letters = |word: &str| word.chars().fold(0_u32, |set, c| set | 1 << (u32::from(c) % 32));
    let own = letters(word);
    let may_be_near = |candidate: &&str| {
        candidate.len().abs_diff(word.len()) <= limit
            && (letters(candidate) ^ own).count_ones() as usize <= 2 * limit
    };
    let scored = candidates.into_iter().filter(may_be_near).map(|it| (distance(word, it), it));
    scored.filter(|(edits, _)| *edits <= limit).min_by_key(|(edits, _)| *edits).map(|(_, it)| it)
}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // The distance takes time by the square of the length, and nobody misspells so long a word.
    let limit = Some((word.len() / 3).max(1)).filter(|limit| *limit < 100)?;
    nearest(word, limit, candidates)
}

fn all_names() -> impl Iterator<Item = &'static str> {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
        let names = definitions().iter().flat_map(|it| [Some(it.name.to_owned()), it.items_name()]);
        names.flatten().collect()
    });
    NAMES.iter().map(String::as_str)
}

fn last_segment(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

/// The marker that `name` is most likely meant to be.
///
/// ```
/// assert_eq!(crdgen_markers::closest_marker("optinal").as_deref(), Some("optional"));
/// ```
pub fn closest_marker(name: &str) -> Option<String> {
    // The name may have swallowed the marker's first argument.
    let stems = [Some(name), name.rsplit_once(':').map(|(stem, _)| stem)].into_iter().flatten();
    let whole = |stem: &str| nearest(stem, 3.min(stem.len() / 3), all_names());
    // A right word under a wrong prefix, such as `kubebuilder:validation:default`.
    let by_last_word = |stem: &str| {
        let word = closest(last_segment(stem), all_names().map(last_segment))?;
        all_names().find(|name| last_segment(name) == word)
    };
    stems
        .clone()
        .find_map(whole)
        .or_else(|| stems.clone().find_map(by_last_word))
        .map(str::to_owned)
}

/// The name in a misspelt marker, and what is certain to be meant: the only name that differs
/// in just its last part, by two edits at most. `name` may end in the marker's first argument.
pub(crate) fn only_near_name(name: &str) -> Option<(&str, String)> {
    let prefix = |name: &str| name[..name.len() - last_segment(name).len()].to_owned();
    let stems = [Some(name), name.rsplit_once(':').map(|(stem, _)| stem)];
    let mut near = Vec::new();
    for stem in stems.into_iter().flatten() {
        let is_near = |known: &&str| {
            known.len().abs_diff(stem.len()) <= 2
                && prefix(known) == prefix(stem)
                && distance(known, stem) <= 2
        };
        near.extend(all_names().filter(is_near).map(|known| (stem, known.to_owned())));
    }
    near.pop().filter(|_| near.is_empty())
}

/// Whether a name that the registry lacks was still meant for it.
pub(crate) fn is_ours(name: &str) -> bool {
    let owned_by = |other: &&str| {
        name.strip_prefix(other).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
    };
    if OTHER_GENERATORS.iter().any(owned_by) {
        return false;
    }
    let namespace = name.split(':').next().unwrap_or(name);
    let is_near = |own: &str, edits| {
        namespace.len().abs_diff(own.len()) <= edits && distance(namespace, own) <= edits
    };
    if is_near("kubebuilder", 2) || (is_near("crdgen", 1) && namespace != name) {
        return true;
    }
    // Other tools share `k8s:` and the bare names, so only a near miss counts there.
    definitions().iter().any(|d| {
        let slack = if last_segment(d.name).len() > 8 { 2 } else { 1 };
        name.len().abs_diff(d.name.len()) <= slack && distance(name, d.name) <= slack
    })
}
