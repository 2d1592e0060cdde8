//! Lays out the JSON Schemas of a run, as `{group}/{kind}_{version}.json`.

use std::path::Path;
use std::rc::Rc;

use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::names::{is_label, is_subdomain};
use crdgen_check::json::{list, text};

use crate::output::{self, Layout, Output};
use crate::pipeline::api::{load, require_distinct, require_some};
use crate::pipeline::loading::{Loaded, Loading};
use crate::pipeline::{PackageConfig, Request, plan};
use crate::pool::map_in_order;
use crate::settings::Artifact;

pub(super) fn json_schemas(request: &Request) -> Result<Output, Error> {
    let files = Rc::default();
    let Loading { crds, report, coverage, .. } =
        load(request, &files, PackageConfig::reference_options)?;
    let warnings = require_some(crds.len(), report, request)?;
    let crds = require_distinct(crds)?;

    let mut layout = Layout::new(request.invocation(), &files, coverage);
    add_schemas(&mut layout, &crds)?;
    let settings = crds.first().map_or(&request.settings, |crd| &crd.settings);
    let planned = plan(vec![layout], request, &files, settings, warnings.into());
    request.discard(crds);
    planned
}

pub(super) fn add_schemas(layout: &mut Layout<'_>, crds: &[Loaded]) -> Result<(), Error> {
    let mut jobs = Vec::new();
    for Loaded { object, origins, settings, .. } in
        crds.iter().filter(|crd| crd.settings.makes(Artifact::Schema))
    {
        let folder: &Path = settings.output_of(Artifact::Schema).ok_or_else(|| {
            Diagnostic::new(
                Code::Usage,
                "JSON Schemas need a folder, for each has a file of its own",
            )
            .with_help("give `-o DIR`, or set `schema-output`")
        })?;
        let (group, kind) =
            (text(&object["spec"]["group"]), text(&object["spec"]["names"]["kind"]).to_lowercase());
        for version in
            list(&object["spec"]["versions"]).iter().filter(|version| version["served"] == true)
        {
            let name = text(&version["name"]);
            // Any other name could lead out of the folder.
            if !(is_subdomain(group) && is_label(&kind) && is_label(name)) {
                let fault = Diagnostic::new(
                    Code::InvalidName,
                    format!("`{group}/{kind}_{name}` cannot name a file"),
                );
                return Err(fault
                    .or_at(origins.spans(&[]).first())
                    .with_help("run `crdgen lint` on the API")
                    .into());
            }
            let path = folder.join(group).join(format!("{kind}_{name}.json"));
            jobs.push((path, object, version));
            layout.prune_pages(Artifact::Schema, &folder.join(group), settings, &[])?;
        }
    }
    let pages = map_in_order(jobs.into_iter(), |(path, crd, version)| {
        (path, output::json(&crdgen_check::json_schema(crd, version)))
    });
    for (path, text) in pages {
        layout.add_page(path, text?);
    }
    Ok(())
}
