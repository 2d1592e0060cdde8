//! Type variables, and the unification that gives them their values.

use super::ty::Parts;
use super::{Head, Program, TraitRef, Ty};

#[derive(Clone, Copy, PartialEq)]
pub(in crate::source) enum VarKind {
    Any,
    Integer,
    Float,
}

#[derive(Clone)]
struct Var {
    kind: VarKind,
    value: Option<Ty>,
}

/// Something that must hold, and that may fix types once it is known how.
#[derive(Clone)]
pub(in crate::source) enum Obligation {
    Implements(TraitRef),
    /// `projection` is a `Head::Projection`, and `result` the variable that stands for it.
    Projects {
        projection: Ty,
        result: Ty,
    },
}

pub(in crate::source) struct Table<'a> {
    pub program: &'a Program,
    vars: Vec<Var>,
    /// The variables in the order that they got their values, so that a trial can be undone.
    assigned: Vec<usize>,
    pub pending: Vec<Obligation>,
    /// Whether something was taken to fit only because a part of it is unknown.
    pub has_guessed: bool,
    /// How many impls are being tried, one for the bounds of the other.
    pub depth: usize,
}

impl<'a> Table<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self {
            program,
            vars: Vec::new(),
            assigned: Vec::new(),
            pending: Vec::new(),
            has_guessed: false,
            depth: 0,
        }
    }

    pub fn var(&mut self, kind: VarKind) -> Ty {
        self.vars.push(Var { kind, value: None });
        Ty::leaf(Head::Var(self.vars.len() - 1))
    }

    pub fn fresh(&mut self) -> Ty {
        self.var(VarKind::Any)
    }

    pub fn fresh_args(&mut self, count: usize) -> Vec<Ty> {
        (0..count).map(|_| self.fresh()).collect()
    }

    /// Grows whenever something is learnt.
    pub fn progress(&self) -> usize {
        self.assigned.len()
    }

    /// Runs a trial, and undoes all that it did.
    pub fn probe<T>(&mut self, trial: impl FnOnce(&mut Self) -> T) -> T {
        let (vars, assigned, has_guessed) =
            (self.vars.len(), self.assigned.len(), self.has_guessed);
        let pending = std::mem::take(&mut self.pending);
        let outcome = trial(self);
        for index in self.assigned.drain(assigned..) {
            self.vars[index].value = None;
        }
        self.vars.truncate(vars);
        (self.pending, self.has_guessed) = (pending, has_guessed);
        outcome
    }

    /// The type with its outermost variable replaced by its value, if it has one.
    pub fn shallow(&self, ty: &Ty) -> Ty {
        let mut ty = ty;
        while let Head::Var(index) = ty.head()
            && let Some(value) = &self.vars[*index].value
        {
            ty = value;
        }
        ty.clone()
    }

    pub fn resolve(&self, ty: &Ty) -> Ty {
        ty.replace(Parts::VAR, &mut |part| match part.head() {
            Head::Var(index) => Some(
                self.vars[*index]
                    .value
                    .as_ref()
                    .map_or_else(|| part.clone(), |value| self.resolve(value)),
            ),
            _ => None,
        })
    }

    /// The sort of variable that a type still is.
    pub fn open_kind(&self, ty: &Ty) -> Option<VarKind> {
        match self.shallow(ty).head() {
            Head::Var(index) => Some(self.vars[*index].kind),
            _ => None,
        }
    }

    pub fn is_integer(&self, ty: &Ty) -> bool {
        matches!(self.shallow(ty).head(), Head::Int(_))
            || self.open_kind(ty) == Some(VarKind::Integer)
    }

    pub fn is_float(&self, ty: &Ty) -> bool {
        matches!(self.shallow(ty).head(), Head::Float { .. })
            || self.open_kind(ty) == Some(VarKind::Float)
    }

    /// Gives a variable to each `_`, and to each associated type, with the obligation to work it out.
    pub fn normalize(&mut self, ty: &Ty) -> Ty {
        ty.replace(Parts::UNSETTLED, &mut |part| match part.head() {
            Head::Infer => Some(self.fresh()),
            Head::Projection(..) => {
                let args = part.args().iter().map(|arg| self.normalize(arg)).collect();
                let result = self.fresh();
                self.pending.push(Obligation::Projects {
                    projection: Ty::new(part.head().clone(), args),
                    result: result.clone(),
                });
                Some(result)
            }
            _ => None,
        })
    }

    /// Makes two types the same. After a failure the table is of use only if this was a probe.
    pub fn unify(&mut self, a: &Ty, b: &Ty) -> bool {
        let (a, b) = (self.shallow(a), self.shallow(b));
        match (a.head(), b.head()) {
            (Head::Var(first), Head::Var(second)) if first == second => true,
            (Head::Var(index), _) if self.vars[*index].kind == VarKind::Any => {
                self.assign(*index, &b)
            }
            (_, Head::Var(index)) if self.vars[*index].kind == VarKind::Any => {
                self.assign(*index, &a)
            }
            (Head::Unknown(_), _) | (_, Head::Unknown(_)) => {
                self.has_guessed = true;
                true
            }
            (Head::Var(index), _) => self.is_same_sort(&a, &b) && self.assign(*index, &b),
            (_, Head::Var(index)) => self.is_same_sort(&a, &b) && self.assign(*index, &a),
            (first, second) => {
                first == second
                    && a.args().len() == b.args().len()
                    && self.unify_all(a.args(), b.args())
            }
        }
    }

    pub fn unify_all(&mut self, a: &[Ty], b: &[Ty]) -> bool {
        a.iter().zip(b).all(|(a, b)| self.unify(a, b))
    }

    pub fn can_unify(&mut self, a: &Ty, b: &Ty) -> bool {
        self.probe(|table| table.unify(a, b))
    }

    fn is_same_sort(&self, a: &Ty, b: &Ty) -> bool {
        (self.is_integer(a) && self.is_integer(b)) || (self.is_float(a) && self.is_float(b))
    }

    fn assign(&mut self, index: usize, value: &Ty) -> bool {
        let value = self.resolve(value);
        if mentions(&value, index) {
            return false;
        }
        self.vars[index].value = Some(value);
        self.assigned.push(index);
        true
    }

    /// Makes each number whose type nothing has fixed an `i32` or an `f64`, as Rust does last of all.
    pub fn fall_back(&mut self) {
        for index in 0..self.vars.len() {
            let fallback = match self.vars[index] {
                Var { value: Some(_), .. } | Var { kind: VarKind::Any, .. } => continue,
                Var { kind: VarKind::Integer, .. } => Ty::integer(true, Some(32)),
                Var { kind: VarKind::Float, .. } => Ty::leaf(Head::Float { bits: 64 }),
            };
            self.assign(index, &fallback);
        }
    }
}

fn mentions(ty: &Ty, var: usize) -> bool {
    ty.has(Parts::VAR)
        && (*ty.head() == Head::Var(var) || ty.args().iter().any(|arg| mentions(arg, var)))
}
