//! Did-you-mean, and the line between a misspelt marker and another tool's.

use crate::registry::{OTHER_GENERATORS, definitions};

/// The edits that turn one word into the other.
pub fn distance(a: &str, b: &str) -> usize {
    strsim::osa_distance(&a.to_ascii_lowercase(), &b.to_ascii_lowercase())
}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // The distance takes time by the square of the length, and nobody misspells so long a word.
    let limit = Some((word.len() / 3).max(1)).filter(|limit| *limit < 100)?;
    let scored = candidates
        .into_iter()
        .filter(|c| c.len().abs_diff(word.len()) <= limit)
        .map(|c| (distance(word, c), c));
    scored.filter(|(d, _)| *d <= limit).min_by_key(|(d, _)| *d).map(|(_, c)| c)
}

fn all_names() -> impl Iterator<Item = String> {
    definitions().iter().flat_map(|d| [Some(d.name.to_owned()), d.items_name()]).flatten()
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
    let names: Vec<String> = all_names().collect();
    // The name may have swallowed the marker's first argument.
    let stems = [Some(name), name.rsplit_once(':').map(|(stem, _)| stem)];
    let whole = stems.iter().flatten().find_map(|stem| {
        let scored = names
            .iter()
            .filter(|n| n.len().abs_diff(stem.len()) <= 3)
            .map(|n| (distance(stem, n), n));
        scored.filter(|(d, _)| *d <= 3.min(stem.len() / 3)).min_by_key(|(d, _)| *d)
    });
    if let Some((_, found)) = whole {
        return Some(found.clone());
    }
    // A right word under a wrong prefix, such as `kubebuilder:validation:default`.
    stems.iter().flatten().find_map(|stem| {
        let word = closest(last_segment(stem), names.iter().map(|n| last_segment(n)))?;
        names.iter().find(|n| last_segment(n) == word).cloned()
    })
}

/// The name in a misspelt marker, and what is certain to be meant: the only name that differs
/// in just its last part, by two edits at most. `name` may end in the marker's first argument.
pub(crate) fn only_near_name(name: &str) -> Option<(&str, String)> {
    let prefix = |name: &str| name[..name.len() - last_segment(name).len()].to_owned();
    let stems = [Some(name), name.rsplit_once(':').map(|(stem, _)| stem)];
    let mut near = Vec::new();
    for stem in stems.into_iter().flatten() {
        let is_near = |known: &String| {
            known.len().abs_diff(stem.len()) <= 2
                && prefix(known) == prefix(stem)
                && distance(known, stem) <= 2
        };
        near.extend(all_names().filter(is_near).map(|known| (stem, known)));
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
