//! Warns of an entry of `helm.names` that replaces nothing. Two releases would share that object.

use std::collections::BTreeSet;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::read::Read;
use super::report::Report;
use super::unit::ConfiguredTarget;
use crate::output::{CrdContent, names_in};

/// The names in all that a run makes for charts.
#[derive(Default)]
pub(super) struct ChartNames(BTreeSet<String>);

fn wanted(unit: &ConfiguredTarget) -> impl Iterator<Item = &String> {
    unit.settings.helm.iter().flat_map(|helm| helm.names.keys())
}

impl ChartNames {
    pub fn add(&mut self, read: &Read<'_>) {
        for (crd, owner) in &read.crds {
            if let (CrdContent::Object(object), Some(_)) =
                (&crd.manifest, wanted(owner.unit).next())
            {
                self.0.extend(names_in(object));
            }
        }
        self.0.extend(read.groups.iter().flat_map(|group| &group.objects).flat_map(names_in));
    }

    pub fn report_unused<'a>(
        &self,
        units: impl Iterator<Item = &'a ConfiguredTarget>,
        report: &mut Report,
    ) {
        let known = Vec::from_iter(self.0.iter().map(String::as_str));
        for unit in units.filter(|_| !known.is_empty()) {
            let warn = |name: &String| {
                let message = format!("`helm.names` has `{name}`, and no manifest has that name");
                (Diagnostic::new(Code::UnusedSetting, message))
                    .or_at(unit.setting_span(name).as_ref())
                    .with_help(format!("the names are {}", known.join(", ")))
            };
            report.extend(wanted(unit).filter(|name| !self.0.contains(*name)).map(warn), unit);
        }
    }
}
