//! Keeps the annotations by which kustomize and kpt track objects through a function.
//!
//! The KRM functions specification forbids a function to change them. Without them kustomize
//! leaves references pointing at an object's old name.

use std::collections::BTreeMap;

use crdgen_base::Error;

use crate::{Editor, Node, pointer};

const ANNOTATIONS: &str = "/metadata/annotations";
const PREFIX: &str = "internal.config.kubernetes.io/";
/// Older spellings, which orchestrators still send.
const LEGACY: [&str; 4] = [
    "config.kubernetes.io/path",
    "config.kubernetes.io/index",
    "config.k8s.io/id",
    "kustomize.config.k8s.io/id",
];

pub(super) struct Tracking(BTreeMap<String, String>);

impl Tracking {
    pub fn of(object: &Node<'_>) -> Self {
        let annotations = object.at(ANNOTATIONS).map(|map| map.fields()).unwrap_or_default();
        let tracking = annotations
            .into_iter()
            .filter(|(key, _)| key.starts_with(PREFIX) || LEGACY.contains(key));
        Self(
            tracking
                .filter_map(|(key, value)| Some((key.to_owned(), value.as_str()?.to_owned())))
                .collect(),
        )
    }

    pub fn restore(&self, object: &mut Editor<'_>) -> Result<(), Error> {
        for key in Self::of(&object.node("")?).0.keys().filter(|key| !self.0.contains_key(*key)) {
            object.remove(&pointer::join(ANNOTATIONS, key))?;
        }
        self.0
            .iter()
            .try_for_each(|(key, value)| object.set(&pointer::join(ANNOTATIONS, key), value))
    }
}
