//! Holds CRDs to the API server's rules, on other threads while the next are being built.

use std::collections::BTreeMap;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};
use crdgen_check::{Checks, NameClaims, PassedSchemas};
use serde_json::Value;

use super::config::{Config, PackageConfig};
use super::crd::{Crd, Shared};
use super::report::Report;
use super::request::Request;
use crate::model::KindVersion;
use crate::output;
use crate::pool::map_in_order;
use crate::settings::Artifact;

/// A checked CRD, in the forms that the run's outputs take. It has at least one.
pub(crate) struct RenderedCrd {
    pub names: KindVersion,
    pub yaml: Option<String>,
    pub object: Option<Value>,
}

/// `passed` has the subschemas in which nothing was found, so that each is checked once.
#[cfg(feature = "yaml")]
pub(crate) fn check<'a>(
    crds: impl Iterator<Item = Shared<'a, Crd>>,
    config: &Config<'_>,
    passed: &PassedSchemas,
    report: &Report,
) -> Vec<Shared<'a, Crd>> {
    check_then(crds, config.request, passed, report, |crd| crd)
}

/// Writes the YAML on the same thread, which can then free the far larger tree of values.
pub(crate) fn check_and_render<'a>(
    crds: impl Iterator<Item = Shared<'a, Crd>>,
    config: &Config<'_>,
    report: &Report,
) -> Vec<Shared<'a, RenderedCrd>> {
    let with_crds = config.packages_of_outputs().filter(|it| it.settings.makes(Artifact::Crd));
    let takes_yaml = Vec::from_iter(with_crds.map(|it| output::writes_crds_as_yaml(&it.settings)));
    let has_module = config.packages_of_outputs().any(|it| it.settings.makes(Artifact::Rust));
    let needs_yaml = takes_yaml.contains(&true);
    let needs_object = takes_yaml.contains(&false) || has_module;

    check_then(
        crds,
        config.request,
        &PassedSchemas::default(),
        report,
        |Crd { names, object, .. }| {
            // If the writer fails, the layout tries again and reports why.
            let yaml = if needs_yaml { output::yaml(&object).ok() } else { None };
            let object = (needs_object || yaml.is_none()).then_some(object);
            RenderedCrd { names, yaml, object }
        },
    )
}

fn check_then<'a, T: Send>(
    crds: impl Iterator<Item = Shared<'a, Crd>>,
    request: &Request,
    passed: &PassedSchemas,
    report: &Report,
    finish: impl Fn(Crd) -> T + Sync,
) -> Vec<Shared<'a, T>> {
    // Settings belong to this thread, so only the CRD and its checks go to another.
    let mut kept_here = Vec::new();
    let mut names_by_output: BTreeMap<usize, NameClaims> = BTreeMap::new();
    let jobs = crds.map(|Shared { crd, uses }| {
        let checks = uses[0].owner.package.settings.checks();
        let has_webhook = uses.iter().all(|it| keeps_webhook(&crd, it.owner.package, request));
        for (usage, origins) in uses.iter().zip(crd.origins.iter().cycle()) {
            let names = names_by_output.entry(usage.output).or_default();
            report.extend(names.add(&crd.object, origins), usage.owner.package);
        }
        kept_here.push((uses, has_webhook));
        (crd, checks)
    });
    let done = map_in_order(jobs, |(crd, checks): (Crd, Checks)| {
        let findings = crd.origins.as_ref().map(|origins| checks.run(&crd.object, origins, passed));
        let findings =
            findings.unwrap_or_default().into_iter().map(|finding| unless_converted(finding, &crd));
        let findings = Vec::from_iter(findings);
        (finish(crd), findings)
    });

    let mut checked = Vec::new();
    for ((crd, mut findings), (uses, has_webhook)) in done.into_iter().zip(kept_here) {
        if has_webhook {
            findings.retain(|finding| finding.code() != Code::LossyVersions);
        }
        report.extend(findings, uses[0].owner.package);
        checked.push(Shared { crd, uses });
    }
    checked
}

/// A loss between versions is only a warning where a macro has written the conversions.
fn unless_converted(finding: Diagnostic, crd: &Crd) -> Diagnostic {
    if finding.code() != Code::LossyVersions || !crd.names.is_converted_by_operator {
        return finding;
    }
    finding.with_severity(Severity::Warning).with_help(
        "if the operator serves `try_convert` and adds that webhook to the CRD when it starts, allow `lossy-versions`",
    )
}

/// Whether `in-place` will keep a conversion webhook, which the checks do not see, in each copy of a CRD.
fn keeps_webhook(crd: &Crd, package: &PackageConfig, request: &Request) -> bool {
    let settings = &package.settings;
    let has_one_version = crd.object["spec"]["versions"].get(1).is_none();
    if has_one_version || settings.in_place != Some(true) {
        return false;
    }
    let Some(place) = request.patched.as_deref().or(settings.output_of(Artifact::Crd)) else {
        return false;
    };
    if request.boundary().require_writable(place).is_err() {
        return false;
    }

    let files = Vec::from_iter(output::committed::unparsed(place));
    let stored = files.iter().filter_map(|file| file.parsed_for(&crd.names));
    let stored = stored.flat_map(|file| &file.crds);
    let copies = Vec::from_iter(stored.filter(|stored| crd.names.is_defined_by(stored)));
    !copies.is_empty() && copies.iter().all(|it| crdgen_check::has_webhook(&it["spec"]))
}
