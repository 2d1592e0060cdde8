//! Finds versions that prune each other's fields.
//!
//! With no webhook the server converts by changing `apiVersion` alone, and then drops each field
//! that the other version's schema lacks. It accepts such a CRD without a word.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};

use super::Check;
use super::cursor::JsonCursor;
use super::schema::{JsonType, Keyword, OBJECT_FIELDS, StructuralSchema};
use super::versions::schema_of;

/// Adds the fields of `source` that an object loses under `target`.
fn find_pruned<'a>(
    source: &JsonCursor<'a>,
    target: StructuralSchema<'_>,
    pruned: &mut Vec<JsonCursor<'a>>,
) {
    if std::ptr::eq(source.value, target.0) {
        return;
    }
    for (name, property) in source.entries(Keyword::Properties) {
        if OBJECT_FIELDS.contains(&name) && source.field().is_empty() {
            continue;
        }
        let counterpart = target.field(name);
        if !counterpart.0.is_null() {
            find_pruned(&property, counterpart, pruned);
        } else if !target.preserves_unknown_fields() {
            pruned.push(property);
        }
    }
    let values = target.map_values();
    let prunes_values =
        values.json_type() == Some(JsonType::Object) && !values.keeps_unlisted_fields();
    if (source.view().keeps_unlisted_fields() && !target.keeps_unlisted_fields())
        || (source.view().preserves_unknown_fields() && prunes_values)
    {
        pruned.push(source.clone());
    }
    for keyword in [Keyword::Items, Keyword::AdditionalProperties] {
        if let Some(element) = source.object(keyword)
            && target.subschema(keyword).exists()
        {
            find_pruned(&element, target.subschema(keyword), pruned);
        }
    }
}

/// The first field of `source` whose values are of a type that `target` does not take.
fn first_retyped<'a>(
    source: &JsonCursor<'a>,
    target: StructuralSchema<'_>,
) -> Option<JsonCursor<'a>> {
    let is_retyped = match (source.view().json_type(), target.json_type()) {
        (Some(JsonType::Integer), Some(JsonType::Number)) | (_, None) => false,
        (Some(held), Some(taken)) => held != taken,
        (None, Some(_)) => {
            source.view().is_int_or_string() || source.view().preserves_unknown_fields()
        }
    };
    if is_retyped {
        return Some(source.clone());
    }

    let mut properties = source.entries(Keyword::Properties).into_iter();
    let in_element = |keyword| first_retyped(&source.object(keyword)?, target.subschema(keyword));
    properties.find_map(|(name, property)| first_retyped(&property, target.field(name))).or_else(
        || [Keyword::Items, Keyword::AdditionalProperties].into_iter().find_map(in_element),
    )
}

fn pruned<'a>(source: &JsonCursor<'a>, target: &JsonCursor<'_>) -> Vec<JsonCursor<'a>> {
    let mut pruned = Vec::new();
    find_pruned(&schema_of(source), schema_of(target).view(), &mut pruned);
    pruned
}

/// The fields of one entry of `versions` that an object loses under another.
pub fn pruned_fields(source: &serde_json::Value, target: &serde_json::Value) -> Vec<String> {
    pruned(&JsonCursor::root(source), &JsonCursor::root(target))
        .iter()
        .map(JsonCursor::field)
        .collect()
}

impl Check<'_> {
    pub(super) fn lossy_versions(&mut self, spec: &JsonCursor<'_>) {
        if crate::has_webhook(spec.value) {
            return;
        }
        let mut versions = spec.list("versions");
        versions.retain(|version| {
            let is_used = version.sets("served") || version.sets("storage");
            is_used && schema_of(version).view().exists()
        });
        self.retyped_fields(&versions);

        // Of a run of versions with the same fields, one stands for all.
        let mut targets = versions.clone();
        targets.dedup_by(|a, b| pruned(a, b).is_empty() && pruned(b, a).is_empty());
        // What the stored version lacks is lost at once, so it goes first.
        targets.splice(..0, versions.iter().find(|version| version.sets("storage")).cloned());
        for source in &versions {
            for target in &targets {
                let pruned = pruned(source, target);
                if let Some((first, others)) = pruned.split_first() {
                    // What another version lacks is lost only if a client writes it back through that.
                    let severity =
                        if target.sets("storage") { Severity::Error } else { Severity::Warning };
                    self.add(
                        first,
                        None,
                        finding(source, target, first, others).with_severity(severity),
                    );
                    break;
                }
            }
        }
    }

    /// The server stores a value as it came, whatever type the stored version has for it.
    fn retyped_fields(&mut self, versions: &[JsonCursor<'_>]) {
        let Some(stored) = versions.iter().find(|version| version.sets("storage")) else { return };
        for other in versions.iter().filter(|version| !version.sets("storage")) {
            let Some(field) = first_retyped(&schema_of(other), schema_of(stored).view()) else {
                continue;
            };
            let message = format!(
                "`{}` has another type in {} than in {}, and there is no conversion webhook",
                field.field(),
                other.text_of("name"),
                stored.text_of("name")
            );
            let error = Diagnostic::new(Code::LossyVersions, message)
                .with_note("a client of one version cannot read what was written through the other")
                .with_help("give it one type, or name a webhook in the `conversion` setting");
            self.add(&field, None, error);
        }
    }
}

fn finding(
    source: &JsonCursor<'_>,
    target: &JsonCursor<'_>,
    first: &JsonCursor<'_>,
    others: &[JsonCursor<'_>],
) -> Diagnostic {
    let message = format!(
        "{} prunes what {} holds in `{}`, for there is no conversion webhook",
        target.text_of("name"),
        source.text_of("name"),
        first.field()
    );
    let finding = Diagnostic::new(Code::LossyVersions, message).with_help(
        "give the versions the same fields, store the one that has them all, or name a webhook in the `conversion` setting; if a patch adds one later, allow `lossy-versions`",
    );
    if others.is_empty() {
        return finding;
    }
    let examples: Vec<String> = others.iter().take(4).map(JsonCursor::field).collect();
    finding.with_note(format!(
        "it prunes {} more, such as `{}`",
        others.len(),
        examples.join("`, `")
    ))
}
