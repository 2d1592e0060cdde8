//! The defaults of a struct's fields, as schemars states them and as serde fills them in.

use std::cell::OnceCell;
use std::sync::Arc;

use serde_json::Value as Json;

use crate::source::eval::{Interpreter, Slot};
use crate::source::lookup::{Assumed, Cause, Lookup};
use crate::source::syntax::attrs::entries_of;
use crate::source::syntax::parser::Snippet;
use crate::source::syntax::serde_options::{DefaultSource, MemberOptions};
use crate::source::syntax::type_item::FieldItem;
use crate::source::types::body::Body;
use crate::source::types::ty::Parts;
use crate::source::types::{Program, Scope, Ty};

pub(super) struct Defaults<'a> {
    pub program: &'a Program,
    pub owner: Ty,
    pub scope: &'a Scope,
    /// The `serde(default)` on the struct.
    pub of_container: Option<&'a DefaultSource>,
    /// What that gives, once a field needs it.
    pub whole: OnceCell<Assumed<Result<Slot, Cause>>>,
}

/// Each method takes a field, and its options as serde or as schemars reads them.
impl Defaults<'_> {
    /// `None` if serde would skip it, if it is null, or if schemars cannot serialize it.
    pub fn stated(
        &self,
        field: &FieldItem,
        options: &MemberOptions,
    ) -> Result<Option<Json>, Cause> {
        let (program, machine) = (self.program, Interpreter::new(self.program));
        let mut ty = program.settled_type(&field.ty, self.scope);
        let value = if let Some(body) = self.of_another_type(field, options, &ty) {
            ty = body.result.clone();
            Slot::new(machine.run(&Arc::new(body), Vec::new())?)
        } else if options.writer.is_some() || self.is_serializable(field, &ty)? {
            self.value(&machine, field, options, &ty)?
        } else {
            return Ok(None);
        };
        if let Some(test) = &options.skip_if {
            let test = Arc::new(program.check_skip_if(test, &ty, self.scope)?);
            if machine.is_skipped_by(&test, &value)? {
                return Ok(None);
            }
        }
        let json = match &options.writer {
            Some(writer) => machine
                .to_json_with(&Arc::new(program.check_writer(writer, &ty, self.scope)?), &value)?,
            None => machine.to_json(&value, &ty)?,
        };
        Ok(Some(json).filter(|json| !json.is_null()))
    }

    /// A function that only schemars calls may give any type that can be serialized.
    fn of_another_type(&self, field: &FieldItem, options: &MemberOptions, ty: &Ty) -> Option<Body> {
        let Some(DefaultSource::Function(function)) = &options.default else { return None };
        entries_of(&field.attrs, "schemars").find(|entry| entry.is("default"))?;
        let body = self.program.check_default(function, None, self.scope).ok()?;
        (body.result != *ty && !body.result.has(Parts::UNKNOWN)).then_some(body)
    }

    /// What serde fills in, even if it would then skip it, as far as that is known.
    pub fn filled_in(&self, field: &FieldItem, options: &MemberOptions) -> Option<Json> {
        let machine = Interpreter::new(self.program);
        let ty = self.program.settled_type(&field.ty, self.scope);
        let value = self.value(&machine, field, options, &ty).ok()?;
        machine.to_json(&value, &ty).ok().filter(|json| !json.is_null() && options.writer.is_none())
    }

    fn value(
        &self,
        machine: &Interpreter<'_>,
        field: &FieldItem,
        options: &MemberOptions,
        ty: &Ty,
    ) -> Result<Slot, Cause> {
        if let Some(own) = &options.default {
            return self.run_default(machine, own, ty);
        }
        let of_container = self.of_container.unwrap_or(&DefaultSource::Trait);
        let assumptions = &self.program.names.assumptions;
        let whole = self.whole.get_or_init(|| {
            assumptions.collect(|| self.run_default(machine, of_container, &self.owner))
        });
        assumptions.accept(whole.clone())?.field(field.index)
    }

    fn run_default(
        &self,
        machine: &Interpreter<'_>,
        source: &DefaultSource,
        ty: &Ty,
    ) -> Result<Slot, Cause> {
        let body = match source {
            DefaultSource::Function(function) => {
                self.program.check_default(function, Some(ty), self.scope)?
            }
            // schemars writes `<Type>::default()`, which finds an inherent function before the trait's.
            DefaultSource::Trait if self.may_have_inherent_default(ty) => {
                let mut scope = self.scope.clone();
                scope.add("Type".into(), ty.clone());
                self.program.check_default(&Snippet::made("<Type>::default"), Some(ty), &scope)?
            }
            DefaultSource::Trait => return machine.default_of(ty).map(Slot::new),
        };
        machine.run(&Arc::new(body), Vec::new()).map(Slot::new)
    }

    fn may_have_inherent_default(&self, ty: &Ty) -> bool {
        ty.adt().is_some_and(|def| {
            self.program.names.built_in_of(def).is_none()
                && self.program.may_have_inherent(def, "default")
        })
    }

    fn is_serializable(&self, field: &FieldItem, ty: &Ty) -> Result<bool, Cause> {
        let program = self.program;
        // A stub that lacks an impl proves nothing.
        let is_users = ty.adt().is_some_and(|def| program.names.built_in_of(def).is_none());
        if is_users && matches!(program.implementation(&program.serialize_goal(ty)), Lookup::Absent)
        {
            return Ok(false);
        }
        self.owner
            .adt()
            .map_or(Ok(true), |owner| program.is_promised_serializable(owner, &field.ty))
    }
}
