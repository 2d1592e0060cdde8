//! Chooses the impl that a type has of a trait, and works out associated types.

use std::rc::Rc;

use super::generics::Predicate;
use super::impls::Header;
use super::infer::{Obligation, Table, VarKind};
use super::resolve::unknown_type;
use super::ty::Parts;
use super::{Head, Mutability, Program, TraitRef, Ty};
use crate::source::lookup::Cause;
use crate::source::names::{BuiltIn, Namespace};

/// Bounds that lead to further bounds. rustc's own limit is 128, but each level here tries every impl.
const DEEPEST: usize = 12;
/// A bound on the rounds of solving, should obligations breed for ever.
const MOST_ROUNDS: usize = 200;

/// The traits that primitives, tuples and references have by their structure, as if by a derive.
const STRUCTURAL: &[&str] = &[
    "Clone",
    "Copy",
    "Debug",
    "Default",
    "PartialEq",
    "Eq",
    "PartialOrd",
    "Ord",
    "Hash",
    "Serialize",
    "Deserialize",
    "JsonSchema",
];

#[derive(Clone)]
pub(in crate::source) enum Choice {
    Impl(Rc<Header>),
    /// By a derive, or by being a primitive.
    Structural,
    /// It depends on types that are not known yet.
    Undecided,
    Absent,
    Unknown(Cause),
}

#[derive(Clone, PartialEq)]
enum Fit {
    Certain,
    /// Only because a type or a bound is unknown.
    Guessed,
    /// Only because an unknown type stands where a stub's impl names one. The real crate may have
    /// another impl for it.
    Unproven,
    No,
}

