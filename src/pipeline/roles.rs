//! The roles of one output: its markers, its inferred needs, and the chart's conditions on both.

use std::collections::{BTreeMap, BTreeSet};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_markers::Role;
use serde_json::Value;

use super::config::PackageConfig;
use crate::manifest::{self, Grant, Limit};
use crate::model::{Condition, KindVersion, Need, Permission, ScopedMarker};
use crate::output::writes_role_templates;

/// `markers` are those of RBAC. `package` is the one whose settings the output follows.
pub(super) fn roles(
    markers: &[ScopedMarker],
    needs: &[Need],
    kinds: &[&KindVersion],
    package: &PackageConfig,
    faults: &mut Vec<Diagnostic>,
) -> Vec<Value> {
    let role_name = package.settings.role_name();
    let mut stated = Vec::new();
    for marker in markers.iter().filter(|it| it.spanned.marker.role() == Role::Rbac) {
        let ScopedMarker { spanned, when, .. } = marker;
        faults.extend(manifest::refusal_of_rule(spanned, role_name));
        faults.extend(manifest::idle_parts(spanned, kinds));
        stated.extend(when.iter().map(|when| (Grant::of_marker(spanned, when.clone()), marker)));
    }
    let is_left =
        |need: &&Need| !stated.iter().any(|(grant, marker)| grant.spares(need, role_name, marker));
    let left = widest(needs.iter().filter(is_left));
    let has_conditions = writes_role_templates(&package.settings);
    faults.extend(lifted_limits(&stated, &left, role_name, has_conditions));
    let inferred = left.into_iter().map(Grant::of_need);
    let mut grants = Vec::from_iter(stated.into_iter().map(|(grant, _)| grant).chain(inferred));

    if has_conditions {
        faults.extend(faults_of_conditions(&grants, markers, package));
    } else {
        grants.iter_mut().for_each(|grant| grant.when.clear());
    }
    let roles = manifest::roles(&grants, role_name);
    faults.extend(meeting_roles(&roles, package));
    roles
}

/// Each need once, and not under a condition if it also holds under a wider one.
fn widest<'a>(needs: impl Iterator<Item = &'a Need>) -> Vec<&'a Need> {
    let mut distinct: BTreeMap<&Permission, BTreeMap<&Condition, &Need>> = BTreeMap::new();
    for need in needs {
        distinct.entry(&need.permission).or_default().insert(&need.when, need);
    }
    let mut widest = Vec::new();
    for alike in distinct.values() {
        let is_widest = |need: &&Need| {
            !alike.keys().any(|other| **other != need.when && other.is_subset(&need.when))
        };
        widest.extend(alike.values().copied().filter(is_widest));
    }
    widest
}

/// A marker that confines a permission looks like a promise, which a call elsewhere may break.
fn lifted_limits(
    stated: &[(Grant, &ScopedMarker)],
    inferred: &[&Need],
    role_name: &str,
    has_conditions: bool,
) -> Vec<Diagnostic> {
    let warn = |(grant, marker): &(Grant, &ScopedMarker)| {
        let (need, limit) = inferred.iter().find_map(|need| {
            let limit = grant.limit_lifted_by(need, role_name)?;
            (limit != Limit::When || has_conditions).then_some((need, limit))
        })?;
        let (name, help) = match limit {
            Limit::When => {
                ("when", "put the `when` on that call's function, or take this out of the marker")
            }
            Limit::Namespace => {
                ("namespace", "make that call in one namespace, or take this out of the marker")
            }
            Limit::ResourceNames => {
                ("resourceNames", "put the marker on that call's function, or take this out of it")
            }
        };
        let message = format!("the role grants {} beyond this marker's `{name}`", need.permission);
        let warning = marker.spanned.diagnose(Code::MarkerConflict, message);
        Some(warning.also(&need.span, "this call needs it").with_help(help))
    };
    stated.iter().filter_map(warn).collect()
}

fn faults_of_conditions(
    grants: &[Grant],
    markers: &[ScopedMarker],
    package: &PackageConfig,
) -> Vec<Diagnostic> {
    let settings = &package.settings;
    let known = BTreeSet::from_iter(settings.helm.iter().flat_map(|helm| helm.conditions.keys()));
    let is_edited = settings.in_place == Some(true) && settings.rules_template().is_none();
    let (mut faults, mut marked) = (Vec::new(), BTreeSet::new());
    for ScopedMarker { spanned, .. } in
        markers.iter().filter(|it| it.spanned.marker.role() == Role::RbacWhen)
    {
        let name = spanned.marker.value().as_str().unwrap_or_default().to_owned();
        if !known.contains(&name) {
            let fault =
                spanned.diagnose(Code::Settings, format!("`helm.conditions` has no `{name}`"));
            faults.push(fault.with_help(format!("give this output the chart's test, as in `helm.conditions.{name} = \".Values.{name}\"`")));
        } else if is_edited && grants.iter().any(|grant| grant.when.contains(&name)) {
            let fault =
                spanned.diagnose(Code::Settings, "`in-place` cannot put a rule under a condition");
            faults.push(
                fault.with_help("set `helm.define`, and let the chart's role include those rules"),
            );
        }
        marked.insert(name);
    }
    for name in
        known.into_iter().filter(|name| package.is_in_whole_project && !marked.contains(*name))
    {
        let message = format!("`helm.conditions` has `{name}`, and no function is under it");
        let warning = Diagnostic::new(Code::UnusedSetting, message)
            .or_at(package.setting_span(name).as_ref());
        faults.push(
            warning.with_help(format!(
                "put `// +crdgen:rbac:when={name}` above the feature's function"
            )),
        );
    }
    faults
}

/// A Role that follows the release's namespace meets its namesake if the chart is installed there.
fn meeting_roles(roles: &[Value], package: &PackageConfig) -> Vec<Diagnostic> {
    let settings = &package.settings;
    if settings.helm.as_ref().is_none_or(|helm| helm.namespace.is_none() || helm.define.is_some()) {
        return Vec::new();
    }
    let places = roles.iter().map(|role| &role["metadata"]);
    let places = places.filter_map(|it| Some((it["namespace"].as_str()?, it["name"].as_str()?)));
    let (own, fixed): (Vec<_>, Vec<_>) =
        places.partition(|(namespace, _)| *namespace == settings.own_namespace());
    let warn = |(namespace, name): (&str, &str)| {
        let message =
            format!("installed into `{namespace}`, the chart would have the Role `{name}` twice");
        Diagnostic::new(Code::MarkerConflict, message)
            .with_note("Helm then fails, or keeps only one of them")
            .with_help(format!(
                "give the markers with `namespace={namespace}` a `roleName` of their own"
            ))
    };
    fixed.into_iter().filter(|(_, name)| own.iter().any(|(_, own)| own == name)).map(warn).collect()
}
