//! Finds what a method call or a call through a type means.

use crdgen_base::diagnostic::Span;

use super::signature::Signature;
use super::{Goal, Inference, Usage, Value, containers};
use crate::source::api_calls::members::{Candidate, OfTrait};
use crate::source::api_calls::term::TermId;
use crate::source::api_calls::ty::{Head, Ty};
use crate::source::names::DefId;
use crate::source::syntax::outline::{Outline, Timing};
use crate::source::syntax::skim::ItemKind;

#[derive(Clone)]
pub(super) struct Call {
    /// The receiver's type, or the one that the path names.
    pub self_ty: Ty,
    pub name: Box<str>,
    pub style: Style,
    /// The trait that the path names, with its generic arguments.
    pub of_trait: Option<(DefId, Vec<Ty>)>,
    /// Those of a turbofish.
    pub types: Vec<Ty>,
    /// With the receiver.
    pub arguments: Vec<Value>,
    pub usage: Usage,
    pub span: Span,
    pub result: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// `receiver.name(..)`.
    Method,
    /// `Type::name(..)`.
    Path,
    /// `Type::name`, with no arguments in sight.
    Named,
}

/// Whether a call's own `Self` is that of the impls that it may mean.
#[derive(Clone, Copy, PartialEq)]
enum SelfType {
    Known,
    Unknown,
}

