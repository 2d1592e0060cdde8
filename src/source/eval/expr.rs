//! Evaluates expressions.

use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value as JsonValue;

use super::value::Callable;
use super::{Exit, Frame, Interpreter, Outcome, Slot, Value, number};
use crate::source::lookup::Cause;
use crate::source::types::body::{Closure, Expr, Json, Pat, TyId};
use crate::source::types::{Head, Ty};

type Flow<T = Value> = Result<T, Exit>;

impl Frame<'_> {
    pub(super) fn ty(&self, id: TyId) -> Outcome<&Ty> {
        let ty = &self.body.types[id.0];
        if let Head::Unknown(unknown) = ty.head() { Err(Cause::from(&*unknown.0)) } else { Ok(ty) }
    }

    fn constant(&self, id: TyId) -> Outcome<i128> {
        if let Head::Const(value) = self.ty(id)?.head() {
            Ok(*value)
        } else {
            Err(Cause::new("a constant is not known"))
        }
    }
}

impl Interpreter<'_> {
    pub(super) fn copy(&self, slot: &Slot) -> Outcome {
        let mut size = 0;
        let value = slot.copy(&mut size);
        self.spend(size).map(|()| value)
    }

    /// The slot that an expression names, or a new one for a value that has none.
    pub(super) fn place(&self, expr: &Expr, frame: &mut Frame<'_>) -> Flow<Slot> {
        Ok(match expr {
            Expr::Local(local) => frame.locals[local.0]
                .clone()
                .ok_or_else(|| Cause::new("a variable has no value"))?,
            Expr::Field(record, index) => {
                self.nested(|| self.place(record, frame))?.field(*index)?
            }
            Expr::Deref(reference) => match &**reference {
                Expr::Local(_) | Expr::Field(..) | Expr::Deref(_) => {
                    self.nested(|| self.place(reference, frame))?.referent()?
                }
                computed => self.value(computed, frame)?.referent()?,
            },
            _ => Slot::new(self.value(expr, frame)?),
        })
    }

    pub(super) fn value(&self, expr: &Expr, frame: &mut Frame<'_>) -> Flow {
        self.nested(|| self.by_sort(expr, frame))
    }

    fn values(&self, exprs: &[Expr], frame: &mut Frame<'_>) -> Flow<Vec<Value>> {
        exprs.iter().map(|expr| self.value(expr, frame)).collect()
    }

    fn by_sort(&self, expr: &Expr, frame: &mut Frame<'_>) -> Flow {
        match expr {
            Expr::At(span, inner) => self.value(inner, frame).map_err(|exit| match exit {
                Exit::Stop(cause) => cause.or_at(Some(span)).into(),
                jump => jump,
            }),
            Expr::Deferred(inner) => match self.value(inner, frame) {
                Err(Exit::Stop(cause)) => Ok(Value::Unknown(Rc::new(*cause))),
                outcome => outcome,
            },
            Expr::Local(_) | Expr::Field(..) | Expr::Deref(_) => {
                Ok(self.copy(&self.place(expr, frame)?)?)
            }
            Expr::Borrow(place) => self.place(place, frame).map(Value::Ref),
            Expr::Call(callee, arguments) => {
                Ok(self.call(&frame.body.callees[callee.0], self.values(arguments, frame)?)?)
            }
            Expr::CallValue(function, arguments) => {
                Ok(self.call_value(&self.value(function, frame)?, self.values(arguments, frame)?)?)
            }
            Expr::Block(steps) => {
                steps.iter().try_fold(Value::Bool(false), |_, step| self.value(step, frame))
            }
            Expr::Let(pattern, value) => {
                self.matches(pattern, &self.place(value, frame)?, frame).map(Value::Bool)
            }
            Expr::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                self.value(
                    if self.value(condition, frame)?.bool()? { then } else { otherwise },
                    frame,
                )
            }
            Expr::Match(value, arms) => self.choose(&self.place(value, frame)?, arms, frame),
            Expr::Loop(round) => loop {
                self.value(round, frame)?;
            },
            Expr::Labelled(label, inner) => match self.value(inner, frame) {
                Err(Exit::Break(target, value)) if target == *label => Ok(value),
                outcome => outcome,
            },
            Expr::Break(label, value) => Err(Exit::Break(*label, self.value(value, frame)?)),
            // The rest are apart so that each level of recursion takes little stack.
            _ => self.computed(expr, frame),
        }
    }

    fn computed(&self, expr: &Expr, frame: &mut Frame<'_>) -> Flow {
        Ok(match expr {
            Expr::Stop(cause) => return Err(cause.clone().into()),
            Expr::Bool(flag) => Value::Bool(*flag),
            Expr::Char(character) => Value::Char(*character),
            Expr::Int(value, ty) => number::in_range(Some(*value), frame.ty(*ty)?)?,
            Expr::Float(digits, ty) => number::parse(digits, frame.ty(*ty)?)?
                .ok_or_else(|| Cause::new("this is not a number"))?,
            Expr::Str(text) => Value::Str(Arc::clone(text)).behind_reference(),
            Expr::ConstParameter { value, ty } => {
                number::from_constant(frame.constant(*value)?, frame.ty(*ty)?)?
            }
            Expr::Record { variant, fields, base } => {
                self.record(*variant, fields, base.as_deref(), frame)?
            }
            Expr::Repeat { item, length } => {
                let (item, length) = (
                    self.place(item, frame)?,
                    usize::try_from(frame.constant(*length)?).unwrap_or(usize::MAX),
                );
                self.spend(length)?;
                Value::record_of(
                    0,
                    (0..length).map(|_| self.copy(&item)).collect::<Outcome<Vec<_>>>()?,
                )
            }
            Expr::Function(callee) => {
                Value::Function(Rc::new(Callable::Named(frame.body.callees[callee.0].clone())))
            }
            Expr::Constructor { variant } => {
                Value::Function(Rc::new(Callable::Constructor { variant: *variant }))
            }
            Expr::Closure(closure) => self.capture(closure, frame)?,
            Expr::Negate(ty, value) => number::negate(&self.value(value, frame)?, frame.ty(*ty)?)?,
            Expr::Not(ty, value) => number::not(&self.value(value, frame)?, frame.ty(*ty)?)?,
            Expr::Binary(operator, ty, sides) => number::binary(
                *operator,
                &self.value(&sides[0], frame)?,
                &self.value(&sides[1], frame)?,
                frame.ty(*ty)?,
            )?,
            Expr::Cast { value, from, to } => {
                let value = self.value(value, frame)?;
                match frame.ty(*from)?.adt() {
                    Some(def) => number::cast(
                        &Value::Int(self.program.discriminants(def)?[value.record()?.0]),
                        frame.ty(*to)?,
                    )?,
                    None => number::cast(&value, frame.ty(*to)?)?,
                }
            }
            Expr::Assign { place, value } => {
                let value = self.value(value, frame)?;
                self.place(place, frame)?.set(value);
                Value::unit()
            }
            Expr::Update { place, operator, ty, value } => {
                let (value, slot) = (self.value(value, frame)?, self.place(place, frame)?);
                let updated = number::binary(*operator, &slot.get(), &value, frame.ty(*ty)?)?;
                slot.set(updated);
                Value::unit()
            }
            Expr::Format(pieces) => self.format(pieces, frame)?,
            Expr::Json(json) => self.json_value(&self.json(json, frame)?)?,
            _ => return self.by_sort(expr, frame),
        })
    }

    fn choose(&self, value: &Slot, arms: &[(Pat, Expr)], frame: &mut Frame<'_>) -> Flow {
        for (pattern, result) in arms {
            if self.matches(pattern, value, frame)? {
                return self.value(result, frame);
            }
        }
        Err(Cause::new("no arm of the `match` fits").into())
    }

    fn record(
        &self,
        variant: usize,
        listed: &[(usize, Expr)],
        base: Option<&Expr>,
        frame: &mut Frame<'_>,
    ) -> Flow {
        let mut values = listed
            .iter()
            .map(|(index, value)| Ok((*index, self.value(value, frame)?)))
            .collect::<Flow<Vec<_>>>()?;
        let Some(base) = base else {
            values.sort_by_key(|(index, _)| *index);
            return Ok(Value::record_of(variant, values.into_iter().map(|(_, value)| value)));
        };
        let record = self.value(base, frame)?;
        for (index, value) in values {
            record.field(index)?.set(value);
        }
        Ok(record)
    }

    fn capture(&self, closure: &Arc<Closure>, frame: &Frame<'_>) -> Outcome {
        let mut captured = Vec::new();
        for (local, slot) in closure
            .captures
            .iter()
            .filter_map(|local| Some((*local, frame.locals[local.0].as_ref()?)))
        {
            captured.push((
                local,
                if closure.is_move { Slot::new(self.copy(slot)?) } else { slot.clone() },
            ));
        }
        Ok(Value::Function(Rc::new(Callable::Closure {
            closure: Arc::clone(closure),
            body: Arc::clone(frame.body),
            captured,
        })))
    }

    fn call_value(&self, function: &Value, arguments: Vec<Value>) -> Outcome {
        let Value::Function(callable) = function else { return Err(function.unfit()) };
        match &**callable {
            Callable::Named(callee) => self.call(callee, arguments),
            Callable::Constructor { variant } => Ok(Value::record_of(*variant, arguments)),
            Callable::Closure { closure, body, captured } => {
                let mut locals = vec![None; body.locals];
                for (local, slot) in captured {
                    locals[local.0] = Some(slot.clone());
                }
                self.enter(&closure.function, arguments, Frame { body, locals })
            }
        }
    }

    fn json(&self, json: &Json, frame: &mut Frame<'_>) -> Flow<JsonValue> {
        Ok(match json {
            Json::Literal(value) => value.clone(),
            Json::Value(value, ty) => {
                self.to_json(&self.value(value, frame)?.referent()?, frame.ty(*ty)?)?
            }
            Json::Array(items) => {
                items.iter().map(|item| self.json(item, frame)).collect::<Flow<_>>()?
            }
            Json::Object(entries) => {
                let mut object = serde_json::Map::new();
                for (key, value) in entries {
                    let JsonValue::String(key) = self.json(key, frame)? else {
                        return Err(Cause::new("a key is not text").into());
                    };
                    object.insert(key, self.json(value, frame)?);
                }
                object.into()
            }
        })
    }
}
