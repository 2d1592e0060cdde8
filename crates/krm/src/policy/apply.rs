//! Carries out a policy's operations on one object.

use std::collections::BTreeMap;

use crdgen_base::diagnostic::DiagnosticExt;
use crdgen_base::{Error, ErrorExt};

use super::{Operation, Operator, Target};
use crate::embedded::Embedded;
use crate::fault::Fault;
use crate::tree::Tree;
use crate::{Editor, pointer};

/// The embedded documents that are being edited. Each is read and written once for a run of operations.
#[derive(Default)]
struct Open(BTreeMap<Vec<String>, Embedded>);

pub(super) fn all(object: &mut Editor<'_>, operations: &[&Operation]) -> Result<(), Error> {
    let mut open = Open::default();
    for operation in operations {
        let path = match &operation.target {
            Target::Embedded { field, .. } => field,
            _ => &operation.path,
        };
        object.apply(path, |tree, steps, _| operation.apply(tree, steps, &mut open)).map_err(
            |error| error.map(|fault| fault.also(&operation.span, "for this operation")),
        )?;
    }
    object.apply("", |tree, _, _| open.close(tree))
}

impl Open {
    fn close(&mut self, outer: &mut Tree) -> Result<(), Fault> {
        for (path, embedded) in std::mem::take(&mut self.0) {
            outer.change_alone(&path, |outer| embedded.close(outer))?;
        }
        Ok(())
    }

    fn get(
        &mut self,
        outer: &mut Tree,
        path: &[String],
        is_json: bool,
    ) -> Result<&mut Embedded, Fault> {
        // With aliases, two paths may lead to one string.
        if self.0.get(path).map_or(outer.has_aliases(), |open| open.is_json != is_json) {
            self.close(outer)?;
        }
        Ok(match self.0.entry(path.to_vec()) {
            std::collections::btree_map::Entry::Occupied(open) => open.into_mut(),
            std::collections::btree_map::Entry::Vacant(place) => {
                place.insert(Embedded::open(outer, path, is_json)?)
            }
        })
    }
}

impl Operation {
    fn apply(&self, tree: &mut Tree, path: &[String], open: &mut Open) -> Result<(), Fault> {
        if let Target::Embedded { is_json, .. } = self.target {
            let embedded = open.get(tree, path, is_json)?;
            let steps = pointer::steps(&self.path)?;
            return self
                .patch(&mut embedded.tree, &steps)
                .map_err(|fault| embedded.place(tree, fault));
        }
        open.close(tree)?;
        match (&self.target, self.operator) {
            (Target::Image(component), _) => self.change_images(tree, path, *component),
            (Target::Words { container, key }, _) => self.change_words(tree, path, container, key),
            (Target::Metadata, Operator::Add) => {
                tree.change_alone(path, |tree| tree.set(path, &self.value, &[]))
            }
            (Target::Metadata, _) if tree.find(path).is_err() => Ok(()),
            _ => self.patch(tree, path),
        }
    }

    fn patch(&self, tree: &mut Tree, path: &[String]) -> Result<(), Fault> {
        tree.change_alone(path, |tree| match self.operator {
            Operator::Add => tree.add(path, &self.value, &[]),
            Operator::Remove => tree.remove(path),
            Operator::Replace => tree.assign(path, &self.value, &[]),
        })
    }
}
