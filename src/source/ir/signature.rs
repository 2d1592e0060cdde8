//! The members of impls and traits, and the types that functions and constants declare.

use std::rc::Rc;

use syn::parse::ParseStream;
use syn::{FnArg, ReceiverKind, Token};

use super::generics::Generics;
use super::types::anonymous_parameter;
use super::{Mutability, Program, Ty};
use crate::source::lookup::Cause;
use crate::source::names::{DefId, Item, Namespace};
use crate::source::syntax::skim::ItemKind;

/// Of a function, or of a constant, which is like one without parameters.
pub(super) struct Signature {
    pub generics: Generics,
    /// How many of the generic parameters are those of the impl or the trait.
    pub inherited: usize,
    pub parameters: Vec<Ty>,
    pub result: Ty,
    pub is_method: bool,
}

pub(super) enum Definition {
    Function { signature: Box<syn::Signature>, body: Option<syn::Block> },
    Constant { ty: Box<syn::Type>, value: Option<syn::Expr> },
}

/// One grammar for all places, since an item in a trait or in a stub may have no body.
fn definition(input: ParseStream<'_>, kind: ItemKind) -> syn::Result<Definition> {
    input.call(syn::Attribute::parse_outer)?;
    input.parse::<syn::Visibility>()?;
    if kind == ItemKind::Fn {
        let signature = input.parse()?;
        let body = match input.parse::<Option<Token![;]>>()? {
            Some(_) => None,
            None => Some(input.parse::<syn::ExprBlock>()?.block),
        };
        return Ok(Definition::Function { signature, body });
    }
    if input.parse::<Option<Token![static]>>()?.is_none() {
        input.parse::<Token![const]>()?;
    }
    let (_, _, _, ty): (Option<Token![mut]>, syn::Ident, Token![:], _) =
        (input.parse()?, input.parse()?, input.parse()?, input.parse()?);
    let value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
    input.parse::<Token![;]>()?;
    Ok(Definition::Constant { ty, value })
}

fn anonymous_types<'a>(ty: &'a syn::Type, found: &mut Vec<&'a syn::TypeImplTrait>) {
    let in_path = |path: &'a syn::Path, found: &mut Vec<_>| {
        let Some(syn::PathArguments::AngleBracketed(angled)) =
            path.segments.last().map(|last| &last.arguments)
        else {
            return;
        };
        for argument in &angled.args {
            if let syn::GenericArgument::Type(ty)
            | syn::GenericArgument::AssocType(syn::AssocType { ty, .. }) = argument
            {
                anonymous_types(ty, found);
            }
        }
    };
    match ty {
        syn::Type::ImplTrait(opaque) => {
            found.push(opaque);
            for bound in &opaque.bounds {
                if let syn::TypeParamBound::Trait(bound) = bound {
                    in_path(&bound.path, found);
                }
            }
        }
        syn::Type::Path(path) => in_path(&path.path, found),
        syn::Type::Reference(inner) => anonymous_types(&inner.elem, found),
        syn::Type::Slice(inner) => anonymous_types(&inner.elem, found),
        syn::Type::Paren(inner) => anonymous_types(&inner.elem, found),
        syn::Type::Tuple(tuple) => tuple.elems.iter().for_each(|ty| anonymous_types(ty, found)),
        _ => {}
    }
}

impl Program {
    /// What an impl or a trait has under a name.
    pub fn member(&self, owner: DefId, name: &str, namespace: Namespace) -> Option<Rc<Item>> {
        let owner = self.names.item(owner);
        let is_in_namespace =
            |member: &Item| (member.raw.kind == ItemKind::Alias) == (namespace == Namespace::Type);
        let members = self.names.members(&owner);
        members
            .iter()
            .find(|member| {
                member.name() == name && is_in_namespace(member) && self.names.is_enabled(member)
            })
            .cloned()
    }