impl Table<'_> {
    pub fn choose(&mut self, goal: &TraitRef) -> Choice {
        let goal = goal.map(|ty| self.resolve(ty).without_parameter_labels());
        if goal.args.iter().any(|ty| ty.has(Parts::VAR)) || self.depth > 0 {
            return self.search(&goal);
        }
        let program = self.program;
        program.names.assumptions.cached(&program.selections, goal.clone(), || self.search(&goal))
    }

    fn search(&mut self, goal: &TraitRef) -> Choice {
        let this = &goal.args[0];
        if self.open_kind(this) == Some(VarKind::Any) || self.depth > DEEPEST {
            return Choice::Undecided;
        }
        if let Head::Unknown(unknown) = this.head() {
            return Choice::Unknown(Cause::from(&*unknown.0));
        }
        let is_structural = self.is_structural(goal);
        // No other impl may overlap a derive's, so only a trait with arguments needs a search.
        if is_structural && goal.args.len() == 1 {
            return Choice::Structural;
        }
        let is_concrete = goal.args.iter().all(|ty| !ty.has(Parts::VAR));
        let mut certain = Vec::new();
        if is_structural && self.can_unify(this, &goal.args[1]) {
            certain.push(Choice::Structural);
            if is_concrete {
                return Choice::Structural;
            }
        }

        let (mut guessed, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        let mut candidates = self.program.impls_for(goal);
        let mut unread = candidates.iter().find_map(|impls| impls.unread.clone());
        // Of the types in `Sum: From<Part>`, the one with the fewest impls leads to it soonest.
        candidates.sort_by_key(|impls| if is_concrete { impls.headers.len() } else { 0 });
        for impls in candidates {
            for header in impls.headers.iter().filter(|header| seen.insert(header.item)) {
                if certain.len() > 1 {
                    return Choice::Undecided;
                }
                match self.fit(header, goal) {
                    // Impls do not overlap, so one that fits types without variables is the one.
                    Fit::Certain if is_concrete => return Choice::Impl(Rc::clone(header)),
                    Fit::Certain => certain.push(Choice::Impl(Rc::clone(header))),
                    Fit::Guessed => guessed.push(Rc::clone(header)),
                    Fit::Unproven => {
                        unread = unread
                            .or_else(|| goal.args.iter().find_map(Ty::fault).map(Cause::from));
                        guessed.push(Rc::clone(header));
                    }
                    Fit::No => {}
                }
            }
        }
        let unread = unread.or_else(|| self.program.unknown_derive(goal));
        match (certain.pop(), &guessed[..]) {
            (Some(only), []) if certain.is_empty() => only,
            (Some(_), _) => Choice::Undecided,
            (None, []) => unread.map_or(Choice::Absent, Choice::Unknown),
            // The code compiles, so some impl applies, and no other can.
            (None, [only]) if unread.is_none() && has_known_types(only) => {
                Choice::Impl(Rc::clone(only))
            }
            (None, [first, ..]) => Choice::Unknown(self.program.doubt_about(first)),
        }
    }

    fn is_structural(&self, goal: &TraitRef) -> bool {
        let names = &self.program.names;
        let Some(krate) = names.built_in_of(goal.def) else { return false };
        let (definition, this) = (names.item(goal.def), &goal.args[0]);
        let is_number = self.is_integer(this) || self.is_float(this);
        match (definition.name(), this.head()) {
            (name, Head::Adt(def)) => {
                krate != BuiltIn::Others && self.program.derives_trait(*def, name)
            }
            ("Integer", _) => self.is_integer(this),
            ("Float", _) => self.is_float(this),
            ("Numeric", _) => is_number,
            ("Clone" | "Copy" | "Default", Head::Str | Head::Slice)
            | ("Clone" | "Copy", Head::Ref(Mutability::Mutable)) => false,
            // The stubs compare references by what they refer to, which need not be of one type.
            ("PartialEq" | "PartialOrd", Head::Ref(_)) => false,
            ("Eq" | "Ord" | "Hash", _) if self.is_float(this) => false,
            ("Display", head) => is_number || matches!(head, Head::Bool | Head::Char | Head::Str),
            (name, _) => STRUCTURAL.contains(&name),
        }
    }

    fn fit(&mut self, header: &Header, goal: &TraitRef) -> Fit {
        let Some(implements) = &header.implements else { return Fit::No };
        if implements.args.iter().zip(&goal.args).any(|(pattern, ty)| plainly_differ(pattern, ty)) {
            return Fit::No;
        }
        self.probe(|table| {
            table.has_guessed = false;
            let args = table.fresh_args(header.generics.count);
            let matches = implements.args.iter().zip(&goal.args).all(|(pattern, ty)| {
                let pattern = table.normalize(&pattern.substitute(&args));
                table.unify(&pattern, ty)
            });
            let is_unproven =
                table.has_guessed && table.program.names.built_in_of(header.item).is_some();
            match matches && table.may_hold(&header.generics.predicates, &args) {
                true if is_unproven => Fit::Unproven,
                true if table.has_guessed => Fit::Guessed,
                true => Fit::Certain,
                false => Fit::No,
            }
        })
    }

    /// For use in a probe.
    pub fn may_hold(&mut self, predicates: &[Predicate], args: &[Ty]) -> bool {
        self.depth += 1;
        let holds = predicates.iter().all(|predicate| self.require(predicate, args))
            && self.solve().is_ok();
        self.depth -= 1;
        holds
    }

    /// Applies a bound, or notes it for later. Gives whether it can hold as far as is known.
    pub fn require(&mut self, predicate: &Predicate, args: &[Ty]) -> bool {
        match predicate.substitute(args) {
            Predicate::Implements(bound) => {
                let bound = bound.map(|ty| self.normalize(ty));
                self.pending.push(Obligation::Implements(bound));
                true
            }
            Predicate::Equal(a, b) => {
                let (a, b) = (self.normalize(&a), self.normalize(&b));
                self.unify(&a, &b)
            }
            Predicate::Unknown(_) => {
                self.has_guessed = true;
                true
            }
        }
    }

    /// Takes on an impl's header and bounds. Gives its generic arguments.
    pub fn confirm(&mut self, header: &Header, goal: &TraitRef) -> Option<Vec<Ty>> {
        let args = self.fresh_args(header.generics.count);
        let implemented =
            header.implements.as_ref()?.map(|ty| self.normalize(&ty.substitute(&args)));
        let holds = self.unify_all(&implemented.args, &goal.args)
            && header.generics.predicates.iter().all(|predicate| self.require(predicate, &args));
        holds.then_some(args)
    }

    /// Works on the pending obligations until no more can be learnt. Gives the first that cannot hold.
    pub fn solve(&mut self) -> Result<(), Cause> {
        let mut outcome = Ok(());
        for _ in 0..MOST_ROUNDS {
            let (before, mut has_settled) = (self.progress(), false);
            for obligation in std::mem::take(&mut self.pending) {
                match self.work_on(&obligation) {
                    Ok(true) => has_settled = true,
                    Ok(false) => self.pending.push(obligation),
                    Err(cause) => outcome = outcome.and(Err(cause)),
                }
            }
            if self.pending.is_empty()
                || (self.progress() == before && !has_settled)
                || (outcome.is_err() && self.depth > 0)
            {
                break;
            }
        }
        outcome
    }

    /// Gives whether the obligation is done with.
    fn work_on(&mut self, obligation: &Obligation) -> Result<bool, Cause> {
        let (goal, projected) = match obligation {
            Obligation::Implements(goal) => (goal.clone(), None),
            Obligation::Projects { projection, result } => {
                let Head::Projection(def, name) = projection.head() else { return Ok(true) };
                (TraitRef { def: *def, args: projection.args().to_vec() }, Some((name, result)))
            }
        };
        let is_open = goal.args.iter().any(|ty| self.resolve(ty).has(Parts::VAR));
        let choice = self.choose(&goal);
        let failure = match (&choice, projected) {
            (Choice::Undecided, _) => return Ok(false),
            (Choice::Impl(_), None) if !is_open => return Ok(true),
            (Choice::Structural, None) => {
                return Ok(goal.args.len() == 1 || self.unify(&goal.args[0], &goal.args[1]));
            }
            (Choice::Impl(header), _) => {
                let args = self.confirm(header, &goal).ok_or_else(|| self.no_impl(&goal))?;
                let Some((name, result)) = projected else { return Ok(true) };
                let ty = self.program.associated_type(header, name, &args);
                let ty = self.normalize(&ty);
                return if self.unify(result, &ty) {
                    Ok(true)
                } else {
                    Err(self.mismatch(result, &ty))
                };
            }
            (Choice::Unknown(cause), _) => cause.clone(),
            (Choice::Absent | Choice::Structural, _) => self.no_impl(&goal),
        };
        self.has_guessed |= is_open || matches!(choice, Choice::Unknown(_));
        if let Some((name, result)) = projected {
            self.unify(result, &unknown_type(name, failure.clone()));
        }
        if matches!(choice, Choice::Unknown(_)) { Ok(true) } else { Err(failure) }
    }

    pub fn no_impl(&self, goal: &TraitRef) -> Cause {
        let args: Vec<String> = goal.args.iter().map(|ty| self.describe(ty)).collect();
        let arguments =
            if args.len() > 1 { format!("<{}>", args[1..].join(", ")) } else { String::new() };
        Cause::new(format!(
            "no impl of `{}{arguments}` for `{}` is known",
            self.program.names.item(goal.def).name(),
            args[0]
        ))
    }

    pub fn mismatch(&self, expected: &Ty, found: &Ty) -> Cause {
        Cause::new(format!(
            "`{}` stands where `{}` is expected",
            self.describe(found),
            self.describe(expected)
        ))
    }

    pub fn describe(&self, ty: &Ty) -> String {
        match self.open_kind(ty) {
            Some(VarKind::Integer) => "{integer}".into(),
            Some(VarKind::Float) => "{float}".into(),
            _ => self.program.describe(&self.resolve(ty)),
        }
    }
}

