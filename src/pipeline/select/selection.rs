//! The kinds that one output gets, and what became of the others.

use std::collections::BTreeMap;

use super::search;
use super::verdict::{self, Candidate, FoundKind, Verdict};
use crate::manifest::{self, SuppliedVersion};
use crate::model::{Kind, KindVersion};
use crate::output::{GroupKind, KindStatus, Origin};
use crate::pipeline::config::{Config, PackageConfig};
use crate::pipeline::reader::Reader;
use crate::pipeline::report::Report;
use crate::settings::Artifact;
use crate::source::Home;

pub(crate) struct Selection<'a> {
    /// Those whose kinds were looked for.
    pub packages: Vec<&'a PackageConfig>,
    pub kinds: BTreeMap<GroupKind, SelectedKind<'a>>,
    /// Every version that was found, with what became of it.
    pub seen: Vec<FoundKind>,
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
        selection.seen.push(FoundKind {
            kind_version: kind.kind_version.clone(),
            home: home.cloned(),
            verdict,
        });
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
        let kind_version = version.kind_version();
        let new_kind = SelectedKind { owner, versions: Vec::new() };
        let known = &mut self.kinds.entry(GroupKind::of(kind_version)).or_insert(new_kind).versions;

        // It may be there already: supplied, or reached by another way. Two different types for one
        // version both stay, so that the build reports them.
        let is_it = |known: &SelectedVersion<'_>| {
            known.kind_version().version == kind_version.version
                && (known.is_supplied() || known.kind_version().span == kind_version.span)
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
                let kind_version = version.kind_version.clone();
                let verdict =
                    verdict::verdict_of(&kind_version, package, &request.settings, Verdict::Taken);
                self.seen.push(FoundKind { kind_version, home: None, verdict });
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
    pub fn statuses(&self) -> BTreeMap<GroupKind, KindStatus> {
        let mut statuses = BTreeMap::new();
        for FoundKind { kind_version, verdict, .. } in &self.seen {
            let status = match verdict {
                Verdict::Selected | Verdict::Taken | Verdict::Doubtful => {
                    KindStatus::Generated(format!("{}.{}", kind_version.plural, kind_version.group))
                }
                Verdict::Excluded | Verdict::ForOtherOutput => KindStatus::Excluded,
                Verdict::SchemaDisabled | Verdict::Stub | Verdict::Outside | Verdict::NotAsked => {
                    KindStatus::Skipped
                }
            };
            // Of several versions, the one that states the names counts.
            let kind = GroupKind::of(kind_version);
            if (kind_version.states_names && verdict.is_generated())
                || !statuses.contains_key(&kind)
            {
                statuses.insert(kind, status);
            }
        }
        statuses
    }
}

impl SelectedKind<'_> {
    pub fn has_versions_of(&self, other: &SelectedKind<'_>) -> bool {
        let is_same = |(own, other): (&SelectedVersion<'_>, &SelectedVersion<'_>)| {
            let [own, other] = [own.kind_version(), other.kind_version()];
            own.version == other.version && own.span == other.span
        };
        self.versions.len() == other.versions.len()
            && self.versions.iter().zip(&other.versions).all(is_same)
    }
}

impl SelectedVersion<'_> {
    fn kind_version(&self) -> &KindVersion {
        match self {
            Self::Supplied(version) => &version.kind_version,
            Self::Source(kind, _) => &kind.kind_version,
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
