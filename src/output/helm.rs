//! Manifests as Helm templates. Rendering one gives back the plain manifest.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use serde_json::Value;

use super::text;
use crate::settings::Helm;

pub(super) const BRACES: &str = r#"{{ "{{" }}"#;
/// Go's templates print this for a missing key, so Helm deletes it from all that it renders.
const NO_VALUE: &str = "<no value>";

/// Text that a template gives back as it is.
pub(super) fn escape(text: &str) -> String {
    text.replace("{{", BRACES)
}

impl Helm {
    pub(super) fn validate(&self) -> Result<(), Diagnostic> {
        if self.header.trim_end().ends_with("-}}") || self.footer.trim_end().ends_with("-}}") {
            return Err(Diagnostic::new(
                Code::Settings,
                "a Helm header or footer that ends in `-}}` would join two lines of YAML",
            )
            .with_help("end it in `}}`"));
        }
        Ok(())
    }

    pub(super) fn wrap(&self, yaml: &str) -> String {
        let respelt = if yaml.contains(NO_VALUE) { respell_no_value(yaml) } else { None };
        let body = escape(respelt.as_deref().unwrap_or(yaml));
        format!("{}---\n{body}{}", line(&self.header), line(&self.footer))
    }

    /// The YAML in a document that `wrap` made.
    pub(super) fn unwrap(&self, document: &str) -> Option<String> {
        let body = document.strip_prefix(&line(&self.header))?.strip_suffix(&line(&self.footer))?;
        Some(body.replace(BRACES, "{{"))
    }
}

fn line(text: &str) -> String {
    match text.trim_end() {
        "" => String::new(),
        text => format!("{text}\n"),
    }
}

/// The same YAML, with the space of each `<no value>` written as an escape.
fn respell_no_value(yaml: &str) -> Option<String> {
    // Only double quotes have escapes, and a control character makes the writer choose them.
    let object: Value = serde_yaml::from_str(yaml).ok()?;
    let marked = object.to_string().replace(NO_VALUE, r"<no\u0001value>");
    let quoted = text::yaml(&serde_json::from_str(&marked).ok()?).ok()?;
    Some(quoted.replace(r"<no\x01value>", r"<no\x20value>"))
}
