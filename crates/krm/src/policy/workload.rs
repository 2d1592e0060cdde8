//! The overriders that know where a workload keeps its containers.

use super::image::{self, Component};
use super::{Operation, Operator};
use crate::data::Data;
use crate::fault::Fault;
use crate::tree::Tree;

fn below(path: &[String], steps: &[&str]) -> Vec<String> {
    path.iter().cloned().chain(steps.iter().map(|step| (*step).to_owned())).collect()
}

impl Tree {
    fn string_at(&self, path: &[String]) -> Option<String> {
        let id = self.resolve(self.find(path).ok()?);
        self.scalar(id)?.as_str().map(str::to_owned)
    }

    /// The paths of the items of a list. What is no list has none.
    fn item_paths(&self, list: &[String]) -> Vec<Vec<String>> {
        let node = self.find(list).ok().map(|id| &self[self.resolve(id)]);
        let count = node.filter(|node| node.is_list()).map_or(0, |node| node.children().len());
        (0..count).map(|index| below(list, &[&index.to_string()])).collect()
    }

    /// As in Karmada, init containers and the containers of other kinds do not count.
    fn containers(&self, object: &[String]) -> Vec<Vec<String>> {
        let steps: &[&str] = match self.string_at(&below(object, &["kind"])).as_deref() {
            Some("Pod") => &["spec", "containers"],
            Some("Deployment" | "ReplicaSet" | "DaemonSet" | "StatefulSet" | "Job") => {
                &["spec", "template", "spec", "containers"]
            }
            _ => return Vec::new(),
        };
        self.item_paths(&below(object, steps))
    }
}

impl Operation {
    /// `path` leads to the predicate's string, or to the object if there is no predicate.
    pub(super) fn change_images(
        &self,
        tree: &mut Tree,
        path: &[String],
        component: Component,
    ) -> Result<(), Fault> {
        let images = match self.path.as_str() {
            "" => {
                let containers = tree.containers(path).into_iter();
                let images = containers.map(|container| below(&container, &["image"]));
                images.filter(|image| tree.find(image).is_ok()).collect()
            }
            _ => vec![path.to_vec()],
        };
        // All are read first, for two containers may be aliases of one.
        let mut changes = Vec::new();
        for image in images {
            let id = tree.find(&image)?;
            let refuse =
                |cause| tree.fault(id, cause, "fix the image or the policy, or use `plaintext`");
            let old = tree.string_at(&image);
            let old =
                old.ok_or_else(|| refuse(format!("this is {}, not an image", tree.describe(id))))?;
            let value = self.value.to_json();
            let new =
                image::change(&old, component, self.operator, value.as_str().unwrap_or_default());
            changes.push((new.map_err(refuse)?, image));
        }
        for (new, image) in changes {
            tree.change_alone(&image, |tree| tree.assign(&image, &Data::scalar(new), &[]))?;
        }
        Ok(())
    }

    /// Edits `command` or `args` of the containers of one name.
    pub(super) fn change_words(
        &self,
        tree: &mut Tree,
        object: &[String],
        container: &str,
        key: &str,
    ) -> Result<(), Fault> {
        for found in tree.containers(object) {
            if tree.string_at(&below(&found, &["name"])).as_deref() == Some(container) {
                let list = below(&found, &[key]);
                tree.change_alone(&list, |tree| self.change_list(tree, &list))?;
            }
        }
        Ok(())
    }

    fn change_list(&self, tree: &mut Tree, list: &[String]) -> Result<(), Fault> {
        let Data::List(words) = &self.value else { return Ok(()) };
        let is_absent =
            tree.find(list).and_then(|id| tree.data(id)).ok().is_none_or(|old| old.is_null());
        match self.operator {
            Operator::Add if is_absent => tree.add(list, &self.value, &[]),
            Operator::Add => {
                words.iter().try_for_each(|word| tree.add(&below(list, &["-"]), word, &[]))
            }
            _ if is_absent => tree.add(list, &Data::List(Vec::new()), &[]),
            _ => {
                for item in tree.item_paths(list).iter().rev() {
                    if words.contains(&tree.data(tree.find(item)?)?) {
                        tree.remove(item)?;
                    }
                }
                Ok(())
            }
        }
    }
}
