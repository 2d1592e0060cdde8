//! Brings a subtree to a new value by the fewest changes, so that its comments stay.

use super::data::Data;
use super::fault::Fault;
use super::lines::Lines;
use super::pairing::pair;
use super::tree::{Id, Kind, ROOT, Tree};

impl Tree {
    /// With `known`, which is what a Rust type saw of the node, only the difference from
    /// that to `wanted` is applied. Without it, the node ends up equal to `wanted`.
    pub fn merge(
        &mut self,
        id: Id,
        known: Option<&Data>,
        wanted: &Data,
        keys: &[String],
    ) -> Result<(), Fault> {
        let target = self.resolve(id);
        let is_alike = |data: &Data| {
            matches!(
                (&self[target].kind, data.untagged()),
                (Kind::Map(_), Data::Map(_)) | (Kind::List(_), Data::List(_))
            )
        };
        let (descends, known) = (is_alike(wanted), known.filter(|known| is_alike(known)));
        if (!descends || target != id) && self.data(id)? == *wanted {
            return Ok(());
        }
        if !descends {
            self.replace(id, wanted);
            return Ok(());
        }
        self.unshare(id)?;
        match wanted.untagged() {
            Data::List(items) => self.merge_list(id, known, items, keys),
            _ => self.merge_map(id, known, wanted, keys),
        }
    }

    fn merge_map(
        &mut self,
        map: Id,
        known: Option<&Data>,
        wanted: &Data,
        keys: &[String],
    ) -> Result<(), Fault> {
        let (known, by_key) = (known.map(Data::by_key), wanted.by_key());
        let known_at = |key: &str| known.as_ref().and_then(|known| known.get(key).copied());
        // In the text's order, so that an anchor is settled before its aliases are looked at.
        let present: Vec<String> =
            self.members(map).into_iter().map(|member| self.key_of(member).to_owned()).collect();
        for key in &present {
            let (Some(child), Some(&value)) = (self.child(map, key), by_key.get(key.as_str()))
            else {
                if known.is_none() || known_at(key).is_some() {
                    self.remove_field(map, key)?;
                }
                continue;
            };
            let is_merged = self[child].parent() != map;
            if known_at(key) != Some(value) && !(is_merged && self.data(child)? == *value) {
                let child = self.adopt(map, child)?;
                self.merge(child, known_at(key), value, keys)?;
            }
        }
        // A new key follows the one that it follows in `wanted`.
        let is_first = |tree: &Self| {
            tree[map].place.is_some_and(|place| map != ROOT && tree.text.starts_line(place.body()))
        };
        let mut next = (present.len() > 1 && present.is_sorted() && is_first(self)).then_some(0);
        for (key, value) in wanted.entries() {
            if self.child(map, key).is_some() {
                next = self.position(map, key).map(|index| index + 1);
            } else if known_at(key) != Some(value) {
                // kubectl lets a merge override the keys above it.
                let index =
                    next.filter(|_| !self.has_merge_key(map)).unwrap_or(self[map].children().len());
                self.insert(map, index, Some(key), value);
                next = Some(index + 1);
            }
        }
        Ok(())
    }

    fn merge_list(
        &mut self,
        list: Id,
        known: Option<&Data>,
        wanted: &[Data],
        keys: &[String],
    ) -> Result<(), Fault> {
        let old = self[list].children().to_vec();
        let actual: Vec<Data> =
            old.iter().map(|item| self.data(*item)).collect::<Result<_, _>>()?;
        let seen = match known {
            Some(Data::List(items)) => Some(&items[..]),
            _ => None,
        };
        // A type sees a list's items in their order, unless it is a set.
        let to_actual: Vec<Option<usize>> = match seen {
            Some(seen)
                if seen.len() != actual.len() || seen.iter().all(|item| actual.contains(item)) =>
            {
                pair(&actual, seen, keys)
            }
            _ => (0..actual.len()).map(Some).collect(),
        };
        let mut items = Vec::new();
        for (value, from) in wanted.iter().zip(pair(seen.unwrap_or(&actual), wanted, keys)) {
            let Some((from, index)) = from.and_then(|from| Some((from, to_actual[from]?))) else {
                items.push(self.graft(list, None, value));
                continue;
            };
            let known = seen.map(|seen| &seen[from]);
            if known != Some(value) {
                self.merge(old[index], known, value, keys)?;
            }
            items.push(old[index]);
        }
        self.set_items(list, items);
        Ok(())
    }
}
