//! The steps that every edit is made of.

use serde_json::Value;

use super::data::Data;
use super::fault::Fault;
use super::spelling::is_date;
use super::tree::{Id, Kind, NewScalar, Node, Properties, ROOT, SMALL_MAP, State, Tree, hash};

impl Tree {
    pub fn find(&self, path: &[String]) -> Result<Id, Fault> {
        path.iter().enumerate().try_fold(ROOT, |id, (taken, step)| {
            self.child(id, step).ok_or_else(|| self.missing(id, path, taken))
        })
    }

    /// The node at a path that exists, made the path's own: what an alias or a merge
    /// brings in on the way there is copied first.
    pub fn claim(&mut self, path: &[String]) -> Result<Id, Fault> {
        path.iter().enumerate().try_fold(ROOT, |id, (taken, step)| {
            self.unshare(id)?;
            let child = self.child(id, step).ok_or_else(|| self.missing(id, path, taken))?;
            self.adopt(id, child)
        })
    }

    /// Puts a copy in the place of an alias.
    pub fn unshare(&mut self, id: Id) -> Result<(), Fault> {
        if let Kind::Alias(target) = self[id].kind {
            let data = self.data(target)?;
            self.replace(id, &data);
        }
        Ok(())
    }

    /// `child`, or a copy in `map` if it is only merged into it.
    pub fn adopt(&mut self, map: Id, child: Id) -> Result<Id, Fault> {
        if self[child].parent() == map {
            return Ok(child);
        }
        let (key, data) = (self.key_of(child).to_owned(), self.data(child)?);
        if let Some(index) = self.position(map, &key) {
            // The merge overrides this key, and a second one below it would be a duplicate.
            let overridden = self[map].children()[index];
            self.spell_out_merges(map)?;
            return Ok(overridden);
        }
        Ok(self.insert(map, self[map].children().len(), Some(&key), &data))
    }

    pub fn touch(&mut self, mut id: Id, mut state: State) {
        if state >= State::Rearranged
            && self[id].state < State::Rearranged
            && self[id].place.is_some()
        {
            self.written.insert(id, self[id].children().to_vec());
        }
        while self[id].state < state {
            self[id].state = state;
            (id, state) = (self[id].parent(), State::ChangedInside);
        }
    }

    /// Makes nodes that are in no collection yet.
    pub fn graft(&mut self, parent: Id, key: Option<&str>, data: &Data) -> Id {
        let id = self.nodes.len();
        self.nodes.push(Node::new(Kind::Scalar(None), parent));
        if let Some(key) = key {
            self[id].key = self.nodes.len() as u32;
            self.nodes.push(Node::new(Kind::Scalar(Some(key.into())), parent));
        }
        self.fill(id, data);
        id
    }

    fn fill(&mut self, id: Id, data: &Data) {
        self[id].kind = match data {
            Data::Scalar(value, spelling) => Kind::NewScalar(Box::new(NewScalar {
                value: value.clone(),
                spelling: spelling.clone(),
                old: None,
                kept: Vec::new(),
            })),
            Data::List(items) => {
                Kind::List(items.iter().map(|item| self.graft(id, None, item)).collect())
            }
            Data::Map(entries) => Kind::Map(
                entries.iter().map(|(key, value)| self.graft(id, Some(key), value)).collect(),
            ),
            Data::Tagged(tag, inner) => {
                let anchor = self[id].anchor().map(str::to_owned);
                let standard = tag.strip_prefix("!!").map(str::to_owned);
                self[id].properties =
                    Some(Box::new(Properties { anchor, tag: Some(tag.clone()), standard }));
                return self.fill(id, inner);
            }
        };
    }

    /// The node keeps its anchor, and its tag if that fits the new value.
    pub fn replace(&mut self, id: Id, data: &Data) {
        let old = match &mut self[id].kind {
            Kind::NewScalar(new) => new.old.take(),
            Kind::Scalar(_) => Some(self.characters(id).to_owned()),
            _ => None,
        };
        let fits = match (self[id].standard_tag(), data) {
            (Some("str") | None, Data::Scalar(Value::String(_), _)) => old.is_some(),
            (Some("timestamp"), Data::Scalar(Value::String(text), _)) => is_date(text),
            (Some("int"), Data::Scalar(value, _)) => value.is_i64() || value.is_u64(),
            (Some("float"), Data::Scalar(value, _)) => value.is_number(),
            (Some("bool"), Data::Scalar(value, _)) => value.is_boolean(),
            _ => false,
        };
        if let Some(properties) = self[id].properties.as_mut().filter(|_| !fits) {
            (properties.tag, properties.standard) = (None, None);
        }
        self.touch(id, State::Replaced);
        self.key_hashes.remove(&id);
        self.fill(id, data);
        if let Kind::NewScalar(new) = &mut self[id].kind {
            new.old = old;
        }
    }

    fn children_mut(&mut self, id: Id) -> Option<&mut Vec<Id>> {
        self.touch(id, State::Rearranged);
        match &mut self[id].kind {
            Kind::List(children) | Kind::Map(children) => Some(children),
            _ => None,
        }
    }

