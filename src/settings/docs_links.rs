//! A value of `docs-links`: where another project documents its types.

use serde::Deserialize;

const PLACEHOLDERS: [&str; 3] = ["{name}", "{lower}", "{module}"];

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct LinkPattern(#[cfg_attr(not(feature = "docs"), expect(dead_code))] String);

impl TryFrom<String> for LinkPattern {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        let rest = PLACEHOLDERS.iter().fold(pattern.clone(), |rest, known| rest.replace(known, ""));
        if rest.contains(['{', '}']) {
            return Err(format!("a link can have only `{}`", PLACEHOLDERS.join("`, `")));
        }
        if rest.trim().is_empty() {
            return Err("a link needs a URL, such as `https://example.com/api#{lower}`".to_owned());
        }
        Ok(Self(pattern))
    }
}

impl LinkPattern {
    /// `modules` are those around the type, without its crate.
    #[cfg(feature = "docs")]
    pub fn fill(&self, name: &str, modules: &[String]) -> String {
        let values = [name.to_owned(), name.to_lowercase(), modules.join("/")];
        let pairs = PLACEHOLDERS.iter().zip(values);
        pairs.fold(self.0.clone(), |url, (placeholder, value)| url.replace(placeholder, &value))
    }
}
