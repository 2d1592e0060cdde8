//! Operators and casts.

use std::cmp::Ordering;

use syn::{BinOp, UnOp};

use super::value::Val;
use super::{Eval, Frame, Machine, stuck};
use crate::model::Type;

impl Machine<'_> {
    pub(super) fn unary(&self, unary: &syn::ExprUnary, frame: &mut Frame) -> Eval {
        if matches!(unary.op, UnOp::Deref(_)) {
            return self.expr(&unary.expr, frame);
        }
        match (&unary.op, self.operand(&unary.expr, frame)?) {
            (UnOp::Not(_), Val::Bool(flag)) => Ok(Val::Bool(!flag)),
            (UnOp::Neg(_), Val::Int(number)) => Ok(Val::Int(number.saturating_neg())),
            (UnOp::Neg(_), Val::Float(number)) => Ok(Val::Float(-number)),
            _ => stuck("this operator is not supported here"),
        }
    }

    pub(super) fn binary(&self, binary: &syn::ExprBinary, frame: &mut Frame) -> Eval {
        let op = &binary.op;
        let sign = quote::quote!(#op).to_string();
        let left = self.expr(&binary.left, frame)?;
        if let BinOp::And(_) | BinOp::Or(_) = op {
            let decided = left.bool()? == (sign == "||");
            return if decided { Ok(left) } else { self.expr(&binary.right, frame) };
        }
        let right = self.expr(&binary.right, frame)?;
        match sign.as_str() {
            "==" => self.equal(&left, &right).map(Val::Bool),
            "!=" => self.equal(&left, &right).map(|same| Val::Bool(!same)),
            "<" => compare(&left, &right).map(|order| Val::Bool(order.is_lt())),
            "<=" => compare(&left, &right).map(|order| Val::Bool(order.is_le())),
            ">" => compare(&left, &right).map(|order| Val::Bool(order.is_gt())),
            ">=" => compare(&left, &right).map(|order| Val::Bool(order.is_ge())),
            _ => {
                let result =
                    self.arithmetic(sign.trim_end_matches('='), left.plain()?, right.plain()?)?;
                if sign.ends_with('=') {
                    self.assign(&binary.left, result, frame).map(|()| Val::Null)
                } else {
                    Ok(result)
                }
            }
        }
    }

    pub(super) fn arithmetic(&self, sign: &str, left: Val, right: Val) -> Eval {
        let result = match (left, right) {
            (Val::Int(a), Val::Int(b)) => {
                let shift = || u32::try_from(b).ok().filter(|shift| *shift < 127);
                match sign {
                    "+" => a.checked_add(b),
                    "-" => a.checked_sub(b),
                    "*" => a.checked_mul(b),
                    "/" => a.checked_div(b),
                    "%" => a.checked_rem(b),
                    "&" => Some(a & b),
                    "|" => Some(a | b),
                    "^" => Some(a ^ b),
                    "<<" => shift().and_then(|shift| a.checked_mul(1 << shift)),
                    ">>" => shift().map(|shift| a >> shift),
                    _ => None,
                }
                .map(Val::Int)
            }
            (Val::Float(a), Val::Float(b)) => match sign {
                "+" => Some(a + b),
                "-" => Some(a - b),
                "*" => Some(a * b),
                "/" => Some(a / b),
                _ => None,
            }
            .map(Val::Float),
            (Val::Str(a), Val::Str(b)) if sign == "+" => Some(self.text(a + &b)?),
            _ => None,
        };
        result.map_or_else(|| stuck(format!("cannot compute `{sign}` of these values")), Ok)
    }

    /// A new string, paid for by its length.
    pub(super) fn text(&self, text: String) -> Eval {
        self.spend(text.len() / 16).map(|()| Val::Str(text))
    }

    pub(super) fn equal(&self, left: &Val, right: &Val) -> Eval<bool> {
        match (left, right) {
            (Val::Default, other) | (other, Val::Default) => self.is_default(other),
            (Val::Record(a), Val::Record(b)) => {
                let pairs: Vec<_> =
                    a.fields.borrow().iter().cloned().zip(b.fields.borrow().clone()).collect();
                let mut same = a.shape == b.shape;
                for (a, b) in pairs {
                    same = same && self.deeper(|| self.equal(&a, &b))?;
                }
                Ok(same)
            }
            (Val::Option(Some(a)), Val::Option(Some(b))) => self.equal(a, b),
            _ => Ok(self.serialize(left)? == self.serialize(right)?),
        }
    }

    fn is_default(&self, value: &Val) -> Eval<bool> {
        Ok(match value.clone().plain()? {
            Val::Record(record) => {
                self.equal(value, &self.default_of(&Type::Named(record.ty.clone()))?)?
            }
            Val::Null | Val::Bool(false) | Val::Int(0) | Val::Option(None) => true,
            Val::Float(number) => number == 0.0,
            Val::Str(text) => text.is_empty(),
            Val::List(items) | Val::Set(items) => items.borrow().is_empty(),
            Val::Map(map) => map.borrow().is_empty(),
            Val::Bool(_) | Val::Int(_) | Val::Option(_) => false,
            _ => return stuck("cannot compare this with its default"),
        })
    }

    pub(super) fn cast(&self, value: Val, ty: &Type) -> Eval {
        match (value, ty.peeled()) {
            (Val::Int(number), Type::Integer(integer)) => {
                let (least, greatest) = integer.bounds();
                let span = greatest.checked_sub(least).and_then(|span| span.checked_add(1));
                Ok(Val::Int(
                    span.map_or(number, |span| number.wrapping_sub(least).rem_euclid(span) + least),
                ))
            }
            (Val::Float(number), Type::Integer(integer)) => {
                Ok(Val::Int((number as i128).clamp(integer.bounds().0, integer.bounds().1)))
            }
            (Val::Bool(flag), Type::Integer(_)) => Ok(Val::Int(flag.into())),
            (Val::Record(record), Type::Integer(_)) => {
                self.cast(Val::Int(self.discriminant(&record)?.into()), ty)
            }
            (number @ (Val::Int(_) | Val::Float(_)), Type::Float { .. }) => {
                self.coerce(Val::Into(Box::new(number)), ty)
            }
            _ => stuck("this cast is not supported"),
        }
    }
}

pub(super) fn compare(left: &Val, right: &Val) -> Eval<Ordering> {
    let order = match (left.clone().plain()?, right.clone().plain()?) {
        (Val::Int(a), Val::Int(b)) => Some(a.cmp(&b)),
        (Val::Float(a), Val::Float(b)) => a.partial_cmp(&b),
        (Val::Str(a), Val::Str(b)) => Some(a.cmp(&b)),
        (Val::Bool(a), Val::Bool(b)) => Some(a.cmp(&b)),
        (Val::Record(a), Val::Record(b)) if a.shape != b.shape || a.fields.borrow().is_empty() => {
            Some(a.shape.cmp(&b.shape))
        }
        _ => None,
    };
    order.map_or_else(|| stuck("cannot put these values in order"), Ok)
}
