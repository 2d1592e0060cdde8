//! Tells which item of a list each item of its new value is.

use std::collections::{HashMap, VecDeque};

use super::data::Data;

/// Above this many pairs of unmatched items, likeness is not looked for.
const MOST_COMPARED: usize = 40_000;

struct Pairing<'a> {
    old: &'a [Data],
    new: &'a [Data],
    from: Vec<Option<usize>>,
    taken: Vec<bool>,
}

/// For each new item, the old one that it is.
pub(super) fn pair(old: &[Data], new: &[Data], keys: &[String]) -> Vec<Option<usize>> {
    let mut pairing =
        Pairing { old, new, from: vec![None; new.len()], taken: vec![false; old.len()] };
    // Equal ends first, so that of two equal items the right one is kept.
    let shared = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let ending = old[shared..]
        .iter()
        .rev()
        .zip(new[shared..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    (0..shared).for_each(|index| pairing.join(index, index));
    (1..=ending).for_each(|back| pairing.join(old.len() - back, new.len() - back));
    pairing.by(|item| Some(item.fingerprint()));
    pairing.by(|item| identity(item, keys));
    pairing.by_likeness(keys);
    pairing.by_position(keys);
    pairing.from
}

/// The given keys that the item has, or else its name.
fn identity(item: &Data, keys: &[String]) -> Option<String> {
    let part = |key: &str| Some(format!("{key}={};", item.get(key)?.fingerprint()));
    let given: String = keys.iter().filter_map(|key| part(key)).collect();
    if given.is_empty() { part("name") } else { Some(given) }
}

impl Pairing<'_> {
    fn join(&mut self, old: usize, new: usize) {
        (self.from[new], self.taken[old]) = (Some(old), true);
    }

    fn free(&self) -> (Vec<usize>, Vec<usize>) {
        (
            (0..self.old.len()).filter(|index| !self.taken[*index]).collect(),
            (0..self.new.len()).filter(|index| self.from[*index].is_none()).collect(),
        )
    }

    fn by(&mut self, mark: impl Fn(&Data) -> Option<String>) {
        let (old, new) = self.free();
        let mut waiting: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (mark, index) in
            old.into_iter().filter_map(|index| Some((mark(&self.old[index])?, index)))
        {
            waiting.entry(mark).or_default().push_back(index);
        }
        for index in new {
            if let Some(found) =
                mark(&self.new[index]).and_then(|mark| waiting.get_mut(&mark)?.pop_front())
            {
                self.join(found, index);
            }
        }
    }

    /// Items with no identity go by their equal fields. One whose identity alone changed was renamed.
    fn by_likeness(&mut self, keys: &[String]) {
        let (old, new) = self.free();
        if old.len() * new.len() > MOST_COMPARED {
            return;
        }
        let mut likenesses = Vec::new();
        for (&from, &to) in old.iter().flat_map(|from| new.iter().map(move |to| (from, to))) {
            let (a, b) = (&self.old[from], &self.new[to]);
            let equal = a.entries().iter().filter(|(key, value)| b.get(key) == Some(value)).count();
            let has_identities = identity(a, keys).is_some() && identity(b, keys).is_some();
            let is_renamed = equal + 1 == a.entries().len() && equal + 1 == b.entries().len();
            if equal > 0 && (!has_identities || is_renamed) {
                likenesses.push((std::cmp::Reverse(equal), from.abs_diff(to), from, to));
            }
        }
        likenesses.sort_unstable();
        for (.., from, to) in likenesses {
            if !self.taken[from] && self.from[to].is_none() {
                self.join(from, to);
            }
        }
    }

    /// What is left was changed in place, if it follows the same neighbour and has no identity.
    fn by_position(&mut self, keys: &[String]) {
        let mut expected = 0;
        for index in 0..self.new.len() {
            let is_anonymous = |item: &Data| identity(item, keys).is_none();
            if self.from[index].is_none()
                && self.taken.get(expected) == Some(&false)
                && is_anonymous(&self.old[expected])
                && is_anonymous(&self.new[index])
            {
                self.join(expected, index);
            }
            expected = self.from[index].map_or(expected, |from| from + 1);
        }
    }
}
