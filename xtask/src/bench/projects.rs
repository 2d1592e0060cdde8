//! Whole projects: the one like a real operator's, and any that the caller names.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::measure::{Done, side_by_side, side_by_side_until};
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

/// `NEXT` is a later release of the CRDs.
const ON_CRDS: [&str; 4] = ["lint .", "diff . NEXT", "docs . -o OUT", "schema . -o OUT"];
const ON_PROJECTS: [&str; 3] =
    ["generate --offline -o -", "init --offline --dry-run", "diff --offline --base HEAD"];

/// `other` is another build of crdgen. Each folder is a project in git, or holds CRDs.
pub fn versus(other: &Path, folders: &[&str]) -> Result<()> {
    let (bench, other) = (Bench::new()?, other.canonicalize()?);
    for folder in folders.iter().map(Path::new) {
        let is_project = folder.join("Cargo.toml").is_file();
        if !is_project {
            write_next_release(folder, &bench.path("NEXT"))?;
        }
        for arguments in if is_project { &ON_PROJECTS[..] } else { &ON_CRDS[..] } {
            let commands = [&bench.crdgen, &other].map(|program| {
                let mut command = Command::new(program);
                command.args(arguments.split(' ').map(|word| match word {
                    "NEXT" => bench.path("NEXT"),
                    "OUT" => bench.path("out"),
                    _ => word.into(),
                }));
                command.current_dir(folder);
                command
            });
            let [ours, theirs] =
                side_by_side_until(Done::WithAnyVerdict, 2 * ROUNDS, commands, || bench.clear())?;
            let name = folder.file_name().unwrap_or_default().display();
            row(&format!("`{arguments}` in {name}"), ours, theirs, ours.against(theirs));
        }
    }
    Ok(())
}

/// Each CRD differs in its descriptions, so that none is passed over as equal.
fn write_next_release(folder: &Path, next: &Path) -> Result<()> {
    std::fs::create_dir_all(next).and_then(|()| std::fs::remove_dir_all(next))?;
    std::fs::create_dir(next)?;
    for entry in folder.read_dir()? {
        let entry = entry?;
        let text = std::fs::read_to_string(entry.path())?;
        std::fs::write(next.join(entry.file_name()), text.replace(" defines ", " states "))?;
    }
    Ok(())
}
