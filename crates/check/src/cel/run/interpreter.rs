//! Evaluates a program, and keeps count of its cost.

use serde_json::Value;

use super::collections::Map;
use super::program::{Access, Call, Fold, Op, Program, Select};
use super::value::{NO_OVERLOAD, Outcome, Stop, Val, error};
use super::{library, price, stored};
use crate::KubernetesVersion;
use crate::object::Node;

/// The server stops one run of a rule at this cost.
pub(crate) const COST_LIMIT: u64 = 1_000_000;
/// Some steps cost nothing, so cost alone does not bound the time.
const MOST_STEPS: u64 = 50 * COST_LIMIT;

const LIST_COST: u64 = 10;
const MAP_COST: u64 = 30;

/// What `oldSelf` is.
#[derive(Clone, Copy)]
pub(crate) enum Old<'a> {
    Plain(Option<&'a Value>),
    /// With `optionalOldSelf`.
    Optional(Option<&'a Value>),
}

pub(crate) struct Run<T> {
    pub outcome: Result<T, Stop>,
    pub cost: u64,
}

impl Program {
    pub fn test(&self, schema: &Node, value: &Value, old: Old<'_>) -> Run<bool> {
        let Run { outcome, cost } = self.run(schema, value, old);
        Run { outcome: outcome.map(|result| matches!(result, Val::Bool(true))), cost }
    }

    pub fn message(&self, schema: &Node, value: &Value, old: Old<'_>) -> Run<String> {
        let Run { outcome, cost } = self.run(schema, value, old);
        let outcome = outcome.and_then(|result| match result {
            Val::String(text) => Ok(str::to_owned(&text)),
            _ => Err(NO_OVERLOAD),
        });
        Run { outcome, cost }
    }

    fn run<'a>(&'a self, schema: &'a Node, value: &'a Value, old: Old<'a>) -> Run<Val<'a>> {
        let read = |value| stored::read(value, Some(schema));
        let old = match old {
            Old::Plain(old) => old.map_or(Err(error("`oldSelf` has no value")), read),
            Old::Optional(old) => old.map(read).transpose().map(Val::optional),
        };
        let mut interpreter = Interpreter {
            variables: vec![read(value), old],
            cost: 0,
            steps: 0,
            version: schema.version,
        };
        Run { outcome: interpreter.eval(&self.root), cost: interpreter.cost }
    }
}

struct Interpreter<'a> {
    /// A variable may hold an error, which counts only if it is read.
    variables: Vec<Outcome<'a>>,
    cost: u64,
    steps: u64,
    version: KubernetesVersion,
}

