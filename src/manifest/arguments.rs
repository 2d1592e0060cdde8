//! The named arguments of a marker.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use serde_json::Value;

use crate::model::SpannedMarker;

#[derive(Clone, Copy)]
pub(super) struct Arguments<'a>(pub &'a SpannedMarker);

impl<'a> Arguments<'a> {
    pub fn get(self, name: &str) -> &'a Value {
        &self.0.marker.value()[name]
    }

    pub fn text(self, name: &str) -> &'a str {
        self.get(name).as_str().unwrap_or_default()
    }

    pub fn list(self, name: &str) -> Vec<&'a str> {
        self.get(name).as_array().into_iter().flatten().filter_map(Value::as_str).collect()
    }

    pub fn groups(self) -> Vec<&'a str> {
        self.list("groups")
            .into_iter()
            .map(|group| if group == "core" { "" } else { group })
            .collect()
    }

    /// Where a value stands in an argument, or else the whole marker.
    pub fn span(self, name: &str, value: &str) -> Option<Span> {
        let span = self.0.span.as_ref()?;
        let text = span.text();
        let argument = [':', ',']
            .iter()
            .find_map(|joint| text.find(&format!("{joint}{name}=")))
            .map(|at| at + name.len() + 2);
        let start = argument.and_then(|from| Some(from + text[from..].find(value)?));
        Some(start.map_or_else(|| span.clone(), |start| span.part(start..start + value.len())))
    }
}

pub(super) fn refusal(
    spanned: &SpannedMarker,
    cause: impl Into<String>,
    help: impl Into<String>,
) -> Diagnostic {
    spanned.diagnose(Code::BadMarker, cause).with_help(help)
}
