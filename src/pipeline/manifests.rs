//! Gathers the RBAC and webhook markers of all crates that share an output.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_markers::Role;
use serde_json::Value;

use super::config::{OutputConfig, PackageConfig};
use super::needs::needs;
use super::reader::Reader;
use super::report::Report;
use super::roles::roles;
use crate::manifest::ServiceAccount;
use crate::model::{KindVersion, Need, ScopedMarker, UnknownCall};
use crate::source::Sources;
use crate::{Artifact, manifest};

/// The roles, or the webhook configurations, that go to one place under one name.
pub(crate) struct Group<'a> {
    pub artifact: Artifact,
    /// The first that asked for it, whose settings it follows.
    pub package: &'a PackageConfig,
    /// The crates that have markers for it.
    pub origins: Vec<&'a str>,
    /// All the crates whose output it is.
    pub sharing: Vec<&'a str>,
    pub objects: Vec<Value>,
    markers: Vec<ScopedMarker>,
    /// Those of its crates whose calls count.
    inferred: Vec<&'a PackageConfig>,
    /// The accounts of the crates that share it.
    accounts: Vec<&'a ServiceAccount>,
}

/// By artifact, output and role name.
#[derive(Default)]
struct Groups<'a>(BTreeMap<(Artifact, Option<PathBuf>, &'a str), Group<'a>>);

/// The roles and webhook configurations of each of the run's outputs.
pub(crate) fn manifests<'a>(reader: &Reader<'a>, report: &Report) -> Vec<Vec<Group<'a>>> {
    reader.config.outputs.iter().map(|output| of_output(reader, output, report)).collect()
}

fn of_output<'a>(reader: &Reader<'_>, output: &'a OutputConfig, report: &Report) -> Vec<Group<'a>> {
    let mut groups = Groups::default();
    if reader.config.reads_source() {
        for package in &output.packages {
            groups.add(reader.sources(package), package, report);
        }
    }
    groups.finish(reader, output, report)
}

impl Group<'_> {
    fn place(&self) -> (Artifact, Option<PathBuf>) {
        let output = self.package.settings.output_of(self.artifact);
        (self.artifact, output.map(crdgen_base::paths::canonical))
    }

    fn add_marker(&mut self, marker: &ScopedMarker) -> bool {
        // Two paths may lead to one file.
        let is_new = self.markers.iter().all(|known| known.spanned.span != marker.spanned.span);
        self.markers.extend(is_new.then(|| marker.clone()));
        is_new
    }

    /// Adds the markers of all crates that the binaries are built from, and gives their needs.
    fn infer(&mut self, reader: &Reader<'_>, report: &Report) -> Vec<Need> {
        let mut by_binary: BTreeMap<Option<&str>, Vec<&PackageConfig>> = BTreeMap::new();
        for package in &self.inferred {
            by_binary
                .entry(package.settings.inference().and_then(|it| it.binary()))
                .or_default()
                .push(package);
        }
        let (mut calls, mut walked) = (Vec::new(), Vec::new());
        for (binary, packages) in by_binary {
            match needs(reader, &packages, binary) {
                Ok(found) => {
                    let unknown = found.unknown.iter().map(UnknownCall::diagnostic);
                    report.extend(unknown.chain(found.faults), packages[0]);
                    calls.extend(found.calls);
                    walked.extend(found.markers);
                    self.origins.extend(packages.iter().map(|package| package.name.as_str()));
                }
                // A workspace's setting may name the binary of a crate that this run lacks.
                Err(_) if !packages[0].is_in_whole_project => {}
                Err(fault) => {
                    let place = binary.and_then(|name| packages[0].setting_span(name));
                    report.extend(
                        [fault.with_code(Code::Settings).or_at(place.as_ref())],
                        packages[0],
                    );
                }
            }
        }
        // The walk knows better when a marker counts.
        self.markers.retain(|known| walked.iter().all(|it| it.spanned.span != known.spanned.span));
        self.markers.extend(walked);
        calls
    }

    /// The names of its objects, and the name that a role would have if there were markers for one.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let default = self.package.settings.role_name();
        let defaults =
            [default, "mutating-webhook-configuration", "validating-webhook-configuration"];
        let names = self.objects.iter().filter_map(|object| object["metadata"]["name"].as_str());
        let accounts = self.accounts.iter().map(|account| account.name.0.as_str());
        names.chain(defaults).chain(accounts).map(str::to_owned)
    }
}

