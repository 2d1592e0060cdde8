//! Reads Rust source into the model. This is the only part that knows syn.
//!
//! Everything is lazy: a file is skimmed when a path leads into it, and an item is
//! parsed when a kind reaches it.

mod cargo;
mod cfg;
mod comments;
mod decl;
mod declarations;
mod edits;
mod eval;
mod files;
mod impls;
mod index;
mod kinds;
mod known;
mod kube;
mod lower;
mod macros;
mod project;
mod resolve;
mod standalone;
mod syntax;
mod tree;
mod types;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use serde_json::Value;

pub(crate) use cargo::{FeatureChoice, Manifest};
pub(crate) use declarations::Declarations;
pub(crate) use files::{Files, canonical};
pub(crate) use kinds::Unread;
pub(crate) use project::{Project, Target};

use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::model::{CodeId, Conventions, Definitions, ExternId, Linked, Named, Schemas, TypeDef};
use cargo::Packages;
use syntax::parser::Parser;
use tree::{Crate, CrateId, Item, Module};

/// The settings that bear on how source is read.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Options {
    pub offline: bool,
    pub lock_file: Option<PathBuf>,
    /// By the folder of each package whose kinds are wanted.
    pub features: HashMap<PathBuf, FeatureChoice>,
    /// The minor version, for when no feature of k8s-openapi names one.
    pub kubernetes_version: Option<u32>,
    /// `name` or `name="value"`.
    pub cfg: Vec<String>,
    /// The paths of the types whose schemas the user states.
    pub stated: Vec<String>,
}

/// The source of one project and of what it depends on.
pub(crate) struct Sources {
    files: Rc<Files>,
    packages: Packages,
    options: Options,
    parser: Parser,
    crates: Arena<Crate>,
    modules: Arena<Module>,
    items: Arena<Item>,
    index: index::Index,
    externs: Arena<resolve::Extern>,
    code: Arena<eval::Snippet>,
    by_root_file: RefCell<HashMap<PathBuf, CrateId>>,
    definitions: RefCell<HashMap<(Named, Conventions), Rc<TypeDef>>>,
    /// The lookups under way, since imports may form cycles.
    resolving: RefCell<Vec<(tree::ModId, String)>>,
    depth: Cell<usize>,
    /// How many aliases are being followed, and how many were since the first of those.
    aliases: Cell<(usize, usize)>,
    /// The bytes that macros have read and made, and whether it has been said that they are too many.
    expanded: Cell<usize>,
    has_overspent: Cell<bool>,
}

impl Sources {
    pub fn new(files: &Rc<Files>, workspace: Option<Rc<Manifest>>, mut options: Options) -> Self {
        let mut packages = Packages::new(Rc::clone(files), workspace);
        packages.offline = options.offline;
        packages.lock_file = options.lock_file.take();
        packages.choices = std::mem::take(&mut options.features);
        Self {
            files: Rc::clone(files),
            packages,
            options,
            parser: Parser::default(),
            crates: Arena::default(),
            modules: Arena::default(),
            items: Arena::default(),
            index: index::Index::default(),
            externs: Arena::default(),
            code: Arena::default(),
            by_root_file: RefCell::default(),
            definitions: RefCell::default(),
            resolving: RefCell::default(),
            depth: Cell::new(0),
            aliases: Cell::default(),
            expanded: Cell::default(),
            has_overspent: Cell::default(),
        }
    }

    /// What happened on the way to the dependencies' source.
    pub fn take_notes(&self) -> Vec<Diagnostic> {
        self.packages.notes.take()
    }

    /// Runs `step` one level deeper, or gives `None` where definitions lead on without end.
    fn descend<T>(&self, step: impl FnOnce() -> T) -> Option<T> {
        let depth = self.depth.replace(self.depth.get() + 1);
        let result = (depth < limits::CHAIN).then(step);
        self.depth.set(depth);
        result
    }
}

impl Definitions for Sources {
    fn definition(&self, ty: &Named, conventions: Conventions) -> Rc<TypeDef> {
        let key = (ty.clone(), conventions);
        if let Some(known) = self.definitions.borrow().get(&key) {
            return Rc::clone(known);
        }
        let definition = Rc::new(self.lower(ty, conventions));
        // Its syntax is many times the size of its model, and is seldom needed again.
        self.item(ty.def).decl.take();
        self.definitions.borrow_mut().insert(key, Rc::clone(&definition));
        definition
    }

    fn linked(&self, ty: ExternId) -> Linked {
        self.linked_kubernetes_type(&self.externs.get(ty.0))
    }

    fn run(
        &self,
        code: CodeId,
        input: Option<Value>,
        schemas: &dyn Schemas,
    ) -> Result<Value, Diagnostic> {
        self.run_snippet(&self.code.get(code.0), input, schemas)
    }
}

/// Values that refer to each other by index, and that can be added to while others are in use.
struct Arena<T>(RefCell<Vec<Rc<T>>>);

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T> Arena<T> {
    fn len(&self) -> usize {
        self.0.borrow().len()
    }

    fn add(&self, value: T) -> usize {
        self.0.borrow_mut().push(Rc::new(value));
        self.len() - 1
    }

    fn get(&self, index: usize) -> Rc<T> {
        Rc::clone(&self.0.borrow()[index])
    }
}
