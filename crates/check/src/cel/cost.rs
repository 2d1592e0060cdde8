//! The server's static estimate of an expression's cost. It must give the server's
//! number, so it keeps that estimator's quirks.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::ast::{Expr, Fold, Kind, Literal, RESULT};
use super::checker::Checked;
use super::decl::Decl;
use super::types::Type;
use crate::releases::{Feature, Release};

pub(super) const UNKNOWN: Size = Size { least: 0, most: u64::MAX };

#[derive(Clone, Copy)]
pub(super) struct Size {
    pub least: u64,
    pub most: u64,
}

impl Size {
    pub fn exactly(size: u64) -> Self {
        Self { least: size, most: size }
    }

    pub fn up_to(most: u64) -> Self {
        Self { least: 0, most }
    }

    pub fn or(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }
}

/// The sizes of what is inside a list or a map that an expression builds.
#[derive(Clone, Copy)]
pub(super) struct Contents {
    is_list: bool,
    keys: Size,
    pub values: Size,
}

impl Contents {
    pub fn of_list(items: Size) -> Self {
        Self { is_list: true, keys: Size::exactly(1), values: items }
    }

    pub fn either(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.zip(b).map(|(a, b)| Self {
            is_list: a.is_list,
            keys: a.keys.or(b.keys),
            values: a.values.or(b.values),
        })
    }
}

/// The way from a variable to a value. The server keeps it in a Go slice, where two paths
/// that extend one prefix may share their last step, and the later one then decides both sizes.
#[derive(Clone, Default)]
pub(super) struct Path {
    steps: Rc<RefCell<Vec<String>>>,
    length: usize,
}

impl Path {
    pub fn then(&self, step: &str) -> Self {
        let mut steps = Rc::clone(&self.steps);
        if self.length == steps.borrow().len() {
            let mut grown = steps.borrow().clone();
            grown.resize((self.length * 2).max(1), String::new());
            steps = Rc::new(RefCell::new(grown));
        }
        step.clone_into(&mut steps.borrow_mut()[self.length]);
        Self { steps, length: self.length + 1 }
    }

    pub fn steps(&self) -> Vec<String> {
        self.steps.borrow()[..self.length].to_vec()
    }
}

#[derive(Clone, Default)]
pub(super) struct Known {
    pub path: Path,
    pub size: Option<Size>,
    pub contents: Option<Contents>,
}

pub(super) struct Estimator<'e, 'a> {
    pub checked: &'e Checked<'a>,
    root: &'e Decl<'a>,
    pub release: &'e Release,
    /// The limit on a part of the schema, which a search for a better one may override.
    limit: &'e dyn Fn(&Decl<'a>) -> Option<u64>,
    known: HashMap<usize, Known>,
    variables: Vec<(&'e str, Known)>,
    /// The macros around the expression, for a release that does not track sizes.
    folds: Vec<&'e Fold>,
}

pub(super) fn estimate<'a>(
    checked: &Checked<'a>,
    root: &Decl<'a>,
    release: &Release,
    limit: &dyn Fn(&Decl<'a>) -> Option<u64>,
) -> u64 {
    Estimator {
        checked,
        root,
        release,
        limit,
        known: HashMap::new(),
        variables: Vec::new(),
        folds: Vec::new(),
    }
    .cost(&checked.expr)
}

pub(super) fn sum(costs: impl IntoIterator<Item = u64>) -> u64 {
    costs.into_iter().fold(0, u64::saturating_add)
}

