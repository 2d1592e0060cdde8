//! A CEL expression in a form that can be compared: loop variables have no names of their own, and
//! what the old schema settles is filled in.

use super::Fuel;
use crate::cel::ast::{self, Expr, Kind, Literal};
use crate::cel_name::json_name;
use crate::schema::{JsonType, Keyword, OBJECT_FIELDS, StructuralSchema};

#[derive(Clone, PartialEq)]
pub(super) enum Term {
    Literal(Literal),
    /// `self` or `oldSelf`, by whose schemas a path is read.
    Subject(Subject),
    Name(String),
    Field(Box<Term>, String),
    Has(Box<Term>, String),
    /// The variable of a loop over a path, and the number of loops around that one.
    Item(Box<Term>, usize),
    Call(String, Vec<Term>),
    List(Vec<Term>),
    Loop(Box<Loop>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    New,
    Old,
}

#[derive(Clone, PartialEq)]
pub(super) struct Loop {
    pub range: Term,
    pub depth: usize,
    pub initial: Term,
    condition: Term,
    pub step: Term,
    pub result: Term,
}

/// The schemas of one place before and after a change.
#[derive(Clone, Copy)]
pub(crate) struct Schemas<'a> {
    pub old: StructuralSchema<'a>,
    pub new: StructuralSchema<'a>,
    /// Whether it has `apiVersion`, `kind` and `metadata`, listed or not.
    pub is_resource: bool,
    /// Whether what is around it keeps its unlisted fields, whatever it says itself.
    pub is_preserved: bool,
}

impl Schemas<'_> {
    fn part(self, choose: impl Fn(StructuralSchema<'_>) -> StructuralSchema<'_>) -> Option<Self> {
        let (old, new) = (choose(self.old), choose(self.new));
        let is_resource = old.is_embedded_resource() || new.is_embedded_resource();
        let is_preserved = self.old.is(JsonType::Array)
            && (self.is_preserved || self.old.preserves_unknown_fields());
        (old.exists() && new.exists()).then_some(Self { old, new, is_resource, is_preserved })
    }

    fn is_implied(self, name: &str) -> bool {
        self.is_resource && OBJECT_FIELDS.contains(&name)
    }

    /// Those of a path. Its value is never null: rules take a null field for an absent one.
    pub(super) fn at(self, path: &Term) -> Option<Self> {
        match path {
            Term::Subject(_) => Some(self),
            Term::Field(parent, name) => {
                let parent = self.at(parent).filter(|parent| !parent.is_implied(name))?;
                parent.old.property(name)?;
                parent.part(|schema| schema.field(name))
            }
            Term::Item(list, _) => {
                let items = self.at(list)?.part(|schema| schema.items());
                items.filter(|items| !items.old.is_nullable() && !items.new.is_nullable())
            }
            _ => None,
        }
    }

    /// Whether an old object has a field, if that is the same for all of them.
    pub(super) fn presence(self, parent: &Term, name: &str) -> Option<bool> {
        let parent = self.at(parent).filter(|parent| parent.old.is(JsonType::Object))?;
        // A create drops the status, whatever the schema says of it.
        if parent.is_implied(name) || (parent.is_resource && name == "status") {
            return None;
        }
        let has_default = |schema: StructuralSchema<'_>| schema.field(name).has(Keyword::Default);
        match parent.old.property(name) {
            Some(field) if field.is_nullable() || parent.new.field(name).is_nullable() => None,
            Some(_) if parent.old.requires(name) => Some(true),
            Some(_) => (has_default(parent.old) && has_default(parent.new)).then_some(true),
            None if parent.is_preserved
                || parent.old.keeps_unlisted_fields()
                || has_default(parent.new) =>
            {
                None
            }
            None => Some(false),
        }
    }

    fn is_always_there(self, path: &Term) -> bool {
        match path {
            Term::Field(parent, name) => {
                self.presence(parent, name) == Some(true) && self.is_always_there(parent)
            }
            _ => self.at(path).is_some(),
        }
    }
}

impl Term {
    /// Whether it is this path, or a field at any depth below it.
    pub fn starts_with(&self, path: &Self) -> bool {
        self == path || matches!(self, Self::Field(parent, _) if parent.starts_with(path))
    }
}

/// One of a loop's, named by the number of loops around that one.
pub(super) fn variable(role: &str, depth: usize) -> Term {
    Term::Name(format!("@{role}{depth}"))
}

/// What a loop has gathered so far.
pub(super) fn accumulator(depth: usize) -> Term {
    variable("result", depth)
}

pub(super) struct Lowering<'a> {
    schemas: Schemas<'a>,
    fuel: &'a Fuel,
    /// The innermost is last.
    variables: Vec<(String, Term)>,
    depth: usize,
}

