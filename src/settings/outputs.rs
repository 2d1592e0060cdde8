//! One entry of `outputs`: a further place to write to, and the settings that it has for itself.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Artifact, FileName, Format, Helm, InferRbac, ServiceAccount, Settings};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct OutputSettings {
    pub path: OutputPath,
    generators: Option<Vec<Artifact>>,
    kinds: Option<Vec<String>>,
    groups: Option<Vec<String>>,
    #[serde(default)]
    exclude_kinds: Vec<String>,
    #[serde(default)]
    exclude_groups: Vec<String>,
    format: Option<Format>,
    file_name: Option<FileName>,
    header_file: Option<PathBuf>,
    helm: Option<Helm>,
    role_name: Option<String>,
    infer_rbac: Option<InferRbac>,
    service_account: Option<ServiceAccount>,
    #[serde(default)]
    overrides: Vec<PathBuf>,
    max_desc_len: Option<usize>,
    in_place: Option<bool>,
}

/// A folder or a file. Standard output cannot be one of several.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "PathBuf")]
pub(crate) struct OutputPath(pub PathBuf);

impl TryFrom<PathBuf> for OutputPath {
    type Error = &'static str;

    fn try_from(path: PathBuf) -> Result<Self, Self::Error> {
        match path.to_str() {
            Some("" | "-") => Err("the `path` of an output must name a folder or a file"),
            _ => Ok(Self(path)),
        }
    }
}

impl OutputSettings {
    pub(super) fn base_on(&mut self, dir: &Path) {
        let paths = [&mut self.path.0].into_iter().chain(&mut self.header_file);
        for path in paths.chain(&mut self.overrides) {
            *path = dir.join(&path);
        }
    }

    /// Just what this output states, as a layer of settings.
    pub fn stated(&self) -> Settings {
        let stated = self.clone();
        let implied = || match &self.helm {
            Some(Helm { define: Some(_), .. }) => vec![Artifact::Rbac],
            _ if self.service_account.is_some()
                || self.infer_rbac.as_ref().is_some_and(InferRbac::is_on) =>
            {
                vec![Artifact::Crd, Artifact::Rbac]
            }
            _ => vec![Artifact::Crd],
        };
        Settings {
            generators: Some(stated.generators.unwrap_or_else(implied)),
            kinds: stated.kinds,
            groups: stated.groups,
            exclude_kinds: stated.exclude_kinds,
            exclude_groups: stated.exclude_groups,
            format: stated.format,
            file_name: stated.file_name,
            header_file: stated.header_file,
            helm: stated.helm,
            role_name: stated.role_name,
            infer_rbac: stated.infer_rbac,
            service_account: stated.service_account,
            overrides: stated.overrides,
            max_desc_len: stated.max_desc_len,
            in_place: stated.in_place,
            ..Settings::default()
        }
    }

    /// Its settings, between the project's and the caller's. The caller's can narrow what it
    /// makes, but neither widen nor move it.
    pub fn between(&self, project: &Settings, asked: &Settings) -> Settings {
        let mut inherited = project.clone();
        // What it chooses by name must reach it, even if the project's other outputs leave that out.
        if self.kinds.is_some() || self.groups.is_some() {
            (inherited.kinds, inherited.groups) = (None, None);
            inherited.exclude_groups.clear();
            let is_chosen = |name: &String| {
                self.groups.is_none() || self.kinds.iter().flatten().any(|kind| kind == name)
            };
            inherited.exclude_kinds.retain(|name| !is_chosen(name));
        }
        let configured = inherited.merge(&self.stated());
        let is_narrowed = asked.generators.is_some() || asked.kinds.is_some();
        let generators = configured
            .artifacts()
            .filter(|artifact| !is_narrowed || asked.makes(*artifact))
            .collect();
        Settings {
            generators: Some(generators),
            kinds: configured.kinds.clone(),
            output: Some(self.path.0.clone()),
            docs_output: Some(self.path.0.clone()),
            schema_output: Some(self.path.0.clone()),
            rust_output: Some(self.path.0.clone()),
            samples_output: Some(self.path.0.clone()),
            rbac_output: None,
            webhook_output: None,
            outputs: Vec::new(),
            ..configured.merge(asked)
        }
    }
}
