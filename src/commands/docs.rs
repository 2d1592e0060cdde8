//! Makes the pages of the API reference.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use crdgen_base::Error;
use crdgen_base::paths::canonical;

use crate::output::{Layout, Output};
use crate::pipeline::api::{load, require_some};
use crate::pipeline::loading::{Loaded, Loading};
use crate::pipeline::{PackageConfig, Request, plan};
use crate::reference::{self, Subject};
use crate::settings::Artifact;

pub(super) fn docs(request: &Request) -> Result<Output, Error> {
    let files = Rc::default();
    let Loading { crds, report, coverage, .. } =
        load(request, &files, PackageConfig::reference_options)?;
    let warnings = require_some(crds.len(), report, request)?;

    let mut layout = Layout::new(request.invocation(), &files, coverage);
    add_pages(&mut layout, &crds);
    let settings = crds.first().map_or(&request.settings, |crd| &crd.settings);
    plan(vec![layout], request, &files, settings, warnings.into())
}

struct Page<'a> {
    path: Option<PathBuf>,
    is_redirected: bool,
    subjects: Vec<Subject<'a>>,
}

/// A `.md` file has all groups. A folder has a page for each.
pub(super) fn add_pages(layout: &mut Layout<'_>, crds: &[Loaded]) {
    let mut pages: BTreeMap<Option<PathBuf>, Page<'_>> = BTreeMap::new();
    for Loaded { object, origins, settings, redirected, .. } in
        crds.iter().filter(|crd| crd.settings.makes(Artifact::Docs))
    {
        let group = object["spec"]["group"].as_str().unwrap_or_default().replace(['/', '\\'], "_");
        let path = settings.output_of(Artifact::Docs).map(|output| match output.extension() {
            Some(extension) if extension == "md" || extension == "markdown" => output.to_owned(),
            _ => output.join(format!("{group}.md")),
        });
        let kubernetes = settings.kubernetes_version.unwrap_or_default();
        let is_redirected = redirected.contains(&Artifact::Docs);
        let page = pages.entry(path.as_deref().map(canonical)).or_insert(Page {
            path,
            is_redirected,
            subjects: Vec::new(),
        });
        page.subjects.push(Subject { crd: object, origins: &**origins, kubernetes });
    }
    for page in pages.into_values() {
        layout.add_page(page.path, reference::page(&page.subjects), page.is_redirected);
    }
}
