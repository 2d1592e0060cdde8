//! What the server accepts and users regret: a CRD too large to apply, and versions that prune each other.

use std::collections::HashMap;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};
use serde_json::Value;

use super::Check;
use super::at::At;
use super::structural::PRESERVE;
use super::versions::schema_of;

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

/// The bytes of a string in Go's JSON, which spells `<`, `>` and `&` in six.
fn string_weight(text: &str) -> usize {
    let more = |byte: u8| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 1,
        b'<' | b'>' | b'&' | 0..0x20 => 5,
        _ => 0_u8,
    };
    // Sums that fit a byte let the compiler take many at once.
    2 + text.len()
        + text
            .as_bytes()
            .chunks(32)
            .map(|chunk| {
                usize::from(chunk.iter().fold(0_u8, |sum, byte| sum.wrapping_add(more(*byte))))
            })
            .sum::<usize>()
}

/// The sizes of values as compact JSON. Those of large objects are remembered, by address.
#[derive(Default)]
struct Scales(HashMap<*const Value, usize>);

impl Scales {
    fn weight(&mut self, value: &Value) -> usize {
        match value {
            Value::String(text) => string_weight(text),
            Value::Array(items) => {
                1 + items.iter().map(|item| self.weight(item) + 1).sum::<usize>().max(1)
            }
            Value::Object(entries) => {
                if let Some(known) = self.0.get(&std::ptr::from_ref(value)) {
                    return *known;
                }
                let bytes = 1 + entries
                    .iter()
                    .map(|(key, inner)| string_weight(key) + self.weight(inner) + 2)
                    .sum::<usize>()
                    .max(1);
                self.0.extend((bytes > 16_000).then_some((std::ptr::from_ref(value), bytes)));
                bytes
            }
            other => other.to_string().len(),
        }
    }

    /// The fields among which a schema's weight first divides, heaviest first.
    fn heaviest<'a>(&mut self, schema: &At<'a>) -> Vec<(usize, At<'a>)> {
        let mut parts: Vec<_> =
            schema.parts().map(|part| (self.weight(part.value), part)).collect();
        parts.sort_by_key(|(bytes, _)| std::cmp::Reverse(*bytes));
        match parts.first() {
            Some((bytes, part))
                if bytes * 5 > self.weight(schema.value) * 4 && part.parts().next().is_some() =>
            {
                self.heaviest(part)
            }
            _ => parts,
        }
    }
}

/// Adds the fields of `own` that an object loses under `other`.
fn lost<'a>(own: &At<'a>, other: &Value, found: &mut Vec<At<'a>>) {
    if std::ptr::eq(own.value, other) {
        return;
    }
    for (name, property) in own.entries("properties") {
        match other["properties"].get(name).unwrap_or(&other["additionalProperties"]) {
            _ if matches!(name, "apiVersion" | "kind" | "metadata") && own.field().is_empty() => {}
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
        let mut scales = Scales::default();
        let bytes = scales.weight(crd.value);
        let Some((_, severity, cause)) = LIMITS.iter().find(|(limit, ..)| bytes > *limit) else {
            return;
        };
        let largest = crd
            .key("spec")
            .list("versions")
            .iter()
            .map(schema_of)
            .max_by_key(|schema| scales.weight(schema.value));
        let fields = largest
            .iter()
            .flat_map(|schema| scales.heaviest(schema))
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
