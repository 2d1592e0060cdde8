//! What was read and built of the source, for the runs of `init` and `verify`, which differ only in
//! their settings.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use crdgen_base::diagnostic::Diagnostic;
use serde_json::Value;

use super::config::CargoBuild;
use crate::model::{Conventions, Kind, KindVersion};
use crate::schema::{self, SchemaOrigins};
use crate::source::{self, Files, Sources};

/// The files of one or more runs, between which no Rust file and no dependency changes.
#[derive(Default)]
pub(crate) struct Readings {
    pub files: Rc<Files>,
    /// `None` for a single run, which would only lose memory by keeping its schemas.
    kept: Option<RefCell<Vec<Rc<Reading>>>>,
}

/// The source, as one cargo build sees it.
pub(super) struct Reading {
    key: (Option<PathBuf>, source::Options),
    pub sources: Sources,
    /// All that the sources have noted, and how much of it this run has been told.
    notes: RefCell<(Vec<Diagnostic>, usize)>,
    roots: Option<RefCell<Roots>>,
}

/// By group, kind and version.
type Roots = HashMap<[String; 3], Vec<(Conventions, schema::Options, Root)>>;

/// The schema of one version of a kind, and what building it has given besides.
#[derive(Clone)]
pub(super) struct Root {
    pub kind_version: KindVersion,
    pub schema: Value,
    pub origins: SchemaOrigins,
    pub faults: Vec<Diagnostic>,
}

impl Readings {
    pub fn for_one_run(files: Rc<Files>) -> Self {
        Self { files, kept: None }
    }

    pub fn for_many_runs(files: Rc<Files>) -> Self {
        Self { files, kept: Some(RefCell::default()) }
    }

    pub(super) fn of(&self, build: &CargoBuild) -> Rc<Reading> {
        let key = (build.workspace.as_ref().map(|root| root.dir.clone()), build.options.clone());
        let known = |kept: &RefCell<Vec<Rc<Reading>>>| {
            kept.borrow().iter().find(|reading| reading.key == key).cloned()
        };
        if let Some(reading) = self.kept.as_ref().and_then(known) {
            reading.notes.borrow_mut().1 = 0;
            return reading;
        }
        let reading = Rc::new(Reading {
            key,
            sources: Sources::new(&self.files, build.workspace.clone(), build.options.clone()),
            notes: RefCell::default(),
            roots: self.kept.is_some().then(RefCell::default),
        });
        if let Some(kept) = &self.kept {
            kept.borrow_mut().push(Rc::clone(&reading));
        }
        reading
    }
}

impl Reading {
    /// What happened on the way to the dependencies' source. A run gets each note once.
    pub fn new_notes(&self) -> Vec<Diagnostic> {
        let (all, told) = &mut *self.notes.borrow_mut();
        all.extend(self.sources.take_notes());
        all[std::mem::replace(told, all.len())..].to_vec()
    }

    /// What `build` gives, or gave in an earlier run.
    pub fn root(
        &self,
        kind: &Kind,
        options: schema::Options,
        build: impl FnOnce() -> Root,
    ) -> Root {
        let Some(roots) = &self.roots else { return build() };
        let KindVersion { group, kind: name, version, span, .. } = &kind.kind_version;
        let mut roots = roots.borrow_mut();
        let known = roots.entry([group, name, version].map(String::clone)).or_default();
        // Two crates may declare one kind.
        let place = |span: &Option<_>| span.as_ref().map(crdgen_base::diagnostic::Span::locate);
        let is_it = |(conventions, built_with, root): &&(_, _, Root)| {
            *conventions == kind.conventions
                && *built_with == options
                && place(&root.kind_version.span) == place(span)
        };
        if let Some((.., root)) = known.iter().find(is_it) {
            return root.clone();
        }
        let root = build();
        known.push((kind.conventions, options, root.clone()));
        root
    }
}
