//! What the kustomizations around a file say of it.

use std::path::{Path, PathBuf};

use crdgen_base::paths::canonical;

/// kustomize loads a patch only from its own folder or below, so these are all that can name a file.
fn around(file: &Path) -> impl Iterator<Item = PathBuf> {
    let names = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
    let candidates = file.ancestors().skip(1).flat_map(move |dir| names.map(|name| dir.join(name)));
    candidates.filter(|path| path.is_file())
}

pub(super) fn is_under_kustomization(file: &Path) -> bool {
    around(&canonical(file)).next().is_some()
}

/// Whether a kustomization merges this file into other objects.
#[cfg(feature = "validate")]
pub(crate) fn is_patch(file: &Path) -> bool {
    use crdgen_check::json::list;

    let file = canonical(file);
    let names_it = |kustomization: PathBuf| {
        let text = crdgen_base::input::read_manifest(&kustomization).unwrap_or_default();
        let fields: serde_json::Value = serde_yaml::from_str(&text).unwrap_or_default();
        let patches =
            ["patches", "patchesStrategicMerge"].into_iter().flat_map(|key| list(&fields[key]));
        let mut paths = patches.filter_map(|patch| patch.get("path").unwrap_or(patch).as_str());
        paths.any(|path| canonical(&kustomization.with_file_name("").join(path)) == file)
    };
    around(&file).any(names_it)
}
