//! Finds the kinds of one pass, and chooses among them, before any schema is built.

use std::collections::BTreeMap;
use std::path::Path;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::catalog::Catalog;
use super::read::Purpose;
use super::report::Report;
use super::selection::{Candidate, Seen, Verdict, is_in_group, is_named, judge};
use super::stubs::{self, Ownership};
use super::unit::ConfiguredTarget;
use crate::generator::Reading;
use crate::manifest::{self, Version};
use crate::model::{Kind, KindVersion};
use crate::source::Home;
use crate::{Artifact, Generator};

/// One version of a kind.
pub(super) enum SelectedVersion<'a> {
    Supplied(Box<Version>),
    Source(&'a Kind, &'a ConfiguredTarget),
}

pub(super) struct SelectedKind<'a> {
    pub owner: Owner<'a>,
    pub versions: Vec<SelectedVersion<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Owner<'a> {
    /// The unit whose settings a kind follows.
    pub unit: &'a ConfiguredTarget,
    /// The crate that its file names: the unit, or the dependency that has the kind.
    pub crate_name: &'a str,
}

#[derive(Default)]
pub(super) struct Chosen<'a> {
    /// By group and kind.
    pub kinds: BTreeMap<(String, String), SelectedKind<'a>>,
    pub seen: Vec<Seen>,
}

impl SelectedVersion<'_> {
    fn facts(&self) -> &KindVersion {
        match self {
            Self::Supplied(version) => &version.facts,
            Self::Source(kind, _) => &kind.facts,
        }
    }
}

/// `units` are those of the pass that want kinds.
pub(super) fn choose<'a>(
    units: &[&'a ConfiguredTarget],
    generator: &Generator,
    catalog: &'a Catalog<'a>,
    purpose: Purpose,
    report: &mut Report,
) -> Chosen<'a> {
    let mut chosen = Chosen::default();
    // In a workspace, a printed CRD goes where the member that has an output puts its own.
    let has_output = |unit: &&&ConfiguredTarget| {
        generator.reading == Reading::Nothing && unit.configured.output_of(Artifact::Crd).is_some()
    };
    if let Some(unit) = units.iter().find(has_output).or(units.first()) {
        chosen.add_supplied(unit, generator, purpose, report);
    }
    if generator.reading == Reading::Nothing {
        return chosen;
    }
    let mut search = Search { generator, catalog, candidates: Vec::new() };
    for unit in units {
        for kind in &catalog.found(unit).kinds {
            search.add(kind, unit, None, Verdict::Taken);
        }
    }
    search.look_outside(units, &chosen.seen);
    search.set_stubs_aside();

    for Candidate { kind, unit, home, verdict } in search.candidates {
        chosen.seen.push(Seen { facts: kind.facts.clone(), home: home.cloned(), verdict });
        let crate_name = match home {
            Some(Home::Dependency { name, .. }) => name,
            Some(Home::Example(_)) | None => &unit.name,
        };
        if verdict.is_generated() {
            chosen.add(SelectedVersion::Source(kind, unit), Owner { unit, crate_name });
        }
    }
    chosen
}

impl<'a> Chosen<'a> {
    fn add(&mut self, version: SelectedVersion<'a>, owner: Owner<'a>) {
        let facts = version.facts();
        let key = (facts.group.clone(), facts.kind.clone());
        let known = &mut self
            .kinds
            .entry(key)
            .or_insert(SelectedKind { owner, versions: Vec::new() })
            .versions;
        let is_supplied =
            |version: &SelectedVersion<'_>| matches!(version, SelectedVersion::Supplied(_));
        // It may be there already: supplied, or reached by another way.
        let is_it = |known: &SelectedVersion<'_>| {
            known.facts().version == facts.version
                && (is_supplied(known) || known.facts().span == facts.span)
        };
        if is_supplied(&version) || !known.iter().any(is_it) {
            known.push(version);
        }
    }

    fn add_supplied(
        &mut self,
        unit: &'a ConfiguredTarget,
        generator: &Generator,
        purpose: Purpose,
        report: &mut Report,
    ) {
        let options = unit.schema_options(purpose == Purpose::Document);
        for crd in &generator.supplied {
            let mut faults = Vec::new();
            let versions = manifest::supplied_versions(crd, &options, &mut faults);
            let mut is_wanted = versions.is_empty();
            for version in versions {
                let verdict = judge(&version.facts, unit, &generator.settings, Verdict::Taken);
                self.seen.push(Seen { facts: version.facts.clone(), home: None, verdict });
                if verdict.is_generated() {
                    is_wanted = true;
                    self.add(
                        SelectedVersion::Supplied(Box::new(version)),
                        Owner { unit, crate_name: &unit.name },
                    );
                }
            }
            if is_wanted {
                report.extend(faults, unit);
            }
        }
    }
}

struct Search<'a, 'g> {
    generator: &'g Generator,
    catalog: &'a Catalog<'a>,
    candidates: Vec<Candidate<'a>>,
}

