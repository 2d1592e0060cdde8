//! The template for the names of files in an output folder.

use std::path::{Component, Path};

use serde::Deserialize;

use super::Format;
use crate::model::KindVersion;

const PLACEHOLDERS: [&str; 4] = ["{group}", "{plural}", "{singular}", "{kind}"];

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct FileName(String);

impl Default for FileName {
    fn default() -> Self {
        Self("{group}_{plural}".to_owned())
    }
}

impl TryFrom<String> for FileName {
    type Error = String;

    fn try_from(template: String) -> Result<Self, String> {
        let filled =
            PLACEHOLDERS.iter().fold(template.clone(), |text, name| text.replace(name, "x"));
        if filled.contains(['{', '}']) {
            return Err(format!("`{template}` may hold only {}", PLACEHOLDERS.join(", ")));
        }
        let stays_inside =
            Path::new(&filled).components().all(|part| matches!(part, Component::Normal(_)));
        if filled.is_empty() || filled.ends_with('/') || !stays_inside {
            return Err(format!("`{template}` does not name a file inside the output folder"));
        }
        Ok(Self(template))
    }
}

impl FileName {
    /// The format that its extension stands for.
    pub fn format(&self) -> Option<Format> {
        Format::of_path(self.0.as_ref())
    }

    /// With its placeholders as they are.
    pub fn as_path(&self) -> &Path {
        Path::new(&self.0)
    }

    /// How many levels below the output folder its files lie.
    pub fn depth(&self) -> usize {
        Path::new(&self.0).components().count()
    }

    /// The name that a CRD's file would have.
    pub fn of_crd(&self, crd: &serde_json::Value, format: Format) -> String {
        self.fill(&KindVersion::names_of(crd), format)
    }

    pub fn fill(&self, names: &KindVersion, format: Format) -> String {
        let values = [&names.group, &names.plural, &names.singular, &names.kind];
        let fill = |text: String, (name, value): (&&str, &String)| {
            text.replace(name, &value.replace(['/', '\\', ':'], "_"))
        };
        let name = PLACEHOLDERS.iter().zip(values).fold(self.0.clone(), fill);
        // The template has no such part, so names made it.
        let name = Vec::from_iter(
            name.split('/').map(|part| if matches!(part, "" | "." | "..") { "_" } else { part }),
        )
        .join("/");
        if self.format().is_some() { name } else { format!("{name}.{}", format.extension()) }
    }
}
