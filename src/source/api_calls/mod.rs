//! Finds the requests that a program may send to the API server.
//!
//! The type of an `Api<K>` names a resource, and the method names a verb. So this walks each
//! function that a root reaches, with just enough inference to follow those types. Unlike the
//! checker in `bodies`, it takes any Rust: what it does not know has an unknown type, and the walk
//! goes on. Where such a gap may hide a request, that is reported.

mod body;
mod constants;
mod crates;
mod demands;
mod members;
mod mentions;
mod reach;
mod relevance;
mod term;
mod ty;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use self::crates::{Crates, Meaning};
use self::members::Members;
use self::mentions::{Mention, mentions};
use self::reach::Graph;
use super::names::{DefId, Item, ModId, Names, Namespace};
use super::syntax::attrs::Attr;
use super::syntax::outline::{Outline, Parameter};
use super::syntax::skim::{ItemKind, Visibility};
use crate::model::{Doubt, KindVersion, Permission, Reaches};
use crate::pool::in_background;

/// Where a walk starts.
#[derive(Clone, Copy)]
pub(super) enum Root {
    /// The `main` of the crate with this root module.
    Binary(ModId),
    /// Each public function of the crate that this module is in.
    Library(ModId),
}

/// What some roots reach.
pub(super) struct Reach {
    /// A generic function stands here once for each set of its type arguments.
    pub functions: Vec<Function>,
    /// Places among `functions`, as all such numbers here are.
    pub roots: Vec<usize>,
    pub calls: Vec<Call>,
    pub faults: Vec<Diagnostic>,
}

pub(super) struct Function {
    pub name: Span,
    pub whole: Span,
    pub callees: Vec<usize>,
}

pub(super) struct Call {
    pub demand: Demand,
    pub reaches: Reaches,
    /// In the project's own source.
    pub span: Span,
    /// The request that it leads to, which may be in a dependency.
    pub request: Span,
    /// The function that it is in, and then those whose arguments gave it this demand.
    pub functions: Vec<usize>,
}

#[derive(Clone)]
pub(super) enum Demand {
    Certain(Permission),
    /// Only some runs or some clusters ask for it.
    Uncertain(Permission),
    /// With the verbs.
    Unknown(Vec<&'static str>, Doubt),
    /// It needs nothing, and gives the CRD of this name as kube's derive has it.
    DerivedCrd(String),
}

/// Whether it matters which calls go beyond one namespace. It takes time to tell.
#[derive(Clone, Copy)]
pub(super) enum Scopes {
    Wanted,
    NotWanted,
}

/// What all the functions of one walk share.
pub(super) struct Walk<'a> {
    names: &'a Names,
    roots: &'a [Root],
    crates: Crates<'a>,
    members: Members,
    /// The functions that may lead to a request. Another is walked only for a value that it gives.
    relevant: FxHashSet<DefId>,
    /// The pool works ahead only while this is held.
    is_running: Arc<()>,
    /// By their specs.
    derived_kinds: RefCell<FxHashMap<DefId, KindVersion>>,
}

// What a lookup assumes bears on no schema, so it is dropped. A call that it may hide is followed
// by `is_on` and `with_twins`, or reported through `Crates::resolve`.
impl<'a> Walk<'a> {
    pub fn new(roots: &'a [Root], names: &'a Names) -> Self {
        names.assumptions.collect(|| Self::prepared(roots, names)).value
    }

    /// The roots of the project's own crates that are followed.
    pub fn own_crates(&self) -> impl Iterator<Item = ModId> {
        self.crates.followed.iter().copied().filter(|root| self.names.crate_of(*root).is_local())
    }

    pub fn reach(&self, scopes: Scopes) -> Reach {
        self.names.assumptions.collect(|| self.reach_from_roots(scopes)).value
    }

    fn prepared(roots: &'a [Root], names: &'a Names) -> Self {
        let modules = roots.iter().map(|(Root::Binary(module) | Root::Library(module))| *module);
        let crates = Crates::from(&Vec::from_iter(modules), names);
        let (members, relevant, is_running, derived_kinds) = Default::default();
        let mut walk = Self { names, roots, crates, members, relevant, is_running, derived_kinds };
        let functions = walk.index_members();
        walk.relevant = walk.relevant(&functions);
        // The walk starts in the first crates, so the pool meets it only once.
        let own = functions.iter().filter(|(root, _)| names.crate_of(*root).is_local());
        walk.outline_ahead(own.flat_map(|(_, all)| all).rev());
        walk
    }

