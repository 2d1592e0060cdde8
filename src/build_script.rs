//! What is different when cargo runs crdgen from a build script.

use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::paths::canonical;

use crate::Artifact;
use crate::settings::Settings;
use crate::source::{CargoToml, Files};

#[derive(Clone, Debug)]
pub(crate) struct BuildScript {
    pub package_dir: PathBuf,
    out_dir: PathBuf,
    /// The package is built for another project, so its folder is not ours to write or judge.
    pub is_dependency: bool,
}

impl BuildScript {
    /// `script` is the build script's own path, as rustc was given it.
    pub fn detect(script: &str) -> Result<Self, Diagnostic> {
        let variable = |name| {
            std::env::var_os(name).map(|value| canonical(value.as_ref())).ok_or_else(|| {
                Diagnostic::new(
                    Code::Usage,
                    format!("`{name}` is not set, so this is no build script"),
                )
                .with_help("use `Generator::new()`")
            })
        };
        let (package_dir, out_dir) = (variable("CARGO_MANIFEST_DIR")?, variable("OUT_DIR")?);
        let files = Files::default();
        let package = files.manifest(&package_dir)?;
        let workspace = CargoToml::workspace_of(&package, &files)?;
        // Cargo tells a script nothing of who asked for the build. But it names the files
        // under the workspace being built by relative paths, and all others by absolute ones.
        let is_outside = Path::new(script).is_absolute()
            && built_workspace(&out_dir).is_none_or(|built| built != workspace.dir);
        // `cargo publish` builds a copy that has this file, and fails if the build changes it.
        let is_packaged =
            package.is_published(&files) || package_dir.join("Cargo.toml.orig").exists();
        Ok(Self { package_dir, out_dir, is_dependency: is_outside || is_packaged })
    }

    /// The lock file of the project that depends on this package.
    pub fn lock_file(&self) -> Option<PathBuf> {
        Some(built_workspace(&self.out_dir).filter(|_| self.is_dependency)?.join("Cargo.lock"))
    }

    pub fn adjust(&self, settings: &mut Settings, asked: &Settings) {
        if self.is_dependency {
            settings.outputs.clear();
        }
        if settings.output.is_none() && !settings.outputs.is_empty() {
            return;
        }
        // A module in the source is written only where the project itself is built.
        let has_only_module = !settings.makes(Artifact::Crd) && asked.rust_output.is_none();
        if has_only_module && !self.is_dependency && settings.rust_output.is_some() {
            return;
        }
        // One who compiles the CRDs in wants them for this build, and leaves the committed files alone.
        let module = asked.rust_output.as_deref().map(canonical);
        if asked.output.is_none() && module.is_some_and(|it| it.starts_with(&self.out_dir)) {
            settings.output = None;
        }
        let output = settings.output.take().filter(|output| output.as_os_str() != "-");
        let output = match output {
            Some(output)
                if !self.is_dependency || canonical(&output).starts_with(&self.out_dir) =>
            {
                output
            }
            Some(output) if crate::settings::names_file(&output) => {
                self.out_dir.join(output.file_name().unwrap_or_default())
            }
            _ => self.out_dir.clone(),
        };
        if canonical(&output).starts_with(&self.out_dir) {
            // What is compiled in is plain YAML, and committed files are left to other runs.
            (settings.in_place, settings.helm) = (None, asked.helm.clone());
            settings.keep_to(asked);
            settings.outputs.clear();
        }
        for artifact in Artifact::ALL.into_iter().filter(|artifact| *artifact != Artifact::Crd) {
            let path = settings.output_setting(artifact).as_mut();
            if let Some(path) = path
                .filter(|path| self.is_dependency && !canonical(path).starts_with(&self.out_dir))
            {
                *path = self.out_dir.join(path.file_name().unwrap_or_default());
            }
        }
        // What is compiled in must fit this build. What is committed must not vary with it.
        if canonical(&output).starts_with(&self.out_dir)
            && let Ok(features) = std::env::var("CARGO_CFG_FEATURE")
        {
            settings.features.extend(features.split_terminator(',').map(str::to_owned));
            settings.no_default_features = Some(true);
            settings.prune = Some(true);
        }
        settings.output = Some(output);
    }
}

/// The workspace that the target folder lies in, if it lies in one.
fn built_workspace(out_dir: &Path) -> Option<&Path> {
    out_dir.ancestors().find(|dir| dir.join("Cargo.lock").is_file())
}
