//! Whole projects: the one like a real operator's, and any that the caller names.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::measure::side_by_side;
use super::{Bench, ROUNDS, operator, row};
use crate::tools;

impl Bench {
    pub(super) fn operator(&self) -> Result<()> {
        let dir = self.path("operator");
        operator::write(&dir)?;
        let files = walkdir::WalkDir::new(&dir).into_iter().flatten().map(|it| it.into_path());
        let mut parse = Command::new(tools::build("baseline", "release")?);
        parse.args(files.filter(|path| path.extension().is_some_and(|it| it == "rs")));
        let [ours, theirs] = side_by_side(ROUNDS, [self.generate(&dir), parse], || self.clear())?;
        let ratio = format!("{:.2} of the time", ours.seconds / theirs.seconds);
        row("an operator's workspace, against `syn::parse_file`", ours, theirs, ratio);
        Ok(())
    }
}

/// `other` is another build of crdgen. A project that it refuses is an error.
pub fn versus(other: &Path, projects: &[&str]) -> Result<()> {
    let (bench, other) = (Bench::new()?, other.canonicalize()?);
    for project in projects {
        let generate = |program: &Path| {
            let mut command = Command::new(program);
            command.args(["generate", "--offline", "-o", "-"]).current_dir(project);
            command
        };
        let commands = [generate(&bench.crdgen), generate(&other)];
        let [ours, theirs] = side_by_side(3 * ROUNDS, commands, || Ok(()))?;
        row(project, ours, theirs, ours.against(theirs));
    }
    Ok(())
}
