//! What a run made, as text, and its way to disk.

mod content;
mod depfile;
mod drift;
mod file_name;
mod helm;
#[cfg(feature = "yaml")]
mod in_place;
mod plan;
mod text;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub(crate) use content::Manifest;
pub(crate) use file_name::FileName;
pub(crate) use helm::Helm;
pub(crate) use plan::{Plan, names_file, writes_crds_as_yaml};
pub use text::Format;
pub(crate) use text::yaml;
#[cfg(feature = "yaml")]
pub(crate) use write::replace_all;

use crate::Error;
use crate::build_script::{BuildScript, rerun_if_changed};
use crate::diagnostic::{Code, Diagnostic};
use drift::{Folder, Leftover};

/// What one run made. Nothing is on disk until [`write`](Self::write).
#[derive(Debug)]
#[must_use = "nothing is written until `write` is called"]
pub struct Output {
    files: BTreeMap<PathBuf, String>,
    text: Option<String>,
    folders: Vec<Folder>,
    vacated: Vec<(PathBuf, bool)>,
    warnings: Vec<Diagnostic>,
    inputs: BTreeSet<PathBuf>,
    depfile: Option<PathBuf>,
    build_script: Option<BuildScript>,
}

impl Output {
    /// The path and the text of each file.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.files.iter().map(|(path, text)| (path.as_path(), text.as_str()))
    }

    /// Everything as one text, if no output is set. There are then no files.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// The run's warnings and notes.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Every file that was read.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().map(PathBuf::as_path)
    }

    /// Writes the files that differ from those on disk. Each is replaced whole or not at all.
    ///
    /// ```
    /// let dir = tempfile::tempdir()?;
    /// let generator = crdgen::Generator::new().path("examples/operator").generators([crdgen::Artifact::Crd]);
    /// let output = generator.output(dir.path()).generate()?;
    /// assert!(output.check().is_err());
    /// output.write()?;
    /// output.check()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write(&self) -> Result<(), Error> {
        self.require_files("write to")?;
        let mut changed = Vec::new();
        for (path, text) in self.files() {
            if !drift::read(path)?.is_some_and(|old| drift::is_same(&old, text)) {
                changed.push((path, text));
            }
        }
        write::replace_all(&changed)?;
        for leftover in self.leftovers(true).iter().filter(|leftover| leftover.is_ours) {
            match std::fs::remove_file(&leftover.path) {
                Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                    return Err(Diagnostic::io("delete", &leftover.path, &error)
                        .with_help("make its folder writable")
                        .into());
                }
                _ => {}
            }
        }
        // It is written last and always, for its time tells make when all this last ran.
        if let Some(path) = &self.depfile {
            write::replace_all(&[(path, &depfile::rules(path, self))])?;
        }
        Ok(())
    }

    /// Writes nothing, and fails with a diff if a file differs, is missing or is left over.
    pub fn check(&self) -> Result<(), Error> {
        self.require_files("check")?;
        if let Some(script) = &self.build_script {
            if script.is_dependency {
                return Ok(());
            }
            self.files
                .keys()
                .chain(self.folders.iter().map(|folder| &folder.dir))
                .for_each(|path| rerun_if_changed(path));
        }
        drift::check(&self.files, self.leftovers(false))
    }

    fn leftovers(&self, only_to_prune: bool) -> Vec<Leftover> {
        let folders = self.folders.iter().filter(|folder| folder.prune || !only_to_prune);
        let vacated = self.vacated.iter().filter(|(_, prune)| *prune || !only_to_prune);
        folders
            .flat_map(|folder| folder.leftovers(&self.files))
            .chain(vacated.filter_map(|(path, _)| Leftover::if_stamped(path)))
            .collect()
    }

    fn require_files(&self, verb: &str) -> Result<(), Diagnostic> {
        match self.text {
            Some(_) => Err(Diagnostic::new(Code::Usage, format!("there is no output to {verb}"))
                .with_help("name one with `-o`, `Generator::output` or the `output` setting")),
            None => Ok(()),
        }
    }
}