impl<'a> Groups<'a> {
    fn add(&mut self, sources: &Sources, package: &'a PackageConfig, report: &Report) {
        let wanted = [Artifact::Rbac, Artifact::Webhook]
            .map(|artifact| package.settings.makes(artifact).then_some(artifact));
        if wanted == [None, None] {
            return;
        }
        let (markers, faults) = sources.manifest_markers(&package.target);
        report.extend(faults, package);
        for artifact in wanted.into_iter().flatten() {
            let name = if artifact == Artifact::Rbac { package.settings.role_name() } else { "" };
            let (origins, sharing, objects, known, inferred, accounts) = Default::default();
            let group = self
                .0
                .entry((
                    artifact,
                    package.settings.output_of(artifact).map(crdgen_base::paths::canonical),
                    name,
                ))
                .or_insert(Group {
                    artifact,
                    package,
                    origins,
                    sharing,
                    objects,
                    markers: known,
                    inferred,
                    accounts,
                });
            group.sharing.push(&package.name);
            let account = package.settings.service_account.as_ref();
            let is_new = |account: &&ServiceAccount| !group.accounts.contains(account);
            group.accounts.extend(account.filter(|_| artifact == Artifact::Rbac).filter(is_new));
            if artifact == Artifact::Rbac && package.settings.inference().is_some() {
                group.inferred.push(package);
            }
            let is_its = |it: &&ScopedMarker| {
                it.spanned.marker.role().is_of_rbac() == (artifact == Artifact::Rbac)
            };
            for marker in markers.iter().filter(is_its) {
                if group.add_marker(marker) {
                    group.origins.push(&package.name);
                }
            }
        }
    }

    fn finish(self, reader: &Reader<'_>, output: &OutputConfig, report: &Report) -> Vec<Group<'a>> {
        let finish = |mut group: Group<'a>| {
            let mut faults = Vec::new();
            let name = if group.artifact == Artifact::Rbac { "rbac" } else { "webhook" };
            let kinds = output.packages.iter().flat_map(|package| &reader.found(package).kinds);
            let kinds: Vec<&KindVersion> = kinds.map(|kind| &kind.kind_version).collect();
            group.objects = if group.artifact == Artifact::Rbac {
                let needs = group.infer(reader, report);
                roles(&group.markers, &needs, &kinds, group.package, &mut faults)
            } else {
                let markers = Vec::from_iter(group.markers.iter().map(|it| it.spanned.clone()));
                let hooks = markers.iter().filter(|it| it.marker.role() == Role::Webhook);
                faults.extend(hooks.flat_map(|hook| manifest::idle_parts(hook, &kinds)));
                manifest::configurations(
                    &markers,
                    group.package.settings.own_namespace(),
                    &mut faults,
                )
            };
            // The markers of the project's own output may all be in a crate that this run lacks.
            let package = group.package;
            let has_seen_all = package.is_in_whole_project
                || package.redirected.contains(&group.artifact)
                || package.settings.output_of(group.artifact).is_none();
            if group.objects.is_empty() && has_seen_all && !report.has_errors() {
                let calls =
                    if group.inferred.is_empty() { "" } else { "call to the server and no " };
                let message = format!("no {calls}`+kubebuilder:{name}` marker was found");
                let help = format!("add one to a comment; `crdgen markers {name}` shows its form");
                faults.push(Diagnostic::new(Code::NothingFound, message).with_help(help));
            }
            report.extend(faults, group.package);
            group
        };
        let mut groups: Vec<Group<'a>> = self.0.into_values().map(finish).collect();
        let shares_output = |a: &Group<'_>, b: &Group<'_>| a.place() == b.place();
        for sharing in groups.chunk_by_mut(shares_output) {
            report_absent_roles(sharing, report);
            bind(sharing);
        }
        groups
    }
}

/// Adds bindings, and each account once, to the groups of one output.
fn bind(groups: &mut [Group<'_>]) {
    let mut created: Vec<Value> = Vec::new();
    for group in groups.iter_mut().filter(|group| !group.objects.is_empty()) {
        let bindings =
            group.objects.iter().filter_map(|role| manifest::binding(role, &group.accounts));
        let bindings = Vec::from_iter(bindings);
        for account in group.accounts.iter().filter(|account| account.create != Some(false)) {
            let account = manifest::account(account);
            if !created.contains(&account) {
                created.push(account.clone());
                group.objects.push(account);
            }
        }
        group.objects.extend(bindings);
    }
}

/// These are warnings, for a run on one crate does not see the roles of the others.
fn report_absent_roles(groups: &[Group<'_>], report: &Report) {
    let roles = groups.iter().flat_map(|group| &group.objects);
    let names = Vec::from_iter(roles.filter_map(|role| role["metadata"]["name"].as_str()));
    for group in groups.iter().filter(|_| !names.is_empty()) {
        let wanted = group.accounts.iter().flat_map(|account| account.roles.iter().flatten());
        let warn = |name: &String| {
            let message = format!("no marker gives the role `{name}`, so it is not bound");
            (Diagnostic::new(Code::UnusedSetting, message))
                .or_at(group.package.setting_span(name).as_ref())
                .with_help(format!("the roles are {}", names.join(", ")))
        };
        report
            .extend(wanted.filter(|name| !names.contains(&name.as_str())).map(warn), group.package);
    }
}
