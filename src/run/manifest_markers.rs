//! Gathers the RBAC and webhook markers of all crates that share an output.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_markers::Role;
use serde_json::Value;

use super::report::Report;
use super::unit::ConfiguredTarget;
use crate::manifest::ServiceAccount;
use crate::model::{KindVersion, SpannedMarker};
use crate::source::Sources;
use crate::{Artifact, manifest};

const ROLE_NAME: &str = "manager-role";

pub(super) struct Group<'a> {
    pub artifact: Artifact,
    /// The first that asked for it, whose settings it follows.
    pub unit: &'a ConfiguredTarget,
    /// The crates that have markers for it.
    pub origins: Vec<&'a str>,
    /// All the crates whose output it is.
    pub sharing: Vec<&'a str>,
    pub objects: Vec<Value>,
    markers: Vec<SpannedMarker>,
    /// The accounts of the crates that share it.
    accounts: Vec<&'a ServiceAccount>,
}

/// By artifact, output and role name.
#[derive(Default)]
pub(super) struct Groups<'a>(BTreeMap<(Artifact, Option<PathBuf>, &'a str), Group<'a>>);

impl Group<'_> {
    fn place(&self) -> (Artifact, Option<PathBuf>) {
        let output = self.unit.settings.output_of(self.artifact);
        (self.artifact, output.map(crdgen_base::paths::canonical))
    }

    pub fn missed_plurals(&self, kinds: &[&KindVersion]) -> Vec<Diagnostic> {
        self.markers.iter().flat_map(|rule| manifest::missed_plurals(rule, kinds)).collect()
    }

    /// The names of its objects, and the name that a role would have if there were markers for one.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let default = self.unit.settings.role_name.as_deref().unwrap_or(ROLE_NAME);
        let defaults =
            [default, "mutating-webhook-configuration", "validating-webhook-configuration"];
        let names = self.objects.iter().filter_map(|object| object["metadata"]["name"].as_str());
        let accounts = self.accounts.iter().map(|account| account.name.0.as_str());
        names.chain(defaults).chain(accounts).map(str::to_owned)
    }
}

impl<'a> Groups<'a> {
    pub fn add(&mut self, sources: &Sources, unit: &'a ConfiguredTarget, report: &mut Report) {
        let wanted = [Artifact::Rbac, Artifact::Webhook]
            .map(|artifact| unit.settings.makes(artifact).then_some(artifact));
        if wanted == [None, None] {
            return;
        }
        let (markers, faults) = sources.manifest_markers(&unit.target);
        report.extend(faults, unit);
        for artifact in wanted.into_iter().flatten() {
            let name = unit
                .settings
                .role_name
                .as_deref()
                .filter(|_| artifact == Artifact::Rbac)
                .unwrap_or(ROLE_NAME);
            let (origins, sharing, objects, known, accounts) = Default::default();
            let group = self
                .0
                .entry((
                    artifact,
                    unit.settings.output_of(artifact).map(crdgen_base::paths::canonical),
                    name,
                ))
                .or_insert(Group {
                    artifact,
                    unit,
                    origins,
                    sharing,
                    objects,
                    markers: known,
                    accounts,
                });
            group.sharing.push(&unit.name);
            let account = unit.settings.service_account.as_ref();
            let is_new = |account: &&ServiceAccount| !group.accounts.contains(account);
            group.accounts.extend(account.filter(|_| artifact == Artifact::Rbac).filter(is_new));
            for spanned in markers.iter().filter(|spanned| {
                (spanned.marker.role() == Role::Rbac) == (artifact == Artifact::Rbac)
            }) {
                // Two paths may lead to one file.
                if group.markers.iter().all(|known| known.span != spanned.span) {
                    group.markers.push(spanned.clone());
                    group.origins.push(&unit.name);
                }
            }
        }
    }

    pub fn finish(self, report: &mut Report) -> Vec<Group<'a>> {
        let finish = |((.., role_name), mut group): ((_, _, &str), Group<'a>)| {
            let (mut faults, name) =
                (Vec::new(), if group.artifact == Artifact::Rbac { "rbac" } else { "webhook" });
            group.objects = match group.artifact {
                Artifact::Rbac => manifest::roles(&group.markers, role_name, &mut faults),
                _ => manifest::configurations(
                    &group.markers,
                    group.unit.settings.own_namespace(),
                    &mut faults,
                ),
            };
            // The markers of the project's own output may all be in a crate that this run lacks.
            let unit = group.unit;
            let has_seen_all = unit.is_in_whole_project
                || unit.redirected.contains(&group.artifact)
                || unit.settings.output_of(group.artifact).is_none();
            if group.objects.is_empty() && has_seen_all && !report.has_errors() {
                let message = format!("no `+kubebuilder:{name}` marker was found");
                let help = format!("add one to a comment; `crdgen markers {name}` shows its form");
                faults.push(Diagnostic::new(Code::NothingFound, message).with_help(help));
            }
            report.extend(faults, group.unit);
            group
        };
        let mut groups: Vec<Group<'a>> = self.0.into_iter().map(finish).collect();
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
fn report_absent_roles(groups: &[Group<'_>], report: &mut Report) {
    let roles = groups.iter().flat_map(|group| &group.objects);
    let names = Vec::from_iter(roles.filter_map(|role| role["metadata"]["name"].as_str()));
    for group in groups.iter().filter(|_| !names.is_empty()) {
        let wanted = group.accounts.iter().flat_map(|account| account.roles.iter().flatten());
        let warn = |name: &String| {
            let message = format!("no marker gives the role `{name}`, so it is not bound");
            (Diagnostic::new(Code::UnusedSetting, message))
                .or_at(group.unit.setting_span(name).as_ref())
                .with_help(format!("the roles are {}", names.join(", ")))
        };
        report.extend(wanted.filter(|name| !names.contains(&name.as_str())).map(warn), group.unit);
    }
}
