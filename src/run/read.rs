//! Reads the Rust source of a run into objects.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::report::Report;
use super::selection::{Selection, is_named};
use super::standalone::{Group, Groups};
use super::unit::{Batch, Unit};
use crate::diagnostic::{Code, Diagnostic};
use crate::manifest::{self, Crd, Version, VersionOrigins};
use crate::model::{Kind, KindFacts};
use crate::schema::Builder;
use crate::source::{Files, Sources};
use crate::{Artifact, Generator, check};

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "docs"), allow(dead_code))]
pub(super) enum Purpose {
    /// All manifests, checked by the server's rules.
    Deploy,
    /// Only the CRDs, and unchecked: an old release may well break today's rules.
    Compare,
    /// As `Compare`, with whole descriptions and the types behind the schemas.
    Document,
}

pub(super) struct Read<'a> {
    pub crds: Vec<Made<'a>>,
    pub groups: Vec<Group<'a>>,
    pub report: Report,
}

/// The versions of each kind, by group and kind, with the unit whose settings they follow.
type Versions<'a> = BTreeMap<(String, String), (&'a Unit, Vec<Version>)>;

pub(super) fn read<'a>(
    generator: &'a Generator,
    batches: &'a [Batch],
    files: &Rc<Files>,
    purpose: Purpose,
) -> Read<'a> {
    let (report, versions, unrelated, groups) = Default::default();
    let mut run = Run {
        generator,
        purpose,
        selection: Selection::new(generator),
        report,
        versions,
        unrelated,
        groups,
    };
    let units = || {
        batches.iter().flat_map(|batch| &batch.units).filter(move |unit| purpose.wants_kinds(unit))
    };
    units().take(1).for_each(|first| run.add_supplied(first));
    batches.iter().for_each(|batch| run.add_source(batch, files));
    let groups = std::mem::take(&mut run.groups).finish(&mut run.report);
    let mut crds = run.crds(units(), !groups.is_empty());
    for made in crds.iter_mut().filter(|made| made.unit.settings.explicit_pruning == Some(true)) {
        made.crd.object["spec"]["preserveUnknownFields"] = false.into();
    }
    #[cfg(feature = "yaml")]
    run.apply_overrides(&mut crds, files);
    for Made { crd, origins, unit } in crds.iter().filter(|_| purpose == Purpose::Deploy) {
        let version = unit.settings.kubernetes_version.unwrap_or_default();
        run.report.extend(
            origins.iter().flat_map(|origins| check::check(&crd.object, origins, version)),
            unit,
        );
    }
    Read { crds, groups, report: run.report }
}

impl Purpose {
    fn wants_kinds(self, unit: &Unit) -> bool {
        match self {
            Self::Deploy => unit.settings.makes(Artifact::Crd),
            Self::Compare => true,
            Self::Document => unit.settings.makes(Artifact::Docs),
        }
    }
}

pub(super) struct Made<'a> {
    pub crd: Crd,
    /// `None` if a stand-in takes the place of an unknown part, so that the CRD cannot be judged.
    pub origins: Option<Vec<VersionOrigins>>,
    pub unit: &'a Unit,
}

struct Run<'a> {
    generator: &'a Generator,
    purpose: Purpose,
    groups: Groups<'a>,
    selection: Selection<'a>,
    report: Report,
    versions: Versions<'a>,
    /// Faults that matter only if they may be why a kind was not found.
    unrelated: Vec<(Vec<Diagnostic>, &'a Unit)>,
}

impl<'a> Run<'a> {
    fn add(&mut self, version: Version, unit: &'a Unit) {
        let key = (version.facts.group.clone(), version.facts.kind.clone());
        self.versions.entry(key).or_insert((unit, Vec::new())).1.push(version);
    }

    fn add_supplied(&mut self, unit: &'a Unit) {
        for crd in &self.generator.supplied {
            let mut faults = Vec::new();
            let versions = manifest::supplied_versions(
                crd,
                &unit.schema_options(self.purpose == Purpose::Document),
                &mut faults,
            );
            let mut is_wanted = versions.is_empty();
            for version in versions {
                if self.selection.admits(&version.facts, false, unit) {
                    is_wanted = true;
                    self.add(version, unit);
                }
            }
            self.report.extend(faults.into_iter().filter(|_| is_wanted), unit);
        }
    }

    /// Whether this version is there already: supplied, or reached by another way.
    fn has(&self, facts: &KindFacts) -> bool {
        let known = self.versions.get(&(facts.group.clone(), facts.kind.clone()));
        known.iter().flat_map(|(_, versions)| versions).any(|Version { facts: known, .. }| {
            known.version == facts.version && (known.span.is_none() || known.span == facts.span)
        })
    }

