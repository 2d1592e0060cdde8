//! Method lookup, in Rust's order: at each step of dereferencing, by value and then by reference,
//! and each time inherent methods before those of traits.

use std::rc::Rc;

use super::coerce::Step;
use super::{Checked, Checker, Typed};
use crate::source::lookup::Cause;
use crate::source::names::{BuiltIn, DefId, Namespace};
use crate::source::syntax::skim::ItemKind;
use crate::source::types::body::Expr;
use crate::source::types::infer::Table;
use crate::source::types::signature::Signature;
use crate::source::types::solve::Choice;
use crate::source::types::ty::Parts;
use crate::source::types::{Head, Mutability, TraitRef, Ty};

/// Schema code often extends schemars' types by a trait, and their own members are few enough to list.
const UNSTUBBED_OF_SCHEMARS: &[&str] = &[
    "contract",
    "definitions",
    "definitions_mut",
    "dereference",
    "draft07",
    "draft2019_09",
    "draft2020_12",
    "for_deserialize",
    "for_serialize",
    "has_type",
    "into_root_schema_for_value",
    "is_ref",
    "new_ref",
    "root_schema_for_value",
    "settings",
    "take_definitions",
    "transforms_mut",
    "visitors_mut",
];

pub(super) struct Found {
    pub def: DefId,
    /// The arguments of its impl or trait.
    pub inherited: Vec<Ty>,
}

struct Candidate {
    member: DefId,
    signature: Rc<Signature>,
    source: Source,
}

enum Source {
    /// With the impl's type.
    Inherent(Ty),
    /// A bound of the generic parameter that the type was written as.
    Bound(TraitRef),
    Trait(DefId),
}

