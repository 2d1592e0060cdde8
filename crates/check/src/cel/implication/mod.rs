//! Shows that a rule holds for each value that an older schema and its rules took.
//!
//! It is a small prover for the common forms: tests of presence, comparisons with constants,
//! `all` and `exists`. Whatever it cannot show counts as not so.

mod claim;
mod term;

use std::cell::Cell;
use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};

use claim::{Claim, Claims, Quantified, Values};
pub(crate) use term::Schemas;
use term::{Lowering, Term};

use super::ast::{self, Literal};
use crate::schema::{Bounds, JsonType, StructuralSchema, ValidationRule};

/// The steps of one attempt. Real rules take some hundreds, and a split into cases can double them.
const STEPS: usize = 20_000;

/// The attempts for one rule, so that their number grows no faster than that of the rules.
const MOST_PREMISES: usize = 50;

struct Fuel(Cell<usize>);

impl Fuel {
    fn spend(&self) -> Option<()> {
        self.0.set(self.0.get().checked_sub(1)?);
        Some(())
    }
}

/// The rules of an old schema, as premises.
pub(crate) struct OldRules<'a> {
    schemas: Schemas<'a>,
    premises: Vec<(Claim, Runs)>,
    /// Their places, by each field that they name. Those that name none are under the empty name.
    by_field: HashMap<&'a str, Vec<usize>>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Runs {
    OnUpdates,
    Always,
}

impl<'a> OldRules<'a> {
    pub fn new(schemas: Schemas<'a>) -> Self {
        let (mut premises, mut by_field) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for rule in schemas.old.rules() {
            let Some(premise) = claim_of(rule, schemas) else { continue };
            let mut fields = BTreeSet::from_iter(fields_in(rule));
            fields.extend(fields.is_empty().then_some(""));
            fields.into_iter().for_each(|it| by_field.entry(it).or_default().push(premises.len()));
            premises.push(premise);
        }
        Self { schemas, premises, by_field }
    }

    /// All, if they are few. Else those that name no field, and those that share the rarest fields with a rule.
    fn related_to(&self, rule: ValidationRule<'_>) -> Vec<&(Claim, Runs)> {
        if self.premises.len() <= MOST_PREMISES {
            return self.premises.iter().collect();
        }
        let fields = BTreeSet::from_iter(fields_in(rule).chain([""]));
        let mut sharing = Vec::from_iter(fields.into_iter().filter_map(|it| self.by_field.get(it)));
        sharing.sort_by_key(|places| places.len());
        let places = BTreeSet::from_iter(sharing.into_iter().flatten().take(MOST_PREMISES));
        places.into_iter().map(|place| &self.premises[*place]).collect()
    }

    pub fn imply(&self, rule: ValidationRule<'_>) -> bool {
        let Some((goal, runs)) = claim_of(rule, self.schemas) else { return false };
        let follows_from = |premises: &[&Claim], goal: &Claim| {
            let fuel = Fuel(STEPS.into());
            Prover(Claims { schemas: self.schemas, fuel: &fuel }).proves(premises, goal)
        };
        // One old rule at a time, for the cases of unrelated ones would multiply.
        let related = self.related_to(rule);
        let usable = related.iter().filter(|(_, premise_runs)| *premise_runs >= runs);
        conjuncts(&[&goal]).into_iter().all(|part| {
            follows_from(&[], part)
                || usable.clone().any(|(premise, _)| follows_from(&[premise], part))
        })
    }
}

/// The word after each dot. A wrong guess can only make a proof fail.
fn fields_in(rule: ValidationRule<'_>) -> impl Iterator<Item = &str> {
    let after_dots = rule.expression().split('.').skip(1).map(|it| it.trim_start_matches('?'));
    after_dots.filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next())
}

fn claim_of(rule: ValidationRule<'_>, schemas: Schemas<'_>) -> Option<(Claim, Runs)> {
    let (expr, fuel) = (ast::parse(rule.expression()).ok()?, &Fuel(STEPS.into()));
    let term = Lowering::new(schemas, rule.has_optional_old_self(), fuel).term(&expr)?;
    let is_transition = names_old_self(&expr) && !rule.has_optional_old_self();
    let runs = if is_transition { Runs::OnUpdates } else { Runs::Always };
    Some((Claims { schemas, fuel }.gives(&term, true)?, runs))
}

