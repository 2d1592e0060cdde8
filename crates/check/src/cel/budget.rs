//! Holds the estimates against the server's budgets, and finds the limits that would fit them.

use std::cell::RefCell;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};

use super::checker::Checked;
use super::cost::{estimate, sum};
use super::decl::{Decl, REQUEST_BYTES};
use super::functions::LISTS;
use crate::Check;
use crate::at::At;

const PER_EXPRESSION: u64 = 10_000_000;
const PER_SCHEMA: u64 = 100_000_000;

/// A rule or a message expression that compiled.
pub(super) struct Priced<'a> {
    pub at: At<'a>,
    pub checked: Checked<'a>,
    pub decl: Decl<'a>,
    /// The lists and maps whose sizes multiply a rule's cost. A message is paid for once.
    pub collections: Option<Vec<At<'a>>>,
}

/// A list, a map or a string whose size bears on a cost.
#[derive(Clone)]
struct Lever<'a> {
    at: At<'a>,
    keyword: &'static str,
}

type Limits<'l, 'a> = &'l dyn Fn(Lever<'a>) -> Option<u64>;

impl Lever<'_> {
    fn stated(&self) -> Option<u64> {
        self.at.value[self.keyword].as_f64().map(|limit| limit as u64)
    }

    fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.at.value, other.at.value)
    }

    fn marker(&self) -> String {
        format!("M{}", &self.keyword[1..])
    }
}

impl<'a> Priced<'a> {
    fn cost(&self, limits: Limits<'_, 'a>) -> u64 {
        let once = estimate(&self.checked, &self.decl, &|decl| {
            limits(Lever { at: decl.at.clone(), keyword: decl.limit_keyword()? })
        });
        let Some(collections) = &self.collections else { return once };
        let lever = |at: &At<'a>| Lever {
            at: at.clone(),
            keyword: if at.text_of("type") == "array" { "maxItems" } else { "maxProperties" },
        };
        let counts: Vec<Option<u64>> = collections.iter().map(|at| limits(lever(at))).collect();
        let bounded = counts
            .into_iter()
            .try_fold(1, |product: u64, count| Some(product.saturating_mul(count?)));
        once.saturating_mul(
            bounded.unwrap_or_else(|| REQUEST_BYTES / (self.decl.least_bytes() + 1)),
        )
    }

    fn is_sure(&self) -> bool {
        self.checked.overloads.values().flatten().all(|overload| overload.since < LISTS)
    }
}

/// As the server words it.
fn factor(cost: u64, budget: u64) -> String {
    match cost as f64 / budget as f64 {
        factor if factor > 100.0 => "more than 100x".to_owned(),
        factor if factor < 1.5 => format!("{factor:.6}x"),
        factor => format!("{factor:.1}x"),
    }
}

/// The largest limit, from 1, that passes `fits`.
fn largest(fits: impl Fn(u64) -> bool) -> Option<u64> {
    let (mut low, mut high) = (fits(1).then_some(1)?, 1_u64 << 32);
    while high - low > 1 {
        let middle = low.midpoint(high);
        *(if fits(middle) { &mut low } else { &mut high }) = middle;
    }
    Some(low)
}

