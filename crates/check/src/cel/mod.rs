//! Compiles CEL rules as the server does: syntax, types against the schema, and cost.

mod ast;
mod budget;
mod call_cost;
mod checker;
mod cost;
mod decl;
mod eval;
mod functions;
mod literals;
mod types;

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use ast::Expr;
use budget::CompiledRule;
use checker::Checked;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use decl::Decl;
use serde_json::Value;
use types::Type;

use super::Check;
use super::cursor::JsonCursor;
use crate::schema::{JsonType, Keyword, ListType};

/// Rules by their text. Many fields share a type, and with it its rules.
#[derive(Default)]
pub(super) struct Parsed(HashMap<String, Result<Rc<Expr>, Fault>>);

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
    /// The lists and maps round it.
    collections: Vec<JsonCursor<'a>>,
    /// The outermost part whose contents the server cannot pair with their old values.
    uncorrelated: Option<JsonCursor<'a>>,
}

impl Check<'_> {
    fn parse(&mut self, text: &str) -> Result<Rc<Expr>, Fault> {
        self.parsed
            .0
            .entry(text.to_owned())
            .or_insert_with(|| ast::parse(text).map(Rc::new))
            .clone()
    }

    pub(super) fn expressions(&mut self, root: &JsonCursor<'_>) {
        let mut rules = Vec::new();
        self.expressions_from(root, true, &Place::default(), &mut rules);
        self.budget(root, &rules);
    }

    fn expressions_from<'a>(
        &mut self,
        schema: &JsonCursor<'a>,
        is_root: bool,
        place: &Place<'a>,
        rules: &mut Vec<CompiledRule<'a>>,
    ) {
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
        let checked = self.parse(text).and_then(|expr| {
            let checked = checker::check(expr, decl, rule.sets("optionalOldSelf"), self.version)?;
            literals::check(&checked, self.version)?;
            match checked.type_of(&checked.expr) {
                given if given == wanted => Ok(checked),
                given => {
                    let help = if *given == Type::Dyn {
                        format!("convert it, as in `{wanted}(...)`")
                    } else {
                        format!("make it give a {wanted}")
                    };
                    Err(Fault::new(
                        Code::CelType,
                        &(0..text.len()),
                        format!("this gives {given}, where the server wants {wanted}"),
                        help,
                    ))
                }
            }
        });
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

    /// Runs the rules of a schema and of its parts on a default, as its own old value.
    pub(super) fn rules_on_default(&mut self, value: &JsonCursor<'_>, schema: &JsonCursor<'_>) {
        if value.value.is_null() {
            return;
        }
        for rule in schema.list(Keyword::Validations) {
            let is_old_optional = rule.sets("optionalOldSelf");
            let (Ok(expr), Some(decl)) = (
                self.parse(rule.text_of("rule")),
                Decl::of(schema, schema.sets(Keyword::EmbeddedResource)),
            ) else {
                continue;
            };
            let Ok(checked) = checker::check(expr, &decl, is_old_optional, self.version) else {
                continue;
            };
            if let Some(cause) = eval::failure(&checked.expr, value.value, &decl, is_old_optional) {
                let message =
                    format!("the default {cause} the rule `{:.80}`", rule.text_of("rule").trim());
                self.report(
                    value,
                    Code::InvalidDefault,
                    message,
                    "change the default, or the rule; test for an optional field with `has()`",
                );
            }
        }
        match value.value {
            Value::Array(items) => (0..items.len()).for_each(|index| {
                self.rules_on_default(&value.index(index), &schema.key(Keyword::Items))
            }),
            Value::Object(entries) => {
                for key in entries.keys() {
                    let field = schema
                        .object(Keyword::AdditionalProperties)
                        .unwrap_or_else(|| schema.property(key));
                    self.rules_on_default(&value.key(key.as_str()), &field);
                }
            }
            _ => {}
        }
    }
}
