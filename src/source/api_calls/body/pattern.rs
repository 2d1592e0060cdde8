//! Declares the variables of a pattern.

use super::{Inference, Scope, Value};
use crate::source::api_calls::term::TermId;
use crate::source::api_calls::ty::{Head, Standing, Ty};
use crate::source::syntax::outline::{Pattern, ValuePath};

impl Inference<'_> {
    pub(super) fn variable(&self, path: &ValuePath) -> Option<&Value> {
        match &path.path.names[..] {
            [name] if path.self_ty.is_none() => self.variables.get(name.as_str())?.last(),
            _ => None,
        }
    }

    pub(super) fn bind(&mut self, pattern: &Pattern, value: Value, scope: &Scope) {
        match pattern {
            Pattern::Variable { name, is_mutable } => {
                // What it was first given need not be what it holds at a use.
                let term = if *is_mutable { TermId::ANY } else { value.term };
                self.variables.entry(name.clone()).or_default().push(Value { term, ..value });
                self.declared.push(name.clone());
            }
            Pattern::Typed(inner, written) => {
                let ty = self.ty(written, scope);
                self.table.unify(&ty, &value.ty);
                self.bind(inner, Value { ty, ..value }, scope);
            }
            Pattern::Tuple(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    let name = index.to_string();
                    let (ty, term) = (
                        self.field(value.ty.clone(), &name),
                        self.body.terms.field(value.term, &name),
                    );
                    self.bind(part, Value { ty, term }, scope);
                }
            }
            Pattern::Fields(path, fields) => self.bind_fields(path, fields, &value, scope),
            Pattern::Slice(items) => {
                let ty = self.item_in(&value.ty);
                items.iter().for_each(|item| self.bind(item, Value::of(ty.clone()), scope));
            }
            // In `a | b`, a variable has the value of either.
            Pattern::Each(all) => {
                all.iter().for_each(|it| self.bind(it, Value::of(value.ty.clone()), scope))
            }
            Pattern::Other(parts) => {
                for part in parts {
                    let unknown = self.unknown();
                    self.bind(part, unknown, scope);
                }
            }
            Pattern::Guarded(inner, guard) => {
                self.bind(inner, value, scope);
                self.passed(guard, scope);
            }
        }
    }

    fn bind_fields(
        &mut self,
        path: &ValuePath,
        fields: &[(Box<str>, Pattern)],
        value: &Value,
        scope: &Scope,
    ) {
        if let ("Some" | "Ok", [(_, inner)]) = (path.path.last_name(), fields) {
            return self.bind(inner, value.clone(), scope);
        }
        let (ty, variant) = self.constructed_type(path, scope);
        let ty = self.table.shallow(&ty);
        // The variants of an `Either` and the like hold different types, of which one is kept.
        let is_second = ["Err", "Right", "Error", "Bookmark"].contains(&path.path.last_name());
        if ty.head().is_some() || !is_second {
            self.table.unify(&ty, &value.ty);
        }
        for (name, pattern) in fields {
            let part = match ty.head() {
                Some(&Head::Item(id)) => self.declared_field(&ty, id, variant, name).map(|ty| {
                    let term = if variant.is_none() {
                        self.body.terms.field(value.term, name)
                    } else {
                        TermId::ANY
                    };
                    Value { ty, term }
                }),
                Some(head) if head.in_kube() == Some("Entry") => Some(value.clone()),
                Some(Head::Foreign(it)) if it.standing == Standing::Kubernetes => {
                    Some(Value::of(Ty::plain()))
                }
                // Such as `State(context)` or `Event::Apply(object)`, whose types are left out.
                None if !is_second && self.is_holder(path, scope) => {
                    Some(Value::of(value.ty.clone()))
                }
                _ => None,
            };
            let part = part.unwrap_or_else(|| self.unknown());
            self.bind(pattern, part, scope);
        }
    }
}
