//! The commands that have no peer, each against a `generate` of the same API.

use std::process::Command;

use anyhow::Result;

use super::measure::side_by_side;
use super::{Bench, ROUNDS, row};
use crate::{repository, tools};

/// None writes to the example. `CRDS` is a file of its CRDs.
const COMMANDS: [&str; 8] = [
    "lint",
    "docs -o OUT",
    "schema -o OUT",
    "sample --full",
    "validate samples",
    "init --dry-run",
    "verify --from CRDS",
    "permissions",
];

impl Bench {
    pub(super) fn commands(&self) -> Result<()> {
        let command = |arguments: &str| {
            let mut command = Command::new(&self.crdgen);
            command.args(arguments.split(' ').map(|word| match word {
                "OUT" => self.path("out"),
                "CRDS" => self.path("crds.yaml"),
                _ => word.into(),
            }));
            command.current_dir(repository("examples/operator"));
            command
        };
        std::fs::write(self.path("crds.yaml"), tools::output(&mut command("generate -o -"))?)?;
        for arguments in COMMANDS {
            let commands = [command(arguments), command("generate --check")];
            let [ours, generate] = side_by_side(ROUNDS, commands, || self.clear())?;
            let ratio = format!("{:.1} times the time", ours.seconds / generate.seconds);
            row(
                &format!("`{arguments}` on the example, against `generate`"),
                ours,
                generate,
                ratio,
            );
        }
        Ok(())
    }
}
