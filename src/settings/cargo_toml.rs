//! Reads the settings in a `Cargo.toml`. An unknown key is an error, never ignored.

use std::path::Path;

use crdgen_base::diagnostic::{Diagnostic, DiagnosticExt};
use serde::Deserialize;

use super::Settings;
use crate::source::CargoToml;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tables {
    package: Section,
    workspace: Section,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Section {
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    crdgen: Settings,
}

impl Settings {
    pub fn of_package(manifest: &CargoToml) -> Result<Self, Diagnostic> {
        Ok(tables(manifest)?.package.metadata.crdgen.based_on(&manifest.dir))
    }

    pub fn of_workspace(manifest: &CargoToml) -> Result<Self, Diagnostic> {
        Ok(tables(manifest)?.workspace.metadata.crdgen.based_on(&manifest.dir))
    }

    /// Paths in a manifest start from its folder.
    fn based_on(mut self, dir: &Path) -> Self {
        for path in [
            &mut self.output,
            &mut self.rbac_output,
            &mut self.webhook_output,
            &mut self.docs_output,
            &mut self.schema_output,
            &mut self.rust_output,
            &mut self.samples_output,
            &mut self.header_file,
        ]
        .into_iter()
        .flatten()
        .chain(&mut self.overrides)
        {
            if path.as_os_str() != "-" {
                *path = dir.join(&path);
            }
        }
        self.outputs.iter_mut().for_each(|output| output.base_on(dir));
        self
    }
}

fn tables(manifest: &CargoToml) -> Result<Tables, Diagnostic> {
    let has_table = |section| manifest.get(&[section, "metadata", "crdgen"]).is_some();
    if !has_table("package") && !has_table("workspace") {
        return Ok(Tables::default());
    }
    manifest.read_as().map_err(|fault| {
        // serde's message is "unknown field `a`, expected one of `b`, `c`".
        let message = fault.message().to_owned();
        let mut quoted = message.split('`').skip(1).step_by(2);
        let Some(key) = quoted.next().filter(|_| message.starts_with("unknown field")) else {
            return fault.with_help("see docs/settings.md for the form of each setting");
        };
        let known: Vec<&str> = quoted.collect();
        let help = match crdgen_markers::closest(key, known.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("the keys here are {}", known.join(", ")),
        };
        fault.with_message(format!("there is no setting `{key}`")).with_help(help)
    })
}
