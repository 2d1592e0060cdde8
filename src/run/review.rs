//! Reports what is amiss outside the kinds, once all passes have chosen theirs.

use std::path::Path;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::catalog::Catalog;
use super::left_out;
use super::report::Report;
use super::selection::{Seen, Verdict, is_in_group, is_named};
use super::unit::ConfiguredTarget;
use crate::Generator;
use crate::generator::Reading;

pub(super) struct Review<'a> {
    pub generator: &'a Generator,
    pub catalog: &'a Catalog<'a>,
    /// The units that wanted kinds, in all passes.
    pub units: Vec<&'a ConfiguredTarget>,
    pub seen: Vec<Seen>,
    /// Where generators are named, or others run too, one that finds nothing does not stop the rest.
    pub is_one_of_several: bool,
    /// For an editor, the only file whose syntax is of interest.
    pub edited_file: Option<&'a Path>,
}

impl Review<'_> {
    pub fn report(&self, report: &mut Report) {
        let Some(first) = self.units.first() else { return };
        self.report_loose_faults(report);
        let has_errors = report.has_errors();
        for unit in &self.units {
            report.extend(self.unmatched(unit), unit);
        }
        let mut faults = self.unmatched_by_caller();
        if self.generated().next().is_none() && faults.is_empty() && !has_errors {
            faults.push(self.nothing_found());
        }
        faults.extend(left_out::notes(self));
        report.extend(faults, first);
    }

    pub fn generated(&self) -> impl Iterator<Item = &Seen> {
        self.seen.iter().filter(|seen| seen.verdict.is_generated())
    }

    /// Faults of no one kind. With `--kind`, or in a crate that no kind reaches, some do not matter.
    fn report_loose_faults(&self, report: &mut Report) {
        let asked = self.generator.settings.kinds.iter().flatten();
        let lacks_a_kind =
            self.seen.is_empty() || asked.into_iter().any(|name| self.missing(name).is_some());
        for (unit, found) in self.catalog.searched() {
            let sources = self.catalog.sources(unit);
            let matters =
                |fault: &Diagnostic| lacks_a_kind || sources.may_hide_impl(fault, &found.unread);
            let faults = found
                .faults
                .iter()
                .cloned()
                .chain(sources.syntax_faults(&found.unread, self.edited_file));
            report.extend(faults.filter(|fault| self.touches_asked(fault) || matters(fault)), unit);
            report.extend(
                found.unrelated_faults.iter().filter(|fault| matters(fault)).cloned(),
                unit,
            );
            report.extend(sources.take_notes(), unit);
        }
    }

    /// Whether a fault outside any one kind may bear on the kinds that were asked for.
    fn touches_asked(&self, fault: &Diagnostic) -> bool {
        let (Some(asked), Some(span)) = (&self.generator.settings.kinds, fault.span()) else {
            return true;
        };
        let text = span.visible().file.text.to_ascii_lowercase();
        let is_mentioned = |name: &String| {
            text.contains(&name.split('.').next().unwrap_or(name).to_ascii_lowercase())
        };
        // A file that is missing may have held a version of the kind.
        fault.code() == Code::MissingModule || asked.iter().any(is_mentioned)
    }

    fn missing(&self, name: &str) -> Option<Diagnostic> {
        if self.seen.iter().any(|seen| is_named(&seen.facts, name)) {
            return None;
        }
        let inside =
            self.seen.iter().filter(|seen| seen.home.is_none() || seen.verdict.is_generated());
        let mut known: Vec<&str> = inside.map(|seen| seen.facts.kind.as_str()).collect();
        known.sort_unstable();
        known.dedup();
        let help = match crdgen_markers::closest(
            name,
            self.seen.iter().map(|seen| seen.facts.kind.as_str()),
        ) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if known.is_empty() => "point crdgen at the crate that defines it".to_owned(),
            None => format!("the kinds are {}", known.join(", ")),
        };
        Some(Diagnostic::new(Code::NoKinds, format!("there is no kind `{name}`")).with_help(help))
    }

    /// A fault for each kind or group that a unit's settings name in vain.
    fn unmatched(&self, unit: &ConfiguredTarget) -> Vec<Diagnostic> {
        let mut faults = Vec::new();
        if self.generator.settings.kinds.is_some() || self.generator.reading != Reading::Whole {
            return faults;
        }
        for (manifest, settings) in &unit.governing {
            for name in settings.named_kinds() {
                faults
                    .extend(self.missing(name).map(|fault| fault.at(&manifest.setting_span(name))));
            }
            for group in settings.groups.iter().flatten() {
                if !self.seen.iter().any(|seen| is_in_group(&seen.facts, group)) {
                    let fault = Diagnostic::new(
                        Code::NoKinds,
                        format!("no kind is in the group `{group}`"),
                    );
                    faults.push(
                        fault
                            .at(&manifest.setting_span(group))
                            .with_help("mend the name, or remove it"),
                    );
                }
            }
        }
        faults
    }

    fn unmatched_by_caller(&self) -> Vec<Diagnostic> {
        let named = self.generator.settings.named_kinds();
        let mut faults: Vec<Diagnostic> = named.filter_map(|name| self.missing(name)).collect();
        for version in &self.generator.storage_versions {
            if !self.seen.iter().any(|seen| seen.facts.version == *version) {
                let fault = Diagnostic::new(
                    Code::StorageVersion,
                    format!("no kind has a version `{version}`"),
                );
                faults.push(
                    fault.with_help("give `--storage-version` as `VERSION` or `KIND=VERSION`"),
                );
            }
        }
        faults
    }

    fn nothing_found(&self) -> Diagnostic {
        let code = if self.is_one_of_several { Code::NothingFound } else { Code::NoKinds };
        let fault = Diagnostic::new(code, "no kinds were found");
        let first =
            |wanted: &[Verdict]| self.seen.iter().find(|seen| wanted.contains(&seen.verdict));
        if let Some(seen) = first(&[Verdict::SchemaDisabled]) {
            (fault.or_at(seen.facts.span.as_ref()))
                .with_note("a kind with `schema = \"disabled\"` is skipped")
                .with_help("select it, or mark it `+kubebuilder:object:root=true`")
        } else if let Some(seen) = first(&[Verdict::Excluded, Verdict::ForOtherOutput]) {
            fault.with_help(format!(
                "the settings leave out every kind, such as `{}`",
                seen.facts.kind
            ))
        } else if first(&[Verdict::Outside]).is_some() {
            let places =
                left_out::by_home(self.seen.iter().filter(|seen| seen.verdict == Verdict::Outside));
            (places.into_iter().fold(fault, Diagnostic::with_note))
                .with_help("select yours with `--kind`, or with the `kinds` or `groups` setting")
        } else {
            fault.with_help(
                "derive `CustomResource` on a spec, or mark a struct `+kubebuilder:object:root=true`; \
                 for one behind a cargo feature, give `--features`",
            )
        }
    }
}
