//! Finds the kinds of a run, and chooses among them, before any schema is built.

use std::collections::BTreeMap;

use crdgen_base::diagnostic::{Code, Diagnostic};

use super::read::Purpose;
use super::report::Report;
use super::selection::Selection;
use super::unit::ConfiguredTarget;
use crate::Generator;
use crate::manifest::{self, Version};
use crate::model::{Kind, KindVersion};
use crate::source::{KindModules, Sources};

/// One version of a kind.
pub(super) enum SelectedVersion<'a> {
    Supplied(Version),
    /// With the number of its batch.
    Source(Kind, &'a ConfiguredTarget, usize),
}

/// The versions of each kind, by group and kind, with the unit whose settings they follow.
pub(super) type Kinds<'a> =
    BTreeMap<(String, String), (&'a ConfiguredTarget, Vec<SelectedVersion<'a>>)>;

pub(super) struct Finder<'a> {
    generator: &'a Generator,
    purpose: Purpose,
    pub selection: Selection<'a>,
    pub kinds: Kinds<'a>,
    /// Faults of no one kind. With `--kind`, some may not matter.
    loose: Vec<(Vec<Diagnostic>, KindModules, &'a ConfiguredTarget, usize)>,
}

impl SelectedVersion<'_> {
    fn facts(&self) -> &KindVersion {
        match self {
            Self::Supplied(Version { facts, .. }) | Self::Source(Kind { facts, .. }, ..) => facts,
        }
    }
}

impl<'a> Finder<'a> {
    pub fn new(generator: &'a Generator, purpose: Purpose) -> Self {
        Self {
            generator,
            purpose,
            selection: Selection::new(generator),
            kinds: Kinds::new(),
            loose: Vec::new(),
        }
    }

    fn add(&mut self, version: SelectedVersion<'a>, unit: &'a ConfiguredTarget) {
        let facts = version.facts();
        let (_, known) = self
            .kinds
            .entry((facts.group.clone(), facts.kind.clone()))
            .or_insert((unit, Vec::new()));
        // It may be there already: supplied, or reached by another way.
        let is_it = |known: &KindVersion| {
            known.version == facts.version && (known.span.is_none() || known.span == facts.span)
        };
        if matches!(version, SelectedVersion::Supplied(_))
            || !known.iter().map(SelectedVersion::facts).any(is_it)
        {
            known.push(version);
        }
    }

    pub fn add_supplied(&mut self, unit: &'a ConfiguredTarget, report: &mut Report) {
        for crd in &self.generator.supplied {
            let mut faults = Vec::new();
            let versions = manifest::supplied_versions(
                crd,
                &unit.schema_options(self.purpose == Purpose::Document),
                &mut faults,
            );
            let mut is_wanted = versions.is_empty();
            for version in versions {
                if self.selection.admits(&version.facts, false, unit) {
                    is_wanted = true;
                    self.add(SelectedVersion::Supplied(version), unit);
                }
            }
            report.extend(faults.into_iter().filter(|_| is_wanted), unit);
        }
    }

    pub fn add_source(&mut self, sources: &Sources, unit: &'a ConfiguredTarget, batch: usize) {
        let found = sources.find_kinds(&unit.target);
        self.loose.push((found.faults, found.unread, unit, batch));
        for kind in found.kinds {
            if self.selection.admits(&kind.facts, kind.only_if_selected, unit) {
                self.add(SelectedVersion::Source(kind, unit, batch), unit);
            }
        }
    }

    /// Reports what is amiss outside the kinds. `has_others` says that other generators run too.
    pub fn finish(self, sources: &[Sources], has_others: bool, report: &mut Report) {
        let lacks_a_kind = self.selection.lacks_a_kind();
        for (faults, unread, unit, batch) in &self.loose {
            let faults = faults.iter().cloned().chain(sources[*batch].syntax_faults(unread));
            report.extend(
                faults.filter(|fault| {
                    lacks_a_kind
                        || self.selection.is_touched_by(fault)
                        || sources[*batch].may_hide_impl(fault, unread)
                }),
                unit,
            );
            report.extend(sources[*batch].take_notes(), unit);
        }
        let has_errors = report.has_errors();
        self.loose
            .iter()
            .for_each(|(.., unit, _)| report.extend(self.selection.unmatched(unit), unit));
        if let Some((.., unit, _)) = self.loose.first() {
            // Where generators are named, or others run too, one that finds nothing does not stop the rest.
            let is_one_of_several = has_others
                || (self.generator.settings.generators.is_some() && self.purpose.is_checked());
            report.extend(
                self.selection.review(
                    has_errors,
                    if is_one_of_several { Code::NothingFound } else { Code::NoKinds },
                ),
                unit,
            );
        }
    }
}
