//! Reads the Rust source of a run into objects.

use std::collections::BTreeMap;
use std::rc::Rc;

use crdgen_base::diagnostic::Diagnostic;
use crdgen_check as check;
use crdgen_check::KubernetesVersion;

use super::find::{Finder, Kinds, SelectedVersion};
use super::manifest_markers::{Group, Groups};
use super::origins::SourceOrigins;
use super::report::Report;
use super::selection::is_named;
use super::unit::{Batch, ConfiguredTarget};
use super::workers::pipeline;
use crate::manifest::{self, Crd, Version};
use crate::model::KindVersion;
use crate::output::{self, CrdContent, GroupKind, Sighting};
use crate::schema::Builder;
use crate::source::{Files, Sources};
use crate::{Artifact, Generator};

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "docs"), allow(dead_code))]
pub(super) enum Purpose {
    /// All manifests, checked by the server's rules, to be written.
    Write,
    /// As `Write`, but no text is made.
    Lint,
    /// Only the CRDs, and unchecked: an old release may well break today's rules.
    Compare,
    /// As `Compare`, with whole descriptions and the types behind the schemas.
    Document,
}

impl Purpose {
    pub fn is_checked(self) -> bool {
        matches!(self, Self::Write | Self::Lint)
    }

    pub fn wants_kinds(self, unit: &ConfiguredTarget) -> bool {
        match self {
            Self::Write | Self::Lint => unit.settings.makes(Artifact::Crd),
            Self::Compare => true,
            Self::Document => unit.settings.makes(Artifact::Docs),
        }
    }
}

pub(super) struct Read<'a> {
    pub crds: Vec<(GeneratedCrd, &'a ConfiguredTarget)>,
    pub groups: Vec<Group<'a>>,
    pub sightings: BTreeMap<GroupKind, Sighting>,
    pub report: Report,
}

pub(super) struct GeneratedCrd {
    pub names: KindVersion,
    pub manifest: CrdContent,
    /// `None` once it is text, or if a stand-in takes the place of an unknown part.
    #[cfg_attr(not(feature = "yaml"), expect(dead_code))]
    pub origins: Option<SourceOrigins>,
}

/// A CRD that is yet to be checked, unless a stand-in in it leaves it with no origins.
pub(super) struct Job {
    pub crd: Crd,
    pub origins: Option<SourceOrigins>,
    version: KubernetesVersion,
    becomes_yaml: bool,
}

pub(super) fn read<'a>(
    generator: &'a Generator,
    batches: &'a [Batch],
    files: &Rc<Files>,
    purpose: Purpose,
) -> Read<'a> {
    let (mut report, mut groups, mut finder) =
        (Report::default(), Groups::default(), Finder::new(generator, purpose));
    let sources: Vec<Sources> = batches
        .iter()
        .map(|batch| Sources::new(files, batch.workspace.clone(), batch.options.clone()))
        .collect();
    let units = || {
        batches
            .iter()
            .enumerate()
            .flat_map(|(number, batch)| batch.units.iter().map(move |unit| (unit, number)))
    };
    units()
        .filter(|(unit, _)| purpose.wants_kinds(unit))
        .take(1)
        .for_each(|(first, _)| finder.add_supplied(first, &mut report));
    for (unit, batch) in units() {
        if purpose.is_checked() {
            groups.add(&sources[batch], unit, &mut report);
        }
        if purpose.wants_kinds(unit) {
            finder.add_source(&sources[batch], unit, batch);
        }
    }
    let (groups, kinds, mut owners) =
        (groups.finish(&mut report), std::mem::take(&mut finder.kinds), Vec::new());
    let sightings = finder.selection.sightings();
    let done = pipeline(
        kinds.len() > 2,
        |job: Job| job.finish(purpose),
        |hand_over| {
            let mut hand_over = |job, unit| {
                owners.push(unit);
                hand_over(job);
            };
            let mut assembly = Assembly {
                generator,
                purpose,
                sources: &sources,
                builders: Vec::new(),
                report: &mut report,
            };
            // Overrides see all the CRDs at once, to tell which policy selects none.
            let mut held = Vec::new();
            let has_overrides = units().any(|(unit, _)| !unit.settings.overrides.is_empty());
            assembly.run(kinds, |job, unit| {
                if has_overrides { held.push((job, unit)) } else { hand_over(job, unit) }
            });
            drop(assembly);
            #[cfg(feature = "yaml")]
            super::overrides::apply_all(&mut held, generator, files, &mut report);
            held.into_iter().for_each(|(job, unit)| hand_over(job, unit));
            finder.finish(&sources, !groups.is_empty(), &mut report);
            drop(sources);
        },
    );
    let collect = |((made, findings), unit)| {
        report.extend(findings, unit);
        (made, unit)
    };
    Read { crds: done.into_iter().zip(owners).map(collect).collect(), groups, sightings, report }
}

