//! Chooses the kinds that an output gets, before any schema is built.

mod foreign_kinds;
mod left_out;
mod report;
mod search;
mod verdict;

use std::collections::BTreeMap;

#[cfg(feature = "cli")]
pub(crate) use foreign_kinds::domain;
#[cfg(feature = "cli")]
pub(crate) use left_out::listed;
pub(crate) use report::{NoKinds, report_selections};
use verdict::Candidate;
pub(crate) use verdict::{Seen, Verdict, is_named};

use super::config::{Config, PackageConfig};
use super::reader::Reader;
use super::report::Report;
use crate::manifest::{self, SuppliedVersion};
use crate::model::{Kind, KindVersion};
use crate::output::{GroupKind, Origin, Sighting};
use crate::settings::Artifact;
use crate::source::Home;

pub(crate) struct Selection<'a> {
    /// Those whose kinds were looked for.
    pub packages: Vec<&'a PackageConfig>,
    pub kinds: BTreeMap<GroupKind, SelectedKind<'a>>,
    /// Every version that was found, with what became of it.
    pub seen: Vec<Seen>,
}

pub(crate) struct SelectedKind<'a> {
    pub owner: Owner<'a>,
    pub versions: Vec<SelectedVersion<'a>>,
}

pub(crate) enum SelectedVersion<'a> {
    Supplied(Box<SuppliedVersion>),
    Source(&'a Kind, &'a PackageConfig),
}

#[derive(Clone, Copy)]
pub(crate) struct Owner<'a> {
    /// The package whose settings a kind follows.
    pub package: &'a PackageConfig,
    /// The crate that its file names: that package, or the dependency that has the kind.
    pub crate_name: &'a str,
}

pub(crate) fn select<'a>(
    reader: &'a Reader<'a>,
    packages: Vec<&'a PackageConfig>,
    report: &Report,
) -> Selection<'a> {
    let mut selection = Selection { packages, kinds: BTreeMap::new(), seen: Vec::new() };
    selection.add_supplied(reader.config, report);
    if !reader.config.reads_source() {
        return selection;
    }

    let candidates = search::candidates(reader, &selection.packages, &selection.seen);
    for Candidate { kind, package, home, verdict } in candidates {
        selection.seen.push(Seen { facts: kind.facts.clone(), home: home.cloned(), verdict });
        let crate_name = match home {
            Some(Home::Dependency { name, .. }) => name,
            Some(Home::Example(_)) | None => &package.name,
        };
        if verdict.is_generated() {
            selection.add(SelectedVersion::Source(kind, package), Owner { package, crate_name });
        }
    }
    selection
}

impl<'a> Selection<'a> {
    fn add(&mut self, version: SelectedVersion<'a>, owner: Owner<'a>) {
        let facts = version.facts();
        let new_kind = SelectedKind { owner, versions: Vec::new() };
        let known = &mut self.kinds.entry(GroupKind::of(facts)).or_insert(new_kind).versions;

        // It may be there already: supplied, or reached by another way. Two different types for one
        // version both stay, so that the build reports them.
        let is_it = |known: &SelectedVersion<'_>| {
            known.facts().version == facts.version
                && (known.is_supplied() || known.facts().span == facts.span)
        };
        if version.is_supplied() || !known.iter().any(is_it) {
            known.push(version);
        }
    }

    fn add_supplied(&mut self, config: &Config<'_>, report: &Report) {
        // In a workspace, a printed CRD goes where the member that has an output puts its own.
        let has_output = |package: &&&PackageConfig| {
            !config.reads_source() && package.configured.output_of(Artifact::Crd).is_some()
        };
        let Some(&package) = self.packages.iter().find(has_output).or(self.packages.first()) else {
            return;
        };

        let request = config.request;
        for crd in request.supplied.iter().chain(&request.printed) {
            let (versions, faults) = manifest::supplied_versions(crd);
            let mut is_wanted = versions.is_empty();
            for version in versions {
                let facts = version.facts.clone();
                let verdict = verdict::judge(&facts, package, &request.settings, Verdict::Taken);
                self.seen.push(Seen { facts, home: None, verdict });
                if verdict.is_generated() {
                    is_wanted = true;
                    let owner = Owner { package, crate_name: &package.name };
                    self.add(SelectedVersion::Supplied(Box::new(version)), owner);
                }
            }
            if is_wanted {
                report.extend(faults, package);
            }
        }
    }

    /// Every kind that was found, and what became of it.
    pub fn statuses(&self) -> BTreeMap<GroupKind, Sighting> {
        let mut statuses = BTreeMap::new();
        for Seen { facts, verdict, .. } in &self.seen {
            let status = match verdict {
                Verdict::Selected | Verdict::Taken | Verdict::Doubtful => {
                    Sighting::Generated(format!("{}.{}", facts.plural, facts.group))
                }
                Verdict::Excluded | Verdict::ForOtherOutput => Sighting::Excluded,
                Verdict::SchemaDisabled | Verdict::Stub | Verdict::Outside | Verdict::NotAsked => {
                    Sighting::Skipped
                }
            };
            // Of several versions, the one that states the names counts.
            let kind = GroupKind::of(facts);
            if (facts.states_names && verdict.is_generated()) || !statuses.contains_key(&kind) {
                statuses.insert(kind, status);
            }
        }
        statuses
    }
}

impl SelectedKind<'_> {
    pub fn has_versions_of(&self, other: &SelectedKind<'_>) -> bool {
        let is_same = |(own, other): (&SelectedVersion<'_>, &SelectedVersion<'_>)| {
            let [own, other] = [own.facts(), other.facts()];
            own.version == other.version && own.span == other.span
        };
        self.versions.len() == other.versions.len()
            && self.versions.iter().zip(&other.versions).all(is_same)
    }
}

impl SelectedVersion<'_> {
    fn facts(&self) -> &KindVersion {
        match self {
            Self::Supplied(version) => &version.facts,
            Self::Source(kind, _) => &kind.facts,
        }
    }

    fn is_supplied(&self) -> bool {
        matches!(self, Self::Supplied(_))
    }
}

impl<'a> Owner<'a> {
    pub fn origin(self) -> Origin<'a> {
        Origin { name: self.crate_name, ..self.package.origin() }
    }
}
