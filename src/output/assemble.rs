//! Joins the layouts of a run's passes into one [`Output`].

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crdgen_base::Error;
use crdgen_base::diagnostic::Diagnostic;
use crdgen_base::paths::canonical;

use super::depfile::Depfile;
use super::helm::large_charts;
use super::layout::usage;
use super::renew::ManifestFile;
use super::{Invocation, Layout, Mode, Output, Run};
use crate::source::Files;

impl Output {
    /// `review` takes what there is to say of the files on disk, and gives all the run's warnings.
    pub(crate) fn new(
        layouts: Vec<Layout<'_>>,
        invocation: Invocation<'_>,
        sources: &Files,
        review: impl FnOnce(Vec<Diagnostic>) -> Result<Vec<Diagnostic>, Error>,
    ) -> Result<Self, Error> {
        let (mut runs, mut notes) = (Vec::new(), Vec::new());
        let (mut printed, mut printed_page) = (None, None);
        for layout in layouts {
            let finished = layout.finish()?;
            runs.push(finished.run);
            notes.extend(finished.notes);
            printed = printed.or(finished.printed);
            printed_page = printed_page.or(finished.printed_page);
        }
        let mut output = Self {
            text: printed_text(printed, printed_page, &runs)?,
            depfile: invocation.depfile.map(|path| depfile(path.to_owned(), &runs, sources)),
            runs,
            files: BTreeMap::new(),
            warnings: Vec::new(),
            inputs: sources.paths(),
            build_script: invocation.build_script.cloned(),
        };
        let planned = output.plan(Mode::Write)?;
        output.files = planned.plan.into_texts().collect();
        notes.extend(planned.notes);
        notes.extend(large_charts(&output.files));
        output.warnings = review(notes)?;
        Ok(output)
    }
}

/// A run gives either one text or files.
fn printed_text(
    manifests: Option<ManifestFile>,
    page: Option<String>,
    runs: &[Run],
) -> Result<Option<String>, Error> {
    let has_files = runs.iter().any(|run| !run.targets.is_empty());
    match (manifests, page) {
        (None, None) => Ok(None),
        (Some(file), None) if !has_files => Ok(Some(file.fresh_text()?)),
        (None, Some(page)) if !has_files => Ok(Some(page)),
        (manifests, _) => {
            let crates =
                manifests.map(|file| format!("`{}`", Vec::from_iter(file.crates).join("`, `")));
            let what = crates.unwrap_or_else(|| "a generator".to_owned());
            Err(usage(
                format!("{what} has no `output` setting, and other parts of the run have"),
                "give it one, or name one with `-o`",
            ))
        }
    }
}

fn depfile(path: PathBuf, runs: &[Run], sources: &Files) -> Depfile {
    let (listed, absent): (BTreeSet<_>, _) =
        sources.watched().into_iter().partition(|path| path.exists());
    let targets = runs.iter().flat_map(|run| &run.targets);
    let outputs: BTreeSet<PathBuf> = targets.map(|target| canonical(target.path())).collect();
    Depfile { path, inputs: &(&sources.paths() | &listed) - &outputs, absent }
}