    /// Why an impl may have members that `member` does not find.
    pub(super) fn unseen_members(&self, owner: DefId) -> Option<Cause> {
        let members = self.names.members(&self.names.item(owner));
        let call = members.iter().find(|member| {
            member.raw.kind == ItemKind::MacroCall && self.names.is_enabled(member)
        })?;
        Some(
            Cause::new(format!("the macro `{}!` makes members of this impl", call.macro_name()))
                .or_at(Some(&call.name_span())),
        )
    }

    pub(super) fn definition(&self, item: &Item) -> Result<Definition, Cause> {
        if !matches!(item.raw.kind, ItemKind::Fn | ItemKind::Const) {
            return Err(Cause::new(format!("`{}` is not a function or a constant", item.name())));
        }
        if item.attribute_text().contains('#') {
            self.refuse_attribute_macros(item)?;
        }
        Ok(self.names.parse_as(item, |input| definition(input, item.raw.kind))?)
    }

    pub(super) fn signature(&self, def: DefId) -> Result<Rc<Signature>, Cause> {
        self.names.assumptions.cached(&self.signatures, def, || {
            let item = self.names.item(def);
            self.nested(|| self.read_signature(&item, &self.definition(&item)?).map(Rc::new))
        })
    }

    fn owner_generics(&self, item: &Item) -> Result<Generics, Cause> {
        Ok(match item.owner.map(|owner| self.names.item(owner)) {
            None => Generics::none(item.site()),
            Some(owner) if owner.raw.kind == ItemKind::Impl => {
                self.impl_header(&owner)?.generics.clone()
            }
            Some(owner) => {
                let mut generics = Generics::clone(&*self.generics(&owner)?);
                // The trait's own bound implies the others.
                let itself =
                    generics.scope.parameter("Self").and_then(|this| this.bounds.first().cloned());
                generics.predicates =
                    itself.map(super::generics::Predicate::Implements).into_iter().collect();
                generics
            }
        })
    }

    pub(super) fn read_signature(
        &self,
        item: &Item,
        definition: &Definition,
    ) -> Result<Signature, Cause> {
        let mut generics = self.owner_generics(item)?;
        let inherited = generics.count;
        let written = match definition {
            Definition::Function { signature, .. } => signature,
            Definition::Constant { ty, .. } => {
                let result = self.resolve_type(ty, &generics.scope);
                return Ok(Signature {
                    generics,
                    inherited,
                    parameters: Vec::new(),
                    result,
                    is_method: false,
                });
            }
        };
        if written.asyncness.is_some() {
            return Err(Cause::new(format!("`{}` is `async`", item.name())));
        }
        self.declare(&mut generics, &written.generics);
        let mut anonymous = Vec::new();
        for input in &written.inputs {
            if let FnArg::Typed(input) = input {
                anonymous_types(&input.ty, &mut anonymous);
            }
        }
        let declared: Vec<Ty> =
            anonymous.iter().map(|opaque| generics.add(anonymous_parameter(opaque))).collect();
        self.add_written_bounds(&mut generics, &written.generics);
        for (opaque, ty) in anonymous.iter().zip(&declared) {
            self.add_bounds(&mut generics, ty, &opaque.bounds);
        }

        let scope = &generics.scope;
        let this = || {
            scope
                .parameter("Self")
                .map(|this| this.ty.clone())
                .ok_or_else(|| Cause::new("`self` stands outside an impl"))
        };
        let parameter = |input: &FnArg| match input {
            FnArg::Typed(input) => Ok(self.resolve_type(&input.ty, scope)),
            FnArg::Receiver(receiver) => match &receiver.kind {
                ReceiverKind::Reference(_, _, Some(_)) => {
                    Ok(this()?.reference(Mutability::Mutable))
                }
                ReceiverKind::Reference(..) => Ok(this()?.shared()),
                ReceiverKind::Typed(_, ty) => Ok(self.resolve_type(ty, scope)),
                _ => this(),
            },
        };
        let parameters = written.inputs.iter().map(parameter).collect::<Result<_, Cause>>()?;
        let result = self.resolve_result(&written.output, scope);
        Ok(Signature {
            generics,
            inherited,
            parameters,
            result,
            is_method: written.receiver().is_some(),
        })
    }
}
