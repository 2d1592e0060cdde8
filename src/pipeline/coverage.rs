//! Sums up how much of the project a run read, for the rules on what it may drop.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::config::{Extent, PackageConfig};
use super::reader::Reader;
use super::select::Selection;
use crate::output::Coverage;
use crate::source::{Declarations, Home, is_rust_file};

pub(super) fn coverage(reader: &Reader<'_>, selection: &Selection<'_>) -> Coverage {
    let (config, files) = (reader.config, reader.files);
    let packages = || config.packages.iter();
    let has_all_kinds = config.kinds == Extent::Whole;
    let has_gaps: BTreeSet<usize> = reader
        .searched()
        .filter(|(_, found)| !found.unrelated_faults.is_empty())
        .map(|(package, _)| package.number)
        .collect();
    let is_whole = |package: &&PackageConfig| {
        has_all_kinds && package.target.is_whole() && !has_gaps.contains(&package.number)
    };
    let whole = || packages().filter(is_whole);
    let whole_folders: BTreeSet<&PathBuf> =
        whole().filter_map(|package| Some(&package.target.package.as_ref()?.dir)).collect();
    let workspaces = reader.config.builds.iter().flat_map(|build| &build.workspace);
    let members: BTreeSet<PathBuf> = workspaces.flat_map(|root| root.member_dirs(files)).collect();
    let mut whole_crates: BTreeSet<String> = whole().map(|package| package.name.clone()).collect();

    // A kind may have moved to another crate, or to a file beside one that is in no crate.
    let mut places = members.clone();
    places.extend(files.paths());
    for package in packages() {
        match (&package.target.package, &package.target.part) {
            (Some(manifest), _) => {
                places.insert(manifest.dir.clone());
                places.extend(reader.sources(package).path_dependencies(&manifest.dir));
            }
            (None, Some(file)) if files.is_file(file) => {
                places.extend(
                    files.list(&file.with_file_name("")).into_iter().filter(|it| is_rust_file(it)),
                );
            }
            (None, folder) => places.extend(folder.clone()),
        }
    }
    for outside in reader.searched_outside().filter(|_| has_all_kinds) {
        if let Home::Dependency { name, dir, .. } = &outside.home {
            whole_crates.insert(name.clone());
            places.insert(dir.clone());
        }
    }
    let hidden_kind = Diagnostic::new(Code::MacroKind, "");
    Coverage {
        whole_crates,
        covers_workspace: whole().next().is_some()
            && members.iter().all(|member| whole_folders.contains(member)),
        kinds: selection.statuses(),
        object_names: BTreeSet::new(),
        may_miss_kinds: packages()
            .any(|package| package.settings.apply_lint_levels(hidden_kind.clone()).is_none()),
        reads_no_source: !config.reads_source(),
        declarations: Declarations::new(places, files.paths()),
    }
}
