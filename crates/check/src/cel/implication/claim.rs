//! What must be so for an expression to give `true`, or to give `false`.
//!
//! The two are kept apart, since CEL has a third outcome: an error, which refuses the object too.

use std::cmp::Ordering;

use super::Fuel;
use super::term::{Loop, Schemas, Term, accumulator, boolean, variable};
use crate::cel::ast::Literal;

#[derive(Clone, PartialEq)]
pub(super) enum Claim {
    /// With no parts it always holds.
    All(Vec<Claim>),
    /// With no parts it never holds.
    Any(Vec<Claim>),
    Gives(Term, bool),
    Within(Term, Values),
    ForEach(Box<Quantified>),
    ForSome(Box<Quantified>),
}

impl Claim {
    /// Whether it can only hold if a path can be read.
    pub fn reads(&self, path: &Term) -> bool {
        let goes_through = |term: &Term| term.starts_with(path);
        match self {
            Self::Within(term, _) => goes_through(term),
            Self::Gives(Term::Has(parent, _), _) => goes_through(parent),
            Self::Gives(Term::Call(function, args), _) if function == "_==_" => {
                args.iter().any(goes_through)
            }
            _ => false,
        }
    }
}

#[derive(Clone, PartialEq)]
pub(super) struct Quantified {
    pub range: Term,
    depth: usize,
    pub body: Claim,
}

impl Quantified {
    /// Whether the two bodies speak of the same variable.
    pub fn is_over_same(&self, other: &Self) -> bool {
        self.depth == other.depth && self.range == other.range
    }
}

#[derive(Clone, PartialEq)]
pub(super) enum Values {
    Among(Vec<Literal>),
    Outside(Vec<Literal>),
    /// On this side of a number.
    Beyond {
        limit: f64,
        side: Ordering,
        is_exclusive: bool,
    },
}

/// `None` for an integer that a float would round.
fn number(literal: &Literal) -> Option<f64> {
    let number = match *literal {
        Literal::Int(number) => number as f64,
        Literal::Uint(number) => number as f64,
        Literal::Double(number) => number,
        _ => return None,
    };
    (number.abs() < 9e15).then_some(number)
}

fn surely_differ(left: &Literal, right: &Literal) -> bool {
    match (left, right) {
        (Literal::String(left), Literal::String(right)) => left != right,
        _ => number(left).zip(number(right)).is_some_and(|(left, right)| left != right),
    }
}

impl Values {
    pub fn complement(&self) -> Self {
        match self {
            Self::Among(listed) => Self::Outside(listed.clone()),
            Self::Outside(listed) => Self::Among(listed.clone()),
            &Self::Beyond { limit, side, is_exclusive } => {
                Self::Beyond { limit, side: side.reverse(), is_exclusive: !is_exclusive }
            }
        }
    }

    fn surely_have(&self, value: &Literal) -> bool {
        match self {
            Self::Among(listed) => listed.contains(value),
            Self::Outside(listed) => listed.iter().all(|other| surely_differ(value, other)),
            Self::Beyond { limit, side, is_exclusive } => number(value).is_some_and(|number| {
                number.partial_cmp(limit) == Some(*side) || (number == *limit && !is_exclusive)
            }),
        }
    }

    pub fn are_within(&self, wider: &Self) -> bool {
        match (self, wider) {
            (Self::Among(listed), _) => listed.iter().all(|value| wider.surely_have(value)),
            (_, Self::Outside(_)) => wider.complement().are_within(&self.complement()),
            (&Self::Beyond { limit, side, .. }, &Self::Beyond { side: wider_side, .. }) => {
                self == wider || (side == wider_side && wider.surely_have(&Literal::Double(limit)))
            }
            _ => false,
        }
    }
}

/// Up to this many tests, a count of those that hold is spelt out as cases.
const MOST_COUNTED: usize = 4;

pub(super) struct Claims<'a> {
    pub schemas: Schemas<'a>,
    pub fuel: &'a Fuel,
}

fn settled(holds: bool) -> Claim {
    if holds { Claim::All(Vec::new()) } else { Claim::Any(Vec::new()) }
}

fn is_boolean(term: &Term) -> bool {
    match term {
        Term::Has(..) | Term::Literal(Literal::Bool(_)) => true,
        Term::Call(function, _) => ["!_", "_&&_", "_||_"].contains(&function.as_str()),
        _ => false,
    }
}

