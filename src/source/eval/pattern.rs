//! Pattern matching.

use syn::Pat;

use super::expr::{literal, member_name};
use super::value::{Function, Val};
use super::{Eval, Frame, Machine, stuck};
use crate::source::syntax::args::{as_expr, last_name, name_of};

impl Machine<'_> {
    /// Whether `value` fits `pattern`. Its variables are bound in `frame`.
    pub(super) fn matches(&self, pattern: &Pat, value: &Val, frame: &mut Frame) -> Eval<bool> {
        match pattern {
            Pat::Wild(_) => Ok(true),
            Pat::Paren(inner) => self.matches(&inner.pat, value, frame),
            Pat::Reference(inner) => self.matches(&inner.pat, value, frame),
            Pat::Type(typed) => self.matches(
                &typed.pat,
                &self.coerce_to_written(value.clone(), &typed.ty, &frame.scope)?,
                frame,
            ),
            Pat::Guard(guarded) => Ok(self.matches(&guarded.pat, value, frame)?
                && self.expr(&guarded.guard, frame)?.bool()?),
            Pat::Or(choices) => {
                for choice in &choices.cases {
                    if self.matches(choice, value, frame)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            Pat::Lit(written) => self.equal(&literal(&written.lit)?, value),
            Pat::Path(path) => self.equal(&self.path(path, frame)?, value),
            // By convention a capital starts a constant or a variant, never a new variable.
            Pat::Ident(named) if name_of(&named.ident).starts_with(char::is_uppercase) => {
                self.equal(&self.path(&as_expr(named.ident.clone()), frame)?, value)
            }
            Pat::Ident(named) if named.subpat.is_none() => {
                let bound = if named.mutability.is_some() && self.is_copy(value) {
                    self.copy(value)?
                } else {
                    value.clone()
                };
                frame.variables.push((name_of(&named.ident), bound));
                Ok(true)
            }
            Pat::Tuple(tuple) => match value.clone().plain()? {
                Val::Tuple(items) => self.matches_all(&tuple.elems, &items, frame),
                _ => Ok(tuple.elems.is_empty()),
            },
            Pat::TupleStruct(variant) => {
                match self.contents(&variant.path, &value.clone().plain()?, frame)? {
                    Some(items) => self.matches_all(&variant.elems, &items, frame),
                    None => Ok(false),
                }
            }
            Pat::Struct(variant) => {
                let value = value.clone().plain()?;
                if let Val::Record(record) = &value
                    && self
                        .shape_at(None, &variant.path, &frame.scope)?
                        .is_some_and(|(_, shape)| shape != record.shape)
                {
                    return Ok(false);
                }
                for field in &variant.fields {
                    if !self.matches(
                        &field.pat,
                        &self.field(&value, &member_name(&field.member))?,
                        frame,
                    )? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            _ => stuck("this sort of pattern is not supported"),
        }
    }

    fn matches_all<'p>(
        &self,
        patterns: impl IntoIterator<Item = &'p Pat>,
        values: &[Val],
        frame: &mut Frame,
    ) -> Eval<bool> {
        let mut patterns = patterns.into_iter().peekable();
        for value in values {
            match patterns.next() {
                Some(Pat::Rest(_)) if patterns.peek().is_none() => break,
                Some(pattern) if self.matches(pattern, value, frame)? => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// What `value` holds, if it is of the variant at `path`.
    fn contents(&self, path: &syn::Path, value: &Val, frame: &Frame) -> Eval<Option<Vec<Val>>> {
        if let Val::Record(record) = value {
            let Val::Function(function) = self.path(&as_expr(path.clone()), frame)? else {
                return Ok(None);
            };
            let is_same =
                matches!(*function, Function::Constructor(_, shape) if shape == record.shape);
            return Ok(is_same.then(|| record.fields.borrow().clone()));
        }
        Ok(match (last_name(path).as_str(), value) {
            ("Some", Val::Option(Some(inner)))
            | ("Ok", Val::Result(Ok(inner)))
            | ("Err", Val::Result(Err(inner))) => Some(vec![(**inner).clone()]),
            // The variants of `serde_json::Value`, of schemars' `Schema` and of `IntOrString`.
            ("Object", Val::Map(_))
            | ("Array" | "Vec", Val::List(_))
            | ("Single", Val::Map(_) | Val::Str(_))
            | ("String" | "Quantity", Val::Str(_))
            | ("Bool", Val::Bool(_))
            | ("Int" | "Number", Val::Int(_) | Val::Float(_)) => Some(vec![value.clone()]),
            ("Some" | "Ok" | "Err", Val::Option(_) | Val::Result(_))
            | ("Object" | "Array" | "Vec" | "Single" | "String" | "Bool" | "Int" | "Number", _) => {
                None
            }
            (name, _) => return stuck(format!("cannot match against `{name}`")),
        })
    }

    fn is_copy(&self, value: &Val) -> bool {
        matches!(value, Val::Record(record) if self.decl(&record.ty).is_ok_and(|decl| decl.derives("Copy")))
    }
}