    fn add_source(&mut self, batch: &'a Batch, files: &Rc<Files>) {
        let sources = Sources::new(files, batch.workspace.clone(), batch.options.clone());
        let mut builders: Vec<Builder<'_>> = Vec::new();
        for unit in &batch.units {
            if self.purpose == Purpose::Deploy {
                self.groups.add(&sources, unit, &mut self.report);
            }
            if !self.purpose.wants_kinds(unit) {
                continue;
            }
            let found = sources.find_kinds(&unit.target);
            let (faults, unrelated): (Vec<_>, Vec<_>) =
                found.faults.into_iter().partition(|fault| self.selection.is_touched_by(fault));
            self.report.extend(faults, unit);
            self.unrelated.push((unrelated, unit));
            for kind in found.kinds {
                if !self.selection.admits(&kind.facts, kind.only_if_selected, unit)
                    || self.has(&kind.facts)
                {
                    continue;
                }
                let options = unit.schema_options(self.purpose == Purpose::Document);
                let known =
                    builders.iter().position(|builder| builder.serves(kind.conventions, &options));
                let index = known.unwrap_or_else(|| {
                    builders.push(Builder::new(&sources, kind.conventions, options));
                    builders.len() - 1
                });
                self.add_kind(kind, &builders[index], unit);
            }
            self.report.extend(sources.take_notes(), unit);
        }
    }

    fn add_kind(&mut self, mut kind: Kind, builder: &Builder<'_>, unit: &'a Unit) {
        let mut faults = std::mem::take(&mut kind.faults);
        let (schema, origins) = builder.root(&kind, &mut faults);
        let is_whole = faults.iter().all(|fault| fault.code().can_be_allowed());
        self.report.extend(faults, unit);
        self.add(
            Version { facts: kind.facts, conventions: kind.conventions, schema, origins, is_whole },
            unit,
        );
    }

    fn crds(&mut self, units: impl Iterator<Item = &'a Unit>, has_others: bool) -> Vec<Made<'a>> {
        if self.selection.lacks_a_kind() {
            self.unrelated.drain(..).for_each(|(faults, unit)| self.report.extend(faults, unit));
        }
        let has_errors = self.report.has_errors();
        for (index, unit) in units.enumerate() {
            self.report.extend(self.selection.unmatched(unit), unit);
            if index == 0 {
                // Where generators are named, or others run too, one that finds nothing does not stop the rest.
                let is_one_of_several = has_others
                    || (self.generator.settings.generators.is_some()
                        && self.purpose == Purpose::Deploy);
                let empty = if is_one_of_several { Code::NothingFound } else { Code::NoKinds };
                self.report.extend(self.selection.review(has_errors, empty), unit);
            }
        }
        let mut crds: Vec<Made<'_>> = Vec::new();
        for (unit, versions) in std::mem::take(&mut self.versions).into_values() {
            let facts = &versions[0].facts;
            let has =
                |name: &&String| versions.iter().any(|version| version.facts.version == **name);
            let storage = (for_kind(&self.generator.settings.storage_versions, facts))
                .or_else(|| self.generator.storage_versions.iter().rfind(has))
                .or_else(|| for_kind(&unit.settings.storage_versions, facts));
            let conversion = for_kind(&unit.settings.conversion, facts);
            let is_whole = versions.iter().all(|version| version.is_whole);
            match manifest::crd(versions, storage.map(String::as_str), conversion) {
                Ok((crd, origins)) => {
                    self.report.extend(crds.iter().find_map(|other| crd.clash(&other.crd)), unit);
                    crds.push(Made { crd, origins: is_whole.then_some(origins), unit });
                }
                Err(faults) => self.report.extend(faults, unit),
            }
        }
        crds
    }

    #[cfg(feature = "yaml")]
    fn apply_overrides(&mut self, made: &mut [Made<'a>], files: &Files) {
        let mut units: Vec<&Unit> = made
            .iter()
            .map(|made| made.unit)
            .filter(|unit| !unit.settings.overrides.is_empty())
            .collect();
        units.sort_by_key(|unit| &unit.settings.overrides);
        units.dedup_by_key(|unit| &unit.settings.overrides);
        let is_partial = self.generator.settings.kinds.is_some() || self.report.has_errors();
        for unit in units {
            let paths = &unit.settings.overrides;
            let crds = made
                .iter_mut()
                .filter(|made| made.origins.is_some() && made.unit.settings.overrides == *paths);
            match super::overrides::apply(
                paths,
                crds.map(|made| &mut made.crd.object).collect(),
                files,
            ) {
                Ok(unused) => self.report.extend(unused.into_iter().filter(|_| !is_partial), unit),
                Err(error) => self.report.extend(error.diagnostics().to_vec(), unit),
            }
        }
    }
}

/// The entry of a table whose keys are `KIND` or `KIND.GROUP`.
fn for_kind<'t, T>(table: &'t BTreeMap<String, T>, facts: &KindFacts) -> Option<&'t T> {
    table.iter().rfind(|(name, _)| is_named(facts, name)).map(|(_, value)| value)
}
