//! The functions that some roots reach, each once for each set of type arguments.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::limits;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Walk;
use super::body::{Body, CallSite, Inference};
use super::members::Candidate;
use super::ty::{Head, Ty};
use crate::source::names::{DefId, Item};

pub(super) type InstanceId = usize;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct CallEdge {
    pub caller: InstanceId,
    /// Its place among the caller's sites.
    pub site: usize,
}

pub(super) struct Instance {
    pub function: Rc<Item>,
    types: Vec<Ty>,
    /// Empty until it is walked.
    pub body: Body,
    is_due: bool,
    /// By site.
    pub callees: Vec<Vec<InstanceId>>,
    callers: Vec<CallEdge>,
    /// The generic type whose use an open site has only guessed at.
    guessed_for: Option<DefId>,
}

#[derive(Default)]
pub(super) struct Graph {
    pub instances: Vec<Instance>,
    pub roots: Vec<InstanceId>,
    pub faults: Vec<Diagnostic>,
    ids: FxHashMap<(DefId, Vec<Ty>), InstanceId>,
    reached: FxHashSet<DefId>,
    unwalked: VecDeque<InstanceId>,
    /// Those that were passed over, and whose values have been asked for since.
    wanted: RefCell<Vec<InstanceId>>,
    /// The generic types that are in use, with their arguments, by their definitions.
    in_use: FxHashMap<DefId, Vec<Ty>>,
    open_sites: Vec<OpenSite>,
}

/// A call into a generic impl whose `Self` it does not know. It counts for each such type in use.
struct OpenSite {
    edge: CallEdge,
    candidate: Candidate,
    types: Vec<Ty>,
    /// How many of those types it has been given.
    served: usize,
}

impl Graph {
    pub fn body(&self, id: InstanceId) -> &Body {
        if !self.instances[id].is_due {
            self.wanted.borrow_mut().push(id);
        }
        &self.instances[id].body
    }

    pub fn callees(&self, id: InstanceId, site: usize) -> &[InstanceId] {
        &self.instances[id].callees[site]
    }

    pub fn callers(&self, id: InstanceId) -> &[CallEdge] {
        &self.instances[id].callers
    }

    pub fn has_reached(&self, function: DefId) -> bool {
        self.reached.contains(&function)
    }

    pub fn add_root(&mut self, function: &Item, walk: &Walk<'_>) {
        let root = self.instance(function.id, Vec::new(), walk);
        self.roots.push(root);
    }

    /// Walks all that the roots so far lead to.
    pub fn complete(&mut self, walk: &Walk<'_>) {
        loop {
            while let Some(next) = self.unwalked.pop_front() {
                if self.instances.len() > limits::FUNCTIONS {
                    self.unwalked.clear();
                    return self.faults.push(too_many(&self.instances[next].function));
                }
                self.walk_instance(next, walk);
            }
            if !self.serve_open_sites(walk) && !self.give_up_open_sites(walk) {
                return;
            }
        }
    }

    /// Gives whether there were any.
    pub fn walk_wanted(&mut self, walk: &Walk<'_>) -> bool {
        for id in self.wanted.take() {
            if !std::mem::replace(&mut self.instances[id].is_due, true) {
                self.unwalked.push_back(id);
            }
        }
        let has_any = !self.unwalked.is_empty();
        self.complete(walk);
        has_any
    }

    fn instance(&mut self, function: DefId, types: Vec<Ty>, walk: &Walk<'_>) -> InstanceId {
        *self.ids.entry((function, types)).or_insert_with_key(|(_, types)| {
            let (body, callees, callers) = Default::default();
            let (function, types) = (walk.names.item(function), types.clone());
            // A function inside another has not been searched.
            let is_inner =
                function.owner.is_none() && walk.names.module(function.module).name.is_empty();
            let is_due = is_inner || walk.relevant.contains(&function.id);
            self.unwalked.extend(is_due.then_some(self.instances.len()));
            self.reached.insert(function.id);
            self.instances.push(Instance {
                function,
                types,
                body,
                is_due,
                callees,
                callers,
                guessed_for: None,
            });
            self.instances.len() - 1
        })
    }

    fn connect(&mut self, edge: CallEdge, function: DefId, types: Vec<Ty>, walk: &Walk<'_>) {
        let callee = self.instance(function, types, walk);
        let callees = &mut self.instances[edge.caller].callees[edge.site];
        if !callees.contains(&callee) {
            callees.push(callee);
            self.instances[callee].callers.push(edge);
        }
    }

    fn walk_instance(&mut self, caller: InstanceId, walk: &Walk<'_>) {
        let instance = &mut self.instances[caller];
        let mut body = Inference::new(walk).function(&instance.function, &instance.types);
        instance.callees = vec![Vec::new(); body.sites.len()];
        let guessed_for = instance.guessed_for;
        self.faults.append(&mut body.faults);

        for ty in std::mem::take(&mut body.generic_types) {
            // Else a method that wraps its own type would be called on each larger one in turn.
            if let Some(Head::Item(definition)) = ty.head()
                && Some(*definition) != guessed_for
            {
                let known = self.in_use.entry(*definition).or_default();
                known.extend(Some(ty).filter(|ty| !known.contains(ty)));
            }
        }
        for (site, CallSite { callee, types, open_in, .. }) in body.sites.iter_mut().enumerate() {
            let (edge, types) = (CallEdge { caller, site }, std::mem::take(types));
            let is_closed = !types.is_empty() && types.iter().all(Ty::is_known);
            match open_in.take().filter(|_| !is_closed) {
                Some(candidate) => {
                    self.open_sites.push(OpenSite { edge, candidate, types, served: 0 })
                }
                None => self.connect(edge, *callee, types, walk),
            }
        }
        self.instances[caller].body = body;
    }

    /// Gives whether there was anything new.
    fn serve_open_sites(&mut self, walk: &Walk<'_>) -> bool {
        let mut calls = Vec::new();
        for open in &mut self.open_sites {
            let Some(Head::Item(definition)) = &open.candidate.block.head else { continue };
            let in_use = self.in_use.get(definition).map_or(&[][..], Vec::as_slice);
            for ty in &in_use[open.served..] {
                let types = Inference::new(walk).types_for(&open.candidate, ty, &open.types);
                calls.extend(
                    types.map(|types| (open.edge, open.candidate.member.id, types, *definition)),
                );
            }
            open.served = in_use.len();
        }
        let has_any = !calls.is_empty();
        for (edge, function, types, definition) in calls {
            let known = self.instances.len();
            self.connect(edge, function, types, walk);
            self.instances[known..].iter_mut().for_each(|new| new.guessed_for = Some(definition));
        }
        has_any
    }

    /// Those with no type in use are walked with unknown arguments, so that their calls are reported.
    fn give_up_open_sites(&mut self, walk: &Walk<'_>) -> bool {
        let unserved = Vec::from_iter(self.open_sites.extract_if(.., |open| open.served == 0));
        let has_any = !unserved.is_empty();
        for OpenSite { edge, candidate, types, .. } in unserved {
            self.connect(edge, candidate.member.id, types, walk);
        }
        has_any
    }
}

fn too_many(function: &Item) -> Diagnostic {
    let message =
        format!("with their type arguments, more than {} functions are reached", limits::FUNCTIONS);
    Diagnostic::new(Code::TooLarge, message)
        .at(&function.name_span())
        .with_help("take one binary at a time, or state the rules by markers")
}