    fn outline_ahead<'i>(&self, functions: impl Iterator<Item = &'i Rc<Item>>) {
        const BATCH: usize = 16;
        let wanted =
            functions.filter(|it| Outline::exists_for(it) && self.relevant.contains(&it.id));
        for batch in Vec::from_iter(wanted.map(|it| it.syntax())).chunks(BATCH).map(<[_]>::to_vec) {
            let is_running = Arc::downgrade(&self.is_running);
            in_background(move || {
                for function in batch.iter().take_while(|_| is_running.strong_count() > 0) {
                    function.outline().and(function.outline_of_body()).ok();
                }
            });
        }
    }

    fn reach_from_roots(&self, scopes: Scopes) -> Reach {
        let mut graph = Graph::default();
        let mut generic = Vec::new();
        for root in self.roots {
            match *root {
                Root::Binary(module) => match self.main_of(module) {
                    Ok(main) => graph.add_root(&main, self),
                    Err(fault) => graph.faults.push(fault),
                },
                Root::Library(module) => {
                    let (open, closed): (Vec<_>, _) = self
                        .public_functions(module)
                        .into_iter()
                        .partition(|it| self.is_generic(it));
                    closed.iter().for_each(|function| graph.add_root(function, self));
                    generic.extend(open);
                }
            }
        }
        for (function, mention) in self.named_by_macros() {
            if self.is_generic(&function) && !mention.has_types {
                generic.push(function);
            } else {
                graph.add_root(&function, self);
            }
        }
        graph.complete(self);
        // A generic function is a root only if nothing else gives it its types.
        for function in generic {
            if !graph.has_reached(function.id) {
                graph.add_root(&function, self);
                graph.complete(self);
            }
        }

        let mut calls = demands::calls(&graph, self, scopes);
        while graph.walk_wanted(self) {
            calls = demands::calls(&graph, self, scopes);
        }

        let function = |instance: &reach::Instance| Function {
            name: instance.function.name_span(),
            whole: Span::new(&instance.function.file, instance.function.raw.range.clone()),
            callees: instance.callees.concat(),
        };
        Reach {
            functions: graph.instances.iter().map(function).collect(),
            calls,
            roots: graph.roots,
            faults: graph.faults,
        }
    }

    fn main_of(&self, root: ModId) -> Result<Rc<Item>, Diagnostic> {
        match self.crates.resolve(&["main".to_owned()], false, root, Namespace::Value) {
            Meaning::Item(main) => Ok(main),
            _ => {
                let start =
                    self.names.module(root).file.borrow().as_ref().map(|it| Span::new(it, 0..0));
                Err(Diagnostic::new(
                    Code::UnknownPermission,
                    "cannot find the `main` of this binary",
                )
                .or_at(start.as_ref())
                .with_help("turn on the features that it needs, or take another binary"))
            }
        }
    }

    fn public_functions(&self, root: ModId) -> Vec<Rc<Item>> {
        let mut found = Vec::new();
        for module in self.names.all_modules(root).iter() {
            for item in self.names.items_of(*module).iter().filter(|item| self.is_on(item)) {
                let is_of_trait = item.impl_header().is_ok_and(|header| header.of_trait.is_some());
                let is_public =
                    |it: &Rc<Item>| is_of_trait || it.raw.visibility == Visibility::Public;
                let all = match item.raw.kind {
                    ItemKind::Impl => self.names.all_members(item).to_vec(),
                    _ => vec![Rc::clone(item)],
                };
                let is_root = |it: &Rc<Item>| {
                    it.raw.kind == ItemKind::Fn
                        && self.relevant.contains(&it.id)
                        && is_public(it)
                        && self.is_on(it)
                };
                found.extend(all.into_iter().filter(is_root));
            }
        }
        found
    }

    fn is_generic(&self, function: &Item) -> bool {
        let owner = function.owner.map(|id| self.names.item(id));
        let header = owner.as_ref().and_then(|owner| owner.impl_header().ok());
        let has_opaque = |outline: &Outline| !outline.opaque_types().is_empty();
        header.is_some_and(|header| !header.generics.parameters.is_empty())
            || function
                .outline()
                .is_ok_and(|it| !it.generics.parameters.is_empty() || has_opaque(it))
    }

    fn is_own(&self, item: &Item) -> bool {
        self.names.crate_of(item.module).is_local()
    }

    fn is_on(&self, item: &Item) -> bool {
        self.may_hold(|| self.names.is_enabled(item))
    }

    fn holds(&self, conditions: &[Attr], module: ModId) -> bool {
        conditions.is_empty() || self.may_hold(|| self.names.passes_cfg(conditions, module))
    }

    /// Code under a `cfg` that cannot be decided counts, for a missed need is the worse fault.
    fn may_hold(&self, condition: impl FnOnce() -> bool) -> bool {
        let holds = self.names.assumptions.collect(condition);
        holds.value || !holds.warnings.is_empty()
    }

    fn parameters<'o>(
        &self,
        function: &Item,
        outline: &'o Outline,
    ) -> impl Iterator<Item = &'o Parameter> {
        let module = function.module;
        outline.parameters.iter().filter(move |it| self.holds(&it.conditions, module))
    }

    /// A function, and those of its name that such a `cfg` may put in its place.
    fn with_twins(&self, function: Rc<Item>) -> Vec<Rc<Item>> {
        let mut all = self.names.items_named(function.module, function.name());
        all.retain(|it| it.id != function.id && it.raw.kind == function.raw.kind && self.is_on(it));
        all.push(function);
        all
    }

    /// The functions that another crate's macro is given outside any function, as to register them.
    fn named_by_macros(&self) -> Vec<(Rc<Item>, Mention)> {
        let mut found = Vec::new();
        let calls = self.own_crates().flat_map(|root| self.items_in(root));
        for call in calls.filter(|it| it.raw.kind == ItemKind::MacroCall && self.is_on(it)) {
            if self.names.rules_text(&call).is_some() {
                continue;
            }
            for mention in mentions(call.code()) {
                let named = self.items_at(&mention.path, call.module).into_iter();
                let functions = named
                    .filter(|it| it.raw.kind == ItemKind::Fn && self.relevant.contains(&it.id));
                found.extend(functions.map(|function| (function, mention.clone())));
            }
        }
        found
    }

    /// By a bare name, or by a path through the crate's own modules.
    fn items_at(&self, path: &[String], module: ModId) -> Vec<Rc<Item>> {
        let is_module = |name: &str| {
            ["self", "super", "crate"].contains(&name)
                || self
                    .names
                    .items_named(module, name)
                    .iter()
                    .any(|it| it.raw.kind == ItemKind::Mod)
        };
        match path {
            [name] => self.names.items_named(module, name),
            [first, ..]
                if is_module(first)
                    && let Meaning::Item(item) =
                        self.crates.resolve(path, false, module, Namespace::Value) =>
            {
                vec![item]
            }
            _ => Vec::new(),
        }
    }
}
