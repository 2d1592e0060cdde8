//! `generate`: the CRDs, and each other file that the settings ask for.

use crdgen_base::Error;

use crate::output::{Layout, Output};
use crate::pipeline::select::{NoKinds, Selection, report_selections};
use crate::pipeline::{
    Config, MarkedKinds, PackageConfig, Reader, Readings, Report, Request, apply_overrides, build,
    check_and_render, configure, lay_out, manifests, plan, select,
};
use crate::settings::Artifact;

pub(crate) fn generate(request: &Request, readings: &Readings) -> Result<Output, Error> {
    let (config, report) = (configure(request, &readings.files)?, Report::default());
    let layouts = make_files(&config, readings, &report)?;
    plan(layouts, request, &readings.files, config.settings(), report)
}

/// Several runs whose files are written by one plan, or not at all.
#[cfg(feature = "cli")]
pub(crate) fn generate_together(requests: &[&Request]) -> Result<Output, Error> {
    let (readings, report) = (Readings::default(), Report::default());
    let configs = requests.iter().map(|request| configure(request, &readings.files));
    let configs = configs.collect::<Result<Vec<_>, _>>()?;
    let mut layouts = Vec::new();
    for config in &configs {
        layouts.extend(make_files(config, &readings, &report)?);
    }
    plan(layouts, requests[0], &readings.files, configs[0].settings(), report)
}

fn make_files<'r>(
    config: &Config<'r>,
    readings: &'r Readings,
    report: &Report,
) -> Result<Vec<Layout<'r>>, Error> {
    config.require_features_of_outputs()?;
    config.require_place_for_inferred_role()?;
    let (reader, files) = (Reader::new(config, readings), &readings.files);
    let mut manifests = manifests(&reader, report);
    let no_kinds = NoKinds::beside(&manifests, config);
    let selections = select_for_outputs(&reader, &Artifact::SHIPPED, report);

    let marked = MarkedKinds::default();
    let crds = build(&reader, &selections, PackageConfig::schema_options, report);
    let crds = apply_overrides(crds, &mut manifests, &reader, report);
    let crds = check_and_render(crds.inspect(|crd| marked.note(crd)), config, report);
    marked.report_installs(&reader, report);
    let mut layouts = lay_out(&reader, config.request, files, &selections, crds, manifests, report);

    let documented = add_references(&mut layouts, &reader, report);
    report_selections(&reader, selections.iter().chain(&documented), no_kinds, report);
    Ok(layouts)
}

/// One selection for each output, from the packages that write one of `artifacts` there.
pub(super) fn select_for_outputs<'a>(
    reader: &'a Reader<'a>,
    artifacts: &[Artifact],
    report: &Report,
) -> Vec<Selection<'a>> {
    let outputs = reader.config.outputs.iter();
    outputs.map(|output| select(reader, output.packages_with(artifacts), report)).collect()
}

/// Adds the API reference, the samples and the JSON Schemas, and gives the kinds that they are of.
#[cfg(any(feature = "docs", feature = "validate"))]
fn add_references<'a>(
    layouts: &mut [Layout<'_>],
    reader: &'a Reader<'a>,
    report: &Report,
) -> Vec<Selection<'a>> {
    use crate::pipeline::loading::Loaded;

    if report.has_errors() {
        return Vec::new();
    }
    let selections = select_for_outputs(reader, &Artifact::DESCRIBING, report);
    let crds = build(reader, &selections, PackageConfig::reference_options, report);
    let mut by_output = Vec::from_iter(layouts.iter().map(|_| Vec::new()));
    for shared in apply_overrides(crds, &mut [], reader, report) {
        for usage in &shared.uses {
            by_output[usage.output].extend(Loaded::of(shared.crd.clone(), usage.owner.package));
        }
    }

    #[cfg(feature = "docs")]
    for (layout, selection) in layouts.iter_mut().zip(&selections) {
        for package in &selection.packages {
            for artifact in [Artifact::Docs, Artifact::Samples] {
                let noted =
                    super::docs::prune(layout, artifact, &package.settings, Some(&package.name));
                report.take(noted, package);
            }
        }
    }
    for (layout, crds) in layouts.iter_mut().zip(&by_output) {
        #[cfg(feature = "docs")]
        {
            let (package, severity) = (&reader.config.packages[0], crate::Severity::Warning);
            report.take(super::docs::add_pages(layout, crds, report), package);
            report.take(super::sample::add_samples(layout, crds, severity, report), package);
        }
        #[cfg(feature = "validate")]
        report.take(super::schema::add_schemas(layout, crds), &reader.config.packages[0]);
    }
    selections
}

/// The settings refuse those in this build.
#[cfg(not(any(feature = "docs", feature = "validate")))]
fn add_references<'a>(_: &mut [Layout<'_>], _: &Reader<'a>, _: &Report) -> Vec<Selection<'a>> {
    Vec::new()
}
