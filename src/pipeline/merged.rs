//! The storage version that a project's own code names, in calls of `merge_crds` or `merged_crd`.

use std::collections::BTreeSet;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};

use super::reader::Reader;
use crate::manifest::Version;
use crate::source::Callee;

#[derive(Default)]
pub(super) struct Merged {
    /// Each call's argument, with its value if that is a constant.
    arguments: Vec<(Span, Option<String>)>,
    /// The versions that go into one of the calls.
    versions: BTreeSet<String>,
}

impl Merged {
    /// Nothing, where there is no choice or a version is marked as stored.
    pub fn of(reader: &Reader<'_>, versions: &[Version]) -> Self {
        let mut merged = Self::default();
        if versions.len() == 1 || versions.iter().any(|it| it.kind_version.storage == Some(true)) {
            return merged;
        }
        for (package, call) in reader.calls().filter(|(_, call)| !call.merges.is_empty()) {
            let sources = reader.sources(package);
            let callee = sources.callee(call);
            let called =
                versions.iter().map(|version| &version.kind_version).filter(
                    |version| match &callee {
                        Callee::Kind(spec) => version.span.as_ref() == Some(spec),
                        // `#[versioned]` writes the enum of a kind's versions into one text with them.
                        Callee::Other(name) => {
                            name.text() == version.kind
                                && version
                                    .span
                                    .as_ref()
                                    .is_some_and(|spec| is_of_one_macro_call(spec, name))
                        }
                        Callee::Dependency(_) | Callee::Unknown => call.type_name() == version.kind,
                    },
                );
            let called = Vec::from_iter(called.map(|version| version.version.clone()));
            for merge in call.merges.iter().filter(|_| !called.is_empty()) {
                if merged.arguments.iter().all(|(known, _)| *known != merge.argument) {
                    merged
                        .arguments
                        .push((merge.argument.clone(), sources.stored_version(call, merge)));
                }
                merged.versions.extend(called.iter().cloned());
            }
        }
        merged
    }

    /// Only if the calls take every version, and all name the same one of them.
    pub fn storage_version(&self, versions: &[Version]) -> Option<String> {
        let named = self.arguments.first()?.1.clone()?;
        let all_agree = self.arguments.iter().all(|(_, other)| other.as_ref() == Some(&named));
        (all_agree && self.versions.len() == versions.len() && self.versions.contains(&named))
            .then_some(named)
    }

    pub fn explain(&self, error: Diagnostic) -> Diagnostic {
        let is_about_storage = error.code() == Code::StorageVersion;
        self.arguments.iter().filter(|_| is_about_storage).fold(
            error,
            |error, (argument, version)| match version {
                Some(version) if self.versions.contains(version) => {
                    error.also(argument, format!("this call stores {version}"))
                }
                Some(_) => error.also(argument, "this is none of the versions that are merged"),
                None => error.also(argument, "crdgen cannot compute this version"),
            },
        )
    }
}

/// A library and a binary may both have a module, and each expands its macros for itself.
fn is_of_one_macro_call(first: &Span, second: &Span) -> bool {
    first.file.expanded_from.is_some() && first.file.expanded_from == second.file.expanded_from
}
