//! What a run made, as text, and its way to disk.
//!
//! `layout` says which object goes in which file. `renew` and `leftovers` hold that against
//! the disk, by the rules of `ownership`. The result is a `Plan`, which alone writes.

mod additions;
mod assemble;
mod cargo;
pub(crate) mod committed;
#[cfg(feature = "yaml")]
mod conditional_rules;
mod depfile;
mod helm;
#[cfg(feature = "yaml")]
pub(crate) mod in_place;
#[cfg(feature = "yaml")]
pub(crate) mod joined;
mod layout;
mod leftovers;
mod losses;
mod object;
mod ownership;
#[cfg(any(feature = "docs", feature = "validate"))]
mod pages;
mod parse;
mod permissions;
mod renew;
mod rust_module;
pub(crate) mod spelling;
mod stored;
mod style;
mod target;
mod template;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crdgen_base::boundary::Boundary;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use crdgen_base::paths::canonical;
use crdgen_base::plan::{self, Attempt, Plan};
use crdgen_base::{Error, ErrorExt};
use depfile::Depfile;
#[cfg(feature = "cli")]
pub(crate) use helm::RESOURCE_POLICY;
pub(crate) use helm::names_in;
#[cfg(feature = "cli")]
pub(crate) use layout::file_of;
pub(crate) use layout::{
    CrdContent, Invocation, Layout, Origin, writes_crds_as_yaml, writes_role_templates,
};
use leftovers::{Area, Leftover, PruneArea, Status};
#[cfg(feature = "yaml")]
pub(crate) use object::CRD;
pub(crate) use object::GroupKind;
use object::ObjectId;
pub(crate) use ownership::{Coverage, KindStatus};
pub(crate) use rust_module::is_generated_module;
#[cfg(feature = "docs")]
pub(crate) use style::{is_stamped, page_stamp};
use target::Target;
#[cfg(feature = "cli")]
pub(crate) use template::BY_VALUES;
#[cfg(feature = "yaml")]
pub(crate) use template::Template;
#[cfg(feature = "validate")]
pub(crate) use template::with_actions_as_variables;
#[cfg(feature = "validate")]
pub(crate) use text::json;
pub(crate) use text::yaml;

use crate::build_script::BuildScript;
use crate::pool::map_in_order;

/// Each attempt that fails has let another run through.
const MOST_ATTEMPTS: usize = 100;
/// So many are worth waking a thread for.
const FILES_PER_JOB: usize = 8;

/// What one run made. Nothing is on disk until [`write`](Self::write).
#[derive(Debug)]
#[must_use = "nothing is written until `write` is called"]
pub struct Output {
    /// One for each of the outputs in the settings.
    runs: Vec<Run>,
    files: BTreeMap<PathBuf, String>,
    text: Option<String>,
    warnings: Vec<Diagnostic>,
    inputs: BTreeSet<PathBuf>,
    depfile: Option<Depfile>,
    build_script: Option<BuildScript>,
}

/// What one run wants on disk. The disk may change before it is written, so it is planned anew then.
#[derive(Debug)]
struct Run {
    targets: Vec<Target>,
    prune_areas: Vec<PruneArea>,
    coverage: Coverage,
    boundary: Boundary,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Write,
    /// Leftovers count even where they would not be pruned.
    Check,
}

/// A plan, and all that it leaves alone.
#[derive(Default)]
struct Planned {
    plan: Plan,
    spared: Vec<Leftover>,
    notes: Vec<Diagnostic>,
}

struct Renewed<'a> {
    path: &'a Path,
    old: Option<String>,
    new: String,
}

