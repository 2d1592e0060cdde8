//! Reads the Rust source of a run into objects, a pass at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crdgen_base::diagnostic::{Code, Diagnostic};
use crdgen_check::{Checks, Cleared};

use super::assembly::Assembly;
use super::catalog::Catalog;
use super::find::{self, Owner, SelectedKind};
use super::manifest_markers::{Group, Groups};
use super::origins::SourceOrigins;
use super::report::Report;
use super::review::Review;
use super::selection;
use super::unit::ConfiguredTarget;
use super::versions::Builders;
use super::workers::pipeline;
use crate::generator::Reading;
use crate::manifest::Crd;
use crate::model::KindVersion;
use crate::output::{self, CrdContent, GroupKind, Sighting};
use crate::schema::RememberedSchemas;
use crate::source::Files;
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
            Self::Document => {
                unit.settings.makes(Artifact::Docs) || unit.settings.makes(Artifact::Schema)
            }
        }
    }
}

/// What one pass gave.
pub(super) struct Read<'a> {
    pub crds: Vec<(GeneratedCrd, Owner<'a>)>,
    pub groups: Vec<Group<'a>>,
    pub sightings: BTreeMap<GroupKind, Sighting>,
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
    pub checks: Checks,
    pub becomes_yaml: bool,
    /// The file that it is updated in has a conversion webhook, which the checks do not see.
    pub keeps_webhook: bool,
}

pub(super) struct Reader<'a> {
    #[cfg_attr(not(feature = "yaml"), expect(dead_code))]
    files: &'a Files,
    pub review: Review<'a>,
    pub report: Report,
    /// For an editor: the kinds that an edit cannot have changed, and what earlier runs have made.
    pub unchanged: BTreeSet<GroupKind>,
    pub remembered: Option<&'a RememberedSchemas>,
    /// It serves all passes, and an editor's next runs too.
    pub cleared: Arc<Cleared>,
}

impl<'a> Reader<'a> {
    pub fn new(generator: &'a Generator, catalog: &'a Catalog<'a>, files: &'a Files) -> Self {
        let review = Review {
            generator,
            catalog,
            units: Vec::new(),
            seen: Vec::new(),
            is_one_of_several: false,
            edited_file: None,
        };
        Self {
            files,
            review,
            report: Report::default(),
            unchanged: BTreeSet::new(),
            remembered: None,
            cleared: Arc::default(),
        }
    }

    pub fn read(&mut self, units: &'a [ConfiguredTarget], purpose: Purpose) -> Read<'a> {
        let Review { generator, catalog, .. } = self.review;
        let mut groups = Groups::default();
        if purpose.is_checked() && generator.reading != Reading::Nothing {
            for unit in units {
                groups.add(catalog.sources(unit), unit, &mut self.report);
            }
        }
        let mut groups = groups.finish(&mut self.report);

        let wanting: Vec<&ConfiguredTarget> =
            units.iter().filter(|unit| purpose.wants_kinds(unit)).collect();
        let chosen = find::choose(&wanting, generator, catalog, purpose, &mut self.report);
        for group in groups.iter().filter(|group| group.artifact == Artifact::Rbac) {
            let kinds = units.iter().flat_map(|unit| &catalog.found(unit).kinds);
            let kinds = Vec::from_iter(kinds.map(|kind| &kind.facts));
            self.report.extend(group.missed_plurals(&kinds), group.unit);
        }
        let sightings = selection::sightings(&chosen.seen);
        self.review.seen.extend(chosen.seen);
        self.review.units.extend(&wanting);
        self.review.is_one_of_several |=
            !groups.is_empty() || (generator.settings.generators.is_some() && purpose.is_checked());

        let kinds = chosen.kinds.into_iter().filter_map(|((group, kind), selected)| {
            (!self.unchanged.contains(&GroupKind { group, kind })).then_some(selected)
        });
        let crds = self.make_crds(kinds.collect(), &mut groups, purpose);
        Read { crds, groups, sightings }
    }

    fn make_crds(
        &mut self,
        kinds: Vec<SelectedKind<'a>>,
        #[cfg_attr(not(feature = "yaml"), expect(unused_variables))] groups: &mut [Group<'a>],
        purpose: Purpose,
    ) -> Vec<(GeneratedCrd, Owner<'a>)> {
        let Review { generator, catalog, .. } = self.review;
        // Overrides see all the CRDs at once, to tell which policy selects none.
        let has_overrides = kinds.iter().any(|kind| !kind.owner.unit.settings.overrides.is_empty());
        let mut owners = Vec::new();
        // Each batch has builders of its own, and they need not all read Kubernetes' types.
        let of_batches = (catalog.units.batches.len() > 1).then(RememberedSchemas::default);
        let assembly = Assembly {
            generator,
            purpose,
            catalog,
            builders: Builders::new(self.remembered.or(of_batches.as_ref())),
        };
        let done = pipeline(
            kinds.len() > 2,
            |job: Job| job.finish(purpose, &self.cleared),
            |hand_over| {
                let mut hand_over = |job, owner| {
                    owners.push(owner);
                    hand_over(job);
                };
                let mut held = Vec::new();
                assembly.run(kinds, &mut self.report, |job, owner| {
                    if has_overrides { held.push((job, owner)) } else { hand_over(job, owner) }
                });
                #[cfg(feature = "yaml")]
                super::overrides::apply_all(
                    &mut held,
                    groups,
                    generator,
                    self.files,
                    &mut self.report,
                );
                held.into_iter().for_each(|(job, owner)| hand_over(job, owner));
            },
        );
        let mut crds = Vec::new();
        for ((made, findings), owner) in done.into_iter().zip(owners) {
            self.report.extend(findings, owner.unit);
            crds.push((made, owner));
        }
        crds
    }

    /// All that the passes have to say.
    pub fn finish(mut self) -> Report {
        self.review.report(&mut self.report);
        self.report
    }
}

impl Job {
    fn finish(self, purpose: Purpose, cleared: &Cleared) -> (GeneratedCrd, Vec<Diagnostic>) {
        let Self { crd: Crd { names, object }, origins, checks, becomes_yaml, keeps_webhook } =
            self;
        let checked = origins.as_ref().filter(|_| purpose.is_checked());
        let mut findings =
            checked.map(|origins| checks.run(&object, origins, cleared)).unwrap_or_default();
        findings.retain(|finding| !(keeps_webhook && finding.code() == Code::LossyVersions));
        let made = match becomes_yaml.then(|| output::yaml(&object)) {
            Some(Ok(text)) => {
                GeneratedCrd { names, manifest: CrdContent::Yaml(text), origins: None }
            }
            _ => GeneratedCrd { names, manifest: CrdContent::Object(object), origins },
        };
        (made, findings)
    }
}
