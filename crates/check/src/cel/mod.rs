//! Compiles CEL rules as the server does: syntax, types against the schema, and cost. `run` runs them.

mod absent;
mod ast;
mod budget;
mod call_cost;
mod checker;
mod compile;
mod cost;
mod decl;
mod functions;
pub(crate) mod implication;
mod literals;
pub(crate) mod run;
mod types;

use std::ops::Range;

pub use ast::warm_up_parser;
use budget::CompiledRule;
pub use budget::RuleCost;
use checker::Checked;
pub(crate) use compile::Rule;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use decl::Decl;
use types::Type;

use super::Check;
use super::cursor::JsonCursor;
use crate::schema::{JsonType, Keyword, ListType};

/// What is wrong with an expression, and the bytes of it at fault.
#[derive(Clone)]
struct Fault {
    part: Range<usize>,
    finding: Diagnostic,
}

impl Fault {
    fn new(
        code: Code,
        part: &Range<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self { part: part.clone(), finding: Diagnostic::new(code, message).with_help(help) }
    }
}

/// Where a rule stands.
#[derive(Clone, Default)]
struct Place<'a> {
    /// The lists and maps around it.
    collections: Vec<JsonCursor<'a>>,
    /// The outermost part whose contents the server cannot pair with their old values.
    uncorrelated: Option<JsonCursor<'a>>,
}

/// The costs of the rules that compile, in one entry of a CRD's `versions`.
pub fn rule_costs(
    version: &serde_json::Value,
    kubernetes: crate::KubernetesVersion,
) -> Vec<RuleCost> {
    let (mut check, mut rules) = (Check::new(&crate::Nowhere, kubernetes), Vec::new());
    let root = crate::versions::schema_of(&JsonCursor::root(version));
    check.expressions_from(&root, true, &Place::default(), &mut rules);
    rules.iter().map(|rule| rule.stated_cost(&check.release)).collect()
}

impl Check<'_> {
    pub(super) fn expressions(&mut self, root: &JsonCursor<'_>) {
        let mut rules = Vec::new();
        self.expressions_from(root, true, &Place::default(), &mut rules);
        self.budget(root, &rules);
        if self.gives_advice {
            self.absent_fields(&rules);
        }
    }

    fn expressions_from<'a>(
        &mut self,
        schema: &JsonCursor<'a>,
        is_root: bool,
        place: &Place<'a>,
        rules: &mut Vec<CompiledRule<'a>>,
    ) {
        if !self.subschemas.may_have_rules(schema) {
            return;
        }
        if schema.sets(Keyword::Validations) {
            match Decl::of(schema, is_root || schema.sets(Keyword::EmbeddedResource)) {
                Some(decl) => schema
                    .list(Keyword::Validations)
                    .iter()
                    .for_each(|rule| self.compile_rule(rule, &decl, place, rules)),
                None => {
                    let message = "a CEL rule needs a value whose type is known throughout";
                    self.report(
                        &schema.key(Keyword::Validations),
                        Code::CelType,
                        message,
                        "give the field, and any items or values in it, one type",
                    );
                }
            }
        }
        let within = |is_collection: bool, is_correlated: bool| Place {
            collections: place
                .collections
                .iter()
                .cloned()
                .chain(is_collection.then(|| schema.clone()))
                .collect(),
            uncorrelated: place.uncorrelated.clone().or((!is_correlated).then(|| schema.clone())),
        };
        let is_map =
            schema.view().is(JsonType::Object) && schema.has(Keyword::AdditionalProperties);
        let fields =
            within(is_map, matches!(schema.text_of(Keyword::MapType), "" | "granular" | "atomic"));
        for (_, property) in schema.entries(Keyword::Properties) {
            self.expressions_from(&property, false, &fields, rules);
        }
        if let Some(values) = schema.object(Keyword::AdditionalProperties) {
            self.expressions_from(&values, false, &within(is_map, true), rules);
        }
        if let Some(items) = schema.object(Keyword::Items) {
            self.expressions_from(
                &items,
                false,
                &within(
                    schema.view().is(JsonType::Array),
                    schema.view().list_type() == Some(ListType::Map),
                ),
                rules,
            );
        }
    }

    fn compile<'a>(
        &mut self,
        at: &JsonCursor<'a>,
        rule: &JsonCursor<'a>,
        decl: &Decl<'a>,
        wanted: &Type<'a>,
    ) -> Option<Checked<'a>> {
        let text = Some(at.text()).filter(|text| !text.trim().is_empty())?;
        let checked = compile::expression(text, rule, decl, wanted, self.version);
        checked.map_err(|fault| self.add(at, Some(fault.part), fault.finding)).ok()
    }

    fn compile_rule<'a>(
        &mut self,
        rule: &JsonCursor<'a>,
        decl: &Decl<'a>,
        place: &Place<'a>,
        rules: &mut Vec<CompiledRule<'a>>,
    ) {
        let at = rule.key("rule");
        let Some(checked) = self.compile(&at, rule, decl, &Type::Bool) else { return };
        match (&checked.old_self, &place.uncorrelated) {
            (Some(part), Some(list)) => {
                let message = format!(
                    "`oldSelf` has no value inside `{}`, whose items the server cannot pair with the old ones",
                    list.field()
                );
                let finding = Diagnostic::new(Code::InvalidRule, message)
                    .with_help("make that list `+listType=map`, or put the rule on the list");
                self.add(&at, Some(part.clone()), finding);
            }
            (None, _) if rule.has("optionalOldSelf") => {
                self.report(
                    &rule.key("optionalOldSelf"),
                    Code::InvalidRule,
                    "`optionalOldSelf` is set, but the rule has no `oldSelf`",
                    "remove it",
                );
            }
            _ => {}
        }
        rules.push(CompiledRule {
            at,
            checked,
            decl: decl.clone(),
            collections: Some(place.collections.clone()),
        });
        let at = rule.key("messageExpression");
        if let Some(checked) = self.compile(&at, rule, decl, &Type::String) {
            rules.push(CompiledRule { at, checked, decl: decl.clone(), collections: None });
        }
    }
}
