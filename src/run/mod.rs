//! One run: from paths and settings to an [`Output`].

#[cfg(feature = "yaml")]
mod lint;
mod origins;
#[cfg(feature = "yaml")]
mod overrides;
mod report;
mod selection;
mod unit;

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::diagnostic::{Code, Diagnostic};
use crate::manifest::{self, Crd, Version, VersionOrigins};
use crate::model::{Kind, KindFacts};
use crate::output::Plan;
use crate::schema::Builder;
use crate::source::{Files, Sources};
use crate::{Error, Generator, Output, check};
#[cfg(feature = "yaml")]
pub(crate) use lint::lint;
use report::Report;
use selection::{Selection, is_named};
use unit::{Batch, Unit};

/// syn and the schema passes recurse once for each level of nesting, within limits of their own.
const STACK_BYTES: usize = 256 << 20;

/// The versions of each kind, by group and kind, with the unit whose settings they follow.
type Versions<'a> = BTreeMap<(String, String), (&'a Unit, Vec<Version>)>;

pub(crate) fn generate(generator: &Generator) -> Result<Output, Error> {
    on_large_stack(|| {
        if !generator.faults.is_empty() {
            return Err(Error::new(generator.faults.clone()));
        }
        let files = Rc::new(Files::default());
        let batches = unit::batches(generator, &files)?;
        let mut run = Run {
            generator,
            selection: Selection::new(generator),
            report: Report::default(),
            versions: Versions::new(),
            unrelated: Vec::new(),
        };
        let units = || batches.iter().flat_map(|batch| &batch.units);
        if let Some(first) = units().next() {
            run.add_supplied(first);
        }
        for batch in &batches {
            run.add_source(batch, &files);
        }
        let mut plan = Plan::new(generator, units().map(|unit| unit.name.clone()).collect());
        #[cfg_attr(not(feature = "yaml"), expect(unused_mut))]
        let mut made = run.crds(units());
        #[cfg(feature = "yaml")]
        run.apply_overrides(&mut made, &files);
        for Made { crd, origins, unit } in made {
            if let Some(origins) = origins {
                let version = unit.settings.kubernetes_version.unwrap_or_default();
                run.report.extend(check::check(&crd.object, &origins, version), unit);
            }
            if let Err(error) = plan.add(crd, &unit.name, &unit.settings, &files) {
                run.report.extend(error.diagnostics().to_vec(), unit);
            }
        }
        plan.finish(run.report.into_warnings()?, files.paths())
    })
}

fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| {
            Diagnostic::new(Code::Io, format!("cannot start a thread: {error}"))
                .with_help("raise the limit on virtual memory")
        })?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

struct Made<'a> {
    crd: Crd,
    /// `None` if a stand-in takes the place of an unknown part, so that the CRD cannot be judged.
    origins: Option<Vec<VersionOrigins>>,
    unit: &'a Unit,
}

struct Run<'a> {
    generator: &'a Generator,
    selection: Selection<'a>,
    report: Report,
    versions: Versions<'a>,
    /// Faults that matter only if they may be why a kind was not found.
    unrelated: Vec<(Vec<Diagnostic>, &'a Unit)>,
}

impl<'a> Run<'a> {
    fn add(&mut self, version: Version, unit: &'a Unit) {
        let key = (version.facts.group.clone(), version.facts.kind.clone());
        self.versions.entry(key).or_insert((unit, Vec::new())).1.push(version);
    }

    fn add_supplied(&mut self, unit: &'a Unit) {
        for crd in &self.generator.supplied {
            let mut faults = Vec::new();
            let versions = manifest::supplied_versions(crd, &unit.schema_options(), &mut faults);
            let mut is_wanted = versions.is_empty();
            for version in versions {
                if self.selection.admits(&version.facts, false, unit) {
                    is_wanted = true;
                    self.add(version, unit);
                }
            }
            self.report.extend(faults.into_iter().filter(|_| is_wanted), unit);
        }
    }

    /// Whether this version is there already: supplied, or reached by another way.
    fn has(&self, facts: &KindFacts) -> bool {
        let known = self.versions.get(&(facts.group.clone(), facts.kind.clone()));
        known.iter().flat_map(|(_, versions)| versions).any(|Version { facts: known, .. }| {
            known.version == facts.version && (known.span.is_none() || known.span == facts.span)
        })
    }

