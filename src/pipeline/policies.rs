//! Applies the policies that the settings name to the generated objects of one output.

use std::path::PathBuf;

use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_krm::{Overrides, OverridesExt, Stream, StreamExt};
use serde_json::Value;

use super::config::PackageConfig;
use super::crd::{Crd, Shared};
use super::manifests::Group;
use super::reader::Reader;
use super::report::Report;
use crate::output;
use crate::source::Files;

pub(super) fn apply_all(
    crds: &mut [&mut Shared<'_, Crd>],
    groups: &mut [Group<'_>],
    reader: &Reader<'_>,
    report: &Report,
) {
    let of_crds = crds.iter().map(|shared| shared.owner().package);
    let mut packages = Vec::from_iter(of_crds.chain(groups.iter().map(|group| group.package)));
    packages.retain(|package| !package.settings.overrides.is_empty());
    packages.sort_by_key(|package| &package.settings.overrides);
    packages.dedup_by_key(|package| &package.settings.overrides);

    let lacks_kinds = reader.config.request.settings.kinds.is_some() || report.has_errors();
    for package in packages {
        let is_governed =
            |other: &PackageConfig| other.settings.overrides == package.settings.overrides;
        let whole = crds.iter_mut().filter(|shared| shared.crd.origins.is_some());
        let governed = whole.filter(|shared| is_governed(shared.owner().package));
        let crds = governed.map(|shared| &mut shared.crd.object).collect();
        let others = groups.iter_mut().filter(|group| is_governed(group.package));
        let others = others.flat_map(|group| &mut group.objects).collect();

        match apply_to_both(package, crds, others, reader.files) {
            Ok(mut warnings) => {
                // The object that a policy selects may be one that this run or this output lacks.
                let is_for_other_crds =
                    !package.settings.ships_crds() && package.project_settings.is_none();
                if lacks_kinds || is_for_other_crds || !inherited(package).is_empty() {
                    warnings.retain(|warning| warning.code() != Code::UnusedPolicy);
                }
                report.extend(warnings, package);
            }
            Err(error) => report.take(Err(error), package),
        }
    }
}

/// The policy files that one of `outputs` has from the project's settings.
fn inherited(package: &PackageConfig) -> &[PathBuf] {
    package.project_settings.as_ref().map_or(&[], |project| &project.overrides)
}

/// A policy with no selector is for the CRDs. It reaches the `others`, roles and webhook
/// configurations, only in an output that names it and has no CRDs. Gives the warnings.
fn apply_to_both(
    package: &PackageConfig,
    crds: Vec<&mut Value>,
    others: Vec<&mut Value>,
    files: &Files,
) -> Result<Vec<Diagnostic>, Error> {
    let paths = &package.settings.overrides[..];
    let has_no_crds = package.project_settings.is_some() && !package.settings.ships_crds();
    let (for_crds, for_all) =
        paths.split_at(if has_no_crds { inherited(package).len() } else { paths.len() });

    let mut warnings = apply(&read(Overrides::new(), paths, files)?, crds)?;
    if others.is_empty() {
        return Ok(warnings);
    }
    let selective = read(Overrides::new(), for_crds, files)?.only_selective();
    let of_others = apply(&read(selective, for_all, files)?, others)?;

    // A policy is unused only if it is so for both.
    let is_unused = |warning: &Diagnostic| warning.code() == Code::UnusedPolicy;
    warnings.retain(|warning| {
        !is_unused(warning) || of_others.iter().any(|other| other.identity() == warning.identity())
    });
    warnings.extend(of_others.into_iter().filter(|warning| !is_unused(warning)));
    Ok(warnings)
}

fn read(mut overrides: Overrides, paths: &[PathBuf], files: &Files) -> Result<Overrides, Error> {
    for path in paths {
        let file =
            files.read(path).map_err(|fault| fault.or_help("fix the `overrides` setting"))?;
        overrides = overrides.add_all(&Stream::named(&file.path, &file.text)?)?;
    }
    Ok(overrides)
}

/// Gives the warnings.
fn apply(overrides: &Overrides, mut objects: Vec<&mut Value>) -> Result<Vec<Diagnostic>, Error> {
    let as_stream = |object: &&mut Value| {
        let name =
            format!("<generated {}>", object["metadata"]["name"].as_str().unwrap_or_default());
        Stream::named(name.as_ref(), &output::yaml(object)?)
    };
    let mut streams: Vec<Stream> = objects.iter().map(as_stream).collect::<Result<_, _>>()?;
    let warnings = overrides.apply(&mut streams)?;
    for (object, stream) in objects.iter_mut().zip(&streams) {
        **object = stream.documents()[0].root().read()?;
    }
    Ok(warnings)
}
