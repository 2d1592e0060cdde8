//! Objects as YAML or JSON text. The same object gives the same bytes, whatever
//! features of serde_json the user's build has turned on.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use serde::{Serialize, Serializer};
use serde_json::Value;

/// A value with its keys sorted, and with whole numbers written as such.
struct Canonical<'a>(&'a Value);

impl Serialize for Canonical<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        match self.0 {
            Value::Object(entries) if entries.keys().is_sorted() => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key, Canonical(value))))
            }
            Value::Object(entries) => {
                let mut entries: Vec<_> =
                    entries.iter().map(|(key, value)| (key, Canonical(value))).collect();
                entries.sort_unstable_by_key(|(key, _)| *key);
                serializer.collect_map(entries)
            }
            Value::Array(items) => serializer.collect_seq(items.iter().map(Canonical)),
            Value::Number(number) => {
                match (number.as_i64(), number.as_u64(), number.as_f64().unwrap_or_default()) {
                    (Some(whole), ..) => serializer.serialize_i64(whole),
                    (_, Some(whole), _) => serializer.serialize_u64(whole),
                    (.., float) if float.fract() == 0.0 && float.abs() < EXACT => {
                        serializer.serialize_i64(float as i64)
                    }
                    (.., float) => serializer.serialize_f64(float),
                }
            }
            other => other.serialize(serializer),
        }
    }
}

pub(crate) fn yaml(object: &Value) -> Result<String, Diagnostic> {
    // Folded lines would make every edit of a description a diff of many lines.
    let options =
        serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX, compact_list_indent: true };
    serde_saphyr::to_string_with_options(&Canonical(object), options).map_err(unwritable)
}

pub(crate) fn json(object: &Value) -> Result<String, Diagnostic> {
    serde_json::to_string_pretty(&Canonical(object)).map(|text| text + "\n").map_err(unwritable)
}

fn unwritable(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(Code::TooLarge, format!("cannot write the CRD as text: {cause}"))
        .with_help("simplify its schema")
}