fn has_known_types(header: &Header) -> bool {
    header
        .implements
        .iter()
        .flat_map(|implements| &implements.args)
        .all(|ty| !ty.has(Parts::UNKNOWN))
}

/// A quick test that spares most impls a trial.
fn plainly_differ(pattern: &Ty, ty: &Ty) -> bool {
    let is_open = |ty: &Ty| {
        matches!(
            ty.head(),
            Head::Param(_) | Head::Var(_) | Head::Infer | Head::Projection(..) | Head::Unknown(_)
        )
    };
    !is_open(pattern)
        && !is_open(ty)
        && (pattern.head() != ty.head()
            || pattern.args().iter().zip(ty.args()).any(|(a, b)| plainly_differ(a, b)))
}

impl Program {
    /// A type with its associated types worked out.
    pub(in crate::source) fn settle(&self, ty: &Ty) -> Ty {
        if !ty.has(Parts::UNSETTLED) {
            return ty.clone();
        }
        let mut table = Table::new(self);
        let normal = table.normalize(ty);
        let failure = table.solve().err();
        let open = || {
            unknown_type(
                "_",
                failure.clone().unwrap_or_else(|| {
                    Cause::new("a generic argument is missing, or an associated type names itself")
                }),
            )
        };
        table
            .resolve(&normal)
            .replace(Parts::VAR, &mut |part| matches!(part.head(), Head::Var(_)).then(open))
    }

    fn associated_type(&self, header: &Header, name: &str, args: &[Ty]) -> Ty {
        let member = self.member(header.item, name, Namespace::Type);
        match member.as_ref().map(|member| member.alias()) {
            Some(Ok(alias)) if alias.generics.type_names().next().is_none() => {
                self.resolve_type(&alias.target, &header.generics.scope.substitute(args))
            }
            Some(Err(error)) => Ty::unknown(error),
            _ => unknown_type(
                name,
                self.unseen_members(header.item)
                    .unwrap_or_else(|| Cause::new("the impl has no such type")),
            ),
        }
    }

    fn doubt_about(&self, header: &Header) -> Cause {
        let unknown_type = header
            .implements
            .iter()
            .flat_map(|implements| &implements.args)
            .find_map(Ty::fault)
            .map(Cause::from);
        let unknown_bound =
            header.generics.predicates.iter().find_map(|predicate| match predicate {
                Predicate::Unknown(cause) => Some(cause.clone()),
                _ => None,
            });
        let cause = unknown_type
            .or(unknown_bound)
            .unwrap_or_else(|| Cause::new("it is not known whether this impl applies"));
        cause.or_at(
            self.names
                .built_in_of(header.item)
                .is_none()
                .then(|| self.names.item(header.item).name_span())
                .as_ref(),
        )
    }
}
