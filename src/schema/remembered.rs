//! The schemas of Kubernetes' own types, kept from one run of an editor to the next.
//!
//! They are most of the work for a kind with a pod template, and their source never changes.

use std::path::PathBuf;
use std::sync::Mutex;

use super::Options;
use super::node::Node;
use crate::model::{Conventions, TypeDef};

#[derive(Default)]
pub(crate) struct RememberedSchemas(Mutex<Vec<(Key, Node, usize)>>);

#[derive(PartialEq)]
pub(super) struct Key {
    name: String,
    /// It names the release of k8s-openapi, and that of Kubernetes.
    file: PathBuf,
    conventions: Conventions,
    options: Options,
}

impl Key {
    /// `None` for a type of any other crate, and for the generic ones.
    pub fn of(def: &TypeDef, conventions: Conventions, options: &Options) -> Option<Self> {
        let is_generic = ["List", "WatchEvent"].contains(&def.name.as_str());
        let name = def.kubernetes_path.clone().filter(|_| !is_generic)?;
        Some(Self { name, file: def.span.file.path.clone(), conventions, options: options.clone() })
    }
}

impl RememberedSchemas {
    /// A schema, and its size.
    pub(super) fn get(&self, key: &Key) -> Option<(Node, usize)> {
        let all = self.0.lock().ok()?;
        all.iter().find(|(known, ..)| known == key).map(|(_, node, size)| (node.clone(), *size))
    }

    pub(super) fn insert(&self, key: Key, node: &Node, size: usize) {
        if let Ok(mut all) = self.0.lock() {
            all.push((key, node.clone(), size));
        }
    }
}
