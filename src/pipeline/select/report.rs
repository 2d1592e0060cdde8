//! Reports what is amiss outside the kinds, once all outputs have chosen theirs.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::left_out;
use super::selection::Selection;
use super::verdict::{FoundKind, Verdict, is_in_group, is_named};
use crate::pipeline::config::{Config, Extent, PackageConfig};
use crate::pipeline::reader::Reader;
use crate::pipeline::report::Report;
use crate::pipeline::request::Request;

/// What it is for a run to find no kind.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NoKinds {
    Error,
    /// Where generators are named, or others run too, one that finds nothing does not stop the rest.
    Warning,
}

impl NoKinds {
    /// For a run that makes the outputs. `manifests` are their roles and webhook configurations.
    pub fn beside<T>(manifests: &[Vec<T>], config: &Config<'_>) -> Self {
        let has_others = manifests.iter().any(|of_output| !of_output.is_empty());
        let names_generators = config.request.settings.generators.is_some();
        if has_others || names_generators { Self::Warning } else { Self::Error }
    }
}

struct Review<'a> {
    request: &'a Request,
    reader: &'a Reader<'a>,
    seen: Vec<&'a FoundKind>,
}

/// It comes after the build, for whether a broken file matters depends on what the schemas needed.
pub(crate) fn report_selections<'a>(
    reader: &'a Reader<'a>,
    selections: impl Iterator<Item = &'a Selection<'a>> + Clone,
    no_kinds: NoKinds,
    report: &Report,
) {
    let packages = Vec::from_iter(selections.clone().flat_map(|it| it.packages.iter().copied()));
    let Some(first) = packages.first() else { return };
    let seen = selections.flat_map(|selection| &selection.seen).collect();
    let review = Review { request: reader.config.request, reader, seen };

    review.report_loose_faults(report);
    // An error may be what hides the kinds.
    let has_errors = report.has_errors();
    for package in &packages {
        report.extend(review.unmatched(package), package);
    }

    let mut faults = review.unmatched_by_caller();
    if left_out::generated(&review.seen).next().is_none() && faults.is_empty() && !has_errors {
        faults.push(review.nothing_found(no_kinds));
    }
    faults.extend(left_out::notes(reader, &packages, &review.seen));
    report.extend(faults, first);
}

impl Review<'_> {
    /// Faults of no one kind. With `--kind`, or in a crate that no kind reaches, some do not matter.
    fn report_loose_faults(&self, report: &Report) {
        let asked = self.request.settings.kinds.iter().flatten();
        let lacks_a_kind =
            self.seen.is_empty() || asked.into_iter().any(|name| self.missing(name).is_some());
        for (package, found) in self.reader.searched() {
            let sources = self.reader.sources(package);
            let matters =
                |fault: &Diagnostic| lacks_a_kind || sources.may_hide_impl(fault, &found.unread);
            let faults = found.faults.iter().cloned();
            report.extend(
                faults.filter(|fault| self.touches_asked(fault) || matters(fault)),
                package,
            );
            report.extend(
                found.unrelated_faults.iter().filter(|fault| matters(fault)).cloned(),
                package,
            );
            report.extend(self.reader.reading(package).new_notes(), package);
        }
    }

    /// Whether a fault outside any one kind may bear on the kinds that were asked for.
    fn touches_asked(&self, fault: &Diagnostic) -> bool {
        let (Some(asked), Some(span)) = (&self.request.settings.kinds, fault.span()) else {
            return true;
        };
        let text = span.visible_file().text.to_ascii_lowercase();
        let is_mentioned = |name: &String| {
            text.contains(&name.split('.').next().unwrap_or(name).to_ascii_lowercase())
        };
        // A file that is missing may have held a version of the kind.
        fault.code() == Code::MissingModule || asked.iter().any(is_mentioned)
    }

    fn missing(&self, name: &str) -> Option<Diagnostic> {
        if self.seen.iter().any(|seen| is_named(&seen.kind_version, name)) {
            return None;
        }
        let inside =
            self.seen.iter().filter(|seen| seen.home.is_none() || seen.verdict.is_generated());
        let mut known: Vec<&str> = inside.map(|seen| seen.kind_version.kind.as_str()).collect();
        known.sort_unstable();
        known.dedup();
        let help = match crdgen_markers::closest(
            name,
            self.seen.iter().map(|seen| seen.kind_version.kind.as_str()),
        ) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if known.is_empty() => "point crdgen at the crate that defines it".to_owned(),
            None => format!("the kinds are {}", known.join(", ")),
        };
        Some(Diagnostic::new(Code::NoKinds, format!("there is no kind `{name}`")).with_help(help))
    }

    /// A fault for each kind or group that a package's settings name in vain.
    fn unmatched(&self, package: &PackageConfig) -> Vec<Diagnostic> {
        let mut faults = Vec::new();
        if self.reader.config.kinds != Extent::Whole {
            return faults;
        }
        for (manifest, settings) in &package.governing {
            for name in settings.named_kinds() {
                faults
                    .extend(self.missing(name).map(|fault| fault.at(&manifest.setting_span(name))));
            }
            for group in settings.groups.iter().flatten() {
                if !self.seen.iter().any(|seen| is_in_group(&seen.kind_version, group)) {
                    let fault = Diagnostic::new(
                        Code::NoKinds,
                        format!("no kind is in the group `{group}`"),
                    );
                    faults.push(
                        fault
                            .at(&manifest.setting_span(group))
                            .with_help("fix the name, or remove it"),
                    );
                }
            }
        }
        faults
    }

    fn unmatched_by_caller(&self) -> Vec<Diagnostic> {
        let named = self.request.settings.named_kinds();
        let mut faults: Vec<Diagnostic> = named.filter_map(|name| self.missing(name)).collect();
        for version in &self.request.storage_versions {
            if !self.seen.iter().any(|seen| seen.kind_version.version == *version) {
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

    fn nothing_found(&self, no_kinds: NoKinds) -> Diagnostic {
        let code = if no_kinds == NoKinds::Warning { Code::NothingFound } else { Code::NoKinds };
        let fault = Diagnostic::new(code, "no kinds were found");
        let first =
            |wanted: &[Verdict]| self.seen.iter().find(|seen| wanted.contains(&seen.verdict));
        if let Some(seen) = first(&[Verdict::SchemaDisabled]) {
            (fault.or_at(seen.kind_version.span.as_ref()))
                .with_note("a kind with `schema = \"disabled\"` is skipped")
                .with_help("select it, or mark it `+kubebuilder:object:root=true`")
        } else if let Some(seen) = first(&[Verdict::Excluded, Verdict::ForOtherOutput]) {
            fault.with_help(format!(
                "the settings leave out every kind, such as `{}`",
                seen.kind_version.kind
            ))
        } else if first(&[Verdict::Outside]).is_some() {
            let places = left_out::by_home(
                self.seen.iter().copied().filter(|seen| seen.verdict == Verdict::Outside),
            );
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
