//! Applies the policies that the settings name to generated objects.

use std::path::PathBuf;

use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_krm::{Overrides, OverridesExt, Stream, StreamExt};
use serde_json::Value;

use super::find::Owner;
use super::manifest_markers::Group;
use super::read::Job;
use super::report::Report;
use super::unit::ConfiguredTarget;
use crate::source::Files;
use crate::{Artifact, Generator, output};

pub(super) fn apply_all<'a>(
    jobs: &mut [(Job, Owner<'a>)],
    groups: &mut [Group<'a>],
    generator: &Generator,
    files: &Files,
    report: &mut Report,
) {
    let of_crds = jobs.iter().map(|(_, owner)| owner.unit);
    let mut units = Vec::from_iter(of_crds.chain(groups.iter().map(|group| group.unit)));
    units.retain(|unit| !unit.settings.overrides.is_empty());
    units.sort_by_key(|unit| &unit.settings.overrides);
    units.dedup_by_key(|unit| &unit.settings.overrides);

    let is_narrowed = generator.settings.kinds.is_some() || report.has_errors();
    for unit in units {
        let is_governed =
            |other: &ConfiguredTarget| other.settings.overrides == unit.settings.overrides;
        let crds =
            jobs.iter_mut().filter(|(job, owner)| job.origins.is_some() && is_governed(owner.unit));
        let crds = crds.map(|(job, _)| &mut job.crd.object).collect();
        let others = groups.iter_mut().filter(|group| is_governed(group.unit));
        let others = others.flat_map(|group| &mut group.objects).collect();

        match apply_to_both(unit, crds, others, files) {
            Ok(mut warnings) => {
                // The object that a policy selects may be one that this run or this output lacks.
                let is_for_other_crds =
                    !unit.settings.makes(Artifact::Crd) && unit.project_settings.is_none();
                if is_narrowed || is_for_other_crds || !inherited(unit).is_empty() {
                    warnings.retain(|warning| warning.code() != Code::UnusedPolicy);
                }
                report.extend(warnings, unit);
            }
            Err(error) => report.take(Err(error), unit),
        }
    }
}

/// The policy files that one of `outputs` has from the project's settings.
fn inherited(unit: &ConfiguredTarget) -> &[PathBuf] {
    unit.project_settings.as_ref().map_or(&[], |project| &project.overrides)
}

/// A policy with no selector is for the CRDs. It reaches the `others`, roles and webhook
/// configurations, only in an output that names it and has no CRDs. Gives the warnings.
fn apply_to_both(
    unit: &ConfiguredTarget,
    crds: Vec<&mut Value>,
    others: Vec<&mut Value>,
    files: &Files,
) -> Result<Vec<Diagnostic>, Error> {
    let paths = &unit.settings.overrides[..];
    let has_no_crds = unit.project_settings.is_some() && !unit.settings.makes(Artifact::Crd);
    let (for_crds, for_all) =
        paths.split_at(if has_no_crds { inherited(unit).len() } else { paths.len() });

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
            files.read(path).map_err(|fault| fault.or_help("mend the `overrides` setting"))?;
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
