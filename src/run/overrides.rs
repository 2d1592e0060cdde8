//! Applies the policies that the settings name to generated CRDs.

use std::path::PathBuf;

use crdgen_base::Error;
use crdgen_base::diagnostic::{Diagnostic, DiagnosticExt};
use crdgen_krm::{Overrides, Stream, StreamExt};
use serde_json::Value;

use super::find::Owner;
use super::read::Job;
use super::report::Report;
use super::unit::ConfiguredTarget;
use crate::source::Files;
use crate::{Generator, output};

pub(super) fn apply_all(
    jobs: &mut [(Job, Owner<'_>)],
    generator: &Generator,
    files: &Files,
    report: &mut Report,
) {
    let mut units: Vec<&ConfiguredTarget> = jobs
        .iter()
        .map(|(_, owner)| owner.unit)
        .filter(|unit| !unit.settings.overrides.is_empty())
        .collect();
    units.sort_by_key(|unit| &unit.settings.overrides);
    units.dedup_by_key(|unit| &unit.settings.overrides);
    let is_narrowed = generator.settings.kinds.is_some() || report.has_errors();
    for unit in units {
        // One of `outputs` may have chosen only some of the kinds that an inherited policy is for.
        let inherits =
            unit.project_settings.as_ref().is_some_and(|project| !project.overrides.is_empty());
        let is_partial = is_narrowed || inherits;
        let paths = &unit.settings.overrides;
        let governed = jobs.iter_mut().filter(|(job, owner)| {
            job.origins.is_some() && owner.unit.settings.overrides == *paths
        });
        match apply(paths, governed.map(|(job, _)| &mut job.crd.object).collect(), files) {
            Ok(warnings) => {
                // The kind that a policy selects may be one that this run lacks.
                let holds = |warning: &Diagnostic| {
                    !is_partial || warning.code() != crdgen_base::diagnostic::Code::UnusedPolicy
                };
                report.extend(warnings.into_iter().filter(holds), unit)
            }
            Err(error) => report.take(Err(error), unit),
        }
    }
}

/// Gives the warnings.
fn apply(
    paths: &[PathBuf],
    mut crds: Vec<&mut Value>,
    files: &Files,
) -> Result<Vec<Diagnostic>, Error> {
    let mut overrides = Overrides::new();
    for path in paths {
        let file =
            files.read(path).map_err(|fault| fault.with_help("mend the `overrides` setting"))?;
        overrides = overrides.add_all(&Stream::named(&file.path, &file.text)?)?;
    }
    let as_stream = |crd: &&mut Value| {
        let text = output::yaml(crd)?;
        Stream::named(
            format!("<generated {}>", crd["metadata"]["name"].as_str().unwrap_or_default())
                .as_ref(),
            &text,
        )
    };
    let mut streams: Vec<Stream> = crds.iter().map(as_stream).collect::<Result<_, _>>()?;
    let warnings = overrides.apply(&mut streams)?;
    for (crd, stream) in crds.iter_mut().zip(&streams) {
        **crd = stream.documents()[0].root().read()?;
    }
    Ok(warnings)
}
