//! Gathers the kinds that packages may mean: their own, and if need be those of examples and dependencies.

use std::path::Path;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::foreign_kinds::{self, Ownership, domain};
use super::verdict::{Candidate, FoundKind, Verdict, is_in_group, is_named, verdict_of};
use crate::model::{Kind, KindVersion};
use crate::pipeline::config::PackageConfig;
use crate::pipeline::reader::Reader;
use crate::settings::{Artifact, Settings};
use crate::source::Home;

/// `supplied` are the kinds that the caller has handed over.
pub(super) fn candidates<'a>(
    reader: &'a Reader<'a>,
    packages: &[&'a PackageConfig],
    supplied: &[FoundKind],
) -> Vec<Candidate<'a>> {
    let asked = &reader.config.request.settings;
    let mut search = Search { asked, reader, candidates: Vec::new() };
    for package in packages {
        for kind in &reader.found(package).kinds {
            search.add(kind, package, None, Verdict::Taken);
        }
    }
    search.look_outside(packages, supplied);
    search.set_stubs_aside();
    search.candidates
}

struct Search<'a> {
    asked: &'a Settings,
    reader: &'a Reader<'a>,
    candidates: Vec<Candidate<'a>>,
}

impl<'a> Search<'a> {
    fn add(
        &mut self,
        kind: &'a Kind,
        package: &'a PackageConfig,
        home: Option<&'a Home>,
        unchosen: Verdict,
    ) {
        let is_disabled = kind.only_if_selected && unchosen == Verdict::Taken;
        let unchosen = if is_disabled { Verdict::SchemaDisabled } else { unchosen };
        let verdict = verdict_of(&kind.kind_version, package, self.asked, unchosen);
        self.candidates.push(Candidate { kind, package, home, verdict });
    }

    /// Adds the kinds of examples and dependencies, if the packages may have none of their own, or lack one that is named.
    fn look_outside(&mut self, packages: &[&'a PackageConfig], supplied: &[FoundKind]) {
        let reader = self.reader;
        let mut faults = packages.iter().flat_map(|package| {
            reader
                .found(package)
                .faults
                .iter()
                .filter_map(|fault| package.settings.apply_lint_levels(fault.clone()))
        });
        // A fault may be what hides the kinds.
        if faults.any(|fault| fault.is_error()) {
            return;
        }
        let inside: Vec<&KindVersion> =
            (self.candidates.iter().map(|candidate| &candidate.kind.kind_version))
                .chain(supplied.iter().map(|seen| &seen.kind_version))
                .collect();
        let mut visited: Vec<&Home> = Vec::new();
        for package in packages {
            let may_have_only_stubs =
                !inside.is_empty() && self.may_have_only_stubs(package, &inside);
            if !inside.is_empty()
                && !may_have_only_stubs
                && !names_another(package, self.asked, &inside)
            {
                continue;
            }
            for outside in reader.outside(package) {
                let is_of_run = |dir: &Path| {
                    packages.iter().any(|package| {
                        package.target.package.as_ref().is_some_and(|package| package.dir == *dir)
                    })
                };
                if visited.contains(&&outside.home)
                    || matches!(&outside.home, Home::Dependency { dir, .. } if is_of_run(dir))
                {
                    continue;
                }
                visited.push(&outside.home);
                // Beside another request, having no kinds is no fault, and so needs no fixing.
                let may_take = inside.is_empty()
                    && package
                        .settings
                        .artifacts()
                        .all(|artifact| !matches!(artifact, Artifact::Rbac | Artifact::Webhook));
                let Home::Dependency { name, .. } = &outside.home else {
                    for kind in &outside.kinds {
                        self.add(kind, package, Some(&outside.home), Verdict::Outside);
                    }
                    continue;
                };
                for kind in &outside.kinds {
                    let its_domain = domain(&kind.kind_version.group);
                    let is_rival = may_have_only_stubs
                        && is_part_of(name, package)
                        && inside
                            .iter()
                            .all(|kind_version| domain(&kind_version.group) != its_domain);
                    let is_taken = is_rival
                        || (may_take
                            && (is_part_of(name, package)
                                || foreign_kinds::is_called(&kind.kind_version, reader)));
                    self.add(
                        kind,
                        package,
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
                && !candidate.kind.kind_version.group.is_empty()
                && candidate.package.settings.apply_lint_levels(fault.clone()).is_some()
        };
        let taken: Vec<&Candidate<'a>> =
            self.candidates.iter().filter(|candidate| is_doubted(candidate)).collect();
        let ownership = foreign_kinds::ownership(&taken, self.reader);
        for candidate in self.candidates.iter_mut().filter(|candidate| is_doubted(candidate)) {
            match &ownership {
                Ownership::Known(foreign)
                    if foreign.contains(domain(&candidate.kind.kind_version.group)) =>
                {
                    candidate.verdict = Verdict::Stub;
                }
                Ownership::Known(_) => {}
                Ownership::Unknown => candidate.verdict = Verdict::Doubtful,
            }
        }
    }

    /// Whether a package's own kinds may be in a dependency, and those `inside` all stubs.
    fn may_have_only_stubs(&self, package: &PackageConfig, inside: &[&KindVersion]) -> bool {
        let is_chosen = package.settings.kinds.is_some() || package.settings.groups.is_some();
        let is_of_run =
            |name: &str| self.reader.config.packages.iter().any(|package| package.name == name);
        let manifest = package.target.package.as_ref();
        let dependencies =
            manifest.and_then(|manifest| manifest.get(&["dependencies"])?.as_table());
        let mut names = dependencies.into_iter().flat_map(toml::Table::keys);

        !is_chosen
            && names.any(|name| is_part_of(name, package) && !is_of_run(name))
            && !inside
                .iter()
                .any(|kind_version| foreign_kinds::is_called(kind_version, self.reader))
    }
}

/// Whether the caller or a package's settings name a kind or a group that is not `inside`.
fn names_another(package: &PackageConfig, asked: &Settings, inside: &[&KindVersion]) -> bool {
    let mut layers = package.governing.iter().map(|(_, settings)| settings).chain([asked]);
    layers.any(|settings| {
        let lacks_kind =
            |name: &String| !inside.iter().any(|kind_version| is_named(kind_version, name));
        let lacks_group =
            |group: &String| !inside.iter().any(|kind_version| is_in_group(kind_version, group));
        settings.kinds.iter().flatten().any(lacks_kind)
            || settings.groups.iter().flatten().any(lacks_group)
    })
}

/// Projects name the crate of their API after themselves, as `ferry` does with `ferry-crds`.
fn is_part_of(dependency: &str, package: &PackageConfig) -> bool {
    dependency.strip_prefix(&package.name).is_some_and(|rest| rest.starts_with(['-', '_']))
}
