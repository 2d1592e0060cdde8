//! The program with its names resolved and its types checked.
//!
//! A function is checked once for each set of generic arguments that it is called with, and
//! only when it is called. What comes out, a [`body::Body`], holds no syntax.

mod adt;
pub(super) mod body;
mod bounds;
mod derives;
mod generics;
mod impls;
pub(super) mod infer;
mod instance;
mod resolve;
pub(super) mod signature;
pub(super) mod solve;
mod stated;
#[cfg(test)]
mod stub_coverage;
pub(super) mod ty;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

pub(super) use adt::{Adt, AdtField, AdtVariant, Hook, Reading};
use body::{Body, Callee};
use crdgen_base::diagnostic::Diagnostic;
use crdgen_base::limits;
pub(super) use generics::{Scope, TraitRef};
pub(super) use instance::{Implementation, Instance};
use rustc_hash::{FxHashMap, FxHashSet};
pub(super) use ty::{Head, Label, Mutability, Ty};

use super::expand::expanded_type;
use super::lookup::{Cache, Cause};
use super::names::{BuiltIn, CrateId, DefId, Derives, Item, Names};
pub(super) use super::syntax::type_item::Style;
use super::syntax::type_item::TypeItem;

/// Runs a body that gives an integer. Types need it for their constants, and it needs them.
pub(in crate::source) type ConstEvaluator = fn(&Program, Body) -> Result<i128, Cause>;

pub(in crate::source) struct Program {
    pub names: Names,
    evaluate_const: ConstEvaluator,
    type_items: Cache<DefId, Result<Arc<TypeItem>, Diagnostic>>,
    adts: Cache<DefId, Result<Arc<Adt>, Cause>>,
    derives: Cache<DefId, Derives>,
    parameter_defaults: Cache<DefId, Result<generics::ParameterDefaults, Diagnostic>>,
    generics: Cache<DefId, Result<Rc<generics::Generics>, Cause>>,
    signatures: Cache<DefId, Result<Rc<signature::Signature>, Cause>>,
    impls: Cache<impls::Query, Rc<impls::Impls>>,
    impl_headers: Cache<DefId, Result<Rc<impls::Header>, Cause>>,
    traits_with: Cache<(CrateId, String), Rc<[DefId]>>,
    /// How often a similar name has been looked for.
    suggestions: Cell<usize>,
    selections: Cache<TraitRef, solve::Choice>,
    instances: Cache<Callee, Result<Instance, Cause>>,
    hooks: Cache<(Ty, adt::HookPlace), Result<Arc<Body>, Cause>>,
    /// The types whose derives have been turned into impls.
    expanded: RefCell<FxHashSet<DefId>>,
    lang_items: RefCell<FxHashMap<(BuiltIn, &'static str), DefId>>,
    /// How many aliases have been followed since the outermost one began.
    aliases: Cell<resolve::AliasBudget>,
    nesting: Cell<usize>,
}

impl Program {
    pub fn new(names: Names, evaluate_const: ConstEvaluator) -> Self {
        Self {
            names,
            evaluate_const,
            type_items: RefCell::default(),
            adts: RefCell::default(),
            derives: RefCell::default(),
            parameter_defaults: RefCell::default(),
            generics: RefCell::default(),
            signatures: RefCell::default(),
            impls: RefCell::default(),
            impl_headers: RefCell::default(),
            traits_with: RefCell::default(),
            suggestions: Cell::default(),
            selections: RefCell::default(),
            instances: RefCell::default(),
            hooks: RefCell::default(),
            expanded: RefCell::default(),
            lang_items: RefCell::default(),
            aliases: Cell::default(),
            nesting: Cell::new(0),
        }
    }

    /// A struct or an enum, after its `cfg`s and its attribute macros.
    pub fn type_item(&self, item: &Item) -> Result<Arc<TypeItem>, Diagnostic> {
        self.names
            .assumptions
            .cached(&self.type_items, item.id, || expanded_type(&self.names, item))
    }

    pub fn lang(&self, krate: BuiltIn, name: &'static str) -> DefId {
        let known = self.lang_items.borrow().get(&(krate, name)).copied();
        known.unwrap_or_else(|| {
            let item = self.names.lang_item(krate, name);
            self.lang_items.borrow_mut().insert((krate, name), item);
            item
        })
    }

    pub fn std(&self, name: &'static str) -> DefId {
        self.lang(BuiltIn::Std, name)
    }

    pub fn std_type(&self, name: &'static str, args: Vec<Ty>) -> Ty {
        Ty::new(Head::Adt(self.std(name)), args)
    }

    pub fn json_type(&self) -> Ty {
        Ty::leaf(Head::Adt(self.lang(BuiltIn::SerdeJson, "Value")))
    }

    /// Runs one step of checking or of evaluation inside another. They share the stack, and so the limit.
    pub fn nested<T, E: From<Cause>>(&self, step: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let depth = self.nesting.get();
        if depth >= limits::EVALUATION_DEPTH {
            return Err(Cause::new("it recurses too deep").into());
        }
        self.nesting.set(depth + 1);
        let result = step();
        self.nesting.set(depth);
        result
    }
}
