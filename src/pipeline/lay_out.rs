//! Puts each object in its file, and holds the result against the disk.

use std::collections::BTreeSet;

use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::chart_names::ChartNames;
use super::check::RenderedCrd;
use super::config::{Extent, OutputConfig, PackageConfig};
use super::coverage::coverage;
use super::crd::Shared;
use super::manifests::Group;
use super::reader::Reader;
use super::report::Report;
use super::request::Request;
use super::select::{Owner, Selection};
use crate::output::{self, CrdContent, Layout, Origin, Output};
use crate::settings::{Artifact, Settings};
use crate::source::Files;

/// `selections`, `manifests` and the result have one entry for each of the run's outputs.
pub(crate) fn lay_out<'r>(
    reader: &Reader<'_>,
    request: &'r Request,
    files: &'r Files,
    selections: &[Selection<'_>],
    crds: Vec<Shared<'_, RenderedCrd>>,
    manifests: Vec<Vec<Group<'_>>>,
    report: &Report,
) -> Vec<Layout<'r>> {
    let config = reader.config;
    let chart_names = ChartNames::of(&crds, &manifests);
    let all_places = BTreeSet::from_iter(config.outputs.iter().flat_map(OutputConfig::places));

    let mut layouts = Vec::new();
    for ((output, selection), groups) in config.outputs.iter().zip(selections).zip(&manifests) {
        let mut coverage = coverage(reader, selection);
        coverage.object_names = groups.iter().flat_map(Group::names).collect();
        let mut layout = Layout::new(request.invocation(), files, coverage);
        layout.leave_to_others(&all_places - &output.places());
        layouts.push(layout);
    }

    for Shared { mut crd, uses } in crds {
        for (place, usage) in uses.iter().enumerate() {
            let Owner { package, .. } = usage.owner;
            if package.settings.makes(Artifact::Rust) {
                let object = crd.object.clone().unwrap_or_default();
                report.take(
                    layouts[usage.output].add_to_module(Some(object), usage.owner.origin()),
                    package,
                );
            }
            if !package.settings.makes(Artifact::Crd) {
                continue;
            }
            let content = content_for(&mut crd, &package.settings, place + 1 == uses.len());
            report.take(
                layouts[usage.output].add_crd(&crd.names, content, usage.owner.origin()),
                package,
            );
        }
    }
    for ((layout, selection), groups) in layouts.iter_mut().zip(selections).zip(manifests) {
        // With `--kind`, the other kinds' files are no concern of the run's.
        if request.settings.kinds.is_none() {
            add_prune_areas(layout, selection, report);
        }
        for Group { artifact, objects, package, origins, sharing, .. } in groups {
            let added =
                match package.settings.rules_template().filter(|_| artifact == Artifact::Rbac) {
                    Some(name) => {
                        layout.add_rule_templates(name, &objects, package.origin(), &origins)
                    }
                    None => layout.add_all(artifact, objects, package.origin(), &origins, &sharing),
                };
            report.take(added, package);
        }
    }

    if config.files == Extent::Whole && !report.has_errors() {
        chart_names.report_unused(config.packages_of_outputs(), report);
    }
    layouts
}

/// The last output that wants a CRD takes it, and those before get copies.
fn content_for(crd: &mut RenderedCrd, settings: &Settings, is_last: bool) -> CrdContent {
    let takes_yaml = crd.object.is_none() || output::writes_crds_as_yaml(settings);
    match &mut crd.yaml {
        Some(text) if takes_yaml && is_last => CrdContent::Yaml(std::mem::take(text)),
        Some(text) if takes_yaml => CrdContent::Yaml(text.clone()),
        _ if is_last => CrdContent::Object(crd.object.take().unwrap_or_default()),
        _ => CrdContent::Object(crd.object.clone().unwrap_or_default()),
    }
}

/// An output folder may hold the files of a package that has no kinds left, and of the dependencies
/// that its kinds are in.
fn add_prune_areas(layout: &mut Layout<'_>, selection: &Selection<'_>, report: &Report) {
    for package in selection.packages.iter().filter(|it| it.settings.makes(Artifact::Crd)) {
        report.take(layout.prune_crds(package.origin()), package);
    }
    for package in selection.packages.iter().filter(|it| it.settings.makes(Artifact::Rust)) {
        report.take(layout.add_to_module(None, package.origin()), package);
        let is_own = |(_, own): &(_, Settings)| own.rust_output.is_some();
        let has_own_module = package.governing.first().is_some_and(is_own);
        if has_own_module && !report.has_errors() && !layout.has_kinds_in_module(package.origin()) {
            report.extend([unused_module(package)], package);
        }
    }
    for owner in selection.kinds.values().map(|kind| kind.owner) {
        let origin: Origin<'_> = owner.origin();
        if origin.name != owner.package.name && origin.settings.makes(Artifact::Crd) {
            report.take(layout.prune_crds(origin), owner.package);
        }
    }
}

fn unused_module(package: &PackageConfig) -> Diagnostic {
    let message = format!("`{}` has `rust-output`, and no kind goes there", package.name);
    Diagnostic::new(Code::UnusedSetting, message)
        .or_at(package.setting_span("rust-output").as_ref())
        .with_help("for the kinds of other crates, set it under `[workspace.metadata.crdgen]`")
}

/// Fails if the run has, and else plans each write. `settings` judge what is said of the files.
pub(crate) fn plan(
    layouts: Vec<Layout<'_>>,
    request: &Request,
    files: &Files,
    settings: &Settings,
    report: Report,
) -> Result<Output, Error> {
    let report = Report::from(report.into_warnings()?);
    Output::new(layouts, request.invocation(), files, |notes| {
        report.extend_under(notes, settings);
        report.into_warnings()
    })
}
