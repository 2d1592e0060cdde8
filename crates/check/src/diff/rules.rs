//! Changes in the CEL rules of one schema.

use std::collections::{HashMap, HashSet};

use super::Risk::{self, Breaking, Safe};
use super::keywords::quoted;
use super::schema::Around;
use crate::schema::{StructuralSchema, ValidationRule};

/// A rule, by its index on the side that has it.
pub(super) enum RuleChange {
    Added { index: usize, risk: Risk, message: String, fingerprint: String },
    Removed { index: usize, message: String },
}

/// A rule without the spaces between its tokens, and with what else decides whether it holds.
fn meaning(rule: ValidationRule<'_>) -> (String, bool) {
    let (mut out, mut quote, mut is_escaped) = (String::new(), None, false);
    for (at, c) in rule.expression().char_indices() {
        let rest = &rule.expression()[at..];
        match quote {
            // Quotes work otherwise in a comment, a long string and a raw one, so the rest stays as it is.
            None if ["//", "'''", "\"\"\"", "r'", "r\"", "R'", "R\""]
                .iter()
                .any(|it| rest.starts_with(it)) =>
            {
                out += rest.trim_end();
                break;
            }
            None if c.is_whitespace() => continue,
            None if c == '"' || c == '\'' => quote = Some(c),
            Some(opener) if c == opener && !is_escaped => quote = None,
            _ => {}
        }
        is_escaped = c == '\\' && !is_escaped;
        out.push(c);
    }
    (out, rule.has_optional_old_self())
}

/// Users keep these in their settings, so the hash is FNV-1a for good, and no library's choice.
fn fingerprint((text, is_old_optional): &(String, bool)) -> String {
    let bytes = text.bytes().chain(is_old_optional.then_some(b'?'));
    let hash = bytes
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{hash:08x}")
}

#[cfg(feature = "cel")]
fn implication<'a>(
    old: StructuralSchema<'a>,
    new: StructuralSchema<'a>,
    around: Around,
) -> impl Fn(ValidationRule<'_>) -> bool {
    use crate::cel::implication::{OldRules, Schemas};

    let schemas =
        Schemas { old, new, is_resource: around.is_resource, is_preserved: around.is_preserved };
    let old_rules = std::cell::LazyCell::new(move || OldRules::new(schemas));
    move |rule| old_rules.imply(rule)
}

#[cfg(not(feature = "cel"))]
fn implication(
    _: StructuralSchema<'_>,
    _: StructuralSchema<'_>,
    _: Around,
) -> impl Fn(ValidationRule<'_>) -> bool {
    |_| false
}

pub(super) fn changes(
    old: StructuralSchema<'_>,
    new: StructuralSchema<'_>,
    around: Around,
) -> Vec<RuleChange> {
    let [were, are] =
        [old, new].map(|schema| Vec::from_iter(schema.rules().map(|rule| (meaning(rule), rule))));
    let about = |rule: ValidationRule<'_>, what| {
        format!("the rule {} {what}", quoted(&rule.expression().into()))
    };
    let is_implied = implication(old, new, around);
    let earlier = HashMap::<_, _>::from_iter(were.iter().rev().map(|(meant, rule)| (meant, rule)));
    let later = HashSet::<_>::from_iter(are.iter().map(|(meant, _)| meant));

    let added = are.iter().enumerate().filter_map(|(index, (meant, rule))| {
        let (risk, what) = match earlier.get(meant) {
            Some(earlier) if *earlier == rule => return None,
            Some(_) => (Safe, "has other words"),
            None if is_implied(*rule) => (Safe, "is new, and holds for all that was valid"),
            None => (Breaking, "is new"),
        };
        Some(RuleChange::Added {
            index,
            risk,
            message: about(*rule, what),
            fingerprint: fingerprint(meant),
        })
    });
    let removed = were.iter().enumerate().filter(|(_, (meant, _))| !later.contains(meant));
    let removed = removed.map(|(index, (_, rule))| RuleChange::Removed {
        index,
        message: about(*rule, "was removed"),
    });
    added.chain(removed).collect()
}
