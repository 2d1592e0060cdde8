//! The files that a command creates, replaces and deletes.
//!
//! Every write of crdgen's goes through a `Plan`, which is checked as a whole before any byte moves.

mod lock;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use self::write::Destination;
use crate::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use crate::paths::{canonical, with_slashes};
use crate::secrets;

#[derive(Debug, Default)]
pub struct Plan {
    /// By canonical path.
    steps: BTreeMap<PathBuf, Step>,
}

#[derive(Debug)]
pub struct Step {
    /// As the user spelt it.
    pub path: PathBuf,
    /// `None` for a file that is not there, or that is a pipe or a device.
    pub old: Option<String>,
    /// `None` to delete it.
    pub new: Option<String>,
    /// It is written even if its text is the same, but for line ends.
    is_forced: bool,
}

/// How an attempt to carry out a plan has ended.
#[must_use]
pub enum Attempt {
    Done,
    /// Nothing was written, for this file is no longer as the plan found it.
    Outdated(PathBuf),
}

/// The text that a write would replace. A pipe or a device has none, and is not opened.
pub fn read(path: &Path) -> Result<Option<String>, Diagnostic> {
    match Destination::of(path)? {
        Destination::File => crate::input::read_for_editing(path).map(Some),
        Destination::Missing | Destination::Stream => Ok(None),
    }
}

/// git may have given a file Windows' line ends.
pub fn is_same(on_disk: &str, wanted: &str) -> bool {
    on_disk == wanted
        || (on_disk.contains('\r') && on_disk.replace("\r\n", "\n") == wanted.replace("\r\n", "\n"))
}

pub fn changed_meanwhile(path: &Path) -> Diagnostic {
    let message = format!("`{}` changed while it was being edited", shown(path).display());
    Diagnostic::new(Code::Io, message).with_help("run again")
}

fn refuse(path: &Path, cause: &str, help: &str) -> Diagnostic {
    Diagnostic::new(Code::Usage, format!("`{}` {cause}", shown(path).display())).with_help(help)
}

impl Plan {
    /// Adds a file that is to have the text `new`. `old` is what the caller read there.
    pub fn put(&mut self, path: &Path, old: Option<String>, new: String) -> Result<(), Diagnostic> {
        self.add(Step { path: path.to_owned(), old, new: Some(new), is_forced: false })
    }

    /// As `put`, for a file that is written whatever it holds.
    pub fn force(
        &mut self,
        path: &Path,
        old: Option<String>,
        new: String,
    ) -> Result<(), Diagnostic> {
        self.add(Step { path: path.to_owned(), old, new: Some(new), is_forced: true })
    }

    fn add(&mut self, step: Step) -> Result<(), Diagnostic> {
        let path = step.path.clone();
        match self.steps.insert(canonical(&path), step) {
            Some(_) => Err(refuse(
                &path,
                "would be written twice, with different contents",
                "give each output a file of its own",
            )),
            None => Ok(()),
        }
    }

    /// Adds a file to delete, unless the plan has it already.
    pub fn delete(&mut self, path: &Path, old: String) {
        self.steps.entry(canonical(path)).or_insert(Step {
            path: path.to_owned(),
            old: Some(old),
            new: None,
            is_forced: false,
        });
    }

    pub fn paths(&self) -> BTreeSet<PathBuf> {
        self.steps.keys().cloned().collect()
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.values()
    }

    /// The path and the new text of each file that is not deleted.
    pub fn into_texts(self) -> impl Iterator<Item = (PathBuf, String)> {
        self.steps.into_values().filter_map(|step| Some((step.path, step.new?)))
    }

    /// The steps that do something.
    pub fn changes(&self) -> impl Iterator<Item = &Step> {
        self.steps().filter(|step| match (&step.old, &step.new) {
            (Some(old), Some(new)) => step.is_forced || !is_same(old, new),
            _ => true,
        })
    }

    /// Refuses steps that would undo one another, or destroy one of the run's `inputs`.
    pub fn verify(&self, inputs: &BTreeSet<PathBuf>) -> Result<(), Diagnostic> {
        let mut by_inode = BTreeMap::new();
        for (path, step) in &self.steps {
            if inputs.contains(path) {
                return Err(refuse(
                    &step.path,
                    "is both an input and an output of this run",
                    "name another output",
                ));
            }
            if let Some(folder) = path.ancestors().skip(1).find_map(|folder| self.steps.get(folder))
            {
                return Err(refuse(
                    &folder.path,
                    "is needed both as a file and as a folder",
                    "give each output a path of its own",
                ));
            }
            if let Some(twin) =
                write::shared_inode(path).and_then(|inode| by_inode.insert(inode, step))
                && twin.new != step.new
            {
                let cause =
                    format!("is a hard link to `{}`, another output", shown(&twin.path).display());
                return Err(refuse(&step.path, &cause, "make it a file of its own"));
            }
        }
        Ok(())
    }

    /// Fails if a file has changed since it was read.
    pub fn apply(&self) -> Result<(), Diagnostic> {
        match self.attempt()? {
            Attempt::Done => Ok(()),
            Attempt::Outdated(path) => Err(changed_meanwhile(&path)),
        }
    }

    /// Stages every new text before it replaces any file, so a full disk changes nothing.
    pub fn attempt(&self) -> Result<Attempt, Diagnostic> {
        let mut staged = Vec::new();
        for step in self.changes() {
            if let Some(text) = &step.new {
                staged.push(write::stage(&step.path, text)?);
            }
        }

        // Another run must not write between this look at the files and their renames.
        let _locks = lock::folders_of(self.changes().map(|step| canonical(&step.path)));
        for step in self.changes() {
            if read(&step.path)? != step.old {
                return Ok(Attempt::Outdated(step.path.clone()));
            }
        }

        for file in staged {
            file.commit()?;
        }
        // Last, so that a failure above leaves too much and not too little.
        for step in self.changes().filter(|step| step.new.is_none()) {
            write::delete(&step.path)?;
        }
        Ok(Attempt::Done)
    }
}

impl Step {
    pub fn unified_diff(&self) -> String {
        let name = with_slashes(shown(&self.path));
        let label =
            |text: &Option<String>| if text.is_some() { name.as_str() } else { "/dev/null" };
        let lines = |text: &Option<String>| {
            secrets::hide(text.as_deref().unwrap_or_default()).replace("\r\n", "\n")
        };
        let (before, after) = (lines(&self.old), lines(&self.new));
        let diff = similar::TextDiff::configure()
            .timeout(Duration::from_secs(1))
            .diff_lines(before.as_str(), after.as_str());
        diff.unified_diff().header(label(&self.old), label(&self.new)).to_string()
    }
}
