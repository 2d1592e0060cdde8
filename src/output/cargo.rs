//! What a build script tells cargo: when to run it again, and its warnings.

use std::path::Path;

use super::Output;
use super::leftovers::Area;

impl Output {
    pub(crate) fn tell_cargo(&self) {
        self.inputs().for_each(rerun_if_changed);
        println!("cargo:rerun-if-env-changed=K8S_OPENAPI_ENABLED_VERSION");
        for warning in self.warnings() {
            warning.to_string().lines().for_each(|line| println!("cargo:warning={line}"));
        }
    }

    /// Has cargo check again when someone edits an output.
    pub(super) fn watch_outputs(&self) {
        self.files.keys().for_each(|path| rerun_if_changed(path));
        for prune_area in self.runs.iter().flat_map(|run| &run.prune_areas) {
            if let Area::Folder(folder, _) = &prune_area.area {
                rerun_if_changed(folder);
            }
        }
    }
}

fn rerun_if_changed(path: &Path) {
    // A line break in a name would start an instruction of its own. Cargo watches a folder with all in it.
    if let Some(path) = path.ancestors().find(|path| !path.to_string_lossy().contains(['\n', '\r']))
    {
        println!("cargo:rerun-if-changed={}", path.display());
    }
}
