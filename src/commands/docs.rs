//! Makes the pages of the API reference.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::paths::canonical;

use crate::output::{Layout, Output, PAGE_STAMP};
use crate::pipeline::api::{load, require_some};
use crate::pipeline::loading::{Loaded, Loading};
use crate::pipeline::{PackageConfig, Report, Request, plan};
use crate::pool::map_in_order;
use crate::reference::{self, Subject};
use crate::settings::Artifact;

pub(super) fn docs(request: &Request) -> Result<Output, Error> {
    let files = Rc::default();
    let Loading { crds, report, coverage, .. } =
        load(request, &files, PackageConfig::reference_options)?;
    let warnings = require_some(crds.len(), report, request)?;

    let mut layout = Layout::new(request.invocation(), &files, coverage);
    let report = Report::from(warnings);
    add_pages(&mut layout, &crds, &report)?;
    let settings = crds.first().map_or(&request.settings, |crd| &crd.settings);
    plan(vec![layout], request, &files, settings, report)
}

/// The CRDs that go to one output, by group and kind.
pub(super) struct Destination<'a> {
    pub output: Option<&'a Path>,
    pub is_redirected: bool,
    pub crds: Vec<&'a Loaded>,
}

pub(super) fn destinations(crds: &[Loaded], artifact: Artifact) -> Vec<Destination<'_>> {
    let mut by_output: BTreeMap<Option<PathBuf>, BTreeMap<_, &Loaded>> = BTreeMap::new();
    for crd in crds.iter().filter(|crd| crd.settings.makes(artifact)) {
        let (output, subject) = (crd.settings.output_of(artifact), subject(crd));
        by_output
            .entry(output.map(canonical))
            .or_default()
            .insert((subject.group(), subject.kind()), crd);
    }
    let destination = |crds: Vec<_>| {
        let first: &Loaded = crds[0];
        Destination {
            output: first.settings.output_of(artifact),
            is_redirected: first.redirected.contains(&artifact),
            crds,
        }
    };
    by_output.into_values().map(|crds| destination(crds.into_values().collect())).collect()
}

pub(super) fn subject(Loaded { object, origins, settings, .. }: &Loaded) -> Subject<'_> {
    let kubernetes = settings.kubernetes_version.unwrap_or_default();
    Subject { crd: object, origins: &**origins, kubernetes, links: &settings.docs_links }
}

/// A `.md` file has all kinds. A folder has a page for each, and an index.
pub(super) fn add_pages(
    layout: &mut Layout<'_>,
    crds: &[Loaded],
    report: &Report,
) -> Result<(), Error> {
    for Destination { output, is_redirected, crds } in destinations(crds, Artifact::Docs) {
        let (subjects, settings) =
            (Vec::from_iter(crds.iter().copied().map(subject)), &crds[0].settings);
        let is_page = |path: &&Path| {
            path.extension()
                .is_some_and(|it| ["md", "markdown", "mdx"].iter().any(|name| it == *name))
        };
        let mut used_links = BTreeSet::new();
        if let Some(folder) = output.filter(|path| !is_page(path)) {
            for (subject, page) in
                subjects.iter().zip(map_in_order(subjects.iter().copied(), reference::page_of_kind))
            {
                let path = folder.join(format!("{}.md", subject.file_stem()));
                layout.add_page(Artifact::Docs, path, page.text, settings)?;
                used_links.extend(page.used_links);
            }
            layout.add_summary(Some(index_in(folder)), reference::index(&subjects), is_redirected);
        } else {
            let page = reference::page_of_all(&subjects);
            layout.add_summary(output.map(Path::to_owned), page.text, is_redirected);
            used_links = page.used_links;
        }

        // CRD files have no types, and a part of a project need not have them all.
        if layout.has_read_all_source() {
            let unused =
                settings.docs_links.keys().filter(|key| !used_links.contains(key.as_str()));
            report.extend_under(unused.map(|key| unused_link(key)), settings);
        }
    }
    Ok(())
}

/// The folder may be that of a whole manual, with an index of its own.
fn index_in(folder: &Path) -> PathBuf {
    let usual = folder.join("index.md");
    match crdgen_base::plan::read(&usual) {
        Ok(Some(text)) if !text.contains(PAGE_STAMP) => folder.join("api-index.md"),
        _ => usual,
    }
}

fn unused_link(key: &str) -> Diagnostic {
    Diagnostic::new(
        Code::UnusedSetting,
        format!("`docs-links` has `{key}`, and no field has a type from there"),
    )
    .with_help("start with the name of the crate that defines the type, as in `my_api::v1`")
}
