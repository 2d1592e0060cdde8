//! Holds the estimates against the server's budgets, and finds the limits that would fit them.

use std::cell::RefCell;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::checker::Checked;
use super::cost::{estimate, sum};
use super::decl::Decl;
use crate::budgets::{PER_EXPRESSION, PER_SCHEMA, REQUEST_BYTES};
use crate::cursor::JsonCursor;
use crate::releases::Release;
use crate::schema::{JsonType, Keyword};
use crate::{Check, Origins, limits};

/// A rule or a message expression that compiled.
pub(super) struct CompiledRule<'a> {
    pub at: JsonCursor<'a>,
    pub checked: Checked<'a>,
    pub decl: Decl<'a>,
    /// The lists and maps whose sizes multiply a rule's cost. A message is paid for once.
    pub collections: Option<Vec<JsonCursor<'a>>>,
}

/// A list, a map or a string whose size bears on a cost.
#[derive(Clone)]
struct SizeLimit<'a> {
    at: JsonCursor<'a>,
    keyword: Keyword,
}

type Limits<'l, 'a> = &'l dyn Fn(SizeLimit<'a>) -> Option<u64>;

impl SizeLimit<'_> {
    fn stated(&self) -> Option<u64> {
        self.at.view().number(self.keyword).map(|limit| limit as u64)
    }

    fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.at.value, other.at.value)
    }

    /// The marker that sets it, and the field that takes that marker.
    fn advice(&self, limit: u64, origins: &dyn Origins) -> String {
        limits::advice(&self.at, self.keyword, &limit.to_string(), origins)
    }
}

impl<'a> CompiledRule<'a> {
    fn cost(&self, release: &Release, limits: Limits<'_, 'a>) -> u64 {
        let once = estimate(&self.checked, &self.decl, release, &|decl| {
            limits(SizeLimit { at: decl.at.clone(), keyword: decl.limit_keyword()? })
        });
        let Some(collections) = &self.collections else { return once };
        let size = |at: &JsonCursor<'a>| SizeLimit {
            at: at.clone(),
            keyword: if at.view().is(JsonType::Array) {
                Keyword::MaxItems
            } else {
                Keyword::MaxProperties
            },
        };
        let counts: Vec<Option<u64>> = collections.iter().map(|at| limits(size(at))).collect();
        let bounded = counts
            .into_iter()
            .try_fold(1, |product: u64, count| Some(product.saturating_mul(count?)));
        once.saturating_mul(
            bounded.unwrap_or_else(|| REQUEST_BYTES / (self.decl.least_bytes() + 1)),
        )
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
    origins: &dyn Origins,
    cost: impl Fn(Limits<'_, 'a>) -> u64,
) -> Diagnostic {
    let asked: RefCell<Vec<SizeLimit<'a>>> = RefCell::default();
    let now = cost(&|size| {
        if asked.borrow().iter().all(|known| !known.is(&size)) {
            asked.borrow_mut().push(size.clone());
        }
        size.stated()
    });
    let with = |limited: &[SizeLimit<'a>], limit| {
        cost(&|other| {
            if limited.iter().any(|size| size.is(&other)) { Some(limit) } else { other.stated() }
        })
    };
    // The object's own name has no schema to put a limit on.
    let (mut open, mut limited): (Vec<_>, Vec<_>) = asked
        .take()
        .into_iter()
        .filter(|size| !size.at.field().is_empty())
        .partition(|size| size.stated().is_none());
    for index in (0..open.len()).rev() {
        let others = [&open[..index], &open[index + 1..]].concat();
        if with(&others, 1) == with(&open, 1) {
            open = others;
        }
    }
    limited.retain(|size| with(std::slice::from_ref(size), 1) < now);
    let name = |size: &SizeLimit<'a>| format!("`{}`", size.at.field());
    let alone = |size: &SizeLimit<'a>| {
        let limit = largest(|limit| with(std::slice::from_ref(size), limit) <= budget)?;
        Some(size.advice(limit, origins))
    };
    let mut choices: Vec<String> = open.iter().filter_map(alone).take(2).collect();
    if let Some(limit) =
        (open.len() > 1).then(|| largest(|limit| with(&open, limit) <= budget)).flatten()
    {
        let each: Vec<String> = open.iter().map(|size| size.advice(limit, origins)).collect();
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

/// What the server estimates for one rule, over all the values that it runs on.
pub struct RuleCost {
    pub field: String,
    pub rule: String,
    pub cost: u64,
    pub budget: u64,
}

impl CompiledRule<'_> {
    pub fn stated_cost(&self, release: &Release) -> RuleCost {
        let cost = self.cost(release, &|size| size.stated());
        RuleCost {
            field: self.at.field(),
            rule: self.at.text().to_owned(),
            cost,
            budget: PER_EXPRESSION,
        }
    }
}

impl Check<'_> {
    pub(super) fn budget(&mut self, root: &JsonCursor<'_>, all: &[CompiledRule<'_>]) {
        let over = |what: &str, cost, budget| {
            let message = format!(
                "the estimated cost of {what} exceeds the server's budget by a factor of {}",
                factor(cost, budget)
            );
            Diagnostic::new(Code::CelCost, message)
        };
        let mut costs: Vec<(u64, &CompiledRule<'_>)> = all
            .iter()
            .map(|rule| (rule.cost(&self.release, &|size| size.stated()), rule))
            .collect();
        for (cost, rule) in costs.iter().filter(|(cost, _)| *cost > PER_EXPRESSION) {
            let what = if rule.collections.is_some() { "this rule" } else { "this message" };
            let finding = over(what, *cost, PER_EXPRESSION);
            let finding = advise(finding, PER_EXPRESSION, self.origins, |limits| {
                rule.cost(&self.release, limits)
            });
            self.add(&rule.at, None, finding);
        }
        // Once each rule fits, the total is worth a report of its own.
        let total = sum(costs.iter().map(|(cost, _)| *cost));
        if total > PER_SCHEMA && costs.iter().all(|(cost, _)| *cost <= PER_EXPRESSION) {
            costs.sort_by_key(|(cost, _)| std::cmp::Reverse(*cost));
            let costliest: Vec<String> = costs
                .iter()
                .take(4)
                .map(|(cost, rule)| format!("`{}` ({cost})", rule.at.field()))
                .collect();
            let finding = over("all this version's rules", total, PER_SCHEMA)
                .with_note(format!("the dearest are on {}", costliest.join(", ")));
            let (dear, cheap) = costs.split_at(costs.len().min(12));
            let room = PER_SCHEMA.saturating_sub(sum(cheap.iter().map(|(cost, _)| *cost)));
            let finding = advise(finding, room, self.origins, |limits| {
                sum(dear.iter().map(|(_, rule)| rule.cost(&self.release, limits)))
            });
            self.add(root, None, finding);
        }
    }
}
