//! Calls functions and builds records.

use std::cell::RefCell;
use std::rc::Rc;

use super::expr::member_name;
use super::value::{Function, Record, Val};
use super::{Eval, Exit, Frame, Machine, schema_object, stuck};
use crate::model::{Named, Type};
use crate::source::decl::Decl;
use crate::source::syntax::args::{last_name, name_of};

fn returned(outcome: Eval) -> Eval {
    match outcome {
        Err(Exit::Return(value)) => Ok(value),
        other => other,
    }
}

/// Keeps a stop as a value, to be raised only if the value is used.
pub(super) fn deferred(outcome: Eval) -> Eval {
    match outcome {
        Err(Exit::Stuck(cause)) => Ok(Val::Stuck(Rc::new(cause))),
        other => other,
    }
}

impl Machine<'_> {
    pub(super) fn call(&self, function: Val, args: Vec<Val>) -> Eval {
        let Val::Function(function) = function.plain()? else {
            return stuck("this is not a function");
        };
        self.deeper(|| match &*function {
            Function::Constructor(ty, shape) => self.construct(ty, *shape, args),
            Function::Library { owner, name, ty, generics } => {
                self.library_call(owner, name, ty.as_ref(), generics, args)
            }
            Function::Closure(closure, captured) => {
                let mut frame = captured.clone();
                for (pattern, arg) in closure.inputs.iter().zip(&args) {
                    self.matches(pattern, arg, &mut frame)?;
                }
                returned(self.expr(&closure.body, &mut frame))
            }
            Function::Written { signature, body, scope } => {
                let mut frame = Frame::new(scope.clone());
                for (parameter, arg) in signature.inputs.iter().zip(args) {
                    match parameter {
                        syn::FnArg::Receiver(_) => frame.variables.push(("self".into(), arg)),
                        syn::FnArg::Typed(typed) => {
                            let arg = self.coerce_to_written(arg, &typed.ty, scope)?;
                            self.infer_parameter(&typed.ty, &arg, &mut frame);
                            self.matches(&typed.pat, &arg, &mut frame)?;
                        }
                    }
                }
                let result = returned(self.block(body, &mut frame))?;
                match &signature.output {
                    syn::ReturnType::Type(_, ty) => {
                        self.blame(ty, self.coerce_to_written(result, ty, &frame.scope))
                    }
                    syn::ReturnType::Default => Ok(result),
                }
            }
        })
    }

    /// Learns `T` from an argument of type `T` or `&T`.
    fn infer_parameter(&self, written: &syn::Type, arg: &Val, frame: &mut Frame) {
        match (written, arg) {
            (syn::Type::Reference(inner), _) => self.infer_parameter(&inner.elem, arg, frame),
            (syn::Type::Path(path), Val::Record(record)) => {
                let mut generics = frame.scope.generics.iter_mut();
                if let Some((_, ty @ Type::Unknown(_))) =
                    generics.rfind(|(name, _)| path.path.is_ident(name))
                {
                    *ty = Type::Named(record.ty.clone());
                }
            }
            _ => {}
        }
    }

    pub(super) fn call_impl(
        &self,
        ty: &Type,
        trait_name: &str,
        name: &str,
        args: Vec<Val>,
    ) -> Eval {
        match self.impl_item(ty, Some(trait_name), name, &[])? {
            Some(function) => self.call(function, args),
            None => stuck(format!("cannot find `impl {trait_name}` for this type")),
        }
    }

    pub(super) fn decl(&self, ty: &Named) -> Eval<Rc<Decl>> {
        self.sources.decl(&self.sources.item(ty.def)).or_else(|fault| stuck(fault.message()))
    }

    pub(super) fn field_index(&self, record: &Record, name: &str) -> Eval<Option<usize>> {
        Ok(self.field_names(&record.ty, record.shape)?.iter().position(|own| own == name))
    }

    fn field_names(&self, ty: &Named, shape: usize) -> Eval<Vec<String>> {
        let name = |(index, field): (usize, &syn::Field)| {
            field.ident.as_ref().map_or_else(|| index.to_string(), name_of)
        };
        Ok(self.decl(ty)?.fields(shape).iter().enumerate().map(name).collect())
    }

    pub(super) fn coerce_field(&self, ty: &Named, shape: usize, index: usize, value: Val) -> Eval {
        match self.decl(ty)?.fields(shape).iter().nth(index) {
            Some(field) => self.blame(
                &field.ty,
                self.coerce_to_written(value, &field.ty, &self.sources.scope_of(ty)),
            ),
            None => stuck("there are too many fields"),
        }
    }

    pub(super) fn construct(&self, ty: &Named, shape: usize, values: Vec<Val>) -> Eval {
        if values.len() != self.decl(ty)?.fields(shape).len() {
            return stuck("the number of fields is wrong");
        }
        let coerce = |(index, value)| deferred(self.coerce_field(ty, shape, index, value));
        let fields = RefCell::new(values.into_iter().enumerate().map(coerce).collect::<Eval<_>>()?);
        Ok(Val::Record(Rc::new(Record { ty: ty.clone(), shape, fields })))
    }

    pub(super) fn struct_literal(&self, literal: &syn::ExprStruct, frame: &mut Frame) -> Eval {
        let mut given = Vec::new();
        for field in &literal.fields {
            if self.holds(&field.attrs, frame) {
                given.push((member_name(&field.member), deferred(self.expr(&field.expr, frame))?));
            }
        }
        let rest = literal.rest.as_ref().map(|rest| self.expr(rest, frame)).transpose()?;
        let Some((ty, shape)) =
            self.shape_at(literal.qself.as_ref(), &literal.path, &frame.scope)?
        else {
            return schema_object::literal(&last_name(&literal.path), given, rest);
        };
        let rest = rest.map(|rest| self.coerce(rest, &Type::Named(ty.clone()))).transpose()?;
        let value_of = |name: &String| match (given.iter().find(|(own, _)| own == name), &rest) {
            (Some((_, value)), _) => Ok(value.clone()),
            (None, Some(rest)) => deferred(self.field(rest, name)),
            (None, None) => stuck(format!("the field `{name}` has no value")),
        };
        self.construct(
            &ty,
            shape,
            self.field_names(&ty, shape)?.iter().map(value_of).collect::<Eval<_>>()?,
        )
    }

    pub(super) fn discriminant(&self, record: &Record) -> Eval<i64> {
        let all =
            self.discriminants(&*self.decl(&record.ty)?, &self.sources.scope_of(&record.ty))?;
        all.get(record.shape).copied().map_or_else(|| stuck("this is not an enum"), Ok)
    }

    /// `clone()`.
    pub(super) fn copy(&self, value: &Val) -> Eval {
        let all =
            |items: &[Val]| items.iter().map(|item| self.copy(item)).collect::<Eval<Vec<_>>>();
        self.deeper(|| {
            Ok(match value {
                Val::List(items) => Val::list(all(&items.borrow())?),
                Val::Set(items) => Val::set(all(&items.borrow())?),
                Val::Tuple(items) => Val::Tuple(all(items)?),
                Val::Iter(items) => Val::Iter(all(items)?),
                Val::Option(Some(inner)) => Val::some(self.copy(inner)?),
                Val::Into(inner) => Val::Into(Box::new(self.copy(inner)?)),
                Val::Map(map) => {
                    let entry =
                        |(key, value): (&String, &Val)| Ok((key.clone(), self.copy(value)?));
                    Val::map(map.borrow().iter().map(entry).collect::<Eval<Vec<_>>>()?)
                }
                Val::Record(record) => {
                    let fields = RefCell::new(all(&record.fields.borrow())?);
                    Val::Record(Rc::new(Record {
                        ty: record.ty.clone(),
                        shape: record.shape,
                        fields,
                    }))
                }
                other => other.clone(),
            })
        })
    }
}