impl<'a> Lowering<'a> {
    /// An optional `oldSelf` is no value of the schema, so it stays a bare name.
    pub fn new(schemas: Schemas<'a>, is_old_optional: bool, fuel: &'a Fuel) -> Self {
        let mut variables = vec![("self".to_owned(), Term::Subject(Subject::New))];
        variables
            .extend((!is_old_optional).then(|| ("oldSelf".into(), Term::Subject(Subject::Old))));
        Self { schemas, fuel, variables, depth: 0 }
    }

    /// `None` once the fuel is spent.
    pub fn term(&mut self, expr: &Expr) -> Option<Term> {
        self.fuel.spend()?;
        Some(match &expr.kind {
            Kind::Literal(literal) => Term::Literal(literal.clone()),
            Kind::Name(name) => match self.variables.iter().rfind(|(known, _)| known == name) {
                Some((_, term)) => term.clone(),
                None => Term::Name(name.clone()),
            },
            Kind::Select { operand, field, is_test } => {
                let operand = self.term(operand)?;
                // A map's keys are not escaped, so only a known object's fields can be respelt.
                let is_object =
                    self.schemas.at(&operand).is_some_and(|at| !at.old.keeps_unlisted_fields());
                let name = if is_object { json_name(field).into_owned() } else { field.clone() };
                match self.schemas.presence(&operand, &name) {
                    _ if !is_test => Term::Field(operand.into(), name),
                    Some(is_there) if self.schemas.is_always_there(&operand) => boolean(is_there),
                    _ => Term::Has(operand.into(), name),
                }
            }
            Kind::Call { function, is_method, args } => {
                let args = args.iter().map(|arg| self.term(arg)).collect::<Option<_>>()?;
                let dot = if *is_method && function != "size" { "." } else { "" };
                call(format!("{dot}{function}"), args)
            }
            Kind::List(items) => {
                let items = items.iter().map(|(item, is_optional)| self.item(item, *is_optional));
                Term::List(items.collect::<Option<_>>()?)
            }
            Kind::Map(entries) => {
                let mut parts = Vec::new();
                for (key, value, is_optional) in entries {
                    parts.extend([self.term(key)?, self.item(value, *is_optional)?]);
                }
                Term::Call("{}".to_owned(), parts)
            }
            Kind::Fold(fold) => Term::Loop(self.a_loop(fold)?.into()),
        })
    }

    fn item(&mut self, expr: &Expr, is_optional: bool) -> Option<Term> {
        let term = self.term(expr)?;
        Some(if is_optional { Term::Call("?".to_owned(), vec![term]) } else { term })
    }

    fn a_loop(&mut self, fold: &ast::Fold) -> Option<Loop> {
        let (mut range, depth) = (self.term(&fold.range)?, self.depth);

        // `[has(self.a), has(self.b)].filter(x, x)` is the same without an item that is always false.
        if let (Term::List(items), None) = (&mut range, &fold.second) {
            items.retain(|item| {
                *item != boolean(false)
                    || self.within(fold, [item.clone()], &fold.step) != Some(accumulator(depth))
            });
        }

        let named = |role: &str| variable(role, depth);
        let variables = match &fold.second {
            Some(_) => vec![named("key"), named("value")],
            None if self.schemas.at(&range).is_some() => {
                vec![Term::Item(range.clone().into(), depth)]
            }
            None => vec![named("item")],
        };
        Some(Loop {
            range,
            depth,
            initial: self.term(&fold.initial)?,
            condition: self.within(fold, variables.clone(), &fold.condition)?,
            step: self.within(fold, variables, &fold.step)?,
            result: self.within(fold, [], &fold.result)?,
        })
    }

    fn within(
        &mut self,
        fold: &ast::Fold,
        variables: impl IntoIterator<Item = Term>,
        expr: &Expr,
    ) -> Option<Term> {
        let outer = self.variables.len();
        let names = [&fold.variable].into_iter().chain(&fold.second).cloned();
        self.variables.extend(names.zip(variables));
        self.variables.push((fold.result_name.clone(), accumulator(self.depth)));
        self.depth += 1;
        let term = self.term(expr);
        self.depth -= 1;
        self.variables.truncate(outer);
        term
    }
}

pub(super) fn boolean(value: bool) -> Term {
    Term::Literal(Literal::Bool(value))
}

/// Works out what a settled field leaves of the rules that count fields.
fn call(function: String, args: Vec<Term>) -> Term {
    use Literal::{Bool, Int};

    match (function.as_str(), &args[..]) {
        (
            "_?_:_",
            [Term::Literal(Bool(true)), chosen, _] | [Term::Literal(Bool(false)), _, chosen],
        ) => chosen.clone(),
        ("_+_", [Term::Literal(Int(0)), other] | [other, Term::Literal(Int(0))]) => other.clone(),
        ("_==_", [Term::Literal(Bool(left)), Term::Literal(Bool(right))]) => boolean(left == right),
        _ => Term::Call(function, args),
    }
}
