//! Crates, modules and what their names mean, as rustc has it.
//!
//! Everything is lazy: a file is skimmed when a path leads into it, and a dependency is opened
//! when one of its items is needed. No answer depends on the questions before it.

mod blocks;
mod built_in;
mod cfg;
mod derived;
mod externs;
mod globs;
mod identity;
mod index;
mod kubernetes;
mod macros;
mod resolve;
mod tree;

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;

pub(super) use built_in::BuiltIn;
use crdgen_base::limits;
pub(super) use externs::Extern;
pub(super) use identity::{Derive, Derives, KnownMacro, MacroIdentity};
pub(super) use macros::{MacroTarget, Site};
pub(super) use resolve::{Namespace, Res, segments};
use rustc_hash::{FxHashMap, FxHashSet};
use tree::Module;
pub(super) use tree::{Crate, CrateId, DefId, Item, ModId};

use super::Options;
use super::cargo::Packages;
use super::files::Files;
use super::lookup::{Assumptions, Cache};
use super::syntax::parser::Parser;
use crate::source::files::CargoToml;

pub(super) struct Names {
    pub files: Rc<Files>,
    pub packages: Packages,
    pub options: Options,
    pub parser: Parser,
    pub assumptions: Assumptions,
    crates: Arena<Crate>,
    modules: Arena<Module>,
    items: Arena<Item>,
    index: index::Index,
    import_indexes: RefCell<FxHashMap<ModId, Rc<globs::ImportIndex>>>,
    /// The module that a glob is certain to be of, by its item and its place among that one's imports.
    glob_sources: RefCell<FxHashMap<(DefId, usize), ModId>>,
    /// How many modules are having their macros expanded.
    expanding: Cell<usize>,
    by_root_file: RefCell<FxHashMap<PathBuf, CrateId>>,
    built_in: RefCell<FxHashMap<BuiltIn, ModId>>,
    blocks: RefCell<FxHashMap<blocks::BlockKey, blocks::Block>>,
    /// The types that a module has been found to have in scope, with nothing assumed.
    types_in_scope: RefCell<FxHashMap<ModId, FxHashMap<String, Res>>>,
    derives: Cache<(ModId, String), Derive>,
    /// The lookups under way, since imports may form cycles.
    resolving: RefCell<Vec<(ModId, Namespace, String)>>,
    /// A module that has named one of k8s-openapi's types, and whose crate has a way to their source.
    kubernetes_user: Cell<Option<ModId>>,
    /// While it is set, the glob imports of other crates than these are not searched.
    searched_globs: RefCell<Option<Rc<FxHashSet<String>>>>,
    depth: Cell<usize>,
    /// The bytes that macros have read and made, and whether it has been said that they are too many.
    expanded: Cell<usize>,
    has_overspent: Cell<bool>,
}

impl Names {
    pub fn new(files: &Rc<Files>, workspace: Option<Rc<CargoToml>>, mut options: Options) -> Self {
        // Every kind needs it.
        crate::pool::in_background(|| _ = BuiltIn::Std.trees());
        let mut packages = Packages::new(Rc::clone(files), workspace);
        packages.offline = options.offline;
        packages.lock_file = options.lock_file.take();
        packages.choices = std::mem::take(&mut options.features);
        Self {
            files: Rc::clone(files),
            packages,
            options,
            parser: Parser::default(),
            assumptions: Assumptions::default(),
            crates: Arena::default(),
            modules: Arena::default(),
            items: Arena::default(),
            index: index::Index::default(),
            import_indexes: RefCell::default(),
            glob_sources: RefCell::default(),
            expanding: Cell::default(),
            by_root_file: RefCell::default(),
            built_in: RefCell::default(),
            blocks: RefCell::default(),
            types_in_scope: RefCell::default(),
            derives: RefCell::default(),
            resolving: RefCell::default(),
            kubernetes_user: Cell::default(),
            searched_globs: RefCell::default(),
            depth: Cell::new(0),
            expanded: Cell::default(),
            has_overspent: Cell::default(),
        }
    }

    /// Runs lookups that open no other crates than these for a glob import. A name that another
    /// may have is unknown.
    pub fn with_globs_of<T>(
        &self,
        crates: &Rc<FxHashSet<String>>,
        lookups: impl FnOnce() -> T,
    ) -> T {
        let outer = self.searched_globs.replace(Some(Rc::clone(crates)));
        let result = self.assumptions.collect(lookups).value;
        self.searched_globs.replace(outer);
        result
    }

    /// Runs `step` one level deeper, or gives `None` where definitions lead on without end.
    pub fn descend<T>(&self, step: impl FnOnce() -> T) -> Option<T> {
        let depth = self.depth.replace(self.depth.get() + 1);
        let result = (depth < limits::CHAIN).then(step);
        self.depth.set(depth);
        result
    }
}

/// Values that refer to each other by index, and that can be added to while others are in use.
pub(super) struct Arena<T>(RefCell<Vec<Rc<T>>>);

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T> Arena<T> {
    pub fn len(&self) -> usize {
        self.0.borrow().len()
    }

    pub fn add(&self, value: T) -> usize {
        self.0.borrow_mut().push(Rc::new(value));
        self.len() - 1
    }

    pub fn get(&self, index: usize) -> Rc<T> {
        Rc::clone(&self.0.borrow()[index])
    }
}
