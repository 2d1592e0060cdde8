//! The conversions that Rust makes unasked: dereferencing, and arrays to slices.

use proc_macro2::Span as TokenSpan;

use super::{Checker, Typed};
use crate::source::lookup::Cause;
use crate::source::types::body::Expr;
use crate::source::types::solve::Choice;
use crate::source::types::{Head, Mutability, TraitRef, Ty};

/// rustc's own limit is 128. No API nests its wrappers so deep.
const MOST_DEREFS: usize = 16;

/// One type on the way from a value to what it refers to.
pub(super) struct Step {
    pub ty: Ty,
    /// The type before it, if `Deref::deref` leads from that one to this.
    overloaded: Option<Ty>,
    is_unsizing: bool,
}

impl Step {
    pub fn first(ty: Ty) -> Self {
        Self { ty, overloaded: None, is_unsizing: false }
    }
}

impl Checker<'_> {
    /// Adds the next step, if there is one.
    pub(super) fn step_further(&mut self, steps: &mut Vec<Step>) -> Result<bool, Cause> {
        let Some(last) =
            steps.last().filter(|_| steps.len() < MOST_DEREFS).map(|last| last.ty.clone())
        else {
            return Ok(false);
        };
        let next = match last.head() {
            Head::Ref(_) => Step::first(self.known(&last.args()[0])),
            Head::Array => Step {
                is_unsizing: true,
                ..Step::first(Ty::new(Head::Slice, vec![last.args()[0].clone()]))
            },
            Head::Adt(_) => {
                let goal = TraitRef { def: self.program.std("Deref"), args: vec![last.clone()] };
                match self.table.choose(&goal) {
                    Choice::Impl(_) => {}
                    Choice::Unknown(cause) => return Err(cause),
                    _ => return Ok(false),
                }
                let target = self.table.normalize(&goal.projection("Target"));
                Step { overloaded: Some(last), ..Step::first(self.known(&target)) }
            }
            _ => return Ok(false),
        };
        steps.push(next);
        Ok(true)
    }

    /// The place that the steps after the first lead to.
    pub(super) fn take_steps(&mut self, mut place: Expr, steps: &[Step]) -> Expr {
        for step in steps.iter().skip(1).filter(|step| !step.is_unsizing) {
            if let Some(ty) = &step.overloaded {
                let deref = self.callee_id(self.program.method(
                    self.program.std("Deref"),
                    "deref",
                    vec![ty.clone()],
                ));
                self.implicit_calls.push(deref.0);
                place = Expr::Call(deref, vec![place.borrowed()]);
            }
            place = place.dereferenced();
        }
        place
    }

    /// Makes each `Index` and `Deref` on the way to a place the mutable one, which may insert.
    pub(super) fn make_mutable(&mut self, place: &Expr) {
        match place {
            Expr::Local(local) => self.changed.push(*local),
            Expr::Field(inner, _)
            | Expr::Deref(inner)
            | Expr::Borrow(inner)
            | Expr::At(_, inner) => self.make_mutable(inner),
            Expr::Call(id, arguments) if self.implicit_calls.contains(&id.0) => {
                let program = self.program;
                let callee = &mut self.callees[id.0];
                let owner = program.names.item(callee.def).owner;
                let (mutable_trait, method) = match owner {
                    Some(owner) if owner == program.std("Index") => ("IndexMut", "index_mut"),
                    Some(owner) if owner == program.std("Deref") => ("DerefMut", "deref_mut"),
                    _ => return,
                };
                // The stubs' types have one `Deref` for both uses.
                let is_stub = self
                    .table
                    .shallow(&callee.args[0])
                    .adt()
                    .is_none_or(|def| program.names.built_in_of(def).is_some());
                if mutable_trait == "IndexMut" || !is_stub {
                    callee.def = program.method(program.std(mutable_trait), method, Vec::new()).def;
                }
                self.make_mutable(&arguments[0]);
            }
            _ => {}
        }
    }

    pub(super) fn borrow(&mut self, place: Expr, mutability: Mutability) -> Expr {
        if mutability == Mutability::Mutable {
            self.make_mutable(&place);
        }
        place.borrowed()
    }

    pub(super) fn coerced(&mut self, expr: &syn::Expr, target: &Ty) -> Expr {
        let value = self.expr(expr, Some(target));
        self.coerce(value, target, super::expr::place_of(expr))
    }

    pub(super) fn coerce(&mut self, value: Typed, target: &Ty, place: TokenSpan) -> Expr {
        let mut source = self.table.shallow(&value.ty);
        if *source.head() == Head::Never {
            return value.expr;
        }
        let mut target = self.table.shallow(target);
        let is_reference = |ty: &Ty| matches!(ty.head(), Head::Ref(_));
        if is_reference(&source) || is_reference(&target) {
            (source, target) = (self.known(&source), self.known(&target));
        }
        match (source.head(), target.head()) {
            (Head::Ref(_), Head::Ref(mutability)) => {
                let mut steps = vec![Step::first(source.clone())];
                while self.step_further(&mut steps).unwrap_or(false) {
                    let reached = &steps[steps.len() - 1].ty;
                    if self.table.can_unify(reached, &target.args()[0]) {
                        self.equate(&target.args()[0], reached, place);
                        let referent = self.take_steps(value.expr, &steps);
                        return if steps.len() > 2 {
                            self.borrow(referent, *mutability)
                        } else {
                            referent.borrowed()
                        };
                    }
                }
            }
            // A reference to a function is a function too.
            (Head::Ref(_), Head::Fn) => {
                return self.coerce(
                    Typed { expr: value.expr.dereferenced(), ty: source.args()[0].clone() },
                    &target,
                    place,
                );
            }
            _ => {}
        }
        self.equate(&target, &source, place);
        value.expr
    }
}
