//! What a validation rule has beside its CEL: its message, its reason and its path.

use crdgen_base::diagnostic::Code;

use super::cursor::JsonCursor;
use super::{Check, Feature, paths};
use crate::schema::Keyword;

const CODE: Code = Code::InvalidRule;
const REASONS: &[&str] =
    &["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"];

impl Check<'_> {
    pub(super) fn rules(&mut self, root: &JsonCursor<'_>, is_typed: bool) {
        let Some(first) = self.rules_from(root).filter(|_| is_typed) else { return };
        if !self.release.has(Feature::Rules) {
            let message = format!("Kubernetes {} drops CEL rules", self.release.version);
            return self.report(
                &first,
                Code::NoEffect,
                message,
                "raise `kubernetes-version`, or check it in the operator",
            );
        }
        #[cfg(feature = "cel")]
        self.expressions(root);
        #[cfg(not(feature = "cel"))]
        self.report(
            &first,
            Code::Unchecked,
            "CEL rules are not checked in this build",
            "turn on crdgen's `cel` feature",
        );
    }

    /// Gives the first rule, if there is any.
    fn rules_from<'a>(&mut self, schema: &JsonCursor<'a>) -> Option<JsonCursor<'a>> {
        if !self.subschemas.may_have_rules(schema) {
            return None;
        }
        let rules = schema.list(Keyword::Validations);
        rules.iter().for_each(|rule| self.rule(rule, schema));
        schema.parts().fold(rules.first().map(|rule| rule.key("rule")), |first, part| {
            first.or(self.rules_from(&part))
        })
    }

    fn rule(&mut self, rule: &JsonCursor<'_>, schema: &JsonCursor<'_>) {
        let has_lines = |key| rule.text_of(key).trim().contains(['\n', '\r']);
        for key in ["rule", "message", "messageExpression"] {
            if rule.text_of(key).trim().is_empty() && (key == "rule" || rule.sets(key)) {
                self.report(
                    &rule.key(key),
                    CODE,
                    format!("the `{key}` is blank"),
                    "write one, or remove it",
                );
            }
        }
        if has_lines("message") {
            self.report(
                &rule.key("message"),
                CODE,
                "a rule's message cannot have line breaks",
                "put it on one line",
            );
        } else if has_lines("rule") && !rule.sets("message") {
            self.report(
                &rule.key("message"),
                CODE,
                "a rule of several lines needs a message",
                "give it a `message`",
            );
        }
        if rule.has("reason") {
            self.one_of(&rule.key("reason"), CODE, "reason", REASONS);
        }
        if let Err(missing) = paths::follow(rule.text_of("fieldPath"), schema, true) {
            let finding = missing.diagnose(
                CODE,
                format!("the `fieldPath` `{}` leads to no field", rule.text_of("fieldPath")),
            );
            self.add(&rule.key("fieldPath"), Some(missing.part), finding);
        }
    }
}