/// Lets an error pass as a value, and stops on anything worse.
fn tolerate(outcome: Outcome<'_>) -> Result<Outcome<'_>, Stop> {
    match outcome {
        Ok(_) | Err(Stop::Error(_)) => Ok(outcome),
        Err(stop) => Err(stop),
    }
}

impl Op {
    /// The server reads a chain of selections as one attribute. It pays for each step, and once
    /// for the whole, unless that starts at a choice or stands in `has()`.
    fn attribute_cost(&self) -> u64 {
        let mut start = self;
        while let Self::Select(select) = start {
            start = &select.operand;
        }
        match (self, start) {
            (Self::Select(select), _) if select.access == Access::Test => 0,
            (_, Self::Choice(_)) => 0,
            _ => 1,
        }
    }
}

impl<'a> Interpreter<'a> {
    fn spend(&mut self, cost: u64) -> Result<(), Stop> {
        self.cost = self.cost.saturating_add(cost);
        if self.cost > COST_LIMIT { Err(Stop::OverCost) } else { Ok(()) }
    }

    fn eval(&mut self, op: &'a Op) -> Outcome<'a> {
        if matches!(op, Op::Variable(_) | Op::Select(_)) {
            self.spend(op.attribute_cost())?;
        }
        self.resolve(op)
    }

    /// As `eval`, for an attribute that is a part of another and so is not paid for as a whole.
    fn resolve(&mut self, op: &'a Op) -> Outcome<'a> {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return Err(Stop::Unsupported("it takes too many steps"));
        }
        match op {
            Op::Constant(value) => Ok(value.clone()),
            Op::Variable(place) => self.variables[*place].clone(),
            Op::Select(select) => self.select(select),
            Op::Choice(parts) => match self.eval(&parts[0])? {
                Val::Bool(is_true) => self.resolve(&parts[if is_true { 1 } else { 2 }]),
                _ => Err(NO_OVERLOAD),
            },
            Op::Logic { decisive, sides } => self.logic(*decisive, sides),
            Op::Fallback { unwraps, sides } => match self.eval(&sides[0])? {
                Val::Optional(None) => self.eval(&sides[1]),
                Val::Optional(Some(inner)) if *unwraps => Ok((*inner).clone()),
                present @ Val::Optional(_) => Ok(present),
                _ => Err(NO_OVERLOAD),
            },
            Op::List(items) => {
                self.spend(LIST_COST)?;
                let members =
                    items.iter().map(|(item, is_optional)| self.member(item, *is_optional));
                members.filter_map(Result::transpose).collect()
            }
            Op::Map(entries) => {
                self.spend(MAP_COST)?;
                let mut map = Map::empty();
                for (key, value, is_optional) in entries {
                    if let (key, Some(value)) = (self.eval(key)?, self.member(value, *is_optional)?)
                    {
                        map.insert(&key, value)?;
                    }
                }
                Ok(Val::Map(map))
            }
            Op::Fold(fold) => {
                let outer = self.variables.len();
                let outcome = self.fold(fold);
                self.variables.truncate(outer);
                outcome
            }
            Op::Call(call) => self.call(call),
        }
    }

    /// An item of a literal. One that is marked `?` may be left out.
    fn member(&mut self, op: &'a Op, is_optional: bool) -> Result<Option<Val<'a>>, Stop> {
        match self.eval(op)? {
            value if !is_optional => Ok(Some(value)),
            Val::Optional(inner) => Ok(inner.as_deref().cloned()),
            _ => Err(NO_OVERLOAD),
        }
    }

    /// A side that decides outweighs an error of the other.
    fn logic(&mut self, decisive: bool, sides: &'a [Op; 2]) -> Outcome<'a> {
        let mut outcome = Ok(Val::Bool(!decisive));
        for side in sides {
            match tolerate(self.eval(side))? {
                Ok(Val::Bool(value)) if value == decisive => return Ok(Val::Bool(decisive)),
                Ok(Val::Bool(_)) => {}
                other => outcome = outcome.and(other).and(Err(NO_OVERLOAD)),
            }
        }
        outcome
    }

    fn select(&mut self, select: &'a Select) -> Outcome<'a> {
        let is_test = select.access == Access::Test;
        let (operand, is_optional) = match self.resolve(&select.operand)? {
            Val::Optional(None) if is_test => return Ok(Val::Bool(false)),
            none @ Val::Optional(None) => return Ok(none),
            // Where an attribute starts at an optional, as `oldSelf.a` may, the server loses the schema.
            Val::Optional(Some(inner)) => match (&*inner, &select.operand) {
                (_, Op::Select(_)) => ((*inner).clone(), true),
                (Val::Map(map), _) => (Val::Map(map.untyped()), true),
                (Val::List(list), _) => (Val::List(list.untyped()), true),
                (other, _) => (other.clone(), true),
            },
            plain => (plain, select.access == Access::Optional),
        };
        let key = self.resolve(&select.key);
        let found = key.clone().and_then(|key| library::part(&operand, &key));
        let is_free = is_optional && !matches!(found, Ok(Some(_)));
        self.spend(u64::from(!is_free))?;
        match found? {
            found if is_test => Ok(Val::Bool(found.is_some())),
            found if is_optional => Ok(Val::optional(found)),
            Some(value) => Ok(value),
            None => Err(error(match key? {
                Val::String(name) => format!("there is no `{:.60}`", &*name),
                _ => "an index or a key is not there".to_owned(),
            })),
        }
    }

    fn fold(&mut self, fold: &'a Fold) -> Outcome<'a> {
        let range = self.eval(&fold.range)?;
        let initial = tolerate(self.eval(&fold.initial))?;
        let gathered = self.variables.len();
        self.variables.push(initial);
        let entries: Box<dyn Iterator<Item = (Val<'a>, Outcome<'a>)>> = match &range {
            Val::List(list) => Box::new((0..).map(Val::Int).zip(list.iter())),
            Val::Map(map) => {
                self.steps += map.len() as u64;
                Box::new(map.entries().into_iter())
            }
            _ => return Err(NO_OVERLOAD),
        };
        for (key, value) in entries {
            self.variables.truncate(gathered + 1);
            match range {
                _ if fold.has_two_variables => self.variables.extend([Ok(key), value]),
                Val::List(_) => self.variables.push(value),
                _ => self.variables.push(Ok(key)),
            }
            if let Ok(Val::Bool(false)) = tolerate(self.eval(&fold.condition))? {
                break;
            }
            self.variables[gathered] = tolerate(self.eval(&fold.step))?;
        }
        self.variables.truncate(gathered + 1);
        self.eval(&fold.result)
    }

    fn call(&mut self, call: &'a Call) -> Outcome<'a> {
        let (mut args, mut failure) = (Vec::with_capacity(call.args.len()), None);
        for arg in &call.args {
            match tolerate(self.eval(arg))? {
                Ok(value) => args.push(value),
                Err(stop) if call.args.len() > 2 => return Err(stop),
                Err(stop) => {
                    // An error has the size of a scalar.
                    args.push(Val::Null);
                    failure = failure.or(Some(stop));
                }
            }
        }
        self.spend(price::of_arguments(call, &args))?;
        if call.function == "@not_strictly_false" {
            return Ok(Val::Bool(!matches!(args[0], Val::Bool(false))));
        }
        if let Some(stop) = failure {
            return Err(stop);
        }
        if let Some(place) = call.gathers_in {
            // The step's value replaces it anyway. With one owner left, it can grow in place.
            self.variables[place] = Ok(Val::Null);
        }
        let result = library::call(call.function, &mut args, call.matcher.as_ref(), self.version)?;
        self.spend(price::of_result(call, &result))?;
        Ok(result)
    }
}
