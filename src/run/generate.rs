//! Takes each pass of a run from its source to its files.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use crdgen_base::Error;

use super::catalog::Catalog;
use super::chart_names::ChartNames;
use super::manifest_markers::Group;
use super::passes::{self, Pass};
use super::read::{Purpose, Read, Reader};
use super::report::Report;
use super::{survey, unit};
use crate::output::{Layout, Origin};
use crate::settings::Settings;
use crate::source::Files;
use crate::{Artifact, Generator, Output};

pub(super) fn generate(generator: &Generator, files: &Rc<Files>) -> Result<Output, Error> {
    let units = unit::find(generator, files)?;
    let passes = passes::divide(generator, &units.all)?;
    let places: BTreeSet<PathBuf> = passes.iter().flat_map(Pass::places).collect();

    let catalog = Catalog::new(&units, files);
    let mut reader = Reader::new(generator, &catalog, files);
    let mut names = ChartNames::default();
    let layouts = passes.iter().map(|pass| lay_out(pass, &places, &mut reader, &mut names, files));
    let layouts = layouts.collect();
    let mut report = reader.finish();
    let asked = &generator.settings;
    let is_narrowed = asked.kinds.is_some() || asked.generators.is_some() || asked.output.is_some();
    if !is_narrowed && !report.has_errors() {
        names.report_unused(passes.iter().flat_map(|pass| &pass.units), &mut report);
    }
    let settings = units.all.first().map_or(&generator.settings, |unit| &unit.settings);
    let output = finish(layouts, report, generator, files, settings);
    catalog.dispose(generator);
    output
}

/// `places` has the outputs of all passes.
fn lay_out<'a>(
    pass: &'a Pass,
    places: &BTreeSet<PathBuf>,
    reader: &mut Reader<'a>,
    names: &mut ChartNames,
    files: &'a Files,
) -> Layout<'a> {
    let (generator, catalog) = (reader.review.generator, reader.review.catalog);
    let read = reader.read(&pass.units, Purpose::Write);
    names.add(&read);
    let Read { crds, groups, sightings } = read;
    let mut survey = survey::survey(generator, catalog, files, sightings);
    survey.object_names = groups.iter().flat_map(Group::names).collect();

    let mut layout = Layout::new(generator.invocation(), files, survey);
    layout.leave_to_others(places - &pass.places().collect());
    let report = &mut reader.report;
    let with_crds = pass.units.iter().filter(|unit| unit.settings.makes(Artifact::Crd));
    let mut swept: Vec<_> = with_crds.map(|unit| (unit.origin(), unit)).collect();
    for (made, owner) in crds {
        let origin = Origin { name: owner.crate_name, ..owner.unit.origin() };
        report.take(layout.add_crd(&made.names, made.manifest, origin), owner.unit);
        if owner.crate_name != owner.unit.name {
            swept.push((origin, owner.unit));
        }
    }
    // With `--kind`, the other kinds' files are no concern of the run's.
    for (origin, unit) in swept.into_iter().filter(|_| generator.settings.kinds.is_none()) {
        report.take(layout.sweep_crds(origin), unit);
    }
    for group in groups {
        let origin = group.unit.origin();
        let added =
            layout.add_all(group.artifact, group.objects, origin, &group.origins, &group.sharing);
        report.take(added, group.unit);
    }
    #[cfg(any(feature = "docs", feature = "validate"))]
    if pass.units.iter().any(|unit| Purpose::Document.wants_kinds(unit)) && !report.has_errors() {
        let crds = reader.read(&pass.units, Purpose::Document).crds;
        let crds = Vec::from_iter(crds.into_iter().filter_map(super::load::Loaded::of));
        #[cfg(feature = "docs")]
        super::docs::add_pages(&mut layout, &crds);
        #[cfg(feature = "validate")]
        reader.report.take(super::json_schemas::add_schemas(&mut layout, &crds), &pass.units[0]);
    }
    layout
}

/// Holds the layouts against the disk, unless the run has failed already.
pub(super) fn finish(
    layouts: Vec<Layout<'_>>,
    report: Report,
    generator: &Generator,
    files: &Files,
    settings: &Settings,
) -> Result<Output, Error> {
    let mut report = Report::from(report.into_warnings()?);
    Output::new(layouts, generator.invocation(), files, |notes| {
        report.judge(notes, settings);
        report.into_warnings()
    })
}
