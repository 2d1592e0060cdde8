//! What the source of a run holds. Each question is answered once, however many passes ask it.

use std::cell::OnceCell;
use std::rc::Rc;

use super::unit::{ConfiguredTarget, Units};
use crate::Generator;
use crate::output::committed::{self, UnparsedFile};
use crate::source::{CrdCall, Files, Found, Outside, Sources};

pub(super) struct Catalog<'a> {
    pub units: &'a Units,
    /// By batch.
    sources: Vec<Sources>,
    /// By unit.
    answers: Vec<Answers>,
    committed: OnceCell<Vec<UnparsedFile>>,
}

#[derive(Default)]
struct Answers {
    found: OnceCell<Found>,
    outside: OnceCell<Vec<Outside>>,
    calls: OnceCell<Vec<CrdCall>>,
}

impl<'a> Catalog<'a> {
    pub fn new(units: &'a Units, files: &Rc<Files>) -> Self {
        let whole =
            units.all.iter().map(|unit| &unit.target).filter(|target| target.part.is_none());
        if units.all.len() > 1 {
            files.read_ahead(
                whole.filter_map(|target| Some(target.package.as_ref()?.dir.as_path())),
            );
        }
        let batches = units.batches.iter();
        Self {
            units,
            sources: batches
                .map(|batch| Sources::new(files, batch.workspace.clone(), batch.options.clone()))
                .collect(),
            answers: units.all.iter().map(|_| Answers::default()).collect(),
            committed: OnceCell::new(),
        }
    }

    /// Freeing all that was read takes a tenth of a run, and the end of the process does it at once.
    pub fn dispose(self, generator: &Generator) {
        if generator.ends_process {
            std::mem::forget(self);
        }
    }

    pub fn sources(&self, unit: &ConfiguredTarget) -> &Sources {
        &self.sources[unit.batch]
    }

    pub fn found(&self, unit: &ConfiguredTarget) -> &Found {
        self.answers[unit.number].found.get_or_init(|| self.sources(unit).find_kinds(&unit.target))
    }

    pub fn outside(&self, unit: &ConfiguredTarget) -> &[Outside] {
        self.answers[unit.number]
            .outside
            .get_or_init(|| self.sources(unit).kinds_outside(&unit.target))
    }

    /// The units that have been searched for kinds, with what was found.
    pub fn searched(&self) -> impl Iterator<Item = (&'a ConfiguredTarget, &Found)> {
        self.units
            .all
            .iter()
            .filter_map(|unit| Some((unit, self.answers[unit.number].found.get()?)))
    }

    /// What has been found outside the units.
    pub fn searched_outside(&self) -> impl Iterator<Item = &Outside> {
        self.answers.iter().filter_map(|answers| answers.outside.get()).flatten()
    }

    pub fn calls(&self) -> impl Iterator<Item = (&'a ConfiguredTarget, &CrdCall)> {
        self.units.all.iter().flat_map(|unit| {
            let calls = self.answers[unit.number]
                .calls
                .get_or_init(|| self.sources(unit).crd_calls(&unit.target));
            calls.iter().map(move |call| (unit, call))
        })
    }

    /// The files of CRDs in the repository.
    pub fn committed(&self) -> &[UnparsedFile] {
        self.committed.get_or_init(|| {
            let workspace = self.units.batches.iter().find_map(|batch| batch.workspace.as_ref());
            workspace
                .map(|root| committed::unparsed(committed::repository_of(&root.dir)).collect())
                .unwrap_or_default()
        })
    }
}
