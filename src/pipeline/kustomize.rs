//! What the kustomizations around a file say of it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crdgen_base::input::read_manifest;
use crdgen_base::paths::canonical;
use crdgen_check::json::list;
use serde_json::Value;

fn kustomization_in(folder: &Path) -> Option<PathBuf> {
    let names = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
    names.into_iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

pub(super) fn is_under_kustomization(file: &Path) -> bool {
    canonical(file).ancestors().skip(1).any(|folder| kustomization_in(folder).is_some())
}

/// The files that kustomizations merge into other objects, by the folder of each kustomization.
#[derive(Default)]
#[cfg_attr(not(feature = "validate"), allow(dead_code))]
pub(crate) struct Patches(Mutex<HashMap<PathBuf, HashSet<PathBuf>>>);

#[cfg_attr(not(feature = "validate"), allow(dead_code))]
impl Patches {
    pub fn has(&self, file: &Path) -> bool {
        let file = canonical(file);
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // kustomize loads a patch only from its own folder or below.
        let mut folders = file.ancestors().skip(1);
        folders.any(|it| known.entry(it.to_owned()).or_insert_with(|| Self::of(it)).contains(&file))
    }

    fn of(folder: &Path) -> HashSet<PathBuf> {
        let text = kustomization_in(folder).and_then(|path| read_manifest(&path).ok());
        let fields: Value = text.and_then(|it| serde_yaml::from_str(&it).ok()).unwrap_or_default();
        let patches = list(&fields["patches"]).iter().chain(list(&fields["patchesStrategicMerge"]));
        let paths = patches.filter_map(|patch| patch.get("path").unwrap_or(patch).as_str());
        paths.map(|path| canonical(&folder.join(path))).collect()
    }
}
