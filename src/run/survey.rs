//! Sums up how much of the project a run read, for the rules on what it may drop.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::catalog::Catalog;
use super::unit::ConfiguredTarget;
use crate::Generator;
use crate::generator::Reading;
use crate::output::{GroupKind, Sighting, Survey};
use crate::source::{Declarations, Files, Home};

pub(super) fn survey(
    generator: &Generator,
    catalog: &Catalog<'_>,
    files: &Files,
    kinds: BTreeMap<GroupKind, Sighting>,
) -> Survey {
    let units = || catalog.units.all.iter();
    let is_narrowed = generator.settings.kinds.is_some() || generator.reading == Reading::Nothing;
    let has_gaps: BTreeSet<usize> = catalog
        .searched()
        .filter(|(_, found)| !found.unrelated_faults.is_empty())
        .map(|(unit, _)| unit.number)
        .collect();
    let is_whole = |unit: &&ConfiguredTarget| {
        !is_narrowed && unit.target.is_whole() && !has_gaps.contains(&unit.number)
    };
    let whole = || units().filter(is_whole);
    let whole_folders: BTreeSet<&PathBuf> =
        whole().filter_map(|unit| Some(&unit.target.package.as_ref()?.dir)).collect();
    let workspaces = catalog.units.batches.iter().flat_map(|batch| &batch.workspace);
    let members: BTreeSet<PathBuf> = workspaces.flat_map(|root| root.member_dirs(files)).collect();
    let mut whole_crates: BTreeSet<String> = whole().map(|unit| unit.name.clone()).collect();

    // A kind may have moved to another crate, or to a file beside one that is in no crate.
    let mut places = members.clone();
    places.extend(files.paths());
    for unit in units() {
        match (&unit.target.package, &unit.target.part) {
            (Some(package), _) => {
                places.insert(package.dir.clone());
                places.extend(catalog.sources(unit).path_dependencies(&package.dir));
            }
            (None, Some(file)) if file.is_file() => places.extend(sibling_files(file)),
            (None, folder) => places.extend(folder.clone()),
        }
    }
    for outside in catalog.searched_outside().filter(|_| !is_narrowed) {
        if let Home::Dependency { name, dir, .. } = &outside.home {
            whole_crates.insert(name.clone());
            places.insert(dir.clone());
        }
    }
    let hidden_kind = Diagnostic::new(Code::MacroKind, "");
    Survey {
        whole_crates,
        covers_workspace: whole().next().is_some()
            && members.iter().all(|member| whole_folders.contains(member)),
        kinds,
        object_names: BTreeSet::new(),
        may_miss_kinds: units().any(|unit| unit.settings.judge(hidden_kind.clone()).is_none()),
        reads_no_source: generator.reading == Reading::Nothing,
        declarations: Declarations::new(places, files.paths()),
    }
}

fn sibling_files(file: &std::path::Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = file.with_file_name("").read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| super::is_rust_file(path))
}
