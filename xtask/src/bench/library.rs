//! crdgen as an xtask or a build script runs it: a library that the user's profile builds.

use std::process::Command;

use anyhow::Result;

use super::measure::side_by_side;
use super::workload::{HUNDRED, SMALL};
use super::{Bench, ROUNDS, manifest, row};
use crate::{repository, tools};

const MAIN: &str = "fn main() -> Result<(), crdgen::Error> {
    let output = std::env::args().nth(1).unwrap_or_default();
    crdgen::Generator::new().output(output).generate()?.write()
}";

/// The one that the manual gives for a large API.
const PROFILE: &str = "[profile.xtask]\ninherits = \"dev\"\nopt-level = 1\ndebug = false";

impl Bench {
    pub(super) fn xtask(&self) -> Result<()> {
        let (dir, target) = (self.path("xtask"), repository("target/bench"));
        let dependency = format!(
            "crdgen = {{ path = {:?}, default-features = false, features = [\"cel\"] }}\n{PROFILE}",
            repository("")
        );
        std::fs::create_dir_all(dir.join("src"))?;
        std::fs::write(dir.join("Cargo.toml"), manifest(&dependency))?;
        std::fs::write(dir.join("src/main.rs"), MAIN)?;
        std::fs::copy(repository("Cargo.lock"), dir.join("Cargo.lock"))?;

        for (profile, folder) in [("dev", "debug"), ("xtask", "xtask")] {
            let mut build = tools::cargo();
            build.args(["build", "--profile", profile, "--target-dir"]).arg(&target);
            tools::output(build.current_dir(&dir))?;
            for workload in [SMALL, HUNDRED] {
                let api = self.path(&workload.kinds.to_string());
                workload.write(&api)?;
                let mut xtask = Command::new(target.join(folder).join("workload"));
                xtask.arg(self.path("out")).current_dir(&api);
                let [ours, command] =
                    side_by_side(ROUNDS, [xtask, self.generate(&api)], || self.clear())?;
                let ratio = format!("{:.1} times the time", ours.seconds / command.seconds);
                let what =
                    format!("{} by an xtask in `{profile}`, against the command", workload.name);
                row(&what, ours, command, ratio);
            }
        }
        Ok(())
    }
}