impl Inference<'_> {
    pub(super) fn start_call(&mut self, call: Call) -> Value {
        let result = call.result.clone();
        // The trait's signature may fix `Self`.
        self.apply_declaration(&call);
        self.want(Goal::Call(Box::new(call)));
        result
    }

    pub(super) fn settle(&mut self, call: &Call, value: &Value) {
        self.table.unify(&call.result.ty, &value.ty);
        self.body.terms.set(call.result.term, value.term);
    }

    /// `None` if the trait that the call names has no such member.
    fn apply_declaration(&mut self, call: &Call) -> Option<()> {
        let (of_trait, _) = call.of_trait.as_ref()?;
        let members = self.walk.names.all_members(&self.walk.names.item(*of_trait));
        let member =
            members.iter().find(|it| it.name() == &*call.name && Outline::exists_for(it))?;
        let outline = self.outline(member)?;
        let signature = self.signature(member, outline);
        self.table.unify(signature.types.first()?, &call.self_ty);
        self.apply(&signature, call);
        let result = match call.style == Style::Named && member.raw.kind == ItemKind::Fn {
            true => Ty::function(signature.parameters, signature.result),
            false => signature.result,
        };
        self.table.unify(&call.result.ty, &result);
        Some(())
    }

    /// `self_ty` is the call's, as far as it is known. Gives whether the call is done with.
    pub(super) fn try_call(&mut self, call: &Call, self_ty: &Ty) -> bool {
        if let Some(value) = self.kube_call(call, self_ty) {
            self.settle(call, &value);
            self.reach_hidden_by_inherent(call, self_ty);
            return true;
        }
        let mut exact = self.fitting(call, self_ty, self_ty.head());
        // What seems to take a value apart may be one more adapter of futures.
        if exact.is_empty() && call.usage == Usage::Consumed && !containers::is_common(&call.name) {
            let passed = Call { usage: Usage::Passed, ..call.clone() };
            exact = self.fitting(&passed, self_ty, self_ty.head());
        }
        match &exact[..] {
            [] => self.call_past_own_impls(call, self_ty),
            [only] => {
                self.call_only(only, call);
                if only.block.of_trait == OfTrait::None {
                    self.reach_hidden_by_inherent(call, self_ty);
                }
            }
            // The arguments may yet tell them apart.
            _ => return false,
        }
        true
    }

    /// A trait's method comes first if a bound names it, or if its impl is for an `Arc` of the type.
    fn reach_hidden_by_inherent(&mut self, call: &Call, self_ty: &Ty) {
        let Some(candidates) = self.walk.candidates(&call.name) else { return };
        let mut hidden = candidates.of(self_ty.head()).to_vec();
        hidden.retain(|it| {
            matches!(it.block.of_trait, OfTrait::Followed(_))
                && (self.is_generic || it.is_for_holder_of_item())
                && self.may_be_meant(it, call)
                && self.is_for(&it.block, self_ty)
        });
        self.reach_each(&hidden, call, SelfType::Known);
    }

    fn call_only(&mut self, candidate: &Candidate, call: &Call) {
        if let Some(signature) = self.signature_for(candidate, &call.self_ty) {
            let value = self.invoke(&candidate.member, signature, call);
            self.settle(call, &value);
        }
        // An impl for `Option<T>` is one for `T` here, so it may be the one that is meant.
        if let OfTrait::Followed(_) = candidate.block.of_trait {
            let is_for_holder = |it: &Candidate| {
                it.block.of_trait == candidate.block.of_trait && it.is_for_holder()
            };
            let self_ty = self.table.shallow(&call.self_ty);
            let mut others = self.fitting(call, &self_ty, None);
            others.retain(|it| is_for_holder(it) && it.block.item.id != candidate.block.item.id);
            self.reach_each(&others, call, SelfType::Known);
        }
    }

    /// The call of a method that no impl for this very type has.
    fn call_past_own_impls(&mut self, call: &Call, self_ty: &Ty) {
        if let Some(&Head::Dyn(of_trait)) = self_ty.head() {
            let declared =
                Call { of_trait: Some((of_trait, self_ty.args().to_vec())), ..call.clone() };
            // Else it may be a method of a trait that this one requires.
            let call = if self.apply_declaration(&declared).is_some() { &declared } else { call };
            let mut all = self.namesakes(call);
            all.retain(|it| it.block.of_trait != OfTrait::None && self.has_trait_args(it, call));
            if !all.is_empty() {
                return self.call_one_of(&all, call, SelfType::Unknown);
            }
        }
        let is_collection = matches!(self_ty.head(), Some(Head::Many | Head::Map | Head::Plain));
        let common = |this: &mut Self| {
            this.common_call(call, self_ty).map(|value| this.settle(call, &value))
        };
        if is_collection && call.usage != Usage::Awaited && common(self).is_some() {
            return;
        }
        match &self.fitting(call, self_ty, None)[..] {
            [] => {}
            [only] => return self.call_only(only, call),
            all => return self.call_one_of(all, call, SelfType::Known),
        }

        // Only a method that the target has counts, or `clone` would give the target.
        let target = if call.style == Style::Method { self.deref_target(self_ty) } else { None };
        let is_common = containers::is_common(&call.name);
        if let Some(target) = target.filter(|target| !is_common || self.has_method(target, call)) {
            let mut arguments = call.arguments.clone();
            arguments[0].ty = target.clone();
            // `Deref` may give any part of the value.
            arguments[0].term = TermId::ANY;
            let inner = Goal::Call(Box::new(Call { self_ty: target, arguments, ..call.clone() }));
            if self.deeper(|this| this.want(inner)) {
                return;
            }
        }
        let is_understood = common(self).is_some();
        match self_ty.head() {
            Some(Head::Foreign(owner)) if !is_understood => self.call_foreign_method(owner, call),
            Some(Head::Foreign(owner)) if call.style == Style::Path => {
                self.enter_foreign_crate(owner, call);
            }
            // Macros such as `enum_dispatch` pass an enum's calls on to its variants.
            Some(Head::Item(id))
                if is_understood && self.walk.names.item(*id).raw.kind != ItemKind::Enum => {}
            Some(Head::Item(_)) if call.style == Style::Method => self.call_on_unknown(call),
            // No such value has a method to await, so its type is a wrong guess.
            Some(Head::Tuple | Head::Function | Head::Map | Head::Plain)
                if !is_understood
                    && call.usage == Usage::Awaited
                    && call.style == Style::Method =>
            {
                self.call_on_unknown(call);
            }
            // The real type of a part of an object is not known, and an impl may be for that.
            Some(Head::Plain | Head::Many) if !is_understood => {
                let mut all = self.namesakes(call);
                all.retain(|it| !matches!(it.block.head, Some(Head::Item(_))));
                self.reach_each(&all, call, SelfType::Unknown);
            }
            _ => {}
        }
    }

    fn has_method(&mut self, ty: &Ty, call: &Call) -> bool {
        let ty = self.table.shallow(ty);
        let is_kubes =
            ty.head().is_some_and(|head| head.in_kube().is_some()) && super::kube::is_request(call);
        is_kubes
            || matches!(ty.head(), Some(Head::Many | Head::Map | Head::Dyn(_)))
                && &*call.name != "clone"
            || (ty.head().is_some()
                && !self.fitting(call, &ty, ty.head()).is_empty()
                && &*call.name != "clone")
    }

    pub(super) fn give_up_call(&mut self, call: &Call) {
        let self_ty = self.table.shallow(&call.self_ty);
        if self_ty.head().is_some() {
            let all = self.fitting(call, &self_ty, self_ty.head());
            return self.call_one_of(&all, call, SelfType::Known);
        }
        if let Some(value) = self.common_call(call, &self_ty) {
            self.settle(call, &value);
        }
        // Another crate may give back a type of the project's, whose methods may give a client.
        let results = self.reach_namesakes(call);
        if self.is_unrelated(&self_ty) && !results.iter().any(|it| self.has_client(it)) {
            self.note_unrelated(call);
        }
        self.suspect_request(call);
    }

    fn call_on_unknown(&mut self, call: &Call) {
        self.reach_namesakes(call);
        self.suspect_request(call);
    }

    fn reach_namesakes(&mut self, call: &Call) -> Vec<Value> {
        let mut all = self.namesakes(call);
        // A map's `get` is too common to be taken for a function that is not awaited.
        if call.usage != Usage::Awaited && containers::is_common(&call.name) {
            all.retain(|it| {
                it.member.outline().is_ok_and(|outline| outline.timing != Timing::Async)
            });
        }
        self.reach_each(&all, call, SelfType::Unknown)
    }

    /// The members of the impls with this head that a call may mean. Inherent ones come alone.
    fn fitting(&mut self, call: &Call, self_ty: &Ty, head: Option<&Head>) -> Vec<Candidate> {
        let Some(candidates) = self.walk.candidates(&call.name) else { return Vec::new() };
        let mut found = Vec::new();
        for candidate in candidates.of(head) {
            if self.may_be_meant(candidate, call) && self.is_for(&candidate.block, self_ty) {
                found.push(candidate.clone());
            }
        }
        if found.iter().any(|it| it.block.of_trait == OfTrait::None) {
            found.retain(|it| it.block.of_trait == OfTrait::None);
        }
        if found.len() > 1 {
            let taking =
                Vec::from_iter(found.iter().filter(|it| self.takes_arguments(it, call)).cloned());
            if !taking.is_empty() {
                return taking;
            }
        }
        found
    }

    /// The signature of a member that may not be the one, so that it leaves no trace.
    fn trial_signature(&mut self, candidate: &Candidate, self_ty: &Ty) -> Option<Signature> {
        let (goals, in_use) = (self.goals.len(), self.named_types.len());
        let self_ty = self.copy_of(self_ty);
        let signature = self.signature_for(candidate, &self_ty);
        self.goals.truncate(goals);
        self.named_types.truncate(in_use);
        signature
    }

    fn has_trait_args(&mut self, candidate: &Candidate, call: &Call) -> bool {
        let Some((_, args)) = call.of_trait.as_ref().filter(|(_, args)| !args.is_empty()) else {
            return true;
        };
        let signature = self.trial_signature(candidate, &Ty::Unknown);
        signature
            .is_some_and(|it| it.trait_args.iter().zip(args).all(|(a, b)| self.table.may_fit(a, b)))
    }

    fn takes_arguments(&mut self, candidate: &Candidate, call: &Call) -> bool {
        let Some(signature) = self.trial_signature(candidate, &call.self_ty) else { return false };
        let fits = |(wanted, given): (&Ty, &Value)| {
            let is_coerced = matches!(self.table.shallow(wanted).head(), Some(Head::Dyn(_)));
            is_coerced || self.table.may_fit(wanted, &given.ty)
        };
        signature.parameters.iter().zip(&call.arguments).all(fits)
            && self.has_trait_args(candidate, call)
    }

    /// All that a call may mean if its `Self` is not known. Methods of other crates' traits are
    /// left out, since each counts wherever its type is used.
    fn namesakes(&self, call: &Call) -> Vec<Candidate> {
        let Some(candidates) = self.walk.candidates(&call.name) else { return Vec::new() };
        let is_kept =
            |it: &&Candidate| it.block.of_trait != OfTrait::Foreign && self.may_be_meant(it, call);
        candidates.all.iter().filter(is_kept).cloned().collect()
    }

    /// The call means one of these.
    fn call_one_of(&mut self, all: &[Candidate], call: &Call, self_type: SelfType) {
        let results = self.reach_each(all, call, self_type);
        let types = Vec::from_iter(results.iter().map(|result| self.table.closed(&result.ty)));
        let ty = match types.split_first() {
            Some((first, rest)) if rest.iter().all(|other| other == first) => {
                self.table.opened(first)
            }
            _ => self.table.fresh(),
        };
        let term = self.body.terms.one_of(results.iter().map(|result| result.term).collect());
        self.settle(call, &Value { ty, term });
    }

    /// Each may be the wrong one, so the caller's types learn nothing from it.
    fn reach_each(&mut self, all: &[Candidate], call: &Call, self_type: SelfType) -> Vec<Value> {
        let (mut results, knows_self) = (Vec::new(), self_type == SelfType::Known);
        for candidate in all {
            let mut copy = call.clone();
            let of_trait = copy.of_trait.iter_mut().flat_map(|(_, args)| args);
            for ty in copy
                .arguments
                .iter_mut()
                .map(|it| &mut it.ty)
                .chain(&mut copy.types)
                .chain(of_trait)
            {
                *ty = self.copy_of(ty);
            }
            copy.self_ty =
                if knows_self { self.copy_of(&call.self_ty) } else { self.table.fresh() };
            if !knows_self && call.style == Style::Method {
                copy.arguments[0].ty = copy.self_ty.clone();
            }
            let Some(signature) = self.signature_for(candidate, &copy.self_ty) else { continue };
            let site = self.body.sites.len();
            results.push(self.invoke(&candidate.member, signature, &copy));
            if !knows_self && candidate.block.is_generic() {
                self.body.sites[site].open_in = Some(candidate.clone());
            }
        }
        results
    }

    /// With variables of its own.
    fn copy_of(&mut self, ty: &Ty) -> Ty {
        self.table.opened(&self.table.closed(ty))
    }

    /// By its trait, the number of its parameters, and whether it gives a future.
    pub(super) fn may_be_meant(&self, candidate: &Candidate, call: &Call) -> bool {
        let Candidate { block, member } = candidate;
        let is_of_trait =
            call.of_trait.as_ref().is_none_or(|(it, _)| block.of_trait == OfTrait::Followed(*it));
        if !is_of_trait || !Outline::exists_for(member) {
            return false;
        }
        // One that does not parse is reported where it is taken.
        let Ok(outline) = member.outline() else { return true };
        let is_untimely = matches!(
            (outline.timing, call.usage),
            (Timing::Async, Usage::Consumed) | (Timing::Immediate, Usage::Awaited)
        );
        let has_arity = self.walk.parameters(member, outline).count() == call.arguments.len();
        match call.style {
            Style::Method => outline.is_method && has_arity && !is_untimely,
            Style::Path => has_arity || member.raw.kind == ItemKind::Const,
            Style::Named => true,
        }
    }
}
