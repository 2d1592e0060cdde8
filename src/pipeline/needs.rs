//! Chooses where the walk for permissions starts, among the packages of a run.

use std::collections::BTreeMap;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::config::PackageConfig;
use super::reader::Reader;
use crate::model::Needs;
use crate::source::Start;

/// What one binary of these packages needs, or all of them. With none, their libraries count.
pub(crate) fn needs(
    reader: &Reader<'_>,
    packages: &[&PackageConfig],
    binary: Option<&str>,
) -> Result<Needs, Diagnostic> {
    let start = start_among(reader, packages, binary)?;
    let mut all = Needs::default();
    for packages in by_build(packages, start).values() {
        let sources = reader.sources(packages[0]);
        let Needs { calls, unknown, markers, faults } =
            sources.needs(&Vec::from_iter(packages.iter().map(|it| &it.target)), start);
        all.calls.extend(calls);
        all.unknown.extend(unknown);
        all.markers.extend(markers);
        all.faults.extend(faults.into_iter().chain(reader.reading(packages[0]).new_notes()));
    }
    Ok(all)
}

pub(super) fn start_among<'b>(
    reader: &Reader<'_>,
    packages: &[&PackageConfig],
    binary: Option<&'b str>,
) -> Result<Start<'b>, Diagnostic> {
    let binaries = |package: &&PackageConfig| reader.sources(package).binaries(&package.target);
    let known = Vec::from_iter(packages.iter().flat_map(binaries));
    match binary {
        Some(name) if known.iter().any(|it| it == name) => Ok(Start::Binary(name)),
        Some(name) => Err(no_such_binary(name, &known)),
        None if known.is_empty() => Ok(Start::PublicFunctions),
        None => Ok(Start::Binaries),
    }
}

/// The packages that are walked together.
pub(super) fn by_build<'p>(
    packages: &[&'p PackageConfig],
    start: Start<'_>,
) -> BTreeMap<usize, Vec<&'p PackageConfig>> {
    let mut by_build: BTreeMap<usize, Vec<&PackageConfig>> = BTreeMap::new();
    // Beside a package's binaries, a folder of loose source is no program.
    let is_program =
        |it: &&&PackageConfig| start == Start::PublicFunctions || it.target.package.is_some();
    for package in packages.iter().filter(is_program) {
        by_build.entry(package.build).or_default().push(package);
    }
    by_build
}

fn no_such_binary(name: &str, known: &[String]) -> Diagnostic {
    let help = match known {
        [] => "there is none; leave out the name to start from the public functions".to_owned(),
        _ => format!("the binaries are {}", known.join(", ")),
    };
    Diagnostic::new(Code::Usage, format!("no package here has a binary `{name}`")).with_help(help)
}
