//! The code that a call runs, once all its types are known.

use std::sync::Arc;

use crdgen_base::diagnostic::Span;

use super::body::{Body, Callee};
use super::infer::Table;
use super::solve::Choice;
use super::{Program, TraitRef, Ty};
use crate::source::lookup::{Cause, Lookup, found};
use crate::source::names::{DefId, Item, Namespace};
use crate::source::syntax::proven;
use crate::source::syntax::skim::ItemKind;

#[derive(Clone)]
pub(in crate::source) enum Instance {
    Body(Arc<Body>),
    /// A function that a stub declares without a body. The evaluator knows it by its name.
    Native {
        name: Arc<str>,
        parameters: Arc<[Ty]>,
        result: Ty,
    },
}

pub(in crate::source) enum Implementation {
    /// By a derive, or by being a primitive.
    Structural,
    Written {
        item: DefId,
        args: Vec<Ty>,
        span: Span,
    },
}

impl Program {
    pub fn implementation(&self, goal: &TraitRef) -> Lookup<Implementation> {
        let mut table = Table::new(self);
        let header = match table.choose(goal) {
            Choice::Structural => return Lookup::Found(Implementation::Structural),
            Choice::Impl(header) => header,
            Choice::Absent => return Lookup::Absent,
            Choice::Unknown(cause) => return Lookup::Unknown(cause),
            Choice::Undecided => return Lookup::Unknown(table.no_impl(goal)),
        };
        let args = found!(Lookup::certain(table.confirm(&header, goal)));
        // The bounds are solved only for the arguments that they fix.
        table.solve().ok();
        let args = args.iter().map(|ty| table.resolve(ty)).collect();
        Lookup::Found(Implementation::Written {
            item: header.item,
            args,
            span: self.names.item(header.item).name_span(),
        })
    }

    pub fn required_implementation(&self, goal: &TraitRef) -> Result<Implementation, Cause> {
        self.implementation(goal).required(|| Table::new(self).no_impl(goal).reason)
    }

    /// A method of a stub's trait. `args` are the trait's generic arguments and then the method's.
    pub fn method(&self, of_trait: DefId, name: &str, args: Vec<Ty>) -> Callee {
        let member = self.member(of_trait, name, Namespace::Value);
        Callee { def: member.unwrap_or_else(|| panic!("a stub's trait has no `{name}`")).id, args }
    }

    pub fn instance(&self, callee: &Callee) -> Result<Instance, Cause> {
        if let Some(known) =
            self.instances.borrow().get(callee).filter(|known| known.warnings.is_empty())
        {
            return known.value.clone();
        }
        self.names
            .assumptions
            .cached(&self.instances, callee.clone(), || self.nested(|| self.find_instance(callee)))
    }

    fn find_instance(&self, callee: &Callee) -> Result<Instance, Cause> {
        let item = self.names.item(callee.def);
        let owner = item
            .owner
            .map(|owner| self.names.item(owner))
            .filter(|owner| owner.raw.kind == ItemKind::Trait);
        // Schemas are asked of the schema builder, which applies markers and fixes Kubernetes' types.
        let is_schema = item.name() == "json_schema" && self.names.built_in_of(item.id).is_some();
        let Some(owner) = owner.filter(|_| !is_schema) else {
            return self.instantiate_function(&item, &callee.args);
        };

        let (of_trait, of_method) = callee.args.split_at(self.signature(item.id)?.inherited);
        let goal = TraitRef { def: owner.id, args: of_trait.to_vec() };
        if let Implementation::Written { item: block, args, .. } =
            self.required_implementation(&goal)?
        {
            // std's adapters make promises about iterators that go on after their end, and the stubs' do not.
            if owner.id == self.std("Iterator") && self.names.built_in_of(block).is_none() {
                proven::require("an iterator of one's own")?;
            }
            if let Some(member) = self.member(block, item.name(), Namespace::Value) {
                return self.instantiate_function(&member, &[&args[..], of_method].concat());
            }
            self.unseen_members(block).map_or(Ok(()), Err)?;
        }
        self.instantiate_function(&item, &callee.args)
    }

    /// A member of an impl, past the dispatch on its trait. It is not kept, for it runs once.
    pub fn written_method(&self, block: DefId, name: &str, args: &[Ty]) -> Result<Instance, Cause> {
        let absence = || {
            self.unseen_members(block)
                .unwrap_or_else(|| Cause::new(format!("the impl has no `{name}`")))
        };
        self.instantiate_function(
            &*self.member(block, name, Namespace::Value).ok_or_else(absence)?,
            args,
        )
    }

    fn instantiate_function(&self, item: &Item, args: &[Ty]) -> Result<Instance, Cause> {
        #[cfg(test)]
        super::stub_coverage::record(self, item);
        let definition = self.definition(item)?;
        let signature = self.read_signature(item, &definition)?;
        if signature.generics.count != args.len() {
            return Err(Cause::new(format!(
                "`{}` does not have the generic parameters that its trait has",
                item.name()
            ))
            .or_at(Some(&item.name_span())));
        }
        if let Some(body) = self.check_definition(item, &definition, &signature, args)? {
            return Ok(Instance::Body(Arc::new(body)));
        }
        if self.names.built_in_of(item.id).is_none() {
            return Err(Cause::new(format!("`{}` has no body", item.name())));
        }
        let parameters =
            signature.parameters.iter().map(|ty| self.settle(&ty.substitute(args))).collect();
        Ok(Instance::Native {
            name: item.name().into(),
            parameters,
            result: self.settle(&signature.result.substitute(args)),
        })
    }
}