impl Claims<'_> {
    /// That `term` gives `wanted`. `None` once the fuel is spent.
    pub fn gives(&self, term: &Term, wanted: bool) -> Option<Claim> {
        self.fuel.spend()?;
        let taken_apart = match term {
            Term::Literal(Literal::Bool(value)) => Some(settled(*value == wanted)),
            Term::Has(parent, name) => match self.schemas.presence(parent, name) {
                Some(is_there) if is_there == wanted => Some(self.is_there(parent)?),
                Some(_) => Some(settled(false)),
                None => None,
            },
            Term::Call(function, args) => self.call(function, args, wanted),
            Term::Loop(a_loop) => self.quantified(a_loop, wanted),
            _ => None,
        };
        Some(taken_apart.unwrap_or_else(|| Claim::Gives(term.clone(), wanted)))
    }

    /// That a path with a schema can be read.
    pub fn is_there(&self, path: &Term) -> Option<Claim> {
        match path {
            Term::Field(parent, name) => self.gives(&Term::Has(parent.clone(), name.clone()), true),
            _ => Some(settled(true)),
        }
    }

    fn call(&self, function: &str, args: &[Term], wanted: bool) -> Option<Claim> {
        let both = |left: (&Term, bool), right: (&Term, bool)| {
            Some(vec![self.gives(left.0, left.1)?, self.gives(right.0, right.1)?])
        };
        let either = |first, second| Some(Claim::Any(vec![Claim::All(first), Claim::All(second)]));
        match (function, args) {
            ("!_", [operand]) => self.gives(operand, !wanted),
            ("_&&_" | "_||_", [left, right]) => {
                let parts = both((left, wanted), (right, wanted))?;
                Some(if (function == "_&&_") == wanted {
                    Claim::All(parts)
                } else {
                    Claim::Any(parts)
                })
            }
            ("_?_:_", [condition, then, otherwise]) => either(
                both((condition, true), (then, wanted))?,
                both((condition, false), (otherwise, wanted))?,
            ),
            ("_==_" | "_!=_", [left, right]) if is_boolean(left) && is_boolean(right) => {
                let are_equal = (function == "_==_") == wanted;
                either(
                    both((left, true), (right, are_equal))?,
                    both((left, false), (right, !are_equal))?,
                )
            }
            (_, [left, right]) => {
                let (subject, values) = comparison(function, left, right)?;
                let values = if wanted { values } else { values.complement() };
                match counted_tests(subject) {
                    Some(tests) if tests.len() <= MOST_COUNTED => self.count_is(tests, 0, &values),
                    _ => Some(Claim::Within(subject.clone(), values)),
                }
            }
            _ => None,
        }
    }

    /// That the tests which hold, and `so_far` more, are one of `counts`.
    fn count_is(&self, tests: &[Term], so_far: i64, counts: &Values) -> Option<Claim> {
        let Some((test, rest)) = tests.split_first() else {
            let count = Literal::Int(so_far);
            let holds = counts.surely_have(&count);
            return (holds || counts.complement().surely_have(&count)).then(|| settled(holds));
        };
        let case = |holds: bool| {
            Some(Claim::All(vec![
                self.gives(test, holds)?,
                self.count_is(rest, so_far + i64::from(holds), counts)?,
            ]))
        };
        Some(Claim::Any(vec![case(true)?, case(false)?]))
    }

    /// `all` and `exists`.
    fn quantified(&self, a_loop: &Loop, wanted: bool) -> Option<Claim> {
        let Loop { range, depth, initial, step: Term::Call(function, args), result, .. } = a_loop
        else {
            return None;
        };
        let [so_far, body] = &args[..] else { return None };
        let is_all = function == "_&&_";
        let is_quantifier = (is_all || function == "_||_")
            && *initial == boolean(is_all)
            && [so_far, result] == [&accumulator(*depth); 2];
        if !is_quantifier {
            return None;
        }
        let body = self.gives(body, wanted)?;
        let claim = Box::new(Quantified { range: range.clone(), depth: *depth, body });
        Some(if is_all == wanted { Claim::ForEach(claim) } else { Claim::ForSome(claim) })
    }
}

/// The tests in `[has(self.a), has(self.b)].filter(x, x == true).size()`, as the one-of markers write it.
fn counted_tests(term: &Term) -> Option<&[Term]> {
    let call = |function: &str, args: &[Term]| Term::Call(function.to_owned(), args.to_vec());
    let Term::Call(function, args) = term else { return None };
    let ("size", [Term::Loop(a_loop)]) = (function.as_str(), &args[..]) else { return None };
    let Loop { range: Term::List(tests), depth, initial, step, result, .. } = &**a_loop else {
        return None;
    };

    let (item, so_far) = (variable("item", *depth), accumulator(*depth));
    let kept = call("_+_", &[so_far.clone(), Term::List(vec![item.clone()])]);
    let is_filter = [call("_==_", &[item.clone(), boolean(true)]), item]
        .into_iter()
        .any(|condition| *step == call("_?_:_", &[condition, kept.clone(), so_far.clone()]));
    (is_filter
        && *initial == Term::List(Vec::new())
        && *result == so_far
        && tests.iter().all(is_boolean))
    .then_some(tests)
}

fn literal(term: &Term) -> Option<Literal> {
    if let Term::Literal(literal) = term { Some(literal.clone()) } else { None }
}

/// The side of a comparison that is no constant, and its values for which the comparison holds.
fn comparison<'t>(function: &str, left: &'t Term, right: &'t Term) -> Option<(&'t Term, Values)> {
    if let ("@in", Term::List(items)) = (function, right) {
        return Some((left, Values::Among(items.iter().map(literal).collect::<Option<_>>()?)));
    }
    let (subject, constant, greater) = match (literal(left), literal(right)) {
        (_, Some(constant)) => (left, constant, Ordering::Greater),
        (Some(constant), None) => (right, constant, Ordering::Less),
        (None, None) => return None,
    };
    let beyond =
        |side, is_exclusive| Some(Values::Beyond { limit: number(&constant)?, side, is_exclusive });
    let values = match function {
        "_==_" => Values::Among(vec![constant]),
        "_!=_" => Values::Outside(vec![constant]),
        "_>_" => beyond(greater, true)?,
        "_>=_" => beyond(greater, false)?,
        "_<_" => beyond(greater.reverse(), true)?,
        "_<=_" => beyond(greater.reverse(), false)?,
        _ => return None,
    };
    Some((subject, values))
}
