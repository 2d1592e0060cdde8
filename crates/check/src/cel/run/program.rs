//! A checked expression, in the form in which the server runs it.
//!
//! The server folds constants first and then counts cost by what is left, so the same is done here.

use super::collections::Map;
use super::library;
use super::value::{Stop, Val};
use crate::cel::ast::{self, Expr, Kind, Literal, RESULT};
use crate::cel::checker::{Checked, TYPE_NAMES, dotted};
use crate::cel::types::Type;
use crate::pattern::{self, Matcher};

pub(crate) struct Program {
    pub(super) root: Op,
    pub uses_old_self: bool,
}

pub(super) enum Op {
    Constant(Val<'static>),
    /// By its place on the stack of variables.
    Variable(usize),
    Select(Box<Select>),
    /// The test, and its two branches.
    Choice(Box<[Op; 3]>),
    /// `||` if the value that decides it is `true`, and else `&&`.
    Logic {
        decisive: bool,
        sides: Box<[Op; 2]>,
    },
    /// `or`, or `orValue`.
    Fallback {
        unwraps: bool,
        sides: Box<[Op; 2]>,
    },
    /// Each item, and whether it is marked `?`.
    List(Vec<(Op, bool)>),
    Map(Vec<(Op, Op, bool)>),
    Fold(Box<Fold>),
    Call(Box<Call>),
}

/// A field, a map's value or a list's item.
pub(super) struct Select {
    pub operand: Op,
    pub key: Op,
    pub access: Access,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Plain,
    Optional,
    /// `has()`.
    Test,
}

pub(super) struct Fold {
    pub range: Op,
    pub has_two_variables: bool,
    pub initial: Op,
    pub condition: Op,
    pub step: Op,
    pub result: Op,
}

pub(super) struct Call {
    pub function: &'static str,
    pub args: Vec<Op>,
    pub pricing: Pricing,
    /// Its regular expression, if that is a literal.
    pub matcher: Option<Matcher>,
    /// The variable of a macro's result, if this call adds to it.
    pub gathers_in: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pricing {
    Free,
    /// The types fix one overload, whose price applies.
    ByOverload,
    /// Only a price that goes by the function's name applies.
    ByName,
}

const CONVERSIONS: &[&str] =
    &["bool", "bytes", "double", "duration", "dyn", "int", "string", "timestamp", "type", "uint"];

impl Program {
    /// It fails on a constant that cannot be converted, as the server does.
    pub(in crate::cel) fn new(checked: &Checked<'_>) -> Result<Self, Stop> {
        let mut planner = Planner { checked, variables: vec!["self", "oldSelf"] };
        Ok(Self { root: planner.plan(&checked.expr)?, uses_old_self: checked.old_self.is_some() })
    }
}

/// Whether this is a conversion of a constant that fails. The server then refuses the CRD.
pub(in crate::cel) fn fails_to_convert(expr: &Expr, checked: &Checked<'_>) -> bool {
    fn is_constant(expr: &Expr) -> bool {
        match &expr.kind {
            Kind::Call { function, args, .. } => {
                CONVERSIONS.contains(&function.as_str()) && args.iter().all(is_constant)
            }
            kind => matches!(kind, Kind::Literal(_)),
        }
    }
    let mut planner = Planner { checked, variables: Vec::new() };
    is_constant(expr) && matches!(planner.plan(expr), Err(Stop::Error(_)))
}

impl Op {
    fn constant(&self) -> Option<&Val<'static>> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }
}

struct Planner<'e, 'a> {
    checked: &'e Checked<'a>,
    variables: Vec<&'e str>,
}

impl<'e> Planner<'e, '_> {
    fn plan(&mut self, expr: &'e Expr) -> Result<Op, Stop> {
        let type_name = || {
            let name = dotted(expr)?;
            TYPE_NAMES
                .iter()
                .find(|known| **known == name)
                .map(|name| Op::Constant(Val::Type(name)))
        };
        Ok(match &expr.kind {
            Kind::Literal(literal) => Op::Constant(match literal {
                Literal::Null => Val::Null,
                Literal::Bool(flag) => Val::Bool(*flag),
                Literal::Int(number) => Val::Int(*number),
                Literal::Uint(number) => Val::Uint(*number),
                Literal::Double(number) => Val::Double(*number),
                Literal::String(text) => Val::string(text.as_str()),
                Literal::Bytes(bytes) => Val::Bytes(bytes.as_slice().into()),
            }),
            Kind::Name(name) => {
                let variable = self.variables.iter().rposition(|variable| variable == name);
                let unknown = Stop::Unsupported("it names an unknown variable");
                variable.map(Op::Variable).or_else(type_name).ok_or(unknown)?
            }
            Kind::Select { .. } if let Some(name) = type_name() => name,
            Kind::Select { operand, field, is_test } => Op::Select(Box::new(Select {
                operand: self.plan(operand)?,
                key: Op::Constant(Val::string(field.as_str())),
                access: if *is_test { Access::Test } else { Access::Plain },
            })),
            Kind::List(items) => self.list(items)?,
            Kind::Map(entries) => self.map(entries)?,
            Kind::Fold(fold) => Op::Fold(Box::new(self.fold(fold)?)),
            Kind::Call { args, .. } => self.call(expr, args)?,
        })
    }

