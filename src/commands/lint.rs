//! `lint`: the checks of `generate`, on Rust source or on CRD files.

use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic};
use crdgen_check::{NameClaims, PassedSchemas};

use super::generate::select_for_outputs;
use crate::pipeline::api::{Inputs, StoredCrd, require_some};
use crate::pipeline::select::{NoKinds, Selection, report_selections};
use crate::pipeline::{
    Crd, MarkedKinds, PackageConfig, Reader, Readings, Report, Request, Shared, apply_overrides,
    build, check, configure, manifests,
};
use crate::pool::map_in_order;
use crate::settings::Artifact;

pub(super) fn lint(request: &Request) -> Result<Vec<Diagnostic>, Error> {
    let (readings, passed, report) =
        (Readings::default(), PassedSchemas::default(), Report::default());
    let files = &readings.files;
    let inputs = Inputs::of(request, files)?;
    let mut of_source = 0;
    if let Some(source) = &inputs.source {
        let config = configure(source, files)?;
        config.require_features_of_outputs()?;
        let reader = Reader::new(&config, &readings);
        let selections = select_for_outputs(&reader, &Artifact::SHIPPED, &report);
        of_source = lint_source(&reader, &selections, &passed, &report).len();
    }

    let stored = inputs.stored_crds(request, files, &report)?;
    let mut names = NameClaims::default();
    let findings =
        map_in_order(stored.iter(), |StoredCrd { object, origins, settings, .. }| {
            let of_text = origins.0.misread_scalars().into_iter().chain(origins.0.unparsable());
            Vec::from_iter(
                settings.checks().run(object, origins, &passed).into_iter().chain(of_text),
            )
        });
    for (StoredCrd { object, origins, settings, .. }, findings) in stored.iter().zip(findings) {
        report.extend_under(names.add(object, origins).into_iter().chain(findings), settings);
    }
    if !stored.is_empty() {
        report.retain(|fault| fault.code() != Code::NoKinds);
    }
    let count = of_source + stored.len();
    request.discard(stored);
    require_some(count, report, request)
}

/// Checks all that `generate` would write, and gives the CRDs.
pub(super) fn lint_source<'a>(
    reader: &'a Reader<'a>,
    selections: &'a [Selection<'a>],
    passed: &PassedSchemas,
    report: &'a Report,
) -> Vec<Shared<'a, Crd>> {
    let mut manifests = manifests(reader, report);
    let crds = build(reader, selections, PackageConfig::schema_options, report);
    let crds = apply_overrides(crds, &mut manifests, reader, report);
    let marked = MarkedKinds::default();
    let crds = check(crds.inspect(|crd| marked.note(crd)), reader.config, passed, report);
    marked.report_installs(reader, report);
    report_selections(
        reader,
        selections.iter(),
        NoKinds::beside(&manifests, reader.config),
        report,
    );
    crds
}