/// Says what makes `cost` exceed `budget`, and which limits would fit it.
fn advise<'a>(
    finding: Diagnostic,
    budget: u64,
    cost: impl Fn(Limits<'_, 'a>) -> u64,
) -> Diagnostic {
    let asked: RefCell<Vec<Lever<'a>>> = RefCell::default();
    let now = cost(&|lever| {
        if asked.borrow().iter().all(|known| !known.is(&lever)) {
            asked.borrow_mut().push(lever.clone());
        }
        lever.stated()
    });
    let with = |levers: &[Lever<'a>], limit| {
        cost(&|own| {
            if levers.iter().any(|lever| lever.is(&own)) { Some(limit) } else { own.stated() }
        })
    };
    // The object's own name has no schema to put a limit on.
    let (mut open, mut limited): (Vec<_>, Vec<_>) = asked
        .take()
        .into_iter()
        .filter(|lever| !lever.at.field().is_empty())
        .partition(|lever| lever.stated().is_none());
    for index in (0..open.len()).rev() {
        let others = [&open[..index], &open[index + 1..]].concat();
        if with(&others, 1) == with(&open, 1) {
            open = others;
        }
    }
    limited.retain(|lever| with(std::slice::from_ref(lever), 1) < now);
    let name = |lever: &Lever<'a>| format!("`{}`", lever.at.field());
    let alone = |lever: &Lever<'a>| {
        let limit = largest(|limit| with(std::slice::from_ref(lever), limit) <= budget)?;
        Some(format!("`{}={limit}` on {}", lever.marker(), name(lever)))
    };
    let mut choices: Vec<String> = open.iter().filter_map(alone).take(2).collect();
    if let Some(limit) =
        (open.len() > 1).then(|| largest(|limit| with(&open, limit) <= budget)).flatten()
    {
        let each: Vec<String> = open
            .iter()
            .map(|lever| format!("`{}={limit}` on {}", lever.marker(), name(lever)))
            .collect();
        choices.push(each.join(" with "));
    }
    if choices.is_empty() {
        choices.extend(limited.iter().filter_map(alone).take(3));
    }
    let finding = match open.is_empty() {
        true => finding,
        false => finding.with_note(format!(
            "nothing limits the size of {}",
            open.iter().map(name).collect::<Vec<_>>().join(", ")
        )),
    };
    finding.with_help(match choices.is_empty() {
        true => "no limit is enough, so simplify it; the server cannot size what `string()` or `.?` gives, but `'%d'.format([x])` is cheap".to_owned(),
        false => format!("the largest limit that fits is {}", choices.join(", or ")),
    })
}

impl Check<'_> {
    pub(super) fn budget(&mut self, root: &At<'_>, all: &[Priced<'_>]) {
        let over = |what: &str, cost, budget, is_sure| {
            let message = format!(
                "the estimated cost of {what} exceeds the server's budget by a factor of {}",
                factor(cost, budget)
            );
            Diagnostic::new(Code::CelCost, message).with_severity(if is_sure {
                Severity::Error
            } else {
                Severity::Warning
            })
        };
        let mut costs: Vec<(u64, &Priced<'_>)> =
            all.iter().map(|priced| (priced.cost(&|lever| lever.stated()), priced)).collect();
        for (cost, priced) in costs.iter().filter(|(cost, _)| *cost > PER_EXPRESSION) {
            let what = if priced.collections.is_some() { "this rule" } else { "this message" };
            let finding = over(what, *cost, PER_EXPRESSION, priced.is_sure());
            self.add(
                &priced.at,
                None,
                advise(finding, PER_EXPRESSION, |limits| priced.cost(limits)),
            );
        }
        // Once each rule fits, the total is worth a report of its own.
        let total = sum(costs.iter().map(|(cost, _)| *cost));
        if total > PER_SCHEMA && costs.iter().all(|(cost, _)| *cost <= PER_EXPRESSION) {
            costs.sort_by_key(|(cost, _)| std::cmp::Reverse(*cost));
            let dearest: Vec<String> = costs
                .iter()
                .take(4)
                .map(|(cost, priced)| format!("`{}` ({cost})", priced.at.field()))
                .collect();
            let finding = over(
                "all this version's rules",
                total,
                PER_SCHEMA,
                all.iter().all(Priced::is_sure),
            )
            .with_note(format!("the dearest are on {}", dearest.join(", ")));
            let (dear, cheap) = costs.split_at(costs.len().min(12));
            let room = PER_SCHEMA.saturating_sub(sum(cheap.iter().map(|(cost, _)| *cost)));
            self.add(
                root,
                None,
                advise(finding, room, |limits| {
                    sum(dear.iter().map(|(_, priced)| priced.cost(limits)))
                }),
            );
        }
    }
}