    pub fn insert(&mut self, parent: Id, index: usize, key: Option<&str>, data: &Data) -> Id {
        let id = self.graft(parent, key, data);
        if let Some(children) = self.children_mut(parent) {
            children.insert(index, id);
        }
        if let Some((hashes, key)) = self.key_hashes.get_mut(&parent).zip(key) {
            hashes.insert(index, hash(key));
        } else if key.is_some() && self[parent].children().len() > SMALL_MAP {
            let keys = self[parent].children().iter().map(|child| hash(self.key_of(*child)));
            self.key_hashes.insert(parent, keys.collect());
        }
        id
    }

    fn detach(&mut self, parent: Id, index: usize) {
        if let Some(children) = self.children_mut(parent) {
            children.remove(index);
        }
        if let Some(hashes) = self.key_hashes.get_mut(&parent) {
            hashes.remove(index);
        }
    }

    pub fn set_items(&mut self, list: Id, items: Vec<Id>) {
        if self[list].children() != items
            && let Some(children) = self.children_mut(list)
        {
            *children = items;
        }
    }

    /// Puts copies of the merged fields in the place of a map's `<<` entries. Its value stays the same.
    fn spell_out_merges(&mut self, map: Id) -> Result<(), Fault> {
        let mut copies = Vec::new();
        for member in self.members(map) {
            if self[member].parent() != map {
                copies.push((self.key_of(member).to_owned(), self.data(member)?));
            }
        }
        let mut first_merge = None;
        while let Some(index) = self[map].children().iter().position(|child| self.is_merge(*child))
        {
            self.detach(map, index);
            first_merge.get_or_insert(index);
        }
        let mut next = first_merge.unwrap_or(0);
        for (key, data) in &copies {
            match self.position(map, key) {
                Some(overridden) => self.replace(self[map].children()[overridden], data),
                None => {
                    self.insert(map, next, Some(key), data);
                    next += 1;
                }
            }
        }
        Ok(())
    }

    /// A key that a merge would still bring in can go only if the merge is spelt out.
    pub fn remove_field(&mut self, map: Id, key: &str) -> Result<(), Fault> {
        let is_merged = self.has_merge_key(map)
            && self.entries_named(map, key).iter().any(|entry| self[*entry].parent() != map);
        if is_merged {
            self.spell_out_merges(map)?;
        }
        if let Some(index) = self.position(map, key) {
            self.detach(map, index);
        }
        Ok(())
    }

    /// JSON Patch's `remove`.
    pub fn remove(&mut self, path: &[String]) -> Result<(), Fault> {
        self.find(path)?;
        let Some((last, above)) = path.split_last() else {
            return Err(self.fault(
                ROOT,
                "the whole document cannot be removed",
                "name a field of it",
            ));
        };
        let parent = self.claim(above)?;
        self.unshare(parent)?;
        match self
            .item_index(parent, last, self[parent].children().len())
            .filter(|_| self[parent].is_list())
        {
            Some(index) => self.detach(parent, index),
            None => self.remove_field(parent, last)?,
        }
        Ok(())
    }

    /// JSON Patch's `replace`.
    pub fn assign(&mut self, path: &[String], data: &Data, keys: &[String]) -> Result<(), Fault> {
        if self.data(self.find(path)?)? == *data {
            return Ok(());
        }
        let id = self.claim(path)?;
        self.merge(id, None, data, keys)
    }

    /// JSON Patch's `add`.
    pub fn add(&mut self, path: &[String], data: &Data, keys: &[String]) -> Result<(), Fault> {
        let Some((last, above)) = path.split_last() else { return self.assign(path, data, keys) };
        let found = self.find(above).map_err(|fault| self.find(path).err().unwrap_or(fault))?;
        let parent = &self[self.resolve(found)];
        let (length, is_map) = (parent.children().len(), parent.is_map());
        let index = match last.as_str() {
            _ if is_map && self.child(found, last).is_some() => {
                return self.assign(path, data, keys);
            }
            _ if is_map => None,
            "-" if parent.is_list() => None,
            step => Some(
                self.item_index(found, step, length + 1)
                    .filter(|index| parent.is_list() && *index <= length)
                    .ok_or_else(|| self.missing(found, path, above.len()))?,
            ),
        };
        let parent = self.claim(above)?;
        self.unshare(parent)?;
        self.insert(
            parent,
            index.unwrap_or(self[parent].children().len()),
            is_map.then_some(last),
            data,
        );
        Ok(())
    }

    /// Sets a value, and makes the maps that are missing or null on the way to it.
    pub fn set(&mut self, path: &[String], data: &Data, keys: &[String]) -> Result<(), Fault> {
        let wrapped = |steps: &[String]| {
            steps.iter().rfold(data.clone(), |inner, step| Data::Map(vec![(step.clone(), inner)]))
        };
        let mut id = ROOT;
        for (taken, step) in path.iter().enumerate() {
            id = match self.child(id, step) {
                Some(child) => child,
                None if self.scalar(self.resolve(id)) == Some(Value::Null) => {
                    return self.assign(&path[..taken], &wrapped(&path[taken..]), keys);
                }
                None if self[self.resolve(id)].is_map() || step == "-" => {
                    return self.add(&path[..=taken], &wrapped(&path[taken + 1..]), keys);
                }
                None => return Err(self.missing(id, path, taken)),
            };
        }
        self.assign(path, data, keys)
    }
}
