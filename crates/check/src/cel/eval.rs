//! Runs a rule on a default. It knows CEL's core, and gives no verdict on anything else.

use std::cmp::Ordering;

use serde_json::Value;

use super::ast::{Expr, Fold, Kind, Literal};
use super::decl::Decl;
use super::types::Type;
use crate::schema::Keyword;
use crate::{cel_name, pattern};

const MOST_STEPS: usize = 500_000;

#[derive(Clone, PartialEq)]
enum Val {
    Bool(bool),
    Int(i64),
    Double(f64),
    String(String),
    List(Vec<Val>),
    /// A map, or an object under the names that rules use.
    Map(Vec<(String, Val)>),
    Optional(Option<Box<Val>>),
    /// A value that is not modelled, such as a timestamp.
    Other,
}

impl Val {
    fn size(&self) -> usize {
        1 + match self {
            Self::String(text) => text.len() / 16,
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Map(entries) => entries.iter().map(|(_, value)| value.size()).sum(),
            Self::Optional(Some(inner)) => inner.size(),
            _ => 0,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Stop {
    /// The server's evaluation fails too.
    Error,
    Unsure,
}

type Outcome = Result<Val, Stop>;

/// How a value surely fails a rule, if it does. The server tries it as its own old value, and with none.
pub(super) fn failure(
    rule: &Expr,
    value: &Value,
    decl: &Decl<'_>,
    is_old_optional: bool,
) -> Option<&'static str> {
    let current = read(value, decl);
    let olds = match is_old_optional {
        true => vec![Val::Optional(Some(Box::new(current.clone()))), Val::Optional(None)],
        false => vec![current.clone()],
    };
    olds.into_iter().find_map(|old| {
        let variables = vec![("self", Ok(current.clone())), ("oldSelf", Ok(old))];
        match (Interpreter { variables, steps: 0 }).run(rule) {
            Ok(Val::Bool(false)) => Some("fails"),
            Err(Stop::Error) => Some("causes an error in"),
            _ => None,
        }
    })
}

fn read(value: &Value, decl: &Decl<'_>) -> Val {
    let part = |value, decl: Option<Decl<'_>>| decl.map_or(Val::Other, |decl| read(value, &decl));
    match (value, decl.ty()) {
        (Value::Bool(flag), Type::Bool) => Val::Bool(*flag),
        (Value::Number(number), Type::Int | Type::Dyn) => {
            number.as_i64().map_or(Val::Other, Val::Int)
        }
        (Value::Number(number), Type::Double) => number.as_f64().map_or(Val::Other, Val::Double),
        (Value::String(text), Type::String | Type::Dyn) => Val::String(text.clone()),
        // Sets and keyed lists are equal in any order, which a list of several cannot show here.
        (Value::Array(items), Type::List(_))
            if items.len() < 2 || matches!(decl.at.text_of(Keyword::ListType), "" | "atomic") =>
        {
            Val::List(items.iter().map(|item| part(item, decl.element())).collect())
        }
        (Value::Object(entries), _) if entries.values().any(Value::is_null) => Val::Other,
        (Value::Object(entries), Type::Map(..)) => Val::Map(
            entries.iter().map(|(key, value)| (key.clone(), part(value, decl.element()))).collect(),
        ),
        (Value::Object(entries), Type::Object(_)) => {
            let fields = decl
                .properties()
                .into_iter()
                .filter_map(|(name, field)| Some((name, part(entries.get(name)?, field))));
            Val::Map(
                fields
                    .flat_map(|(name, field)| {
                        // A reserved word may also be written as it is.
                        let bare = (cel_name(name) == format!("__{name}__"))
                            .then(|| (name.to_owned(), field.clone()));
                        bare.into_iter().chain([(cel_name(name), field)])
                    })
                    .collect(),
            )
        }
        _ => Val::Other,
    }
}

fn compare(a: &Val, b: &Val) -> Result<Ordering, Stop> {
    let order = match (a, b) {
        (Val::Bool(a), Val::Bool(b)) => Some(a.cmp(b)),
        (Val::Int(a), Val::Int(b)) => Some(a.cmp(b)),
        (Val::String(a), Val::String(b)) => Some(a.cmp(b)),
        (Val::Double(a), Val::Double(b)) => a.partial_cmp(b),
        (Val::Int(a), Val::Double(b)) => (*a as f64).partial_cmp(b),
        (Val::Double(a), Val::Int(b)) => a.partial_cmp(&(*b as f64)),
        _ => None,
    };
    order.ok_or(Stop::Unsure)
}

fn is_equal(a: &Val, b: &Val) -> Result<bool, Stop> {
    match (a, b) {
        (Val::List(a), Val::List(b)) => {
            a.iter().zip(b).try_fold(a.len() == b.len(), |same, (a, b)| Ok(same && is_equal(a, b)?))
        }
        (Val::Int(_), Val::String(_)) | (Val::String(_), Val::Int(_)) => Ok(false),
        _ => compare(a, b).map(Ordering::is_eq),
    }
}

fn entry(map: &[(String, Val)], key: &str) -> Outcome {
    map.iter()
        .find(|(candidate, _)| candidate == key)
        .map(|(_, value)| value.clone())
        .ok_or(Stop::Error)
}

struct Interpreter<'e> {
    variables: Vec<(&'e str, Outcome)>,
    steps: usize,
}

impl<'e> Interpreter<'e> {
    /// A value costs as many steps as it has parts, since each use copies it.
    fn run(&mut self, expr: &'e Expr) -> Outcome {
        let value = self.step(expr);
        self.steps += value.as_ref().map_or(1, Val::size);
        value
    }

    fn step(&mut self, expr: &'e Expr) -> Outcome {
        match &expr.kind {
            _ if self.steps > MOST_STEPS => Err(Stop::Unsure),
            Kind::Literal(Literal::Bool(flag)) => Ok(Val::Bool(*flag)),
            Kind::Literal(Literal::Int(number)) => Ok(Val::Int(*number)),
            Kind::Literal(Literal::Double(number)) => Ok(Val::Double(*number)),
            Kind::Literal(Literal::String(text)) => Ok(Val::String(text.clone())),
            Kind::Name(name) => self
                .variables
                .iter()
                .rfind(|(variable, _)| variable == name)
                .map_or(Err(Stop::Unsure), |(_, value)| value.clone()),
            Kind::Select { operand, field, is_test } => match self.run(operand)? {
                Val::Map(map) if *is_test => Ok(Val::Bool(entry(&map, field).is_ok())),
                Val::Map(map) => entry(&map, field),
                Val::Int(_) | Val::String(_) if !is_test => Err(Stop::Error),
                _ => Err(Stop::Unsure),
            },
            Kind::List(items) if items.iter().all(|(_, is_optional)| !is_optional) => items
                .iter()
                .map(|(item, _)| self.run(item))
                .collect::<Result<_, _>>()
                .map(Val::List),
            Kind::Call { function, args, .. } => self.call(function, args),
            Kind::Fold(fold) => self.fold(fold),
            _ => Err(Stop::Unsure),
        }
    }

    fn fold(&mut self, fold: &'e Fold) -> Outcome {
        let pairs: Vec<(Val, Val)> = match self.run(&fold.range)? {
            Val::List(items) if fold.second.is_none() => {
                items.into_iter().map(|item| (item, Val::Other)).collect()
            }
            Val::List(items) => (0..).map(Val::Int).zip(items).collect(),
            // A map's order is not the server's, which matters only to a list made from it.
            Val::Map(map) if map.len() < 2 || matches!(fold.initial.kind, Kind::Literal(_)) => {
                map.into_iter().map(|(key, value)| (Val::String(key), value)).collect()
            }
            _ => return Err(Stop::Unsure),
        };
        let (outer, initial) = (self.variables.len(), self.run(&fold.initial));
        self.variables.push((&fold.result_name, initial));
        for (first, second) in pairs {
            self.variables.push((&fold.variable, Ok(first)));
            self.variables.extend(fold.second.as_deref().map(|name| (name, Ok(second))));
            self.variables[outer].1 = self.run(&fold.step);
            self.variables.truncate(outer + 1);
        }
        let result = self.run(&fold.result);
        self.variables.truncate(outer);
        result
    }

    fn call(&mut self, function: &str, args: &'e [Expr]) -> Outcome {
        match (function, args) {
            ("_&&_" | "_||_", [left, right]) => {
                let (decisive, sides) =
                    (Ok(Val::Bool(function == "_||_")), [self.run(left), self.run(right)]);
                let is_unsure =
                    sides.iter().any(|side| !matches!(side, Ok(Val::Bool(_)) | Err(Stop::Error)));
                match sides {
                    _ if sides.contains(&decisive) => decisive,
                    _ if is_unsure => Err(Stop::Unsure),
                    [left, right] => left.and(right),
                }
            }
            ("_?_:_", [test, yes, no]) => match self.run(test)? {
                Val::Bool(holds) => self.run(if holds { yes } else { no }),
                _ => Err(Stop::Unsure),
            },
            ("orValue", [optional, other]) => match self.run(optional)? {
                Val::Optional(value) => value.map_or_else(|| self.run(other), |value| Ok(*value)),
                _ => Err(Stop::Unsure),
            },
            // It need not evaluate its second argument.
            ("or", _) => Err(Stop::Unsure),
            _ => apply(
                function,
                &args.iter().map(|arg| self.run(arg)).collect::<Result<Vec<_>, _>>()?,
            ),
        }
    }
}

fn apply(function: &str, args: &[Val]) -> Outcome {
    let whole = |result: Option<i64>| result.map(Val::Int).ok_or(Stop::Error);
    let holds = match (function, args) {
        ("!_", [Val::Bool(flag)]) => !flag,
        ("_==_", [a, b]) => is_equal(a, b)?,
        ("_!=_", [a, b]) => !is_equal(a, b)?,
        ("_<_", [a, b]) => compare(a, b)?.is_lt(),
        ("_<=_", [a, b]) => compare(a, b)?.is_le(),
        ("_>_", [a, b]) => compare(a, b)?.is_gt(),
        ("_>=_", [a, b]) => compare(a, b)?.is_ge(),
        ("@in", [wanted, Val::List(items)]) => {
            items.iter().try_fold(false, |found, item| Ok(found || is_equal(wanted, item)?))?
        }
        ("@in", [Val::String(key), Val::Map(map)]) => entry(map, key).is_ok(),
        ("startsWith", [Val::String(text), Val::String(part)]) => text.starts_with(part),
        ("endsWith", [Val::String(text), Val::String(part)]) => text.ends_with(part),
        ("contains", [Val::String(text), Val::String(part)]) => text.contains(part),
        ("matches", [Val::String(text), Val::String(regex)]) => {
            pattern::parse(regex).ok().and_then(|regex| regex.is_match(text)).ok_or(Stop::Unsure)?
        }
        ("isIP", [Val::String(text)]) if text.parse::<std::net::IpAddr>().is_err() => false,
        ("isCIDR", [Val::String(text)]) if !text.contains('/') => false,
        ("isURL", [Val::String(text)]) if !text.contains([':', '/', '*']) => false,
        ("isQuantity" | "isSemver", [Val::String(text)])
            if text.starts_with(|c: char| "abcdfghijlopqrstwxyz".contains(c)) =>
        {
            false
        }
        ("hasValue", [Val::Optional(value)]) => value.is_some(),
        ("value", [Val::Optional(value)]) => return value.as_deref().cloned().ok_or(Stop::Error),
        ("url", [Val::String(text)]) if !text.contains([':', '/', '*']) => return Err(Stop::Error),
        ("ip", [Val::String(text)]) if text.parse::<std::net::IpAddr>().is_err() => {
            return Err(Stop::Error);
        }
        ("size", [Val::String(text)]) => return whole(text.chars().count().try_into().ok()),
        ("size", [Val::List(items)]) => return whole(items.len().try_into().ok()),
        ("size", [Val::Map(map)]) => return whole(map.len().try_into().ok()),
        ("-_", [Val::Int(a)]) => return whole(a.checked_neg()),
        ("_+_", [Val::Int(a), Val::Int(b)]) => return whole(a.checked_add(*b)),
        ("_-_", [Val::Int(a), Val::Int(b)]) => return whole(a.checked_sub(*b)),
        ("_*_", [Val::Int(a), Val::Int(b)]) => return whole(a.checked_mul(*b)),
        ("_/_", [Val::Int(a), Val::Int(b)]) => return whole(a.checked_div(*b)),
        ("_%_", [Val::Int(a), Val::Int(b)]) => return whole(a.checked_rem(*b)),
        ("_+_", [Val::String(a), Val::String(b)]) => return Ok(Val::String(format!("{a}{b}"))),
        ("_+_", [Val::List(a), Val::List(b)])
            if b.len() <= 1 && !a.iter().any(|item| b.contains(item)) =>
        {
            return Ok(Val::List([&a[..], b].concat()));
        }
        ("_[_]", [Val::List(items), Val::Int(index)]) => {
            return usize::try_from(*index)
                .ok()
                .and_then(|index| items.get(index).cloned())
                .ok_or(Stop::Error);
        }
        ("_[_]", [Val::Map(map), Val::String(key)]) => return entry(map, key),
        ("lowerAscii", [Val::String(text)]) => return Ok(Val::String(text.to_ascii_lowercase())),
        ("upperAscii", [Val::String(text)]) => return Ok(Val::String(text.to_ascii_uppercase())),
        ("substring", [Val::String(text), bounds @ ..]) => {
            let chars: Vec<char> = text.chars().collect();
            let (from, to) = match bounds {
                [Val::Int(from)] => (*from as usize, chars.len()),
                [Val::Int(from), Val::Int(to)] => (*from as usize, *to as usize),
                _ => return Err(Stop::Unsure),
            };
            return Ok(Val::String(chars.get(from..to).ok_or(Stop::Error)?.iter().collect()));
        }
        ("trim", [Val::String(text)]) => return Ok(Val::String(text.trim().to_owned())),
        ("split", [Val::String(text), Val::String(joint)]) if !joint.is_empty() => {
            return Ok(Val::List(
                text.split(joint).map(|piece| Val::String(piece.into())).collect(),
            ));
        }
        ("double", [Val::Int(number)]) => return Ok(Val::Double(*number as f64)),
        ("string", [Val::Int(number)]) => return Ok(Val::String(number.to_string())),
        ("int", [Val::String(text)]) => return whole(text.parse().ok()),
        ("int", [same @ Val::Int(_)]) | ("string", [same @ Val::String(_)]) | ("dyn", [same]) => {
            return Ok(same.clone());
        }
        _ => return Err(Stop::Unsure),
    };
    Ok(Val::Bool(holds))
}
