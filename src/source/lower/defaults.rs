//! The defaults of a struct's fields, as schemars states them and as serde fills them in.

use std::cell::OnceCell;
use std::sync::Arc;

use serde_derive_internals::attr;
use serde_json::Value as Json;
use syn::parse_quote;

use crate::source::eval::{Interpreter, Slot};
use crate::source::ir::{Decl, Program, Scope, Ty};
use crate::source::lookup::{Assumed, Cause, Lookup};

pub(super) struct Defaults<'a> {
    pub program: &'a Program,
    pub owner: Ty,
    pub decl: &'a Decl,
    pub scope: &'a Scope,
    /// What `serde(default)` on the struct gives, once a field needs it.
    pub whole: OnceCell<Assumed<Result<Slot, Cause>>>,
}

/// One field, as serde or as schemars sees it.
pub(super) struct FieldView<'a> {
    pub index: usize,
    pub written: &'a syn::Field,
    pub attributes: &'a attr::Field,
    pub container: &'a attr::Default,
}

impl Defaults<'_> {
    /// `Type::default()`, as schemars writes it, which finds an inherent function before the trait's.
    fn run_default(
        &self,
        machine: &Interpreter<'_>,
        default: &attr::Default,
        written: &syn::Type,
        ty: &Ty,
    ) -> Result<Slot, Cause> {
        let may_have_inherent = ty.adt().is_some_and(|def| {
            self.program.names.built_in_of(def).is_none()
                && self.program.may_have_inherent(def, "default")
        });
        if !matches!(default, attr::Default::Path(_)) && !may_have_inherent {
            return machine.default_of(ty).map(Slot::new);
        }
        let body = self.program.check_default(
            default,
            &parse_quote!(<#written>::default),
            ty,
            self.scope,
        )?;
        machine.run(&Arc::new(body), Vec::new()).map(Slot::new)
    }

    fn value(
        &self,
        machine: &Interpreter<'_>,
        field: &FieldView<'_>,
        ty: &Ty,
    ) -> Result<Slot, Cause> {
        if !field.attributes.default().is_none() {
            return self.run_default(machine, field.attributes.default(), &field.written.ty, ty);
        }
        let assumptions = &self.program.names.assumptions;
        let whole = self.whole.get_or_init(|| {
            assumptions.collect(|| {
                self.run_default(machine, field.container, &parse_quote!(Self), &self.owner)
            })
        });
        assumptions.accept(whole.clone())?.field(field.index)
    }

    /// `None` if serde would skip it, if it is null, or if schemars cannot serialize it.
    pub fn stated(&self, field: &FieldView<'_>) -> Result<Option<Json>, Cause> {
        let (program, machine) = (self.program, Interpreter::new(self.program));
        let (ty, writer) = (
            program.settled_type(&field.written.ty, self.scope),
            field.attributes.serialize_with(),
        );
        if writer.is_none() && !self.is_serializable(field, &ty)? {
            return Ok(None);
        }
        let value = self.value(&machine, field, &ty)?;
        if let Some(test) = field.attributes.skip_serializing_if()
            && machine
                .is_skipped_by(&Arc::new(program.check_skip_if(test, &ty, self.scope)?), &value)?
        {
            return Ok(None);
        }
        let json = match writer {
            Some(writer) => machine
                .to_json_with(&Arc::new(program.check_writer(writer, &ty, self.scope)?), &value)?,
            None => machine.to_json(&value, &ty)?,
        };
        Ok(Some(json).filter(|json| !json.is_null()))
    }

    fn is_serializable(&self, field: &FieldView<'_>, ty: &Ty) -> Result<bool, Cause> {
        // A stub that lacks an impl proves nothing.
        let is_users = ty.adt().is_some_and(|def| self.program.names.built_in_of(def).is_none());
        if is_users
            && matches!(
                self.program.implementation(&self.program.serialize_goal(ty)),
                Lookup::Absent
            )
        {
            return Ok(false);
        }
        self.owner.adt().map_or(Ok(true), |owner| {
            self.program.is_promised_serializable(owner, self.decl, &field.written.ty)
        })
    }

    /// What serde fills in, even if it would then skip it, as far as that is known.
    pub fn filled_in(&self, field: &FieldView<'_>) -> Option<Json> {
        let (machine, ty) = (
            Interpreter::new(self.program),
            self.program.settled_type(&field.written.ty, self.scope),
        );
        let json = self.value(&machine, field, &ty).and_then(|value| machine.to_json(&value, &ty));
        json.ok().filter(|json| !json.is_null() && field.attributes.serialize_with().is_none())
    }
}
