//! What the source of a run holds. Each question is answered once, however many outputs ask it.

use std::cell::OnceCell;
use std::rc::Rc;

use super::config::{Config, PackageConfig};
use super::readings::{Reading, Readings};
use crate::model::Kind;
use crate::output::committed::{self, UnparsedFile};
use crate::schema::{Builder, Options};
use crate::source::{CrdCall, Files, Follows, Found, Outside, Sources};

pub(crate) struct Reader<'a> {
    pub config: &'a Config<'a>,
    pub files: &'a Files,
    /// By build.
    readings: Vec<Rc<Reading>>,
    /// By package.
    answers: Vec<Answers>,
    committed: OnceCell<Vec<UnparsedFile>>,
}

#[derive(Default)]
struct Answers {
    found: OnceCell<Found>,
    outside: OnceCell<Vec<Outside>>,
    calls: OnceCell<Vec<CrdCall>>,
}

impl<'a> Reader<'a> {
    pub fn new(config: &'a Config<'a>, readings: &'a Readings) -> Self {
        let files = &readings.files;
        if config.packages.len() > 1 && config.reads_source() {
            let targets = config.packages.iter().map(|package| &package.target);
            let whole = targets.filter(|target| target.part.is_none());
            files.read_ahead(
                whole.filter_map(|target| Some(target.package.as_ref()?.dir.as_path())),
            );
        }
        Self {
            config,
            files,
            readings: config.builds.iter().map(|build| readings.of(build)).collect(),
            answers: config.packages.iter().map(|_| Answers::default()).collect(),
            committed: OnceCell::new(),
        }
    }

    pub fn sources(&self, package: &PackageConfig) -> &Sources {
        &self.reading(package).sources
    }

    pub(super) fn reading(&self, package: &PackageConfig) -> &Reading {
        &self.readings[package.build]
    }

    pub fn builder(&self, kind: &Kind, package: &PackageConfig, options: Options) -> Builder<'_> {
        Builder::new(
            self.sources(package),
            kind.conventions,
            options,
            self.files.kubernetes_schemas(),
        )
    }

    pub fn found(&self, package: &PackageConfig) -> &Found {
        self.answers[package.number]
            .found
            .get_or_init(|| self.sources(package).find_kinds(&package.target, follows(package)))
    }

    pub fn outside(&self, package: &PackageConfig) -> &[Outside] {
        self.answers[package.number]
            .outside
            .get_or_init(|| self.sources(package).kinds_outside(&package.target, follows(package)))
    }

    /// The packages that have been searched for kinds, with what was found.
    pub fn searched(&self) -> impl Iterator<Item = (&'a PackageConfig, &Found)> {
        self.config
            .packages
            .iter()
            .filter_map(|package| Some((package, self.answers[package.number].found.get()?)))
    }

    /// What has been found outside the packages.
    pub fn searched_outside(&self) -> impl Iterator<Item = &Outside> {
        self.answers.iter().filter_map(|answers| answers.outside.get()).flatten()
    }

    pub fn calls(&self) -> impl Iterator<Item = (&'a PackageConfig, &CrdCall)> {
        self.config.packages.iter().flat_map(|package| {
            let calls = self.answers[package.number]
                .calls
                .get_or_init(|| self.sources(package).crd_calls(&package.target));
            calls.iter().map(move |call| (package, call))
        })
    }

    /// The files of CRDs in the repository.
    pub fn committed(&self) -> &[UnparsedFile] {
        self.committed.get_or_init(|| {
            let workspace = self.config.builds.iter().find_map(|build| build.workspace.as_ref());
            let root = workspace.map(|it| self.files.repository_to_search(&it.dir));
            root.map(|root| committed::unparsed(&root).collect()).unwrap_or_default()
        })
    }
}

fn follows(package: &PackageConfig) -> Follows {
    if package.settings.follows_lock() { Follows::Lock } else { Follows::Newest }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        self.config.request.discard(std::mem::take(&mut self.readings));
    }
}
