//! Keeps an override to the place that it names, though that place may be an anchor.

use super::data::Data;
use super::fault::Fault;
use super::tree::{Id, Kind, ROOT, Tree};

impl Tree {
    pub fn has_aliases(&self) -> bool {
        !self.aliases.is_empty()
    }

    /// Makes a change at `path` that reaches no other place: an alias elsewhere, whose anchor it
    /// changes, becomes a copy of the old value.
    pub fn change_alone(
        &mut self,
        path: &[String],
        change: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if !self.has_aliases() {
            return change(self);
        }
        // The limit on what aliases add holds for all of them together.
        if !std::mem::replace(&mut self.has_weighed_aliases, true) {
            self.data(ROOT)?;
        }
        let (nearest, written) = self.own_node(path);
        let before = self.anchors_around(nearest)?;

        change(self)?;

        for (anchor, old) in before {
            if self.data(anchor)? == old {
                continue;
            }
            for alias in self.aliases[&anchor].clone() {
                // The change has given those within it their values.
                let is_written = self.ancestors(alias).any(|above| Some(above) == written);
                if matches!(self[alias].kind, Kind::Alias(_)) && !is_written {
                    self.replace(alias, &old);
                }
            }
        }
        Ok(())
    }

    /// The last node on a path that is reached through no alias and no merge, and the same again
    /// if that is the path's end. What lies beyond it is copied before it is changed.
    fn own_node(&self, path: &[String]) -> (Id, Option<Id>) {
        let mut id = ROOT;
        for step in path {
            match self.child(id, step).filter(|child| self[*child].parent() == id) {
                Some(child) => id = child,
                None => return (id, None),
            }
        }
        (id, Some(id))
    }

    /// The anchors in use above, at and below a node, with their values.
    fn anchors_around(&self, node: Id) -> Result<Vec<(Id, Data)>, Fault> {
        let (mut around, mut pending) = (Vec::from_iter(self.ancestors(node).skip(1)), vec![node]);
        while let Some(next) = pending.pop() {
            around.push(next);
            pending.extend(self[next].children());
        }
        around.retain(|id| self.aliases.contains_key(id));
        // So that an alias inside another anchor is settled before that anchor is compared.
        around.sort_by_key(|anchor| self.aliases[anchor][0]);
        around.into_iter().map(|anchor| Ok((anchor, self.data(anchor)?))).collect()
    }
}
