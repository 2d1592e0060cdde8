//! Walks one function with one set of type arguments.
//!
//! Each expression gets a type and a term at once. A step that needs a type which is not known yet
//! waits as a [`Goal`], since a later use may fix it.

mod containers;
mod expr;
mod foreign;
mod futures;
mod kube;
mod method;
mod path;
mod pattern;
mod resource;
mod signature;
mod types;

use std::rc::Rc;

use crdgen_base::diagnostic::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::kube::{APPLY, MADE_BY};
use self::method::Call;
use super::Walk;
use super::members::Candidate;
use super::term::{Term, TermId, Terms};
use super::ty::{Head, Table, Ty};
use crate::model::Doubt;
use crate::source::names::{DefId, Item, Site};
use crate::source::syntax::outline::Parameter;
use crate::source::syntax::type_ref::TypeRef;

/// What one instance of a function does.
pub(super) struct Body {
    pub terms: Terms,
    pub result: TermId,
    pub sites: Vec<CallSite>,
    pub requests: Vec<Request>,
    /// Where it sets `blockOwnerDeletion`.
    pub blocks_owner_deletion: Option<Span>,
    /// The generic types of followed crates that it uses, where all their arguments are known.
    pub generic_types: Vec<Ty>,
    pub faults: Vec<Diagnostic>,
}

/// A place where a followed function is called or named.
pub(super) struct CallSite {
    pub callee: DefId,
    /// Those of its impl or its trait, and then its own.
    pub types: Vec<Ty>,
    pub arguments: Vec<TermId>,
    pub span: Span,
    /// The generic impl that it is in, if the call does not show that impl's `Self`.
    pub open_in: Option<Candidate>,
}

pub(super) struct Request {
    pub span: Span,
    pub verbs: &'static [&'static str],
    /// As kube's `ApiResource`.
    pub resource: TermId,
    pub subresource: Option<TermId>,
    /// The `Api` that it is sent by, which has a field [`MADE_BY`].
    pub api: TermId,
    pub sort: Sort,
    /// What to say if the resource cannot be told.
    pub doubt: Doubt,
}

/// What a request may need beyond its verbs.
#[derive(Clone, Copy)]
pub(super) enum Sort {
    /// With the name of its variant of `Patch`.
    Patch(TermId),
    /// A WebSocket to a pod.
    Stream,
    /// The watch of a controller's own kind.
    Controller,
    /// No request at all, but a call of `Kind::crd()`.
    DerivedCrd,
    Other,
}

#[derive(Clone)]
struct Value {
    ty: Ty,
    term: TermId,
}

/// What becomes of a value. It tells a future from the result of a method with the same name.
#[derive(Clone, Copy, PartialEq)]
enum Usage {
    Awaited,
    /// It is taken apart, so it is no future.
    Consumed,
    /// A method that may be an adapter of futures takes it, and that one's result is awaited.
    Adapted,
    Passed,
}

/// Where code stands, and what its generic parameters and its `Self` are.
#[derive(Clone)]
struct Scope {
    site: Site,
    parameters: Vec<(Rc<str>, Ty)>,
}

enum Goal {
    Call(Box<Call>),
    Field {
        base: Ty,
        name: Box<str>,
        result: Ty,
    },
    /// An associated type.
    Project {
        base: Ty,
        name: Box<str>,
        result: Ty,
    },
    /// A bound whose trait has generic arguments, which an only impl fixes.
    Implements {
        ty: Ty,
        of_trait: DefId,
        args: Vec<Ty>,
    },
    /// What a loop over `all` gives.
    Item {
        all: Ty,
        result: Ty,
    },
    /// `dynamic` is the resource if `kind` is a dynamic object.
    Resource {
        kind: Ty,
        dynamic: TermId,
        result: TermId,
    },
}

pub(super) struct Inference<'a> {
    walk: &'a Walk<'a>,
    /// The one that is walked.
    function: Option<DefId>,
    table: Table,
    body: Body,
    goals: Vec<Goal>,
    variables: FxHashMap<Box<str>, Vec<Value>>,
    /// The names of the variables in scope, in the order of their declarations.
    declared: Vec<Box<str>>,
    /// What the innermost function, closure or `async` block may give by `return`.
    returned: Vec<Value>,
    /// The same for the innermost `loop`, and `break`.
    broken_with: Vec<Value>,
    /// The unknown types of what unrelated crates have made, which is no `Api`. It is `None` once
    /// such a crate has been handed one.
    unrelated: Option<Vec<Ty>>,
    deferred: futures::Deferred,
    /// It has type arguments, so a bound may choose a trait's method over an inherent one.
    is_generic: bool,
    /// The types of followed crates that have been named.
    named_types: Vec<Ty>,
    /// That of the last path, for what has no place of its own.
    last_place: Option<Span>,
    /// How many aliases, macros and derefs are being followed, one inside the other.
    depth: usize,
    /// How many have been followed in all. They could double at each level.
    followed: usize,
}

