//! Manifests as Helm templates.

use serde::Deserialize;

use crate::diagnostic::{Code, Diagnostic};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Helm {
    pub header: String,
    pub footer: String,
}

/// Text that a template gives back as it is.
pub(super) fn escape(text: &str) -> String {
    text.replace("{{", r#"{{ "{{" }}"#)
}

impl Helm {
    pub(super) fn wrap(&self, document: &str) -> Result<String, Diagnostic> {
        let [header, footer] = [&self.header, &self.footer].map(|text| text.trim_end());
        if header.ends_with("-}}") || footer.ends_with("-}}") {
            return Err(Diagnostic::new(
                Code::Settings,
                "a Helm header or footer that ends in `-}}` would join two lines of YAML",
            )
            .with_help("end it in `}}`"));
        }
        let line = |text: &str| if text.is_empty() { String::new() } else { format!("{text}\n") };
        Ok(line(header) + &escape(document) + &line(footer))
    }
}
