//! Finds where a rule reads a field that may be absent. The server then refuses the object with
//! "no such key", whatever the rule meant to say of it.
//!
//! Any `has()` of the field, in any rule, is taken to guard the read. A read is passed over too
//! where the rule asks for a value, as in `self.mode == 'Strict'`: that refusal is meant.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::ast::{Expr, Kind, Literal};
use super::budget::CompiledRule;
use super::types::Type;
use crate::Check;
use crate::schema::{Keyword, OBJECT_FIELDS, StructuralSchema};

/// A property, by the address of its schema.
type FieldId = *const Value;

struct Read<'e, 'a> {
    select: &'e Expr,
    name: &'a str,
    parent: StructuralSchema<'a>,
    field: StructuralSchema<'a>,
    is_test: bool,
    /// Whether the rule would pass, as people read it, if the field were absent.
    allows_absence: bool,
}

/// The value of a condition that lets the whole rule pass. `None` if either may.
type Wanted = Option<bool>;

impl Check<'_> {
    pub(super) fn absent_fields(&mut self, rules: &[CompiledRule<'_>]) {
        let reads = Vec::from_iter(rules.iter().map(reads_of));
        let tests = reads.iter().flatten().filter(|read| read.is_test);
        let tested = FxHashSet::<FieldId>::from_iter(tests.map(Read::id));

        for (rule, reads) in rules.iter().zip(&reads) {
            // A message that fails only gives way to the plain one.
            if rule.collections.is_none() {
                continue;
            }
            let is_unguarded = |read: &&Read<'_, '_>| {
                read.allows_absence && read.may_be_absent() && !tested.contains(&read.id())
            };
            let Some(read) = reads.iter().find(is_unguarded) else { continue };
            let path = spelt(read.select).unwrap_or_default();
            let message = format!(
                "this rule reads the optional `{}`, and fails with \"no such key\" where that is absent",
                read.name
            );
            let help = format!("test `has({path})` first, or make the field required");
            let finding = Diagnostic::new(Code::AbsentField, message).with_help(help);
            self.add(&rule.at, Some(read.select.part.clone()), finding);
        }
    }
}

impl Read<'_, '_> {
    fn id(&self) -> FieldId {
        std::ptr::from_ref(self.field.0)
    }

    fn may_be_absent(&self) -> bool {
        let junctors = [Keyword::AllOf, Keyword::AnyOf, Keyword::OneOf];
        let mut branches = junctors.into_iter().flat_map(|junctor| self.parent.branches(junctor));
        // `minProperties` and a variant's `required` may each bring it about.
        let may_be_asked_for =
            self.parent.has(Keyword::MinProperties) || branches.any(|it| it.requires(self.name));
        !(self.parent.requires(self.name) || self.field.has(Keyword::Default) || may_be_asked_for)
    }
}

fn reads_of<'e, 'a>(rule: &'e CompiledRule<'a>) -> Vec<Read<'e, 'a>> {
    let mut reads = Vec::new();
    let mut waiting: Vec<(&Expr, Wanted)> = vec![(&rule.checked.expr, Some(true))];
    while let Some((expr, wanted)) = waiting.pop() {
        let mut add = |part, when_absent| {
            let allows_absence = wanted.is_none_or(|wanted| wanted == when_absent);
            reads.extend(reads_in(part, allows_absence, rule));
        };
        match &expr.kind {
            Kind::Call { function, args, .. } => match (function.as_str(), &args[..]) {
                ("!_", [inner]) => waiting.push((inner, wanted.map(|it| !it))),
                ("_&&_" | "_||_", [left, right]) => {
                    waiting.extend([(right, wanted), (left, wanted)])
                }
                ("_?_:_", [test, then, otherwise]) => {
                    waiting.extend([(otherwise, wanted), (then, wanted), (test, None)])
                }
                (function, args) => add(expr, holds_when_absent(function, args)),
            },
            // `all` starts from true, and `exists` from false.
            Kind::Fold(fold)
                if let Kind::Literal(Literal::Bool(when_empty)) = fold.initial.kind =>
            {
                add(&fold.range, when_empty);
                waiting.push((&fold.step, wanted));
            }
            _ => add(expr, false),
        }
    }
    reads
}

/// What people take a comparison to say of a field that has no value.
fn holds_when_absent(function: &str, args: &[Expr]) -> bool {
    let literal =
        args.iter().find_map(|it| if let Kind::Literal(it) = &it.kind { Some(it) } else { None });
    let is_empty = |it: &Literal| {
        matches!(it, Literal::Null | Literal::Bool(false) | Literal::Int(0))
            || *it == Literal::String(String::new())
    };
    let is_size = |index: usize| matches!(args.get(index).map(|it| &it.kind), Some(Kind::Call { function, .. }) if function == "size");
    match (function, literal) {
        ("_==_", Some(literal)) => is_empty(literal),
        ("_!=_", Some(literal)) => !is_empty(literal),
        ("_>_" | "_>=_", Some(_)) => !is_size(0),
        ("_<_" | "_<=_", Some(_)) => !is_size(1),
        ("@in", _) => false,
        _ => true,
    }
}

/// Those of operands come first, for they fail first.
fn reads_in<'e, 'a>(
    condition: &'e Expr,
    allows_absence: bool,
    rule: &CompiledRule<'a>,
) -> Vec<Read<'e, 'a>> {
    let (mut reads, mut waiting) = (Vec::new(), vec![condition]);
    while let Some(expr) = waiting.pop() {
        waiting.extend(expr.children());
        let (operand, name, is_test) = match &expr.kind {
            Kind::Select { operand, field, is_test } => (&**operand, field.as_str(), *is_test),
            // `self.?name` is a test too.
            Kind::Call { function, args, .. } if function == "_?._" => match &args[..] {
                [operand, name] => (operand, name.string().unwrap_or_default(), true),
                _ => continue,
            },
            _ => continue,
        };
        let Type::Object(decl) = rule.checked.type_of(operand) else { continue };
        let Some((name, field)) = decl.field(name) else { continue };
        // The server sets an object's own fields, and no one leaves out a spec that has rules.
        let is_metadata =
            matches!(&operand.kind, Kind::Select { field, .. } if field == "metadata");
        if !(is_metadata || decl.is_resource && (name == "spec" || OBJECT_FIELDS.contains(&name))) {
            let (parent, field) = (decl.at.view(), field.at.view());
            reads.push(Read { select: expr, name, parent, field, is_test, allows_absence });
        }
    }
    reads.reverse();
    reads
}

/// Such as `self.fuel`.
fn spelt(expr: &Expr) -> Option<String> {
    match &expr.kind {
        Kind::Name(name) => Some(name.clone()),
        Kind::Select { operand, field, .. } => {
            Some(format!("{}.{field}", spelt(operand).unwrap_or_else(|| "...".to_owned())))
        }
        _ => None,
    }
}
