//! Runs the CEL rules of a schema and of its parts on a value, within the server's budget.

use std::ops::ControlFlow::{self, Break, Continue};

use crdgen_base::diagnostic::Code;
use serde_json::Value;

use super::node::Node;
use super::pairing::OldItems;
use super::refusal::{Ground, Place, Refusal, Segment};
use super::values::ValueCheck;
use crate::cel::Rule;
use crate::cel::run::{COST_LIMIT, Old, Stop};
use crate::schema::StructuralSchema;

/// What all rules together may cost for one object.
const OBJECT_BUDGET: u64 = 10_000_000;
/// The server uses the plain message in the place of a longer computed one.
const LONGEST_MESSAGE: usize = 5 * 1024;

#[derive(Clone, Copy)]
struct Part<'a> {
    value: &'a Value,
    old: Option<&'a Value>,
    node: &'a Node,
    /// What the node was compiled from.
    schema: StructuralSchema<'a>,
}

struct Walk<'w, 'c> {
    check: &'w mut ValueCheck<'c>,
    spent: u64,
    /// A default is run as its own old value, and nothing is forgiven it.
    forgives: bool,
}

impl ValueCheck<'_> {
    pub fn rules(
        &mut self,
        value: &Value,
        old: Option<&Value>,
        node: &Node,
        schema: StructuralSchema<'_>,
    ) {
        let forgives = self.subject == super::Subject::Object;
        let mut walk = Walk { check: self, spent: 0, forgives };
        let _ = walk.visit(Part { value, old, node, schema }, None, &Place::default());
    }
}

impl Walk<'_, '_> {
    /// `paired` is the nearest part above that has an old value. It breaks once the budget is spent.
    fn visit<'a>(
        &mut self,
        part: Part<'a>,
        paired: Option<Part<'a>>,
        at: &Place<'_>,
    ) -> ControlFlow<()> {
        let Part { value, old, node, schema } = part;
        if !node.has_rules || value.is_null() {
            return Continue(());
        }
        let paired = if old.is_some() { Some(part) } else { paired };
        let rules = node.rules.get_or_init(|| Rule::all_of(schema, node.is_resource, node.version));
        for (index, rule) in rules.iter().enumerate() {
            self.run(rule, index, part, paired, at)?;
        }
        match (value, node.items()) {
            (Value::Array(items), Some(node)) => {
                let partners = OldItems::new(old, part.node);
                for (index, value) in items.iter().enumerate() {
                    self.visit(
                        Part { value, old: partners.partner(value), node, schema: schema.items() },
                        paired,
                        &at.index(index),
                    )?;
                }
            }
            (Value::Object(entries), _) => {
                for (name, value) in entries {
                    let Some(node) = node.field(name).filter(|it| it.has_rules) else { continue };
                    let old = old.and_then(|old| old.get(name));
                    self.visit(
                        Part { value, old, node, schema: schema.field(name) },
                        paired,
                        &at.key(name),
                    )?;
                }
            }
            _ => {}
        }
        Continue(())
    }

    fn run(
        &mut self,
        rule: &Rule,
        index: usize,
        part: Part<'_>,
        paired: Option<Part<'_>>,
        at: &Place<'_>,
    ) -> ControlFlow<()> {
        let refusal = |code, cause: String, help: &str| Refusal {
            ground: Ground::Rule { index, below: 0 },
            ..Refusal::new(at, cause, help).with_code(code)
        };
        let unrun = |reason: &str, help| {
            refusal(Code::UnrunRule, format!("has a rule that cannot be run: {reason}"), help)
        };
        let program = match &rule.program {
            Ok(program) => program,
            Err(fault) => {
                self.check.refusals.push(unrun(fault.message(), fault.help().unwrap_or_default()));
                return Continue(());
            }
        };
        let old = match part.old.filter(|old| !old.is_null()) {
            old if rule.is_old_optional => Old::Optional(old),
            None if program.uses_old_self => return Continue(()),
            old => Old::Plain(old),
        };
        let run = program.test(part.node, part.value, old);
        self.spent = self.spent.saturating_add(run.cost);
        let over = |what: &str, limit| {
            let cause = format!("makes {what} cost more than the server's limit of {limit}");
            refusal(Code::FailedRule, cause, "make it smaller, or the rules cheaper")
        };
        let (refusal, flow) = match run.outcome {
            Err(Stop::OverCost) => (over("one rule", COST_LIMIT), Break(())),
            _ if self.spent > OBJECT_BUDGET => {
                (over("the object's rules", OBJECT_BUDGET), Break(()))
            }
            Ok(true) => return Continue(()),
            Ok(false) => {
                let (message, flow) = self.message(rule, part);
                if !program.uses_old_self && self.is_forgiven(paired) {
                    return flow;
                }
                let help = format!("change it so that `{:.200}` holds", rule.text);
                let mut refusal =
                    refusal(Code::FailedRule, format!("fails a rule: {message}"), &help);
                refusal.path.0.extend(rule.field_path.iter().cloned().map(Segment::Key));
                (
                    Refusal {
                        ground: Ground::Rule { index, below: rule.field_path.len() },
                        ..refusal
                    },
                    flow,
                )
            }
            Err(Stop::Error(cause)) => {
                let cause = format!("causes an error in the rule `{:.200}`: {cause}", rule.text);
                let help = "change the value, or the rule; a rule tests for an optional field with `has()`";
                (refusal(Code::FailedRule, cause, help), Continue(()))
            }
            Err(Stop::Unsupported(reason)) => {
                (unrun(reason, "try the object on a real server"), Continue(()))
            }
        };
        self.check.refusals.push(refusal);
        flow
    }

    fn is_forgiven(&mut self, paired: Option<Part<'_>>) -> bool {
        let Some(Part { value, old: Some(old), node, .. }) = paired else { return false };
        self.forgives && self.check.ratchet.is_unchanged(value, old, node)
    }

    /// A computed message costs as a rule does, and may end the walk.
    fn message(&mut self, rule: &Rule, part: Part<'_>) -> (String, ControlFlow<()>) {
        let plain = if rule.message.is_empty() {
            format!("`{:.200}`", rule.text)
        } else {
            rule.message.clone()
        };
        let Some(program) = &rule.message_program else { return (plain, Continue(())) };
        // The server gives a message the plain `oldSelf`, even where the rule's is optional.
        let run = program.message(part.node, part.value, Old::Plain(part.old));
        self.spent = self.spent.saturating_add(run.cost);
        let is_spent = run.cost > COST_LIMIT || self.spent > OBJECT_BUDGET;
        let computed = run.outcome.ok().map(|text| text.trim().to_owned());
        let is_usable =
            |text: &String| (1..=LONGEST_MESSAGE).contains(&text.len()) && !text.contains('\n');
        (
            computed.filter(is_usable).unwrap_or(plain),
            if is_spent { Break(()) } else { Continue(()) },
        )
    }
}