impl Default for Body {
    fn default() -> Self {
        let (terms, sites, requests, blocks_owner_deletion, generic_types, faults) =
            Default::default();
        Self {
            terms,
            result: TermId::ANY,
            sites,
            requests,
            blocks_owner_deletion,
            generic_types,
            faults,
        }
    }
}

impl Scope {
    fn at(site: Site) -> Self {
        Self { site, parameters: Vec::new() }
    }

    fn parameter(&self, name: &str) -> Option<&Ty> {
        self.parameters.iter().rfind(|(known, _)| **known == *name).map(|(_, ty)| ty)
    }
}

impl<'a> Inference<'a> {
    pub fn new(walk: &'a Walk<'a>) -> Self {
        let (table, body, goals, variables, declared, returned, named_types) = Default::default();
        Self {
            walk,
            function: None,
            table,
            body,
            goals,
            variables,
            declared,
            returned,
            broken_with: Vec::new(),
            unrelated: Some(Vec::new()),
            deferred: futures::Deferred::default(),
            is_generic: false,
            named_types,
            last_place: None,
            depth: 0,
            followed: 0,
        }
    }

    /// `types` may be fewer than its generic parameters. The others are unknown.
    pub fn function(mut self, function: &Item, types: &[Ty]) -> Body {
        let (outline, body) =
            match function.outline().and_then(|it| Ok((it, function.outline_of_body()?))) {
                Ok((outline, Some(body))) => (outline, body),
                Ok((_, None)) => return Body::default(),
                Err(fault) => return Body { faults: vec![fault.clone()], ..Body::default() },
            };
        (self.function, self.last_place) = (Some(function.id), Some(function.name_span()));
        let signature = self.signature(function, outline);
        self.is_generic = !signature.types.is_empty();
        for (parameter, given) in signature.types.iter().zip(types) {
            let given = self.table.opened(given);
            self.table.unify(parameter, &given);
        }
        self.solve();

        let parameters =
            self.walk.parameters(function, outline).zip(signature.parameters).enumerate();
        for (index, (Parameter { pattern, ty: written, .. }, ty)) in parameters {
            let is_mutable = matches!(written, TypeRef::Mutable(_));
            let term =
                if is_mutable { TermId::ANY } else { self.body.terms.add(Term::Parameter(index)) };
            self.bind(pattern, Value { ty, term }, &signature.scope);
        }
        let result = self.with_returns(body, Some(signature.result), &signature.scope);
        self.body.result = result.term;
        self.finish(&function.name_span())
    }

    fn finish(mut self, name: &Span) -> Body {
        self.solve();
        // A call on an unknown value, such as `unwrap`, may still pass a type back to an `Api`.
        let is_call = |goal: &mut Goal| matches!(goal, Goal::Call(_));
        while !self.goals.is_empty() {
            let calls = Vec::from_iter(self.goals.extract_if(.., is_call));
            for goal in if calls.is_empty() { std::mem::take(&mut self.goals) } else { calls } {
                // What has been given up so far may have told its receiver's type.
                if matches!(&goal, Goal::Call(call) if kube::is_request(call)) {
                    self.solve();
                }
                if !self.try_goal(&goal) {
                    self.give_up(&goal);
                }
            }
            self.solve();
        }

        self.suspect_deferred();

        let mut seen = FxHashSet::default();
        for ty in std::mem::take(&mut self.named_types) {
            let Some(&Head::Item(definition)) = ty.head() else { continue };
            if seen.insert(definition) {
                self.add_callbacks(definition, name);
            }
            let closed = self.table.closed(&ty);
            if closed.args().iter().any(Ty::is_known) {
                self.body.generic_types.push(closed);
            }
        }
        for ty in self.body.sites.iter_mut().flat_map(|site| &mut site.types) {
            *ty = self.table.closed(ty);
        }
        self.body
    }