    fn add_source(&mut self, batch: &'a Batch, files: &Rc<Files>) {
        let sources = Sources::new(files, batch.workspace.clone(), batch.options.clone());
        let mut builders: Vec<Builder<'_>> = Vec::new();
        for unit in &batch.units {
            let found = sources.find_kinds(&unit.target);
            let (faults, unrelated): (Vec<_>, Vec<_>) =
                found.faults.into_iter().partition(|fault| self.selection.is_touched_by(fault));
            self.report.extend(faults, unit);
            self.unrelated.push((unrelated, unit));
            for kind in found.kinds {
                if !self.selection.admits(&kind.facts, kind.only_if_selected, unit)
                    || self.has(&kind.facts)
                {
                    continue;
                }
                let options = unit.schema_options();
                let known =
                    builders.iter().position(|builder| builder.serves(kind.conventions, &options));
                let index = known.unwrap_or_else(|| {
                    builders.push(Builder::new(&sources, kind.conventions, options));
                    builders.len() - 1
                });
                self.add_kind(kind, &builders[index], unit);
            }
            self.report.extend(sources.take_notes(), unit);
        }
    }

    fn add_kind(&mut self, mut kind: Kind, builder: &Builder<'_>, unit: &'a Unit) {
        let mut faults = std::mem::take(&mut kind.faults);
        let (schema, origins) = builder.root(&kind, &mut faults);
        let is_whole = faults.iter().all(|fault| fault.code().can_be_allowed());
        self.report.extend(faults, unit);
        self.add(
            Version { facts: kind.facts, conventions: kind.conventions, schema, origins, is_whole },
            unit,
        );
    }

    fn crds(&mut self, units: impl Iterator<Item = &'a Unit>) -> Vec<Made<'a>> {
        if self.selection.lacks_a_kind() {
            self.unrelated.drain(..).for_each(|(faults, unit)| self.report.extend(faults, unit));
        }
        let has_errors = self.report.has_errors();
        for (index, unit) in units.enumerate() {
            self.report.extend(self.selection.unmatched(unit), unit);
            if index == 0 {
                self.report.extend(self.selection.review(has_errors), unit);
            }
        }
        let mut crds: Vec<Made<'_>> = Vec::new();
        for (unit, versions) in std::mem::take(&mut self.versions).into_values() {
            let facts = &versions[0].facts;
            let has =
                |name: &&String| versions.iter().any(|version| version.facts.version == **name);
            let storage = (for_kind(&self.generator.settings.storage_versions, facts))
                .or_else(|| self.generator.storage_versions.iter().rfind(has))
                .or_else(|| for_kind(&unit.settings.storage_versions, facts));
            let conversion = for_kind(&unit.settings.conversion, facts);
            let is_whole = versions.iter().all(|version| version.is_whole);
            match manifest::crd(versions, storage.map(String::as_str), conversion) {
                Ok((crd, origins)) => {
                    self.report.extend(crds.iter().find_map(|other| crd.clash(&other.crd)), unit);
                    crds.push(Made { crd, origins: is_whole.then_some(origins), unit });
                }
                Err(faults) => self.report.extend(faults, unit),
            }
        }
        crds
    }

    #[cfg(feature = "yaml")]
    fn apply_overrides(&mut self, made: &mut [Made<'a>], files: &Files) {
        let mut units: Vec<&Unit> = made
            .iter()
            .map(|made| made.unit)
            .filter(|unit| !unit.settings.overrides.is_empty())
            .collect();
        units.sort_by_key(|unit| &unit.settings.overrides);
        units.dedup_by_key(|unit| &unit.settings.overrides);
        let is_partial = self.generator.settings.kinds.is_some() || self.report.has_errors();
        for unit in units {
            let paths = &unit.settings.overrides;
            let crds = made
                .iter_mut()
                .filter(|made| made.origins.is_some() && made.unit.settings.overrides == *paths);
            match overrides::apply(paths, crds.map(|made| &mut made.crd.object).collect(), files) {
                Ok(unused) => self.report.extend(unused.into_iter().filter(|_| !is_partial), unit),
                Err(error) => self.report.extend(error.diagnostics().to_vec(), unit),
            }
        }
    }
}

/// The entry of a table whose keys are `KIND` or `KIND.GROUP`.
fn for_kind<'t, T>(table: &'t BTreeMap<String, T>, facts: &KindFacts) -> Option<&'t T> {
    table.iter().rfind(|(name, _)| is_named(facts, name)).map(|(_, value)| value)
}
