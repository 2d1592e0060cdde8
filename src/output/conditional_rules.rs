//! Updates a role in a chart that has some of its rules under a condition.
//!
//! Generated rules are merged and sorted, which would move a permission into a condition or out of
//! one. So here each stored rule stays where it is, and only what it grants is compared.

use std::collections::BTreeSet;

use crdgen_base::Error;
use crdgen_krm::Editor;
use serde_json::Value;

use super::permissions::{self, as_rules};
use super::template::Template;

/// `role` edits the object, which holds `stored`.
pub(super) fn update(
    role: &mut Editor<'_>,
    stored: &Value,
    generated: &Value,
    template: &Template,
) -> Result<(), Error> {
    let wanted = permissions::of_role(generated);
    let mut granted = BTreeSet::new();

    // From the last, so that the indices of the others hold.
    for (index, rule) in crdgen_check::json::list(&stored["rules"]).iter().enumerate().rev() {
        let of_rule = permissions::of_rule(rule);
        let kept = &of_rule & &wanted;
        let path = format!("/rules/{index}");
        // The chart decides a rule that has an action in it.
        if kept.len() < of_rule.len() && !template.has_action(&rule.to_string()) {
            let mut parts = as_rules(&kept).into_iter();
            match parts.next() {
                Some(first) => role.set(&path, &first)?,
                None => role.remove(&path)?,
            }
            for (offset, part) in parts.enumerate() {
                role.insert(&format!("/rules/{}", index + offset + 1), &part)?;
            }
        }
        granted.extend(kept);
    }

    // Before the first rule, and so above every condition among them.
    for rule in as_rules(wanted.difference(&granted)).iter().rev() {
        role.insert("/rules/0", rule)?;
    }
    Ok(())
}
