//! Sums up how much of the project a run read, for the rules on what it may drop.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::unit::Batch;
use crate::Generator;
use crate::output::{GroupKind, Sighting, Survey};
use crate::source::{Declarations, Files};

pub(super) fn survey(
    generator: &Generator,
    batches: &[Batch],
    files: &Files,
    kinds: BTreeMap<GroupKind, Sighting>,
) -> Survey {
    let units = || batches.iter().flat_map(|batch| &batch.units);
    let is_narrowed = generator.settings.kinds.is_some();
    let whole = || units().filter(|unit| !is_narrowed && unit.target.is_whole());
    let whole_folders: BTreeSet<&PathBuf> =
        whole().filter_map(|unit| Some(&unit.target.package.as_ref()?.dir)).collect();
    let members =
        batches.iter().flat_map(|batch| &batch.workspace).flat_map(|root| root.member_dirs(files));
    let members: BTreeSet<PathBuf> = members.collect();

    // A kind may have moved to another crate, or to a file beside one that is in no crate.
    let mut places = members.clone();
    places.extend(files.paths());
    for unit in units() {
        match (&unit.target.package, &unit.target.part) {
            (Some(package), _) => places.extend([package.dir.clone()]),
            (None, Some(file)) if file.is_file() => places.extend(sibling_files(file)),
            (None, folder) => places.extend(folder.clone()),
        }
    }
    let hidden_kind = Diagnostic::new(Code::MacroKind, "");
    Survey {
        whole_crates: whole().map(|unit| unit.name.clone()).collect(),
        covers_workspace: whole().next().is_some()
            && members.iter().all(|member| whole_folders.contains(member)),
        kinds,
        object_names: BTreeSet::new(),
        may_miss_kinds: units().any(|unit| unit.settings.judge(hidden_kind.clone()).is_none()),
        declarations: Declarations::new(places),
    }
}

fn sibling_files(file: &std::path::Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = file.with_file_name("").read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| super::is_rust_file(path))
}