/// What a candidate must fit.
#[derive(Clone, Copy)]
enum Use<'a> {
    /// `value.name()`, where the method would be given this type.
    Receiver(&'a Ty),
    /// `Type::name`.
    Owner(&'a Ty),
}

impl Candidate {
    /// Gives the arguments of the impl or the trait, if the types fit.
    fn unify(&self, table: &mut Table<'_>, by: Use<'_>) -> Option<Vec<Ty>> {
        let args = match &self.source {
            Source::Bound(bound) => bound.args.iter().map(|ty| table.normalize(ty)).collect(),
            Source::Inherent(_) | Source::Trait(_) => table.fresh_args(self.signature.inherited),
        };
        let (declared, given) = match (by, &self.source) {
            (Use::Receiver(receiver), _) => (
                self.signature
                    .parameters
                    .first()
                    .filter(|_| self.signature.is_method)?
                    .substitute(&args),
                receiver,
            ),
            (Use::Owner(owner), Source::Inherent(ty)) => (ty.substitute(&args), owner),
            (Use::Owner(owner), _) => (args[0].clone(), owner),
        };
        let declared = table.normalize(&declared);
        table.unify(&declared, given).then_some(args)
    }
}

impl Checker<'_> {
    fn candidate(&self, member: DefId, source: Source) -> Checked<Candidate> {
        Ok(Candidate { member, signature: self.program.signature(member)?, source })
    }

    /// Those that come before any trait in scope: of a generic parameter's bounds, or else inherent ones.
    fn near_candidates(&self, ty: &Ty, name: &str) -> Checked<Vec<Candidate>> {
        let program = self.program;
        let mut candidates = Vec::new();
        for bound in program.with_supertraits(self.scope.bounds_of(ty)) {
            if let Some(member) = program.member(bound.def, name, Namespace::Value) {
                candidates.push(self.candidate(member.id, Source::Bound(bound))?);
            }
        }
        // Generic code cannot see the inherent members of its arguments. The stubs leave their bounds out.
        if !candidates.is_empty() || (!self.is_built_in && ty.is_parameter()) {
            return Ok(candidates);
        }
        let impls = program.inherent_impls(ty);
        let mut unread = impls.unread.clone();
        for header in &impls.headers {
            match program.member(header.item, name, Namespace::Value) {
                Some(member)
                    if self.is_built_in
                        || program.names.is_visible(&member, self.scope.site.module) =>
                {
                    candidates
                        .push(self.candidate(member.id, Source::Inherent(header.self_ty.clone()))?);
                }
                Some(_) => {}
                None => unread = unread.or_else(|| program.unseen_members(header.item)),
            }
        }
        // A hidden member might come before a trait's. One named `default` is too rare to stop every default for.
        unread.filter(|_| candidates.is_empty() && name != "default").map_or(Ok(candidates), Err)
    }

    fn trait_candidates(&self, name: &str) -> Checked<Vec<Candidate>> {
        let members = self.program.trait_members(name, self.scope.site.module);
        let owned = members
            .into_iter()
            .filter_map(|member| Some((member, self.program.names.item(member).owner?)));
        owned
            .filter(|(_, owner)| {
                self.program.names.built_in_of(*owner).is_some() || self.is_in_scope(*owner)
            })
            .map(|(member, owner)| self.candidate(member, Source::Trait(owner)))
            .collect()
    }

    fn is_in_scope(&self, of_trait: DefId) -> bool {
        let is_being_implemented = self
            .scope
            .parameter("Self")
            .is_some_and(|this| this.bounds.iter().any(|bound| bound.def == of_trait));
        is_being_implemented
            || self
                .program
                .names
                .is_trait_in_scope(&self.program.names.item(of_trait), self.scope.site.module)
    }

    fn applies(&mut self, candidate: &Candidate, by: Use<'_>) -> Checked<bool> {
        let program = self.program;
        self.table.probe(|table| {
            let Some(args) = candidate.unify(table, by) else { return Ok(false) };
            match &candidate.source {
                Source::Bound(_) => Ok(true),
                Source::Inherent(_) => {
                    let block = program.names.item(
                        program.names.item(candidate.member).owner.unwrap_or(candidate.member),
                    );
                    Ok(table.may_hold(&program.impl_header(&block)?.generics.predicates, &args))
                }
                Source::Trait(def) => match table.choose(&TraitRef { def: *def, args }) {
                    Choice::Absent => Ok(false),
                    Choice::Unknown(cause) => Err(cause),
                    Choice::Impl(_) | Choice::Structural | Choice::Undecided => Ok(true),
                },
            }
        })
    }

    fn pick<'c>(
        &mut self,
        candidates: impl IntoIterator<Item = &'c Candidate>,
        by: Use<'_>,
        name: &str,
    ) -> Checked<Option<Found>> {
        let mut fitting = Vec::new();
        for candidate in candidates {
            if self.applies(candidate, by)? {
                fitting.push(candidate);
            }
        }
        // A stub's trait is taken to be in scope until that makes a difference.
        if fitting.len() > 1 {
            fitting.retain(|candidate| !matches!(candidate.source, Source::Trait(def) if !self.is_in_scope(def)));
            if fitting.len() != 1 {
                return Err(Cause::new(format!(
                    "only the compiler can tell which `{name}` is meant"
                )));
            }
        }
        Ok(fitting.pop().and_then(|only| {
            Some(Found { def: only.member, inherited: only.unify(&mut self.table, by)? })
        }))
    }

    pub(super) fn associated_item(&mut self, ty: &Ty, name: &str) -> Checked<Found> {
        let near = self.near_candidates(ty, name)?;
        let found = match self.pick(&near, Use::Owner(ty), name)? {
            None => self.pick(&self.trait_candidates(name)?, Use::Owner(ty), name)?,
            found => found,
        };
        let found = found.ok_or_else(|| self.not_known(ty, name))?;
        self.require_certain(&found, std::slice::from_ref(ty), &near, name).map(|()| found)
    }

    /// Stops where rustc may choose another member than was found. `passed` are the types that were tried.
    fn require_certain(
        &self,
        found: &Found,
        passed: &[Ty],
        near: &[Candidate],
        name: &str,
    ) -> Checked<()> {
        let names = &self.program.names;
        let is_bounded = near.iter().any(|candidate| matches!(candidate.source, Source::Bound(_)));
        if self.is_built_in || is_bounded {
            return Ok(());
        }
        let passed = Vec::from_iter(passed.iter().map(|ty| self.table.resolve(ty)));
        let is_written = |def: DefId| names.built_in_of(def).is_none();
        let written_rivals = || {
            let of_traits = self.trait_candidates(name).unwrap_or_default();
            near.iter().chain(&of_traits).filter(|candidate| is_written(candidate.member)).count()
        };
        // The stubs have only a part of what the real types have.
        let may_have_own = |ty: &Ty| match ty.head() {
            Head::Adt(def) => match names.built_in_of(*def) {
                Some(BuiltIn::Schemars | BuiltIn::Schemars08) => {
                    UNSTUBBED_OF_SCHEMARS.contains(&name)
                }
                stub => stub.is_some(),
            },
            Head::Ref(_) | Head::Tuple => false,
            _ => true,
        };

        let of_trait = names
            .item(found.def)
            .owner
            .filter(|owner| names.item(*owner).raw.kind == ItemKind::Trait);
        let doubt = match of_trait {
            Some(owner) if is_written(owner) && passed.iter().any(may_have_own) => {
                "the type may have a member of that name itself"
            }
            Some(owner)
                if !is_written(owner) && !self.is_in_scope(owner) && written_rivals() > 0 =>
            {
                "that depends on the traits in scope"
            }
            // rustc chooses once for all arguments, by the bounds alone.
            _ if passed.iter().any(|ty| ty.has(Parts::PARAMETER_LABEL)) && written_rivals() > 1 => {
                "that depends on the bounds of a generic parameter"
            }
            _ => return Ok(()),
        };
        Err(Cause::new(format!("only the compiler can tell which `{name}` is meant, for {doubt}")))
    }

    /// snafu's and anyhow's `context`, which leaves a success as it is. Its argument only makes the error.
    fn in_context(&mut self, receiver: Typed, name: &str) -> Option<Checked> {
        let (program, module) = (self.program, self.scope.site.module);
        let has_it = || {
            ["snafu", "anyhow"]
                .iter()
                .any(|krate| program.names.dependency(krate, module).is_some())
        };
        let wrapper = self
            .table
            .shallow(&receiver.ty)
            .adt()
            .filter(|_| matches!(name, "context" | "with_context") && has_it())?;
        let (_, function) = [("Result", "ok_in_context"), ("Option", "some_in_context")]
            .into_iter()
            .find(|(ty, _)| program.std(ty) == wrapper)?;
        let stated = self.table.shallow(&receiver.ty).args().to_vec();
        let function = self.instantiate(program.std(function), Vec::new(), stated);
        Some(function.map(|function| Typed {
            expr: Expr::Call(function.id, vec![receiver.expr]),
            ty: function.result,
        }))
    }

    fn not_known(&self, ty: &Ty, name: &str) -> Cause {
        Cause::new(format!("`{name}` is not known for `{}`", self.table.describe(ty)))
    }

    pub(super) fn method_call(
        &mut self,
        call: &syn::ExprMethodCall,
        expected: Option<&Ty>,
    ) -> Checked {
        let (receiver, name) =
            (self.expr(&call.receiver, None), crate::source::syntax::args::name_of(&call.method));
        let mut steps = vec![Step::first(self.needed(&receiver.ty)?)];
        // A step that is in doubt matters only if the method is not found before it.
        let end = loop {
            match self.step_further(&mut steps) {
                Ok(true) => {}
                end => break end,
            }
        };
        let mut near = Vec::new();
        for step in &steps {
            near.extend(self.near_candidates(&step.ty, &name)?);
        }
        let of_traits = std::cell::OnceCell::new();
        for (index, step) in steps.iter().enumerate() {
            let ty = self.needed(&step.ty)?;
            // Were `T` a reference, another method might fit its real type sooner than the bound's fits `T`.
            let is_bound = |candidate: &&Candidate| matches!(&candidate.source, Source::Bound(bound) if bound.args[0] == ty);
            let is_bounded = near.iter().any(|candidate| is_bound(&candidate));
            let nearest: Vec<&Candidate> =
                near.iter().filter(|candidate| !is_bounded || is_bound(candidate)).collect();
            for borrow in [None, Some(Mutability::Shared), Some(Mutability::Mutable)] {
                let given =
                    borrow.map_or_else(|| ty.clone(), |mutability| ty.reference(mutability));
                let mut found = self.pick(nearest.iter().copied(), Use::Receiver(&given), &name)?;
                if found.is_none() && !is_bounded {
                    let of_traits = of_traits
                        .get_or_init(|| self.trait_candidates(&name))
                        .as_ref()
                        .map_err(Cause::clone)?;
                    found = self.pick(of_traits, Use::Receiver(&given), &name)?;
                }
                if let Some(found) = found {
                    // The members of what a reference leads to are tried with the reference.
                    let tried = index + 1 + usize::from(matches!(ty.head(), Head::Ref(_)));
                    let passed =
                        Vec::from_iter(steps.iter().take(tried).map(|step| step.ty.clone()));
                    self.require_certain(&found, &passed, &near, &name)?;
                    let place = self.take_steps(receiver.expr, &steps[..=index]);
                    let receiver = match borrow {
                        Some(mutability) => self.borrow(place, mutability),
                        None => place,
                    };
                    return self.finish_method_call(found, receiver, call, expected);
                }
            }
        }
        let cause = end.err().unwrap_or_else(|| self.not_known(&receiver.ty, &name));
        self.in_context(receiver, &name).unwrap_or(Err(cause))
    }

    fn finish_method_call(
        &mut self,
        method: Found,
        receiver: Expr,
        call: &syn::ExprMethodCall,
        expected: Option<&Ty>,
    ) -> Checked {
        let turbofish =
            call.turbofish.as_ref().map(|stated| self.parser().angled_arguments(stated));
        let stated = self.program.type_arguments(&turbofish.unwrap_or_default(), &self.scope);
        let function = self.instantiate(method.def, method.inherited, stated)?;
        self.expect(&function.result, expected);
        let mut arguments = self.arguments(&call.args, &function.parameters[1..])?;
        arguments.insert(0, receiver);
        Ok(Typed {
            expr: self.at(call.method.span(), Expr::Call(function.id, arguments)),
            ty: function.result,
        })
    }
}