impl<'e> Estimator<'e, '_> {
    pub fn known(&mut self, expr: &Expr) -> &mut Known {
        self.known.entry(expr.id).or_default()
    }

    pub fn tracks_sizes(&self) -> bool {
        self.release.has(Feature::TrackedSizes)
    }

    fn variable(&self, expr: &Expr) -> Option<&Known> {
        let Kind::Name(name) = &expr.kind else { return None };
        self.variables.iter().rfind(|(variable, _)| variable == name).map(|(_, known)| known)
    }

    /// Whatever a path's first step is, it is taken for `self`.
    pub fn size_at(&self, steps: &[String]) -> Option<Size> {
        let mut decl = self.root.clone();
        for (index, step) in steps.iter().enumerate().skip(1) {
            if let Some(length) = decl.implied_name_length(&steps[index..])
                && self.release.has(Feature::SizedNames)
            {
                return Some(Size::up_to(4 * length));
            }
            decl = match step.as_str() {
                "@items" | "@values" => decl.element()?,
                "@keys" => {
                    return (decl.is_map() && index + 1 == steps.len()).then_some(Size::exactly(0));
                }
                name => decl.field(name)?.1,
            };
        }
        let heeds_limit = decl.ty() != Type::Dyn || self.release.has(Feature::SizedIntOrString);
        let limit = || if heeds_limit { (self.limit)(&decl) } else { None };
        (!steps.is_empty()).then(|| Size::up_to(decl.greatest_size(limit())))
    }

    pub fn size_if_known(&mut self, expr: &Expr) -> Option<Size> {
        let written = match &expr.kind {
            Kind::Literal(Literal::String(text)) => Some(text.chars().count()),
            Kind::Literal(Literal::Bytes(bytes)) => Some(bytes.len()),
            Kind::Literal(_) => Some(1),
            Kind::List(items) => Some(items.len()),
            Kind::Map(entries) => Some(entries.len()),
            _ => None,
        };
        let known = self.known(expr).clone();
        let declared = known
            .size
            .or(written.map(|size| Size::exactly(size as u64)))
            .or_else(|| self.size_at(&known.path.steps()));
        let ty = self.checked.type_of(expr);
        let scalar = ty.is_scalar().then_some(Size::exactly(1));
        if !self.tracks_sizes() {
            return declared.or(scalar.filter(|_| !matches!(ty, Type::Optional(_))));
        }
        self.known(expr).size = declared;
        declared.or(scalar).or_else(|| self.variable(expr)?.size)
    }

    pub fn size(&mut self, expr: &Expr) -> Size {
        self.size_if_known(expr).unwrap_or(UNKNOWN)
    }

    pub fn contents(&mut self, expr: &Expr) -> Option<Contents> {
        let tracked = self.known(expr).contents;
        tracked.or_else(|| self.variable(expr)?.contents).filter(|_| self.tracks_sizes())
    }

    pub fn cost(&mut self, expr: &'e Expr) -> u64 {
        match &expr.kind {
            Kind::Literal(_) => 0,
            Kind::Name(name) if !self.tracks_sizes() => {
                self.known(expr).path = self.untracked_path(name);
                1
            }
            Kind::Name(name) => {
                self.known(expr).path = self
                    .variable(expr)
                    .map_or_else(|| Path::default().then(name), |known| known.path.clone());
                1
            }
            // A type's dotted name is one name to the server.
            Kind::Select { .. } if *self.checked.type_of(expr) == Type::Meta => {
                self.known(expr).path = Path::default().then("");
                1
            }
            Kind::Select { operand, is_test: true, .. } => self.cost(operand),
            Kind::Select { operand, field, .. } => {
                let cost = self.cost(operand);
                self.known(expr).path = self.known(operand).path.then(field);
                cost.saturating_add(
                    matches!(self.checked.type_of(operand), Type::Map(..) | Type::Object(_)).into(),
                )
            }
            Kind::Call { args, .. } => self.call(expr, args),
            Kind::List(items) => {
                let (cost, values) = self.gather(items.iter().map(|(item, _)| item));
                self.known(expr).contents = Some(Contents::of_list(values));
                cost.saturating_add(10)
            }
            Kind::Map(entries) => {
                let (of_keys, keys) = self.gather(entries.iter().map(|(key, ..)| key));
                let (of_values, values) = self.gather(entries.iter().map(|(_, value, _)| value));
                self.known(expr).contents = Some(Contents { is_list: false, keys, values });
                sum([of_keys, of_values, 30])
            }
            Kind::Fold(fold) if !self.tracks_sizes() => self.untracked_fold(expr, fold),
            Kind::Fold(fold) => self.fold(expr, fold),
        }
    }

    /// The cost of a literal's items, and the size of any one.
    fn gather(&mut self, items: impl Iterator<Item = &'e Expr>) -> (u64, Size) {
        let each: Vec<(u64, Size)> = items.map(|item| (self.cost(item), self.size(item))).collect();
        (
            sum(each.iter().map(|(cost, _)| *cost)),
            each.iter().map(|(_, size)| *size).reduce(Size::or).unwrap_or(Size::exactly(0)),
        )
    }

    /// Before sizes were tracked, a variable's path was made anew at each use.
    fn untracked_path(&mut self, name: &str) -> Path {
        let Some(&fold) = self.folds.iter().rfind(|fold| fold.variable == name) else {
            return if name == RESULT { Path::default() } else { Path::default().then(name) };
        };
        match self.checked.type_of(&fold.range) {
            Type::List(_) => self.known(&fold.range).path.then("@items"),
            Type::Map(..) => self.known(&fold.range).path.then("@keys"),
            _ => Path::default(),
        }
    }

    /// Before sizes were tracked, whatever a macro gave had the size of its range.
    fn untracked_fold(&mut self, expr: &Expr, fold: &'e Fold) -> u64 {
        let before = sum([self.cost(&fold.range), self.cost(&fold.initial)]);
        self.folds.push(fold);
        let round = sum([self.cost(&fold.condition), self.cost(&fold.step)]);
        self.folds.pop();
        let after = self.cost(&fold.result);
        let count = self.size(&fold.range);
        self.known(expr).size = Some(count);
        sum([before, after, count.most.saturating_mul(round)])
    }

    fn fold(&mut self, expr: &Expr, fold: &'e Fold) -> u64 {
        let before = sum([self.cost(&fold.range), self.cost(&fold.initial)]);
        let outer = self.variables.len();
        let gathered = Known {
            path: self.known(&fold.initial).path.clone(),
            size: self.size_if_known(&fold.initial),
            contents: self.contents(&fold.initial),
        };
        self.variables.push((&fold.result_name, gathered));
        if fold.result_name != RESULT {
            let cost = before.saturating_add(self.cost(&fold.result));
            self.variables.truncate(outer);
            (self.known(expr).size, self.known(expr).contents) =
                (self.size_if_known(&fold.result), self.contents(&fold.result));
            return cost;
        }
        let (contents, path) = (self.contents(&fold.range), self.known(&fold.range).path.clone());
        let is_list = contents
            .map_or(matches!(self.checked.type_of(&fold.range), Type::List(_)), |contents| {
                contents.is_list
            });
        let key = || Known {
            path: path.then(if is_list { "@indices" } else { "@keys" }),
            size: contents.map(|contents| contents.keys),
            contents: None,
        };
        let value = || Known {
            path: path.then(if is_list { "@items" } else { "@values" }),
            size: contents.map(|contents| contents.values),
            contents: None,
        };
        self.variables
            .push((&fold.variable, if is_list && fold.second.is_none() { value() } else { key() }));
        self.variables.extend(fold.second.as_deref().map(|name| (name, value())));
        let round = sum([self.cost(&fold.condition), self.cost(&fold.step)]);
        self.variables.truncate(outer + 1);
        let after = self.cost(&fold.result);
        self.variables.truncate(outer);
        let count = self.size(&fold.range);
        let is_collection = matches!(fold.initial.kind, Kind::List(_) | Kind::Map(_));
        self.known(expr).size = Some(if is_collection { count } else { Size::exactly(1) });
        self.known(expr).contents = self.contents(&fold.step).filter(|_| is_collection);
        sum([before, after, count.most.saturating_mul(round)])
    }
}
