//! What the server accepts and users regret: a CRD too large to apply, and versions that prune each other.

use std::io::{self, Write};

use serde_json::Value;

use super::Check;
use super::at::At;
use super::structural::PRESERVE;
use super::versions::schema_of;
use crate::diagnostic::{Code, Diagnostic, Severity};

/// The largest CRDs that got through, as compact JSON, and what stops a larger one.
const LIMITS: &[(usize, Severity, &str)] = &[
    (3_145_727, Severity::Error, "more than the server takes in one request"),
    (
        1_500_000,
        Severity::Warning,
        "more than etcd stores by default, which a dry run does not show",
    ),
    (262_078, Severity::Warning, "too much for `kubectl apply` without `--server-side`"),
];

/// Counts bytes as Go's JSON has them, which spells `<`, `>` and `&` in six.
struct Counter(usize);

impl Write for Counter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len() + 5 * bytes.iter().filter(|byte| b"<>&".contains(byte)).count();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn weight(value: &Value) -> usize {
    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).map_or(0, |()| counter.0)
}

/// The fields among which a schema's weight first divides, heaviest first.
fn heaviest<'a>(schema: &At<'a>) -> Vec<(usize, At<'a>)> {
    let mut parts: Vec<_> = schema.parts().map(|part| (weight(part.value), part)).collect();
    parts.sort_by_key(|(bytes, _)| std::cmp::Reverse(*bytes));
    match parts.first() {
        Some((bytes, part))
            if bytes * 5 > weight(schema.value) * 4 && part.parts().next().is_some() =>
        {
            heaviest(part)
        }
        _ => parts,
    }
}

/// Adds the fields of `own` that an object loses under `other`.
fn lost<'a>(own: &At<'a>, other: &Value, found: &mut Vec<At<'a>>) {
    let is_root = own.field().is_empty();
    for (name, property) in own.entries("properties") {
        match other["properties"].get(name).unwrap_or(&other["additionalProperties"]) {
            _ if is_root && matches!(name, "apiVersion" | "kind" | "metadata") => {}
            Value::Null if other[PRESERVE] != true => found.push(property),
            Value::Null => {}
            theirs => lost(&property, theirs, found),
        }
    }
    let keeps_any =
        |schema: &Value| schema[PRESERVE] == true || !schema["additionalProperties"].is_null();
    if keeps_any(own.value) && !keeps_any(other) {
        found.push(own.clone());
    }
    for key in ["items", "additionalProperties"].into_iter().filter(|key| other[key].is_object()) {
        own.schema(key).iter().for_each(|part| lost(part, &other[key], found));
    }
}

impl Check<'_> {
    pub(super) fn size(&mut self, crd: &At<'_>) {
        let bytes = weight(crd.value);
        let Some((_, severity, cause)) = LIMITS.iter().find(|(limit, ..)| bytes > *limit) else {
            return;
        };
        let largest = crd
            .key("spec")
            .list("versions")
            .iter()
            .map(schema_of)
            .max_by_key(|schema| weight(schema.value));
        let fields = largest
            .iter()
            .flat_map(heaviest)
            .take(3)
            .map(|(bytes, part)| format!("`{}` ({} kB)", part.field(), bytes / 1000));
        let finding = Diagnostic::new(Code::LargeCrd, format!("the CRD is {} kB, {cause}", bytes / 1000))
            .with_severity(*severity)
            .with_note(format!("the heaviest fields are {}", fields.collect::<Vec<_>>().join(", ")))
            .with_help("shorten descriptions with `max-desc-len`, or mark a heavy field `Schemaless` and `PreserveUnknownFields`");
        self.add(&crd.key("metadata").key("name"), None, finding);
    }

    pub(super) fn lossy_versions(&mut self, spec: &At<'_>) {
        if spec.value["conversion"]["strategy"] == "Webhook" {
            return;
        }
        let mut versions = spec.list("versions");
        versions.retain(|version| {
            (version.sets("served") || version.sets("storage"))
                && schema_of(version).value.is_object()
        });
        for own in &versions {
            let prunes = versions.iter().find_map(|other| {
                let mut fields = Vec::new();
                lost(&schema_of(own), schema_of(other).value, &mut fields);
                Some((other.text_of("name"), fields)).filter(|(_, fields)| !fields.is_empty())
            });
            let Some((other, fields)) = prunes else { continue };
            let message = format!(
                "{other} prunes what {} holds in `{}`, for there is no conversion webhook",
                own.text_of("name"),
                fields[0].field()
            );
            let mut finding = Diagnostic::new(Code::LossyVersions, message).with_help(
                "give the versions the same fields, or name a webhook in the `conversion` setting",
            );
            if fields.len() > 1 {
                let more: Vec<String> = fields[1..].iter().take(4).map(At::field).collect();
                finding = finding.with_note(format!(
                    "it prunes {} more, such as `{}`",
                    fields.len() - 1,
                    more.join("`, `")
                ));
            }
            self.add(&fields[0], None, finding);
        }
    }
}