    fn add_callbacks(&mut self, ty: DefId, span: &Span) {
        for candidate in self.walk.callbacks(ty).iter() {
            self.body.sites.push(CallSite {
                callee: candidate.member.id,
                types: Vec::new(),
                arguments: Vec::new(),
                span: span.clone(),
                open_in: candidate.block.is_generic().then(|| candidate.clone()),
            });
        }
    }

    /// Meets a goal now if it can, and else lets it wait.
    fn want(&mut self, goal: Goal) {
        if !self.try_goal(&goal) {
            self.goals.push(goal);
        }
    }

    fn solve(&mut self) {
        loop {
            let mut has_met_any = false;
            for goal in std::mem::take(&mut self.goals) {
                if self.try_goal(&goal) {
                    has_met_any = true;
                } else {
                    self.goals.push(goal);
                }
            }
            if !has_met_any {
                return;
            }
        }
    }

    /// Gives whether the goal is done with.
    fn try_goal(&mut self, goal: &Goal) -> bool {
        let subject = match goal {
            Goal::Call(call) => &call.self_ty,
            Goal::Field { base, .. } | Goal::Project { base, .. } => base,
            Goal::Implements { ty, .. }
            | Goal::Item { all: ty, .. }
            | Goal::Resource { kind: ty, .. } => ty,
        };
        let subject = self.table.shallow(subject);
        if subject.head().is_none() {
            return false;
        }
        let (found, result) = match goal {
            Goal::Call(call) => return self.try_call(call, &subject),
            Goal::Implements { of_trait, args, .. } => {
                self.fix_trait_arguments(&subject, *of_trait, args);
                return true;
            }
            Goal::Resource { dynamic, result, .. } => {
                let resource = self.resource_of_kind(&subject, *dynamic);
                self.body.terms.set(*result, resource);
                return true;
            }
            Goal::Field { name, result, .. } => (self.field_type(&subject, name), result),
            Goal::Project { name, result, .. } => (self.associated_type(&subject, name), result),
            Goal::Item { result, .. } => (Some(self.item_of(&subject)), result),
        };
        found.inspect(|found| self.table.unify(result, found));
        true
    }

    fn give_up(&mut self, goal: &Goal) {
        match goal {
            Goal::Call(call) => self.give_up_call(call),
            Goal::Resource { dynamic, result, .. } => self.body.terms.set(*result, *dynamic),
            _ => {}
        }
    }

    /// Runs `step` one level deeper, or gives `None` where definitions lead on without end.
    fn descend<T>(&mut self, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        const DEEPEST: usize = 32;
        self.depth += 1;
        self.followed += 1;
        let may_go_on = self.depth <= DEEPEST && self.followed <= crdgen_base::limits::LOOKUPS;
        let result = if may_go_on { step(self) } else { None };
        self.depth -= 1;
        result
    }

    /// As `descend`, for a step that gives nothing. `false` if it was not run.
    fn deeper(&mut self, step: impl FnOnce(&mut Self)) -> bool {
        let run = |this: &mut Self| {
            step(this);
            Some(())
        };
        self.descend(run).is_some()
    }

    fn unknown(&mut self) -> Value {
        Value { ty: self.table.fresh(), term: TermId::ANY }
    }

    /// The first type of a turbofish.
    fn stated(&mut self, call: &Call) -> Ty {
        call.types.first().cloned().unwrap_or_else(|| self.table.fresh())
    }

    fn never(&mut self) -> Value {
        Value { ty: self.table.fresh(), term: TermId::NEVER }
    }

    fn one_of(&mut self, all: Vec<Value>) -> Value {
        let (types, terms): (Vec<_>, _) = all.into_iter().map(|it| (it.ty, it.term)).unzip();
        Value { ty: self.table.common(&types), term: self.body.terms.one_of(terms) }
    }

    /// A request whose resource cannot be told.
    fn doubt(&mut self, span: &Span, verbs: &'static [&'static str], doubt: Doubt) {
        let (span, resource, sort) = (span.clone(), TermId::ANY, Sort::Other);
        let (subresource, api) = (None, TermId::ANY);
        self.body.requests.push(Request { span, verbs, resource, subresource, api, sort, doubt });
    }
}

impl Value {
    fn of(ty: Ty) -> Self {
        Self { ty, term: TermId::ANY }
    }
}
