//! Makes the pages of the API reference.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::paths::canonical;

use crate::output::{Layout, Output, is_stamped};
use crate::pipeline::api::{load, require_some};
use crate::pipeline::loading::{Loaded, Loading};
use crate::pipeline::{PackageConfig, Report, Request, plan};
use crate::pool::map_in_order;
use crate::reference::{self, Subject};
use crate::settings::{Artifact, Settings};

pub(super) fn docs(request: &Request) -> Result<Output, Error> {
    let files = Rc::default();
    let Loading { crds, report, coverage, .. } =
        load(request, &files, PackageConfig::reference_options)?;
    let warnings = require_some(crds.len(), report, request)?;

    let mut layout = Layout::new(request.invocation(), &files, coverage);
    let report = Report::from(warnings);
    add_pages(&mut layout, &crds, &report)?;
    let settings = crds.first().map_or(&request.settings, |crd| &crd.settings);
    let planned = plan(vec![layout], request, &files, settings, report);
    request.discard(crds);
    planned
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

pub(super) fn subject(
    Loaded { object, origins, settings, crate_name, .. }: &Loaded,
) -> Subject<'_> {
    let kubernetes = settings.kubernetes_version.unwrap_or_default();
    Subject {
        crd: object,
        origins: &**origins,
        kubernetes,
        crate_name: crate_name.as_deref(),
        links: &settings.docs_links,
    }
}

/// The folder with a file for each kind, unless the output is one file for all.
pub(super) fn folder_of(artifact: Artifact, settings: &Settings) -> Option<&Path> {
    let of_files: &[&str] = if artifact == Artifact::Docs {
        &["md", "markdown", "mdx"]
    } else {
        &["yaml", "yml", "json"]
    };
    let output = settings.output_of(artifact)?;
    let extension = output.extension().unwrap_or_default();
    of_files.iter().all(|known| extension != *known).then_some(output)
}

/// Notes a crate's folder as a place for leftovers, whether or not it has kinds left.
pub(super) fn prune(
    layout: &mut Layout<'_>,
    artifact: Artifact,
    settings: &Settings,
    crate_name: Option<&str>,
) -> Result<(), Error> {
    match folder_of(artifact, settings) {
        Some(folder) if settings.makes(artifact) => {
            Ok(layout.prune_pages(artifact, folder, settings, crate_name.as_slice())?)
        }
        _ => Ok(()),
    }
}

pub(super) fn add_pages(
    layout: &mut Layout<'_>,
    crds: &[Loaded],
    report: &Report,
) -> Result<(), Error> {
    for crd in crds {
        prune(layout, Artifact::Docs, &crd.settings, crd.crate_name.as_deref())?;
    }
    for destination in destinations(crds, Artifact::Docs) {
        let used_links = add_to(layout, &destination);
        // CRD files have no types, and a part of a project need not have them all.
        if layout.has_read_all_source() {
            let settings = &destination.crds[0].settings;
            let unused =
                settings.docs_links.keys().filter(|key| !used_links.contains(key.as_str()));
            report.extend_under(unused.map(|key| unused_link(key)), settings);
        }
    }
    Ok(())
}

/// Gives the keys of `docs-links` that its pages use.
fn add_to<'a>(layout: &mut Layout<'_>, destination: &Destination<'a>) -> BTreeSet<&'a str> {
    let Destination { output, is_redirected, ref crds } = *destination;
    let subjects = Vec::from_iter(crds.iter().copied().map(subject));
    let Some(folder) = folder_of(Artifact::Docs, &crds[0].settings) else {
        let page = reference::page_of_all(&subjects);
        layout.add_summary(output.map(Path::to_owned), page.text, is_redirected);
        return page.used_links;
    };

    let mut used_links = BTreeSet::new();
    let pages = map_in_order(subjects.iter().copied(), reference::page_of_kind);
    for (subject, page) in subjects.iter().zip(pages) {
        layout.add_page(folder.join(format!("{}.md", subject.file_stem())), page.text);
        used_links.extend(page.used_links);
    }
    layout.add_summary(Some(index_in(folder)), reference::index(&subjects), is_redirected);
    used_links
}

/// The folder may be that of a whole manual, with an index of its own.
fn index_in(folder: &Path) -> PathBuf {
    let usual = folder.join("index.md");
    match crdgen_base::plan::read(&usual) {
        Ok(Some(text)) if !is_stamped(&text) => folder.join("api-index.md"),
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
