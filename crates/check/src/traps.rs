//! What the server takes in a CRD, and then does not do as the author meant.

use crdgen_base::diagnostic::Code;

use super::cursor::JsonCursor;
use super::format::StringFormat;
use super::object::numbers::{BEYOND_INT64, NumberFormat};
use super::{Check, Feature, cel_name};
use crate::schema::{JsonType, Keyword, StructuralSchema, ValidationRule};

impl Check<'_> {
    pub(super) fn format(&mut self, schema: &JsonCursor<'_>) {
        let (json_type, format) = (schema.view().json_type(), schema.view().format());
        let minds_all_types = self.release.has(Feature::NumberFormats);
        let is_known =
            |format: StringFormat| !format.is_of_names() || self.release.has(Feature::NameFormats);
        let help = match (json_type, format) {
            (_, "") => return,
            (Some(JsonType::String) | None, _)
                if StringFormat::named(format).is_some_and(is_known) =>
            {
                return;
            }
            // As older releases of k8s-openapi describe `IntOrString`.
            (Some(JsonType::String), "int-or-string") => {
                "it refuses a number here; update k8s-openapi, whose `IntOrString` now takes both"
            }
            (Some(JsonType::String), _) => "add a pattern or a CEL rule, such as `isIP(self)`",
            _ if !minds_all_types => return,
            (Some(JsonType::Integer), "int32" | "int64")
            | (Some(JsonType::Number), "float" | "double") => return,
            (Some(JsonType::Integer), _) => {
                "it warns of that at each apply; set `exact-types = true`, or give the format `int64` and bounds"
            }
            _ => "it warns of that at each apply; remove the format",
        };
        let message =
            format!("the server does not know the format `{format}`, so it checks nothing");
        self.report(&schema.key(Keyword::Format), Code::UnknownFormat, message, help);
    }

    pub(super) fn unusable_bounds(&mut self, schema: &JsonCursor<'_>) {
        for UnusableBound { keyword, message, help, .. } in unusable_bounds(schema.view()) {
            self.report(&schema.key(keyword), Code::UnusableBound, message, help);
        }
    }

    pub(super) fn root_items(&mut self, root: &JsonCursor<'_>) {
        if root.view().property("items").is_some() {
            self.report(
                &root.property("items"),
                Code::RootItems,
                "Kubernetes takes an object with `items` at its root for a list, so kubectl cannot apply it",
                "rename the field, or move it into `spec`",
            );
        }
    }

    /// `above` has the transition rules of the parents.
    pub(super) fn removable_immutables<'a>(
        &mut self,
        schema: &JsonCursor<'a>,
        above: &mut Vec<ValidationRule<'a>>,
    ) {
        if !self.subschemas.may_have_rules(schema) {
            return;
        }
        let outer = above.len();
        above.extend(schema.view().rules().filter(|rule| rule.expression().contains("oldSelf")));
        for (name, property) in schema.entries(Keyword::Properties) {
            let is_guarded = || {
                let names_it = |rule: &str| rule.contains(name) || rule.contains(&cel_name(name));
                above.iter().any(|rule| rule.forbids_change() || names_it(rule.expression()))
            };
            if let Some(index) = property.view().rules().position(ValidationRule::forbids_change)
                && !schema.view().requires(name)
                && !property.has(Keyword::Default)
                && !is_guarded()
            {
                let message = format!(
                    "`{name}` can still change: the server skips this rule when the field is removed or added"
                );
                let spelt = cel_name(name);
                let help = format!(
                    "use `+k8s:immutable`, make it required, or give its parent the rule `has(self.{spelt}) == has(oldSelf.{spelt})`"
                );
                let rule = property.key(Keyword::Validations).index(index).key("rule");
                self.report(&rule, Code::RemovableImmutable, message, help);
            }
            self.removable_immutables(&property, above);
        }
        for part in [Keyword::Items, Keyword::AdditionalProperties]
            .into_iter()
            .filter_map(|key| schema.object(key))
        {
            self.removable_immutables(&part, above);
        }
        above.truncate(outer);
    }
}

/// A bound under which the server refuses values that are within it.
pub(crate) struct UnusableBound {
    pub keyword: Keyword,
    /// What a release must have to mind it, unless all do.
    pub needs: Option<Feature>,
    pub message: String,
    help: &'static str,
}

pub(crate) fn unusable_bounds(schema: StructuralSchema<'_>) -> impl Iterator<Item = UnusableBound> {
    [Keyword::Minimum, Keyword::Maximum, Keyword::MultipleOf].into_iter().filter_map(
        move |keyword| {
            let limit = schema.number(keyword)?;
            let format = NumberFormat::of(schema.json_type(), schema.format());
            let (needs, harm, help) = if keyword != Keyword::Minimum && limit >= BEYOND_INT64 {
                let values = if schema.is(JsonType::Number) { "whole number" } else { "value" };
                let harm = format!(
                    "the server refuses every {values}, for as a float that is past `int64`"
                );
                (None, harm, "remove the bound; no integer that the server takes is larger")
            } else if let Some(format) = format.filter(|format| !format.holds(limit)) {
                let since = Feature::NumberFormats.since();
                let harm = format!(
                    "Kubernetes {since} and later refuse every value, for that does not fit `{}`",
                    format.name()
                );
                (
                    Some(Feature::NumberFormats),
                    harm,
                    "remove the bound, make it fit, or use a wider type",
                )
            } else if keyword == Keyword::MultipleOf && limit < 1.0 {
                let harm =
                    "the server refuses every whole number, for it cuts the step to 0".to_owned();
                (None, harm, "say it with a CEL rule, or count in a smaller unit")
            } else {
                return None;
            };
            let message = format!("with `{keyword}: {}` {harm}", schema.get(keyword));
            Some(UnusableBound { keyword, needs, message, help })
        },
    )
}
