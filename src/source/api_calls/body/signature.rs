//! The generic parameters of functions and impls, their bounds, and the call of a followed function.

use crdgen_base::diagnostic::Span;

use super::method::Call;
use super::{CallSite, Goal, Inference, Scope, Value};
use crate::source::api_calls::members::{Candidate, Impl};
use crate::source::api_calls::term::Term;
use crate::source::api_calls::ty::{Head, Ty};
use crate::source::names::{DefId, Item};
use crate::source::syntax::item::ImplHeader;
use crate::source::syntax::outline::Outline;
use crate::source::syntax::skim::ItemKind;
use crate::source::syntax::type_ref::{Argument, GenericsRef, ParameterRef, PathRef};

/// That of a function, with a new variable for each generic parameter.
pub(super) struct Signature {
    pub scope: Scope,
    /// Those of its impl, or `Self` and those of its trait. Then its own.
    pub types: Vec<Ty>,
    /// How many of those are not its own.
    pub inherited: usize,
    /// The generic arguments of the trait that it is of.
    pub trait_args: Vec<Ty>,
    pub parameters: Vec<Ty>,
    pub result: Ty,
}

impl Inference<'_> {
    pub(super) fn signature(&mut self, function: &Item, outline: &Outline) -> Signature {
        let owner = function.owner.map(|id| self.walk.names.item(id));
        let (mut scope, mut types) = match &owner {
            Some(owner) if owner.raw.kind == ItemKind::Trait => self.enter_trait(owner),
            Some(owner) if let Some(entered) = self.enter_impl(owner, None) => entered,
            _ => (Scope::at(function.site()), Vec::new()),
        };
        let inherited = types.len();
        let trait_args = match owner.as_ref().map(|owner| owner.impl_header()) {
            Some(Ok(header)) => {
                header.of_trait.iter().flat_map(|it| self.type_arguments(it, &scope)).collect()
            }
            _ => types.get(1..).unwrap_or_default().to_vec(),
        };

        // All are declared first, for a bound may name any of them.
        types.extend(self.declare(&outline.generics, &mut scope));
        let opaque = outline.opaque_types();
        for name in opaque.iter().filter_map(|it| it.parameter.as_deref()) {
            types.push(self.table.fresh());
            scope.parameters.extend(types.last().map(|ty| (name.into(), ty.clone())));
        }
        self.add_written_bounds(&outline.generics, &scope);
        for (written, ty) in opaque.iter().rev().zip(types.iter().rev()) {
            self.add_bounds(ty, &written.bounds, &scope);
        }

        let written = self.walk.parameters(function, outline);
        let parameters = written.map(|parameter| self.ty(&parameter.ty, &scope)).collect();
        Signature {
            parameters,
            result: self.ty(&outline.result, &scope),
            scope,
            types,
            inherited,
            trait_args,
        }
    }

    fn declare(&mut self, generics: &GenericsRef, scope: &mut Scope) -> Vec<Ty> {
        let declare = |parameter: &ParameterRef| {
            let ty = self.table.fresh();
            scope.parameters.push((parameter.name().into(), ty.clone()));
            ty
        };
        generics.parameters.iter().map(declare).collect()
    }

    fn enter_trait(&mut self, definition: &Item) -> (Scope, Vec<Ty>) {
        let mut types = vec![self.table.fresh()];
        let mut scope =
            Scope { site: definition.site(), parameters: vec![("Self".into(), types[0].clone())] };
        if let Ok(header) = definition.trait_header() {
            types.extend(self.declare(&header.generics, &mut scope));
        }
        (scope, types)
    }

    /// The scope inside an impl, and its generic parameters.
    fn enter_impl(&mut self, block: &Item, self_ty: Option<&Ty>) -> Option<(Scope, Vec<Ty>)> {
        let header = block.impl_header().ok()?;
        let (mut scope, types, written) = self.self_of_impl(block, header);
        self_ty.inspect(|given| self.table.unify(&written, given));
        scope.parameters.push(("Self".into(), written));
        self.deeper(|this| this.add_written_bounds(&header.generics, &scope));
        Some((scope, types))
    }

    /// To try an impl does not put its type in use.
    pub(super) fn self_of_impl(
        &mut self,
        block: &Item,
        header: &ImplHeader,
    ) -> (Scope, Vec<Ty>, Ty) {
        let (mut scope, in_use) = (Scope::at(block.site()), self.named_types.len());
        let types = self.declare(&header.generics, &mut scope);
        let self_ty = self.ty(&header.self_ty, &scope);
        self.named_types.truncate(in_use);
        (scope, types, self_ty)
    }

    pub fn head_of_impl(mut self, block: &Item, header: &ImplHeader) -> Option<Head> {
        let (.., self_ty) = self.self_of_impl(block, header);
        self.table.shallow(&self_ty).head().cloned()
    }

    /// Whether an impl may be one for this type, by its `Self` and by its bounds on that.
    pub(super) fn is_for(&mut self, block: &Impl, ty: &Ty) -> bool {
        let Ok(header) = block.item.impl_header() else { return false };
        if block.head.is_some() && ty.args().is_empty() {
            return block.head.as_ref() == ty.head();
        }
        let (scope, _, self_ty) = self.self_of_impl(&block.item, header);
        if block.head.is_some() {
            return self.table.may_fit(&self_ty, ty);
        }
        let is_self = |name: &str| scope.parameter(name) == Some(&self_ty);
        let bounds = header.generics.bounds_on(&is_self);
        let traits = Vec::from_iter(bounds.filter_map(|bound| self.followed_trait(bound, &scope)));
        let implements = |this: &mut Self, of_trait: DefId| {
            let blocks = this.walk.impls_of(of_trait);
            // A macro that is not known may write the impls.
            Some(blocks.is_empty() || blocks.iter().any(|block| this.is_for(block, ty)))
        };
        matches!(ty.head(), Some(Head::Dyn(_)))
            || traits
                .into_iter()
                .all(|it| self.descend(|this| implements(this, it)).unwrap_or(false))
    }

    pub(super) fn add_written_bounds(&mut self, generics: &GenericsRef, scope: &Scope) {
        for parameter in &generics.parameters {
            if let ParameterRef::Type { name, bounds, .. } = parameter
                && let Some(ty) = scope.parameter(name)
            {
                self.add_bounds(ty, bounds, scope);
            }
        }
        for clause in generics.clauses.iter().filter(|it| it.bounds.iter().any(has_arguments)) {
            let ty = self.ty(&clause.ty, scope);
            self.add_bounds(&ty, &clause.bounds, scope);
        }
    }

    /// Only a bound with arguments can fix a type.
    pub(super) fn add_bounds(&mut self, ty: &Ty, bounds: &[PathRef], scope: &Scope) {
        for bound in bounds.iter().filter(|bound| has_arguments(bound)) {
            if let [Argument::Signature(signature)] = &bound.arguments[..] {
                let function = self.function_type(signature, scope);
                self.table.unify(ty, &function);
                continue;
            }
            for (name, stated) in bound.bindings() {
                let stated = self.ty(stated, scope);
                let (left, right) = match (bound.last_name(), name) {
                    ("Future" | "IntoFuture", "Output") | ("TryFuture", "Ok") => {
                        (ty.clone(), stated)
                    }
                    ("Iterator" | "IntoIterator" | "Stream", "Item") | ("TryStream", "Ok") => {
                        (ty.clone(), Ty::many(stated))
                    }
                    _ => (self.project(ty.clone(), name), stated),
                };
                self.table.unify(&left, &right);
            }
            let args = self.type_arguments(bound, scope);
            if !args.is_empty()
                && let Some(of_trait) = self.followed_trait(bound, scope)
            {
                self.want(Goal::Implements { ty: ty.clone(), of_trait, args });
            }
        }
    }

    pub(super) fn fix_trait_arguments(&mut self, ty: &Ty, of_trait: DefId, args: &[Ty]) {
        let blocks = self.walk.impls_of(of_trait);
        let [only] = Vec::from_iter(blocks.iter().filter(|block| self.is_for(block, ty)))[..]
        else {
            return;
        };
        let stated = self.descend(|this| Some(this.trait_arguments(only, ty))).unwrap_or_default();
        for (stated, wanted) in stated.iter().zip(args) {
            self.table.unify(stated, wanted);
        }
    }

    fn trait_arguments(&mut self, block: &Impl, self_ty: &Ty) -> Vec<Ty> {
        let of_trait = block.item.impl_header().ok().and_then(|header| header.of_trait.as_ref());
        match of_trait.filter(|path| has_arguments(path)) {
            Some(path) if let Some((scope, _)) = self.enter_impl(&block.item, Some(self_ty)) => {
                self.type_arguments(path, &scope)
            }
            _ => Vec::new(),
        }
    }

    /// That of a member, for this `Self`.
    pub(super) fn signature_for(
        &mut self,
        candidate: &Candidate,
        self_ty: &Ty,
    ) -> Option<Signature> {
        let Candidate { block, member } = candidate;
        let outline = self.outline(member)?;
        let signature = self.signature(member, outline);
        self.table.unify(signature.scope.parameter("Self")?, self_ty);
        // The trait's own method learns of the impl only here.
        if member.owner != Some(block.item.id) {
            self.enter_impl(&block.item, Some(self_ty));
            let stated = self.trait_arguments(block, self_ty);
            for (parameter, stated) in signature.trait_args.iter().zip(&stated) {
                self.table.unify(parameter, stated);
            }
        }
        Some(signature)
    }

    /// The type arguments of a member for a type in use. `None` if its impl is for another.
    pub fn types_for(
        mut self,
        candidate: &Candidate,
        self_ty: &Ty,
        known: &[Ty],
    ) -> Option<Vec<Ty>> {
        let self_ty = self.table.opened(self_ty);
        self.is_for(&candidate.block, &self_ty).then_some(())?;
        let signature = self.signature_for(candidate, &self_ty)?;
        for (ty, known) in signature.types.iter().zip(known) {
            let known = self.table.opened(known);
            self.table.may_fit(ty, &known).then(|| self.table.unify(ty, &known))?;
        }
        self.solve();
        Some(signature.types.iter().map(|ty| self.table.closed(ty)).collect())
    }

    /// A function that does not parse may make any call.
    pub(super) fn outline<'i>(&mut self, function: &'i Item) -> Option<&'i Outline> {
        function.outline().map_err(|fault| self.body.faults.push(fault.clone())).ok()
    }

    /// Gives a signature the types that a call states, and its arguments.
    pub(super) fn apply(&mut self, signature: &Signature, call: &Call) {
        let of_trait =
            signature.trait_args.iter().zip(call.of_trait.iter().flat_map(|(_, args)| args));
        let own = signature.types[signature.inherited..].iter().zip(&call.types);
        let arguments = signature.parameters.iter().zip(call.arguments.iter().map(|it| &it.ty));
        for (parameter, given) in of_trait.chain(own).chain(arguments) {
            self.table.unify(parameter, given);
        }
    }

    /// Gives what the call gives.
    pub(super) fn add_site(
        &mut self,
        callee: DefId,
        signature: Signature,
        arguments: &[Value],
        span: &Span,
    ) -> Value {
        let term = self.body.terms.add(Term::Result(self.body.sites.len()));
        let arguments = arguments.iter().map(|argument| argument.term).collect();
        let Signature { types, result, .. } = signature;
        self.body.sites.push(CallSite {
            callee,
            types,
            arguments,
            span: span.clone(),
            open_in: None,
        });
        Value { ty: result, term }
    }
}

fn has_arguments(bound: &PathRef) -> bool {
    !bound.arguments.is_empty()
}