impl Job {
    fn finish(self, purpose: Purpose) -> (GeneratedCrd, Vec<Diagnostic>) {
        let Self { crd: Crd { names, object }, origins, version, becomes_yaml } = self;
        let checked = origins.as_ref().filter(|_| purpose.is_checked());
        let findings =
            checked.map(|origins| check::check(&object, origins, version)).unwrap_or_default();
        let made = match becomes_yaml.then(|| output::yaml(&object)) {
            Some(Ok(text)) => {
                GeneratedCrd { names, manifest: CrdContent::Yaml(text), origins: None }
            }
            _ => GeneratedCrd { names, manifest: CrdContent::Object(object), origins },
        };
        (made, findings)
    }
}

struct Assembly<'a> {
    generator: &'a Generator,
    purpose: Purpose,
    sources: &'a [Sources],
    /// Each with the number of its batch.
    builders: Vec<(usize, Builder<'a>)>,
    report: &'a mut Report,
}

impl Assembly<'_> {
    fn run<'u>(&mut self, kinds: Kinds<'u>, mut hand_over: impl FnMut(Job, &'u ConfiguredTarget)) {
        let mut by_plural: BTreeMap<(String, String), KindVersion> = BTreeMap::new();
        for (unit, wanted) in kinds.into_values() {
            let versions: Vec<Version> =
                wanted.into_iter().map(|wanted| self.version(wanted)).collect();
            let (facts, settings) = (&versions[0].facts, &unit.settings);
            let has =
                |name: &&String| versions.iter().any(|version| version.facts.version == **name);
            let storage = (for_kind(&self.generator.settings.storage_versions, facts))
                .or_else(|| self.generator.storage_versions.iter().rfind(has))
                .or_else(|| for_kind(&settings.storage_versions, facts));
            let (conversion, is_whole) = (
                for_kind(&settings.conversion, facts),
                versions.iter().all(|version| version.is_whole),
            );
            let made = manifest::crd(versions, storage.map(String::as_str), conversion);
            let Ok((mut crd, origins)) = made.map_err(|faults| self.report.extend(faults, unit))
            else {
                continue;
            };
            let other = by_plural
                .insert((crd.names.group.clone(), crd.names.plural.clone()), crd.names.clone());
            self.report.extend(other.map(|other| crd.clash(&other)), unit);
            if settings.explicit_pruning == Some(true) {
                crd.object["spec"]["preserveUnknownFields"] = false.into();
            }
            let becomes_yaml =
                self.purpose == Purpose::Write && output::writes_crds_as_yaml(settings);
            hand_over(
                Job {
                    crd,
                    origins: is_whole.then_some(SourceOrigins(origins)),
                    version: settings.kubernetes_version.unwrap_or_default(),
                    becomes_yaml,
                },
                unit,
            );
        }
    }

    fn version(&mut self, wanted: SelectedVersion<'_>) -> Version {
        let (mut kind, unit, batch) = match wanted {
            SelectedVersion::Supplied(version) => return version,
            SelectedVersion::Source(kind, unit, batch) => (kind, unit, batch),
        };
        let options = unit.schema_options(self.purpose == Purpose::Document);
        let known = self.builders.iter().position(|(served, builder)| {
            *served == batch && builder.serves(kind.conventions, &options)
        });
        let index = known.unwrap_or_else(|| {
            self.builders
                .push((batch, Builder::new(&self.sources[batch], kind.conventions, options)));
            self.builders.len() - 1
        });
        let mut faults = std::mem::take(&mut kind.faults);
        let (schema, origins) = self.builders[index].1.root(&kind, &mut faults);
        let is_whole = faults.iter().all(|fault| fault.code().can_be_allowed());
        self.report.extend(faults, unit);
        Version { facts: kind.facts, conventions: kind.conventions, schema, origins, is_whole }
    }
}

/// The entry of a table whose keys are `KIND` or `KIND.GROUP`.
fn for_kind<'t, T>(table: &'t BTreeMap<String, T>, facts: &KindVersion) -> Option<&'t T> {
    table.iter().rfind(|(name, _)| is_named(facts, name)).map(|(_, value)| value)
}
