//! Warns of an entry of `helm.names` that replaces nothing. Two releases would share that object.

use std::collections::BTreeSet;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::check::RenderedCrd;
use super::config::PackageConfig;
use super::crd::Shared;
use super::manifests::Group;
use super::report::Report;
use crate::output::names_in;

/// The names in all that a run makes for charts.
pub(super) struct ChartNames(BTreeSet<String>);

fn wanted(package: &PackageConfig) -> impl Iterator<Item = &String> {
    package.settings.helm.iter().flat_map(|helm| helm.names.keys())
}

impl ChartNames {
    pub fn of(crds: &[Shared<'_, RenderedCrd>], manifests: &[Vec<Group<'_>>]) -> Self {
        let is_for_chart = |shared: &&Shared<'_, RenderedCrd>| {
            shared.uses.iter().any(|usage| wanted(usage.owner.package).next().is_some())
        };
        let crds = crds.iter().filter(is_for_chart).filter_map(|shared| shared.crd.object.as_ref());
        let others = manifests.iter().flatten().flat_map(|group| &group.objects);
        Self(crds.chain(others).flat_map(names_in).collect())
    }

    pub fn report_unused<'a>(
        &self,
        packages: impl Iterator<Item = &'a PackageConfig>,
        report: &Report,
    ) {
        let known = Vec::from_iter(self.0.iter().map(String::as_str));
        for package in packages.filter(|_| !known.is_empty()) {
            let warn = |name: &String| {
                let message = format!("`helm.names` has `{name}`, and no manifest has that name");
                (Diagnostic::new(Code::UnusedSetting, message))
                    .or_at(package.setting_span(name).as_ref())
                    .with_help(format!("the names are {}", known.join(", ")))
            };
            report
                .extend(wanted(package).filter(|name| !self.0.contains(*name)).map(warn), package);
        }
    }
}