    fn list(&mut self, items: &'e [(Expr, bool)]) -> Result<Op, Stop> {
        let mut planned = Vec::new();
        for (item, is_optional) in items {
            planned.push((self.plan(item)?, *is_optional));
        }
        let constants = planned
            .iter()
            .map(|(item, is_optional)| item.constant().filter(|_| !is_optional).cloned());
        Ok(constants.collect::<Option<Val<'_>>>().map_or(Op::List(planned), Op::Constant))
    }

    fn map(&mut self, entries: &'e [(Expr, Expr, bool)]) -> Result<Op, Stop> {
        let mut planned = Vec::new();
        for (key, value, is_optional) in entries {
            planned.push((self.plan(key)?, self.plan(value)?, *is_optional));
        }
        let mut map = Map::empty();
        for (key, value, is_optional) in &planned {
            match (key.constant(), value.constant()) {
                (Some(key), Some(value)) if !is_optional => map.insert(key, value.clone())?,
                _ => return Ok(Op::Map(planned)),
            }
        }
        Ok(Op::Constant(Val::Map(map)))
    }

    fn fold(&mut self, fold: &'e ast::Fold) -> Result<Fold, Stop> {
        let (range, initial) = (self.plan(&fold.range)?, self.plan(&fold.initial)?);
        let outer = self.variables.len();
        self.variables.extend([fold.result_name.as_str(), &fold.variable]);
        self.variables.extend(fold.second.as_deref());
        let (condition, step) = (self.plan(&fold.condition)?, self.plan(&fold.step)?);
        self.variables.truncate(outer + 1);
        let result = self.plan(&fold.result)?;
        self.variables.truncate(outer);
        let has_two_variables = fold.second.is_some();
        Ok(Fold { range, has_two_variables, initial, condition, step, result })
    }

    fn call(&mut self, expr: &Expr, written: &'e [Expr]) -> Result<Op, Stop> {
        let overloads = self.checked.overloads.get(&expr.id).map_or(&[][..], Vec::as_slice);
        // `.?` alone has no overload. In `sets.contains(a, b)`, `sets` is no argument.
        let (function, written) = match overloads.first() {
            Some(first) => (first.function, &written[written.len() - first.arity()..]),
            None => ("_[?_]", written),
        };
        let mut args: Vec<Op> =
            written.iter().map(|arg| self.plan(arg)).collect::<Result<_, _>>()?;
        let mut next = || args.remove(0);
        Ok(match function {
            "_?_:_" => Op::Choice(Box::new([next(), next(), next()])),
            "_&&_" | "_||_" => {
                Op::Logic { decisive: function == "_||_", sides: Box::new([next(), next()]) }
            }
            "or" | "orValue" => {
                Op::Fallback { unwraps: function == "orValue", sides: Box::new([next(), next()]) }
            }
            "_[_]" | "_[?_]" => {
                let access = if function == "_[_]" { Access::Plain } else { Access::Optional };
                Op::Select(Box::new(Select { operand: next(), key: next(), access }))
            }
            _ => {
                let is_global_match = function == "matches" && !overloads[0].is_method();
                let is_fixed = overloads.len() == 1 && !is_global_match;
                let pricing = if is_fixed { Pricing::ByOverload } else { Pricing::ByName };
                let gathers_in = match (written.first().map(|first| &first.kind), args.first()) {
                    (Some(Kind::Name(name)), Some(Op::Variable(place))) if name == RESULT => {
                        matches!(function, "_+_" | "@mapInsert").then_some(*place)
                    }
                    _ => None,
                };
                let zero = self.zero_of_sum(expr).filter(|_| function == "sum");
                args.extend(zero.map(Op::Constant));
                simplified(Call { function, args, pricing, matcher: None, gathers_in })?
            }
        })
    }

    /// The sum of no items has the type that the list has in the schema.
    fn zero_of_sum(&self, sum: &Expr) -> Option<Val<'static>> {
        match self.checked.type_of(sum) {
            Type::Int => Some(Val::Int(0)),
            Type::Uint => Some(Val::Uint(0)),
            Type::Double => Some(Val::Double(0.0)),
            Type::Duration => Some(Val::Duration(0)),
            _ => None,
        }
    }
}

fn simplified(mut call: Call) -> Result<Op, Stop> {
    match (call.function, &call.args[..]) {
        (function, [Op::Constant(only)]) if CONVERSIONS.contains(&function) => {
            // No conversion differs between releases.
            return library::call(function, &mut [only.clone()], None, Default::default())
                .map(Op::Constant);
        }
        ("@in", [_, Op::Constant(Val::List(list))]) if call.pricing == Pricing::ByOverload => {
            if list.len() == 0 {
                return Ok(Op::Constant(Val::Bool(false)));
            }
            let is_primitive = |item: &Val<'_>| {
                matches!(
                    item,
                    Val::Bool(_) | Val::Int(_) | Val::Uint(_) | Val::Double(_) | Val::String(_)
                )
            };
            if list.to_vec()?.iter().all(is_primitive) {
                call.pricing = Pricing::Free;
            }
        }
        ("matches" | "find" | "findAll", [_, Op::Constant(Val::String(regex)), ..]) => {
            call.matcher = pattern::parse(regex).ok().and_then(|pattern| pattern.matcher());
        }
        _ => {}
    }
    Ok(Op::Call(Box::new(call)))
}
