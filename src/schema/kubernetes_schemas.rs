//! The finished schemas of Kubernetes' own types.
//!
//! They are half of the work for a kind with a pod template, and their source never changes. So
//! all the builders of a run share them, and an editor keeps them from one run to the next.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::Options;
use super::node::{Node, SizedNode};
use crate::model::{Conventions, TypeDef};
use crate::pool::locked;

/// A clone has the same schemas.
#[derive(Clone, Default)]
pub(crate) struct KubernetesSchemas(Arc<Mutex<Vec<(Key, SizedNode)>>>);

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

impl KubernetesSchemas {
    pub(super) fn get(&self, key: &Key) -> Option<SizedNode> {
        locked(&self.0).iter().find(|(known, _)| known == key).map(|(_, schema)| schema.clone())
    }

    pub(super) fn insert(&self, key: Key, node: &Node, size: usize) {
        locked(&self.0).push((key, (node.clone(), size)));
    }
}
