//! Finds versions that prune each other's fields.
//!
//! With no webhook the server converts by changing `apiVersion` alone, and then drops each field
//! that the other version's schema lacks. It accepts such a CRD without a word.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};

use super::Check;
use super::cursor::JsonCursor;
use super::schema::{Keyword, OBJECT_FIELDS, StructuralSchema};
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
    if source.view().keeps_unlisted_fields() && !target.keeps_unlisted_fields() {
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
        if spec.value["conversion"]["strategy"] == "Webhook" {
            return;
        }
        let mut versions = spec.list("versions");
        versions.retain(|version| {
            let is_used = version.sets("served") || version.sets("storage");
            is_used && schema_of(version).view().exists()
        });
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
        "give the versions the same fields, or name a webhook in the `conversion` setting; if a patch adds one later, allow `lossy-versions`",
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
