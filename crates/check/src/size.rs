//! Warns of a CRD that is too large to apply or to store, and names the fields that make it so.

use std::collections::HashMap;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};
use serde_json::{Map, Value};

use super::Check;
use super::cursor::JsonCursor;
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

/// Smaller objects are cheap to measure again.
const CACHE_ABOVE_BYTES: usize = 16_000;

/// The bytes of a string in Go's JSON, which spells `<`, `>` and `&` in six.
fn string_size(text: &str) -> usize {
    let escape_bytes = |byte: &u8| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 1,
        b'<' | b'>' | b'&' | 0..0x20 => 5,
        _ => 0_u8,
    };
    let mut size = r#""""#.len() + text.len();
    // Sums that fit a byte let the compiler take many at once.
    for chunk in text.as_bytes().chunks(32) {
        size += usize::from(chunk.iter().map(escape_bytes).fold(0, u8::wrapping_add));
    }
    size
}

/// A value's bytes as compact JSON.
#[cfg(feature = "cel")]
pub(crate) fn json_bytes(value: &Value) -> usize {
    SizeCache::default().size(value)
}

/// The sizes of values as compact JSON.
#[derive(Default)]
struct SizeCache {
    by_address: HashMap<*const Map<String, Value>, usize>,
}

impl SizeCache {
    fn size(&mut self, value: &Value) -> usize {
        match value {
            Value::String(text) => string_size(text),
            Value::Array(items) => {
                let commas = items.len().saturating_sub(1);
                "[]".len() + commas + items.iter().map(|item| self.size(item)).sum::<usize>()
            }
            Value::Object(entries) => self.object_size(entries),
            Value::Null | Value::Bool(true) => 4,
            Value::Bool(false) => 5,
            Value::Number(number) => match number.as_u64() {
                Some(whole) => whole.checked_ilog10().map_or(1, |power| power as usize + 1),
                None => number.to_string().len(),
            },
        }
    }

    fn object_size(&mut self, entries: &Map<String, Value>) -> usize {
        // `largest_fields` asks again at each level, which would be quadratic.
        let address = std::ptr::from_ref(entries);
        if let Some(&size) = self.by_address.get(&address) {
            return size;
        }
        let commas = entries.len().saturating_sub(1);
        let mut size = "{}".len() + commas;
        for (key, value) in entries {
            size += string_size(key) + ":".len() + self.size(value);
        }
        if size > CACHE_ABOVE_BYTES {
            self.by_address.insert(address, size);
        }
        size
    }

    /// The fields among which a schema's size first divides, largest first.
    fn largest_fields<'a>(&mut self, schema: &JsonCursor<'a>) -> Vec<(usize, JsonCursor<'a>)> {
        let mut parts: Vec<_> = schema.parts().map(|part| (self.size(part.value), part)).collect();
        parts.sort_by_key(|(size, _)| std::cmp::Reverse(*size));
        if let Some((size, largest)) = parts.first() {
            // To hear that `spec` is large helps no one.
            let is_nearly_all = size * 5 > self.size(schema.value) * 4;
            if is_nearly_all && largest.parts().next().is_some() {
                return self.largest_fields(largest);
            }
        }
        parts
    }
}

impl Check<'_> {
    pub(super) fn size(&mut self, crd: &JsonCursor<'_>) {
        let mut sizes = SizeCache::default();
        let bytes = sizes.size(crd.value);
        let Some((_, severity, cause)) = LIMITS.iter().find(|(limit, ..)| bytes > *limit) else {
            return;
        };
        let versions = crd.key("spec").list("versions");
        let largest_schema =
            versions.iter().map(schema_of).max_by_key(|schema| sizes.size(schema.value));
        let largest_fields =
            largest_schema.map(|schema| sizes.largest_fields(&schema)).unwrap_or_default();
        let fields: Vec<String> = largest_fields
            .iter()
            .take(3)
            .map(|(size, field)| format!("`{}` ({} kB)", field.field(), size / 1000))
            .collect();

        let message = format!("the CRD is {} kB, {cause}", bytes / 1000);
        let help = "shorten descriptions with `max-desc-len`, \
                    or mark a heavy field `Schemaless` and `PreserveUnknownFields`";
        let finding = Diagnostic::new(Code::LargeCrd, message)
            .with_severity(*severity)
            .with_note(format!("the heaviest fields are {}", fields.join(", ")))
            .with_help(help);
        self.add(&crd.key("metadata").key("name"), None, finding);
    }
}
