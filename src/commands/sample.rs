//! `sample`: a valid object of each kind.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};
use crdgen_check::object::{self, Definition};
use serde_json::Value;

use super::docs::{Destination, destinations, prune, subject};
use crate::output::{Layout, Output};
use crate::pipeline::api::{load, require_some};
use crate::pipeline::loading::{Loaded, Loading};
use crate::pipeline::{PackageConfig, Report, Request, plan};
use crate::pool::map_in_order;
use crate::reference::{self, Detail};
use crate::settings::{Artifact, Format};

pub(super) fn samples(request: &Request) -> Result<Output, Error> {
    let files = Rc::default();
    let Loading { crds, report, coverage, .. } =
        load(request, &files, PackageConfig::reference_options)?;
    let report = Report::from(require_some(crds.len(), report, request)?);

    let mut layout = Layout::new(request.invocation(), &files, coverage);
    let severity = if crds.len() == 1 { Severity::Error } else { Severity::Warning };
    add_samples(&mut layout, &crds, severity, &report)?;
    let settings = crds.first().map_or(&request.settings, |crd| &crd.settings);
    let planned = plan(vec![layout], request, &files, settings, report);
    request.discard(crds);
    planned
}

/// A `.yaml` file has all kinds, and a folder a file for each. A kind with no sample is reported
/// with `severity`.
pub(super) fn add_samples(
    layout: &mut Layout<'_>,
    crds: &[Loaded],
    severity: Severity,
    report: &Report,
) -> Result<(), Error> {
    for crd in crds {
        prune(layout, Artifact::Samples, &crd.settings, crd.crate_name.as_deref())?;
    }
    for Destination { output, is_redirected, crds } in destinations(crds, Artifact::Samples) {
        let jobs = crds.iter().map(|crd| {
            let detail = if crd.settings.full_samples == Some(true) {
                Detail::Full
            } else {
                Detail::Required
            };
            (subject(crd), detail)
        });
        let made = map_in_order(jobs, |(subject, detail)| {
            let version = subject.versions().into_iter().find(|it| subject.serves(*it))?;
            Some(reference::sample(subject, version, detail))
        });
        let mut texts = Vec::new();
        for (crd, sample) in crds.iter().zip(made) {
            match sample {
                Some(sample) if sample.passes => texts.push((subject(crd), sample.text)),
                failed => {
                    let fault = no_sample(crd, failed.map(|sample| sample.object));
                    report.extend_under([fault.with_severity(severity)], &crd.settings);
                }
            }
        }

        let (subjects, texts): (Vec<_>, Vec<_>) = texts.into_iter().unzip();
        let stamped = |about: &[_], text: &str| format!("# {}\n{text}", reference::stamp(about));
        match output.map(|path| (path, Format::of_path(path))) {
            // What is printed is the user's to edit.
            None => layout.add_summary(None, texts.join("---\n"), is_redirected),
            Some((file, Some(Format::Yaml))) => {
                let text = stamped(&subjects, &texts.join("---\n"));
                layout.add_summary(Some(file.to_owned()), text, is_redirected);
            }
            Some((file, Some(Format::Json))) => return Err(not_json(file).into()),
            Some((folder, None)) => {
                for (subject, text) in subjects.iter().zip(&texts) {
                    let path = folder.join(format!("{}.yaml", subject.file_stem()));
                    layout.add_page(path, stamped(&[*subject], text));
                }
            }
        }
    }
    Ok(())
}

fn not_json(file: &Path) -> Diagnostic {
    Diagnostic::new(
        Code::Usage,
        format!("a sample has comments, so `{}` cannot be JSON", file.display()),
    )
    .with_help("name a folder or a `.yaml` file")
}

/// `nearest` is the best object that was found, if the kind is served at all.
fn no_sample(crd: &Loaded, nearest: Option<Value>) -> Diagnostic {
    let subject = subject(crd);
    let fault =
        Diagnostic::new(Code::NoSample, format!("found no valid object of `{}`", subject.kind()));
    let kind_place = crd.origins.first_span(&[]);
    let Some(mut nearest) = nearest else {
        return fault.or_at(kind_place.as_ref()).with_help("serve one of its versions");
    };
    let definition =
        Definition::new(crd.object.clone(), Arc::clone(&crd.origins), subject.kubernetes);
    let refusals = definition.admit(&mut nearest, object::Request::Create, &|_, _| None, None);
    let Some(refusal) = refusals.iter().find(|it| it.is_error()) else {
        return fault.or_at(kind_place.as_ref());
    };
    fault
        .or_at(refusal.related_spans().first().map(|(rule, _)| rule).or(kind_place.as_ref()))
        .with_note(format!("in the nearest one, {}", refusal.message()))
        .with_help("give that field a value that passes, by `+kubebuilder:example` or `example` in the schema")
}
