//! Joins the versions of each kind into a CRD that is yet to be checked.

use std::collections::BTreeMap;

use super::catalog::Catalog;
use super::find::{Owner, SelectedKind, SelectedVersion};
use super::origins::SourceOrigins;
use super::read::{Job, Purpose};
use super::report::Report;
use super::selection::is_named;
use super::shards::{Shards, Wanted};
use super::unit::ConfiguredTarget;
use super::versions::{Builders, Built};
use crate::manifest::{self, Version};
use crate::model::{Kind, KindVersion};
use crate::{Artifact, Generator, output};

pub(super) struct Assembly<'a> {
    pub generator: &'a Generator,
    pub purpose: Purpose,
    pub catalog: &'a Catalog<'a>,
    pub builders: Builders<'a>,
}

impl<'a> Assembly<'a> {
    pub fn run<'k: 'a>(
        mut self,
        kinds: Vec<SelectedKind<'k>>,
        report: &mut Report,
        mut hand_over: impl FnMut(Job, Owner<'k>),
    ) {
        let versions = kinds.iter().flat_map(|kind| &kind.versions);
        let wanted = Vec::from_iter(versions.filter_map(|version| match version {
            SelectedVersion::Source(kind, unit) => Some(self.wanted(kind, unit)),
            SelectedVersion::Supplied(_) => None,
        }));
        let mut by_plural: BTreeMap<(String, String), KindVersion> = BTreeMap::new();
        std::thread::scope(|scope| {
            let mut shards =
                Shards::start(scope, &wanted, self.catalog, self.generator.ends_process);
            for SelectedKind { owner, versions } in kinds {
                let build = |version| self.version(version, &mut shards, report);
                let versions = versions.into_iter().map(build).collect();
                let Some(job) = self.job(versions, owner.unit, report) else { continue };
                let names = &job.crd.names;
                let other =
                    by_plural.insert((names.group.clone(), names.plural.clone()), names.clone());
                report.extend(other.map(|other| job.crd.clash(&other)), owner.unit);
                hand_over(job, owner);
            }
            shards.finish();
        });
    }

    fn wanted(&self, kind: &'a Kind, unit: &'a ConfiguredTarget) -> Wanted<'a> {
        Wanted { kind, unit, options: unit.schema_options(self.purpose == Purpose::Document) }
    }

    fn version(
        &mut self,
        selected: SelectedVersion<'a>,
        shards: &mut Shards<'_, '_>,
        report: &mut Report,
    ) -> Version {
        let Wanted { kind, unit, options } = match selected {
            SelectedVersion::Supplied(version) => return *version,
            SelectedVersion::Source(kind, unit) => self.wanted(kind, unit),
        };
        let build_here = || self.builders.build(self.catalog.sources(unit), kind, options);
        let Built { version, faults } = shards.take_next().unwrap_or_else(build_here);
        report.extend(faults, unit);
        version
    }

    fn job(
        &self,
        versions: Vec<Version>,
        unit: &ConfiguredTarget,
        report: &mut Report,
    ) -> Option<Job> {
        let (facts, settings) = (&versions[0].facts, &unit.settings);
        let has = |name: &&String| versions.iter().any(|version| version.facts.version == **name);
        let storage = (for_kind(&self.generator.settings.storage_versions, facts))
            .or_else(|| self.generator.storage_versions.iter().rfind(has))
            .or_else(|| for_kind(&settings.storage_versions, facts));
        let conversion = for_kind(&settings.conversion, facts);
        let is_whole = versions.iter().all(|version| version.is_whole);
        let made = manifest::crd(versions, storage.map(String::as_str), conversion);
        let (mut crd, origins) = made.map_err(|faults| report.extend(faults, unit)).ok()?;
        if settings.explicit_pruning == Some(true) {
            crd.object["spec"]["preserveUnknownFields"] = false.into();
        }
        Some(Job {
            keeps_webhook: conversion.is_none()
                && origins.len() > 1
                && self.keeps_webhook(&crd.names, unit),
            crd,
            origins: is_whole.then_some(SourceOrigins(origins)),
            checks: settings.checks(),
            becomes_yaml: self.purpose == Purpose::Write && output::writes_crds_as_yaml(settings),
        })
    }

    /// Whether `in-place` will keep a conversion webhook in each copy of a CRD.
    fn keeps_webhook(&self, names: &KindVersion, unit: &ConfiguredTarget) -> bool {
        let output =
            unit.settings.output_of(Artifact::Crd).filter(|_| unit.settings.in_place == Some(true));
        let Some(place) = self.generator.patched.as_deref().or(output) else { return false };
        if self.generator.boundary().require_writable(place).is_err() {
            return false;
        }
        let files = Vec::from_iter(output::committed::unparsed(place));
        let crds =
            files.iter().filter_map(|file| file.parsed_for(names)).flat_map(|file| &file.crds);
        let mut copies = crds.filter(|crd| names.is_defined_by(crd)).peekable();
        copies.peek().is_some()
            && copies.all(|crd| crd["spec"]["conversion"]["strategy"] == "Webhook")
    }
}

/// The entry of a table whose keys are `KIND` or `KIND.GROUP`.
fn for_kind<'t, T>(table: &'t BTreeMap<String, T>, facts: &KindVersion) -> Option<&'t T> {
    table.iter().rfind(|(name, _)| is_named(facts, name)).map(|(_, value)| value)
}