fn names_old_self(expr: &ast::Expr) -> bool {
    matches!(&expr.kind, ast::Kind::Name(name) if name == "oldSelf")
        || expr.children().into_iter().any(names_old_self)
}

fn conjuncts<'c>(claims: &[&'c Claim]) -> Vec<&'c Claim> {
    let parts = claims.iter().flat_map(|claim| match claim {
        Claim::All(parts) => conjuncts(&Vec::from_iter(parts)),
        _ => vec![*claim],
    });
    parts.collect()
}

/// What holds when a test can be run and fails.
fn opposite(test: &Claim) -> Option<Claim> {
    match test {
        Claim::Gives(term, value) => Some(Claim::Gives(term.clone(), !value)),
        Claim::Within(term, values) => Some(Claim::Within(term.clone(), values.complement())),
        _ => None,
    }
}

struct Prover<'a>(Claims<'a>);

impl Prover<'_> {
    fn proves(&self, facts: &[&Claim], goal: &Claim) -> bool {
        if self.0.fuel.spend().is_none() {
            return false;
        }
        let mut facts = conjuncts(facts);
        let is_refuted = |fact: &&Claim| opposite(fact).is_some_and(|it| self.follows(&facts, &it));
        if self.follows(&facts, goal) || facts.iter().any(is_refuted) {
            return true;
        }

        let alternatives = facts.iter().enumerate().find_map(|(index, fact)| match fact {
            Claim::Any(cases) => Some((index, cases.clone())),
            _ => None,
        });
        let cases = match alternatives {
            Some((index, cases)) => {
                facts.remove(index);
                Some(cases)
            }
            None => self.open_test(&facts, goal),
        };
        let holds_in = |case| self.proves(&[&facts[..], &[case]].concat(), goal);
        cases.as_ref().is_some_and(|cases| cases.iter().all(holds_in))
    }

    /// The two outcomes of a test in the goal that cannot end in an error, and is not yet decided.
    fn open_test(&self, facts: &[&Claim], goal: &Claim) -> Option<Vec<Claim>> {
        let is_total = match goal {
            Claim::All(parts) | Claim::Any(parts) => {
                return parts.iter().find_map(|part| self.open_test(facts, part));
            }
            Claim::Gives(Term::Has(parent, _), _) => self.read(facts, parent).is_some(),
            Claim::Gives(term, _) => {
                self.read(facts, term).is_some_and(|it| it.is(JsonType::Boolean))
            }
            Claim::Within(term, _) => self.values_of(facts, term).is_some(),
            Claim::ForEach(_) | Claim::ForSome(_) => false,
        };
        let cases = vec![goal.clone(), opposite(goal)?];
        (is_total && !cases.iter().any(|case| self.follows(facts, case))).then_some(cases)
    }

    /// With no split into cases.
    fn follows(&self, facts: &[&Claim], goal: &Claim) -> bool {
        if self.0.fuel.spend().is_none() {
            return false;
        }
        match goal {
            _ if facts.contains(&goal) => true,
            Claim::All(parts) => parts.iter().all(|part| self.follows(facts, part)),
            Claim::Any(parts) => parts.iter().any(|part| self.follows(facts, part)),
            Claim::Gives(Term::Has(parent, name), is_there) => {
                let field = Term::Field(parent.clone(), name.clone());
                let has_it_too = |twin: &Term| {
                    facts.contains(&&Claim::Gives(
                        Term::Has(twin.clone().into(), name.clone()),
                        *is_there,
                    ))
                };
                (*is_there && facts.iter().any(|fact| fact.reads(&field)))
                    || self.twins(facts, parent).any(has_it_too)
            }
            Claim::Gives(Term::Call(function, args), true) if function == "_==_" => match &args[..]
            {
                // Equal objects have equal fields.
                [field @ Term::Field(left, name), Term::Field(right, other)] if name == other => {
                    self.twins(facts, left).any(|twin| twin == &**right)
                        && self.read(facts, field).is_some()
                }
                _ => false,
            },
            Claim::Gives(..) => false,
            Claim::Within(term, wanted) => {
                let of_rules = facts.iter().filter_map(|fact| match fact {
                    Claim::Within(subject, values) if subject == term => Some(values),
                    _ => None,
                });
                let of_schema = self.values_of(facts, term).unwrap_or_default();
                of_rules.chain(&of_schema).any(|values| values.are_within(wanted))
            }
            Claim::ForEach(each) => self.holds_for_each(facts, each),
            Claim::ForSome(some) => facts.iter().any(|fact| {
                matches!(fact, Claim::ForSome(known) if known.is_over_same(some)
                    && self.proves(&[facts, &[&known.body]].concat(), &some.body))
            }),
        }
    }

    /// The paths that are known to equal this one, if it is an object.
    fn twins<'f>(&self, facts: &'f [&Claim], path: &'f Term) -> impl Iterator<Item = &'f Term> {
        let is_object = self
            .0
            .schemas
            .at(path)
            .is_some_and(|at| at.old.is(JsonType::Object) && !at.is_resource);
        facts.iter().filter(move |_| is_object).filter_map(move |fact| match fact {
            Claim::Gives(Term::Call(function, args), true)
                if function == "_==_" && args.contains(path) =>
            {
                args.iter().find(|other| *other != path)
            }
            _ => None,
        })
    }

    fn holds_for_each(&self, facts: &[&Claim], goal: &Quantified) -> bool {
        let known = Vec::from_iter(facts.iter().filter_map(|fact| match fact {
            Claim::ForEach(known) if known.is_over_same(goal) => Some(&known.body),
            _ => None,
        }));
        let can_loop = !known.is_empty() || self.read(facts, &goal.range).is_some();
        can_loop && self.proves(&[facts, &known].concat(), &goal.body)
    }

    /// The old schema of a path that is surely there.
    fn read(&self, facts: &[&Claim], path: &Term) -> Option<StructuralSchema<'_>> {
        let schema = self.0.schemas.at(path)?.old;
        (schema.json_type().is_some() && self.follows(facts, &self.0.is_there(path)?))
            .then_some(schema)
    }

    /// What the old schema says of a path or its size. `None` if reading it may end in an error.
    fn values_of(&self, facts: &[&Claim], term: &Term) -> Option<Vec<Values>> {
        let (path, is_size) = match term {
            Term::Call(function, args) if function == "size" => (args.first()?, true),
            _ => (term, false),
        };
        let schema = self.read(facts, path)?;
        // A format makes bytes, a time or a duration of a string.
        let is_text = schema.is(JsonType::String) && schema.format().is_empty();
        let bounds = match (schema.json_type()?, is_size) {
            (JsonType::Integer | JsonType::Number, false) => Bounds::VALUE,
            (JsonType::Boolean, false) => return Some(Vec::new()),
            (JsonType::String, false) if is_text => {
                let words = schema.allowed_values().iter().filter_map(|value| value.as_str());
                let words = Vec::from_iter(words.map(|word| Literal::String(word.to_owned())));
                return Some(Vec::from_iter((!words.is_empty()).then_some(Values::Among(words))));
            }
            (JsonType::String, true) if is_text => Bounds::LENGTH,
            (JsonType::Array, true) => Bounds::ITEMS,
            (JsonType::Object, true) if schema.map_values().exists() => Bounds::PROPERTIES,
            _ => return None,
        };
        let sides = [(bounds.lower, Ordering::Greater), (bounds.upper, Ordering::Less)];
        let stated = sides.into_iter().filter_map(|(keyword, side)| {
            // For a whole value the server cuts off a bound's fraction.
            let limit = schema.number(keyword).filter(|limit| limit.fract() == 0.0)?;
            Some(Values::Beyond { limit, side, is_exclusive: schema.is_exclusive(keyword) })
        });
        let not_negative =
            Values::Beyond { limit: 0.0, side: Ordering::Greater, is_exclusive: false };
        Some(stated.chain(is_size.then_some(not_negative)).collect())
    }
}
