//! The members of impls and traits, and the types that functions and constants declare.

use std::rc::Rc;

use super::generics::Generics;
use super::{Program, Ty};
use crate::source::lookup::Cause;
use crate::source::names::{DefId, Item, Namespace};
use crate::source::syntax::attrs::Attr;
use crate::source::syntax::definition::{Definition, input_type};
use crate::source::syntax::skim::ItemKind;
use crate::source::syntax::type_ref::{GenericsRef, TypeRef};

/// Of a function, or of a constant, which is like one without parameters.
pub(in crate::source) struct Signature {
    pub generics: Generics,
    /// How many of the generic parameters are those of the impl or the trait.
    pub inherited: usize,
    pub parameters: Vec<Ty>,
    pub result: Ty,
    pub is_method: bool,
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
    pub fn unseen_members(&self, owner: DefId) -> Option<Cause> {
        let members = self.names.members(&self.names.item(owner));
        let call = members.iter().find(|member| {
            member.raw.kind == ItemKind::MacroCall && self.names.is_enabled(member)
        })?;
        Some(
            Cause::new(format!("the macro `{}!` makes members of this impl", call.macro_name()))
                .or_at(Some(&call.name_span())),
        )
    }

    pub fn definition(&self, item: &Item) -> Result<Definition, Cause> {
        if !matches!(item.raw.kind, ItemKind::Fn | ItemKind::Const) {
            return Err(Cause::new(format!("`{}` is not a function or a constant", item.name())));
        }
        if let Some(attr) = self.unknown_macro_over(item) {
            let reason =
                format!("the attribute macro `{}` may change `{}`", attr.last_name(), item.name());
            return Err(Cause::new(reason).or_at(Some(&item.name_span())));
        }
        Ok(self
            .names
            .parser
            .parse(&item.span(), |input| Definition::parse(input, item.raw.kind))?)
    }

    /// On an item, on its impl or trait, or on a module around it.
    fn unknown_macro_over(&self, item: &Item) -> Option<Attr> {
        let names = &self.names;
        let on = |item: &Item| {
            names.unknown_attribute_macro(&names.attrs_of(item), item.module).cloned()
        };
        on(item)
            .or_else(|| on(&names.item(item.owner?)))
            .or_else(|| names.unknown_macro_around(item.module))
    }

    pub fn signature(&self, def: DefId) -> Result<Rc<Signature>, Cause> {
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

    pub fn read_signature(&self, item: &Item, definition: &Definition) -> Result<Signature, Cause> {
        let parser = &self.names.parser;
        let mut generics = self.owner_generics(item)?;
        let inherited = generics.count;
        let written = match definition {
            Definition::Function { signature, .. } => signature,
            Definition::Constant { ty, .. } => {
                let result = self.resolve_type(&parser.type_ref(ty), &generics.scope);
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
        let inputs = Vec::from_iter(written.inputs.iter().map(|input| input_type(input, parser)));
        self.add_function_generics(&mut generics, &parser.generics(&written.generics), &inputs);

        let scope = &generics.scope;
        let parameters = inputs.iter().map(|ty| self.resolve_type(ty, scope)).collect();
        let result = self.resolve_type(&parser.result_type(&written.output), scope);
        Ok(Signature {
            generics,
            inherited,
            parameters,
            result,
            is_method: written.receiver().is_some(),
        })
    }

    /// Each `impl Trait` among a function's parameters is one more generic parameter.
    fn add_function_generics(
        &self,
        generics: &mut Generics,
        written: &GenericsRef,
        inputs: &[TypeRef],
    ) {
        let mut anonymous = Vec::new();
        for input in inputs {
            input.collect_opaque(&mut anonymous);
        }
        // All are declared first, for a bound may name any of them.
        self.declare(generics, written);
        let names = anonymous.iter().filter_map(|opaque| opaque.parameter.clone());
        let declared = Vec::from_iter(names.map(|name| generics.add(name)));

        self.add_written_bounds(generics, written);
        for (opaque, ty) in anonymous.iter().zip(&declared) {
            self.add_bounds(generics, ty, &opaque.bounds);
        }
    }
}