/// Reads each file, and works out its new text.
fn renew_all<'a>(
    targets: &[(&Run, &'a Target)],
) -> Result<(Vec<Renewed<'a>>, Vec<Diagnostic>), Diagnostic> {
    let (mut texts, mut notes) = (Vec::new(), Vec::new());
    for (run, target) in targets {
        let path = target.path();
        run.boundary.require_writable(path)?;
        let old = plan::read(path)?;
        let new = target.text(old.as_deref(), &run.coverage, &mut notes)?;
        texts.push(Renewed { path, old, new });
    }
    Ok((texts, notes))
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
        self.write_changes().map(drop)
    }

    /// As [`write`](Self::write), and gives the files that it created, changed or deleted.
    pub fn write_changes(&self) -> Result<Vec<PathBuf>, Error> {
        self.require_files("write to")?;
        // Another run may write the same file meanwhile, as under `make -j`. Its work is then kept.
        let mut attempts_left = MOST_ATTEMPTS;
        loop {
            let mut plan = self.plan(Mode::Write)?.plan;
            let changed = plan.changes().map(|step| step.path.clone()).collect();
            if let Some(depfile) = &self.depfile {
                let outputs: Vec<&Path> = self.files.keys().map(PathBuf::as_path).collect();
                // It is always written, for its time tells make when all this last ran.
                plan.force(&depfile.path, plan::read(&depfile.path)?, depfile.rules(&outputs)?)?;
                plan.verify(&self.inputs)?;
            }
            match plan.attempt()? {
                Attempt::Done => {
                    self.depfile.iter().for_each(Depfile::touch);
                    return Ok(changed);
                }
                Attempt::Outdated(path) if attempts_left == 0 => {
                    return Err(plan::changed_meanwhile(&path).into());
                }
                Attempt::Outdated(_) => attempts_left -= 1,
            }
        }
    }

    /// Writes nothing, and fails with a diff if a file differs, is missing or is left over.
    pub fn check(&self) -> Result<(), Error> {
        self.require_files("check")?;
        if let Some(script) = &self.build_script {
            if script.is_dependency {
                return Ok(());
            }
            self.watch_outputs();
        }
        let Planned { plan, spared, notes } = self.plan(Mode::Check)?;
        let drift = |path: &Path, cause: &str, help: &str| {
            Diagnostic::new(Code::Drift, format!("`{}` {cause}", shown(path).display()))
                .with_help(help)
        };
        const LEFT_OVER: &str = "is left over: nothing in the source gives this file";

        let (mut faults, mut diff) = (Vec::new(), String::new());
        for step in plan.changes() {
            faults.push(match (&step.old, &step.new) {
                (None, _) => drift(&step.path, "is missing", "generate again without checking"),
                (_, None) => drift(&step.path, LEFT_OVER, "generate again with `--prune`"),
                _ => drift(&step.path, "is out of date", "generate again without checking"),
            });
            diff += &step.unified_diff();
        }
        for leftover in spared {
            if let Status::NeedsPerson(reason) = leftover.status {
                faults.push(drift(
                    &leftover.path,
                    LEFT_OVER,
                    &format!("{reason}, so delete or move it yourself"),
                ));
            }
        }
        if faults.is_empty() {
            return Ok(());
        }
        faults.extend(notes.into_iter().filter(|note| note.code() == Code::SkippedFile));
        Err(Error::new(faults).with_diff(diff))
    }

    fn plan(&self, mode: Mode) -> Result<Planned, Diagnostic> {
        let mut planned = Planned::default();
        let targets = Vec::from_iter(
            self.runs.iter().flat_map(|run| run.targets.iter().map(move |it| (run, it))),
        );
        for renewed in map_in_order(targets.chunks(FILES_PER_JOB), renew_all) {
            let (texts, notes) = renewed?;
            for Renewed { path, old, new } in texts {
                planned.plan.put(path, old, new)?;
            }
            planned.notes.extend(notes);
        }
        let mut written = planned.plan.paths();
        written.extend(self.inputs.iter().cloned());
        for run in &self.runs {
            for prune_area in &run.prune_areas {
                run.boundary.require_writable(prune_area.area.path())?;
                planned.add_leftovers(run, prune_area, mode, &mut written)?;
            }
        }
        planned.plan.verify(&self.inputs)?;
        Ok(planned)
    }

    fn require_files(&self, verb: &str) -> Result<(), Diagnostic> {
        match self.text {
            Some(_) => Err(Diagnostic::new(Code::Usage, format!("there is no output to {verb}"))
                .with_help("name one with `-o`, `Generator::output` or the `output` setting")),
            None => Ok(()),
        }
    }
}

impl Planned {
    /// `written` has the canonical paths that the plan has dealt with.
    fn add_leftovers(
        &mut self,
        run: &Run,
        prune_area: &PruneArea,
        mode: Mode,
        written: &mut BTreeSet<PathBuf>,
    ) -> Result<(), Diagnostic> {
        let prunes = prune_area.prune || mode == Mode::Check;
        let mut notes = Vec::new();
        for leftover in prune_area.leftovers(written, &run.coverage, &mut notes) {
            match &leftover.status {
                Status::Stale if prunes => self.plan.delete(&leftover.path, leftover.text),
                // A stale CRD is safer than a deleted one, but a stale role goes on granting.
                Status::Stale if matches!(prune_area.area, Area::Vacated(..)) => {
                    let message = format!(
                        "`{}` still holds what no marker gives any more",
                        shown(&leftover.path).display()
                    );
                    self.notes.push(
                        Diagnostic::new(Code::Overwrite, message)
                            .with_help("delete it, or run with `--prune`"),
                    );
                }
                Status::Stale => {}
                Status::SecondCopy(id) => {
                    let Some(crd) = run.generated(id) else { continue };
                    let conflict = leftover.conflict_with(&crd, &prune_area.style);
                    self.notes.extend(conflict.or_else(|| leftover.reason_to_keep()));
                    written.insert(canonical(&leftover.path));
                }
                Status::NeedsPerson(_) | Status::Unsure(_) => {
                    if self.spared.iter().all(|other| other.path != leftover.path) {
                        notes.extend(leftover.reason_to_keep());
                        self.spared.push(leftover);
                    }
                }
            }
        }
        if prunes {
            self.notes.extend(notes);
        }
        Ok(())
    }
}

impl Run {
    fn generated(&self, id: &ObjectId) -> Option<serde_json::Value> {
        self.targets.iter().find_map(|target| match target {
            Target::Manifests(file) => file.object(id),
            Target::Page { .. } | Target::Edited { .. } => None,
        })
    }
}
