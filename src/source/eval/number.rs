//! Operations on primitives, at the width of their types. Where a debug build would panic, they stop.

use std::cmp::Ordering;

use super::{Outcome, Value};
use crate::model::Integer;
use crate::source::lookup::Cause;
use crate::source::types::body::Operator;
use crate::source::types::{Head, Ty};

fn overflow() -> Cause {
    Cause::new("a number overflows its type, or is divided by zero")
}

pub(super) fn integer_of(ty: &Ty) -> Outcome<Integer> {
    match ty.head() {
        Head::Int(integer) => Ok(*integer),
        Head::Unknown(unknown) => Err(Cause::from(&*unknown.0)),
        _ => Err(Cause::new("this is not an integer")),
    }
}

fn width(integer: Integer) -> u32 {
    integer.bits.unwrap_or(64).into()
}

pub(super) fn in_range(number: Option<i128>, ty: &Ty) -> Outcome {
    let (least, greatest) = integer_of(ty)?.bounds();
    number.filter(|number| (least..=greatest).contains(number)).map(Value::Int).ok_or_else(overflow)
}

/// Keeps the low bits. The upper half of `u128` cannot be held here.
fn wrap(number: i128, ty: &Ty) -> Outcome {
    let integer = integer_of(ty)?;
    let spare = 128 - width(integer);
    let wrapped = if integer.signed {
        (number << spare) >> spare
    } else {
        ((number << spare).cast_unsigned() >> spare).cast_signed()
    };
    in_range(Some(wrapped), ty)
}

/// One operation on `f32`s, done on `f64`s and then rounded, has the result that it has on `f32`s.
pub(super) fn rounded(number: f64, ty: &Ty) -> Value {
    Value::Float(if *ty.head() == (Head::Float { bits: 32 }) {
        f64::from(number as f32)
    } else {
        number
    })
}

/// `None` where Rust's `parse` gives an error.
pub(super) fn parse(text: &str, ty: &Ty) -> Outcome<Option<Value>> {
    Ok(match ty.head() {
        Head::Float { bits: 32 } => {
            text.parse::<f32>().ok().map(|number| Value::Float(number.into()))
        }
        Head::Float { .. } => text.parse().ok().map(Value::Float),
        _ if !integer_of(ty)?.signed && text.starts_with('-') => None,
        _ if text.parse::<i128>().is_err() && text.parse::<u128>().is_ok() => {
            return Err(overflow());
        }
        _ => in_range(text.parse().ok(), ty).ok(),
    })
}

pub(super) fn from_constant(value: i128, ty: &Ty) -> Outcome {
    match ty.head() {
        Head::Bool => Ok(Value::Bool(value != 0)),
        Head::Char => {
            u32::try_from(value).ok().and_then(char::from_u32).map(Value::Char).ok_or_else(overflow)
        }
        _ => in_range(Some(value), ty),
    }
}

pub(super) fn negate(value: &Value, ty: &Ty) -> Outcome {
    match value {
        Value::Float(number) => Ok(Value::Float(-number)),
        _ => in_range(value.int()?.checked_neg(), ty),
    }
}

pub(super) fn not(value: &Value, ty: &Ty) -> Outcome {
    match value {
        Value::Bool(flag) => Ok(Value::Bool(!flag)),
        _ => wrap(!value.int()?, ty),
    }
}

pub(super) fn ordering(left: &Value, right: &Value) -> Outcome<Option<Ordering>> {
    Ok(match (left, right) {
        (Value::Int(left), Value::Int(right)) => left.partial_cmp(right),
        (Value::Float(left), Value::Float(right)) => left.partial_cmp(right),
        (Value::Bool(left), Value::Bool(right)) => left.partial_cmp(right),
        (Value::Char(left), Value::Char(right)) => left.partial_cmp(right),
        (Value::Str(left), Value::Str(right)) => left.partial_cmp(right),
        (Value::Unknown(_), _) => return Err(left.unfit()),
        _ => return Err(right.unfit()),
    })
}

pub(super) fn compare(operator: Operator, left: &Value, right: &Value) -> Outcome<bool> {
    let holds = match operator {
        Operator::Lt => Ordering::is_lt,
        Operator::Le => Ordering::is_le,
        Operator::Gt => Ordering::is_gt,
        Operator::Ge => Ordering::is_ge,
        _ => Ordering::is_eq,
    };
    Ok(ordering(left, right)?.is_some_and(holds) != (operator == Operator::Ne))
}

pub(super) fn binary(operator: Operator, left: &Value, right: &Value, ty: &Ty) -> Outcome {
    use Operator::{Add, And, Div, Eq, Ge, Gt, Le, Lt, Mul, Ne, Or, Rem, Shl, Shr, Sub, Xor};
    match (operator, left) {
        (Eq | Ne | Lt | Le | Gt | Ge, _) => compare(operator, left, right).map(Value::Bool),
        (And, Value::Bool(flag)) => Ok(Value::Bool(flag & right.bool()?)),
        (Or, Value::Bool(flag)) => Ok(Value::Bool(flag | right.bool()?)),
        (Xor, Value::Bool(flag)) => Ok(Value::Bool(flag ^ right.bool()?)),
        (Add, Value::Float(number)) => Ok(rounded(number + right.float()?, ty)),
        (Sub, Value::Float(number)) => Ok(rounded(number - right.float()?, ty)),
        (Mul, Value::Float(number)) => Ok(rounded(number * right.float()?, ty)),
        (Div, Value::Float(number)) => Ok(rounded(number / right.float()?, ty)),
        (Rem, Value::Float(number)) => Ok(rounded(number % right.float()?, ty)),
        (Add, _) => in_range(left.int()?.checked_add(right.int()?), ty),
        (Sub, _) => in_range(left.int()?.checked_sub(right.int()?), ty),
        (Mul, _) => in_range(left.int()?.checked_mul(right.int()?), ty),
        (Div, _) => in_range(left.int()?.checked_div(right.int()?), ty),
        (Rem, _) => in_range(left.int()?.checked_rem(right.int()?), ty),
        (And, _) => Ok(Value::Int(left.int()? & right.int()?)),
        (Or, _) => Ok(Value::Int(left.int()? | right.int()?)),
        (Xor, _) => Ok(Value::Int(left.int()? ^ right.int()?)),
        (Shl | Shr, _) => {
            let bits = width(integer_of(ty)?);
            let by =
                u32::try_from(right.int()?).ok().filter(|by| *by < bits).ok_or_else(overflow)?;
            wrap(if operator == Shl { left.int()? << by } else { left.int()? >> by }, ty)
        }
    }
}

pub(super) fn cast(value: &Value, to: &Ty) -> Outcome {
    let whole = match (value, to.head()) {
        (Value::Float(number), Head::Float { .. }) => return Ok(rounded(*number, to)),
        (Value::Float(number), _)
            if number.abs() >= i128::MAX as f64 && width(integer_of(to)?) == 128 =>
        {
            return Err(overflow());
        }
        (Value::Float(number), _) => {
            let (least, greatest) = integer_of(to)?.bounds();
            (*number as i128).clamp(least, greatest)
        }
        (Value::Bool(flag), _) => (*flag).into(),
        (Value::Char(character), _) => u32::from(*character).into(),
        _ => value.int()?,
    };
    match to.head() {
        Head::Float { bits: 32 } => Ok(Value::Float((whole as f32).into())),
        Head::Float { .. } => Ok(Value::Float(whole as f64)),
        Head::Bool | Head::Char => from_constant(whole, to),
        _ => wrap(whole, to),
    }
}
