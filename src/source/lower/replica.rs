//! Lets another thread read the same source, and takes back what its reading has shown.

use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use crdgen_base::diagnostic::{Diagnostic, SourceFile, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Found, Sources};
use crate::model::{Kind, KindPlace};
use crate::source::files::{Files, Shelf};
use crate::source::names::{Item, ModId};
use crate::source::{Options, TargetPaths};

/// What a thread needs to make [`Sources`] like another's.
pub(crate) struct Replica {
    shelf: Arc<Shelf>,
    workspace: Option<PathBuf>,
    options: Options,
}

/// What a reading leaves behind, beside schemas.
#[derive(Default)]
pub(crate) struct Traces {
    read: Vec<PathBuf>,
    watched: Vec<PathBuf>,
    notes: Vec<Diagnostic>,
}

/// A piece of a file. All threads have their files from one shelf, so an address names one.
type Piece = (*const SourceFile, usize);

fn piece(span: &Span) -> Piece {
    (Arc::as_ptr(&span.file), span.range.start)
}

/// Finds in a replica the kinds that were found in the original.
pub(crate) struct KindFinder<'a> {
    sources: &'a Sources,
    searched: FxHashSet<TargetPaths>,
    types: FxHashMap<Piece, Rc<Item>>,
}

impl Replica {
    pub fn open(self) -> Result<Sources, Diagnostic> {
        let files = Rc::new(Files::on(self.shelf));
        let workspace = self.workspace.map(|path| files.toml(&path)).transpose()?;
        Ok(Sources::new(&files, workspace, self.options))
    }
}

impl KindFinder<'_> {
    /// `None` for a kind that is outside the target, or that a macro made.
    pub fn find(&mut self, target: &TargetPaths, place: &KindPlace) -> Option<Kind> {
        let names = self.sources.names();
        if self.searched.insert(target.clone()) {
            for module in self.sources.target_modules(&target.open(&names.files).ok()?).ok()? {
                for item in names.items_of(module).iter().filter(|item| item.is_type()) {
                    self.types.entry(piece(&item.span())).or_insert_with(|| Rc::clone(item));
                }
            }
        }
        let mut found = Found::default();
        self.sources.inspect_if_on(self.types.get(&piece(&place.item))?, &mut found);
        found.kinds.pop()
    }
}

impl Sources {
    pub fn replica(&self) -> Replica {
        let names = self.names();
        let packages = &names.packages;
        let (lock_file, features) = (packages.lock_file.clone(), packages.choices.clone());
        Replica {
            shelf: names.files.shelf(),
            workspace: packages.root.as_ref().map(|root| root.file.path.clone()),
            options: Options { lock_file, features, ..names.options.clone() },
        }
    }

    /// The types that are written in the modules of some kinds.
    pub fn count_types(&self, modules: &HashSet<usize>) -> usize {
        let count = |module: &usize| {
            self.names().items_of(ModId(*module)).iter().filter(|item| item.is_type()).count()
        };
        modules.iter().map(count).sum()
    }

    pub fn kind_finder(&self) -> KindFinder<'_> {
        KindFinder { sources: self, searched: FxHashSet::default(), types: FxHashMap::default() }
    }

    pub fn traces(&self) -> Traces {
        let names = self.names();
        Traces {
            read: Vec::from_iter(names.files.paths()),
            watched: Vec::from_iter(names.files.watched()),
            notes: self.take_notes(),
        }
    }

    pub fn absorb(&self, traces: Traces) {
        let names = self.names();
        names.files.count_as_read(traces.read);
        traces.watched.iter().for_each(|path| names.files.watch(path));
        names.packages.notes.borrow_mut().extend(traces.notes);
    }
}