impl<'a> Search<'a, '_> {
    fn add(
        &mut self,
        kind: &'a Kind,
        unit: &'a ConfiguredTarget,
        home: Option<&'a Home>,
        unchosen: Verdict,
    ) {
        let is_disabled = kind.only_if_selected && unchosen == Verdict::Taken;
        let unchosen = if is_disabled { Verdict::SchemaDisabled } else { unchosen };
        let verdict = judge(&kind.facts, unit, &self.generator.settings, unchosen);
        self.candidates.push(Candidate { kind, unit, home, verdict });
    }

    /// Adds the kinds of examples and dependencies, if the units may have none of their own, or lack one that is named.
    fn look_outside(&mut self, units: &[&'a ConfiguredTarget], supplied: &[Seen]) {
        let catalog = self.catalog;
        let mut faults = units.iter().flat_map(|unit| {
            catalog.found(unit).faults.iter().filter_map(|fault| unit.settings.judge(fault.clone()))
        });
        // A fault may be what hides the kinds.
        if faults.any(|fault| fault.is_error()) {
            return;
        }
        let inside: Vec<&KindVersion> =
            (self.candidates.iter().map(|candidate| &candidate.kind.facts))
                .chain(supplied.iter().map(|seen| &seen.facts))
                .collect();
        let mut visited: Vec<&Home> = Vec::new();
        for unit in units {
            let may_have_only_stubs = !inside.is_empty() && self.may_have_only_stubs(unit, &inside);
            if !inside.is_empty()
                && !may_have_only_stubs
                && !names_another(unit, self.generator, &inside)
            {
                continue;
            }
            for outside in catalog.outside(unit) {
                let is_a_unit = |dir: &Path| {
                    units.iter().any(|unit| {
                        unit.target.package.as_ref().is_some_and(|package| package.dir == *dir)
                    })
                };
                if visited.contains(&&outside.home)
                    || matches!(&outside.home, Home::Dependency { dir, .. } if is_a_unit(dir))
                {
                    continue;
                }
                visited.push(&outside.home);
                // Beside another generator, having no kinds is no fault, and so needs no mending.
                let may_take = inside.is_empty()
                    && unit.settings.artifacts().all(|artifact| {
                        matches!(artifact, Artifact::Crd | Artifact::Docs | Artifact::Schema)
                    });
                let Home::Dependency { name, .. } = &outside.home else {
                    for kind in &outside.kinds {
                        self.add(kind, unit, Some(&outside.home), Verdict::Outside);
                    }
                    continue;
                };
                for kind in &outside.kinds {
                    let domain = stubs::domain(&kind.facts.group);
                    let is_rival = may_have_only_stubs
                        && is_part_of(name, unit)
                        && inside.iter().all(|facts| stubs::domain(&facts.group) != domain);
                    let is_taken = is_rival
                        || (may_take
                            && (is_part_of(name, unit) || stubs::is_called(&kind.facts, catalog)));
                    self.add(
                        kind,
                        unit,
                        Some(&outside.home),
                        if is_taken { Verdict::Taken } else { Verdict::Outside },
                    );
                }
            }
        }
    }

    fn set_stubs_aside(&mut self) {
        // One who allows the fault has said that all the kinds are meant.
        let fault = Diagnostic::new(Code::ForeignKinds, "");
        let is_doubted = |candidate: &Candidate<'_>| {
            candidate.verdict == Verdict::Taken
                && !candidate.kind.facts.group.is_empty()
                && candidate.unit.settings.judge(fault.clone()).is_some()
        };
        let taken: Vec<&Candidate<'a>> =
            self.candidates.iter().filter(|candidate| is_doubted(candidate)).collect();
        let ownership = stubs::ownership(&taken, self.catalog);
        for candidate in self.candidates.iter_mut().filter(|candidate| is_doubted(candidate)) {
            match &ownership {
                Ownership::Known(foreign)
                    if foreign.contains(stubs::domain(&candidate.kind.facts.group)) =>
                {
                    candidate.verdict = Verdict::Stub;
                }
                Ownership::Known(_) => {}
                Ownership::Unknown => candidate.verdict = Verdict::Doubtful,
            }
        }
    }

    /// Whether a unit's own kinds may be in a dependency, and those `inside` all stubs.
    fn may_have_only_stubs(&self, unit: &ConfiguredTarget, inside: &[&KindVersion]) -> bool {
        let is_chosen = unit.settings.kinds.is_some() || unit.settings.groups.is_some();
        let is_a_unit = |name: &str| self.catalog.units.all.iter().any(|unit| unit.name == name);
        let package = unit.target.package.as_ref();
        let dependencies = package.and_then(|package| package.get(&["dependencies"])?.as_table());
        let mut names = dependencies.into_iter().flat_map(toml::Table::keys);

        !is_chosen
            && names.any(|name| is_part_of(name, unit) && !is_a_unit(name))
            && !inside.iter().any(|facts| stubs::is_called(facts, self.catalog))
    }
}

/// Whether the caller or a unit's settings name a kind or a group that is not `inside`.
fn names_another(unit: &ConfiguredTarget, generator: &Generator, inside: &[&KindVersion]) -> bool {
    let mut layers =
        unit.governing.iter().map(|(_, settings)| settings).chain([&generator.settings]);
    layers.any(|settings| {
        let lacks_kind = |name: &String| !inside.iter().any(|facts| is_named(facts, name));
        let lacks_group = |group: &String| !inside.iter().any(|facts| is_in_group(facts, group));
        settings.kinds.iter().flatten().any(lacks_kind)
            || settings.groups.iter().flatten().any(lacks_group)
    })
}

/// Projects name the crate of their API after themselves, as `ferry` does with `ferry-crds`.
fn is_part_of(dependency: &str, unit: &ConfiguredTarget) -> bool {
    dependency.strip_prefix(&unit.name).is_some_and(|rest| rest.starts_with(['-', '_']))
}
