//! What a map holds once its merge keys (`<<`) are followed.
//!
//! This is kubectl's reading, not the YAML specification's: entries count in the order written,
//! so a merge overrides the keys above it. Of the maps in one merge, the first is the strongest.

use std::collections::HashSet;

use super::tree::{Id, Kind, Tree};

enum Pending {
    Map(Id),
    Entry(Id),
}

impl Tree {
    /// What one `<<` entry names, strongest first. In a sound document each is a map.
    pub fn merge_sources(&self, merge: Id) -> Vec<Id> {
        match &self[self.resolve(merge)].kind {
            Kind::List(maps) => maps.iter().map(|map| self.resolve(*map)).collect(),
            _ => vec![self.resolve(merge)],
        }
    }

    /// The entries of a map and of all that it merges, strongest first. Those that are
    /// overridden are among them, and so are the `<<` entries themselves.
    pub fn entries_by_strength(&self, map: Id) -> Vec<Id> {
        if !self.has_merges {
            return self[map].children().iter().rev().copied().collect();
        }
        let mut entries = Vec::new();
        // A map may be merged twice, or into itself.
        let mut visited = HashSet::new();
        let mut pending = vec![Pending::Map(map)];
        while let Some(next) = pending.pop() {
            match next {
                Pending::Map(map) if self[map].is_map() && visited.insert(map) => {
                    pending.extend(self[map].children().iter().copied().map(Pending::Entry));
                }
                Pending::Map(_) => {}
                Pending::Entry(entry) => {
                    entries.push(entry);
                    if self.is_merge(entry) {
                        pending
                            .extend(self.merge_sources(entry).into_iter().rev().map(Pending::Map));
                    }
                }
            }
        }
        entries
    }

    pub fn has_merge_key(&self, map: Id) -> bool {
        self.has_merges && self[map].children().iter().any(|child| self.is_merge(*child))
    }

    /// The entries with this key that a map has or merges, strongest first.
    pub fn entries_named(&self, map: Id, key: &str) -> Vec<Id> {
        let mut entries = self.entries_by_strength(map);
        entries.retain(|entry| self.key_of(*entry) == key && !self.is_merge(*entry));
        entries
    }

    /// A field, written or merged, or an item.
    pub fn child(&self, id: Id, step: &str) -> Option<Id> {
        let id = self.resolve(id);
        match &self[id].kind {
            Kind::List(items) => items.get(self.item_index(id, step, items.len())?).copied(),
            Kind::Map(_) if self.has_merge_key(id) => self.entries_named(id, step).first().copied(),
            Kind::Map(entries) => Some(entries[self.position(id, step)?]),
            _ => None,
        }
    }

    /// A list's items, or a map's fields with the merged ones last.
    pub fn members(&self, id: Id) -> Vec<Id> {
        let id = self.resolve(id);
        if !self.has_merge_key(id) {
            return self[id].children().to_vec();
        }
        let entries = self.entries_by_strength(id);
        let mut keys = HashSet::new();
        let in_force: HashSet<Id> = entries
            .iter()
            .copied()
            .filter(|entry| !self.is_merge(*entry) && keys.insert(self.key_of(*entry)))
            .collect();

        let mut listed = HashSet::new();
        let maps = [id].into_iter().chain(entries.iter().map(|entry| self[*entry].parent()));
        let in_text_order =
            maps.filter(|map| listed.insert(*map)).flat_map(|map| self[map].children());
        in_text_order.copied().filter(|entry| in_force.contains(entry)).collect()
    }
}
