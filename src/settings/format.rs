//! YAML or JSON, and how the name of an output chooses between them.

use std::path::Path;

use serde::Deserialize;

/// The form of the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// YAML, with a document for each CRD.
    #[default]
    Yaml,
    /// JSON. Several CRDs in one file are a `List`.
    Json,
}

impl Format {
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "yaml" | "yml" => Some(Self::Yaml),
            "json" => Some(Self::Json),
            _ => None,
        }
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Yaml => "yaml",
            Self::Json => "json",
        }
    }
}

/// Whether an output is one file for all, and not a folder.
pub(crate) fn names_file(output: &Path) -> bool {
    Format::of_path(output).is_some() && !output.as_os_str().as_encoded_bytes().ends_with(b"/")
}
