//! What `permissions` lists for each of kube's calls, against the server's authorizer.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use crdgen::{Generator, Permission};

use super::accounts::shows_refusal;
use super::require_none;
use crate::server::Server;
use crate::{repository, tools};

/// In milliseconds. A watch never ends, so a run ends at a refusal or after this.
const PATIENCE_FOR_NONE: &str = "400";
const PATIENCE_FOR_REFUSAL: &str = "60000";

pub fn need_what_is_listed(server: &Server) -> Result<String> {
    let (dir, target) = (repository("golden/calls"), repository("target/conformance"));
    tools::output(
        tools::cargo().args(["build", "--locked", "--target-dir"]).arg(&target).current_dir(&dir),
    )?;
    let program = target.join("debug/calls");
    let permissions =
        Generator::new().path(&dir).kubernetes_version(&server.release).permissions()?;
    permissions.check()?;

    let source = std::fs::read_to_string(dir.join("src/main.rs"))?;
    let rows = BTreeMap::from_iter(
        (1..).zip(source.lines()).filter_map(|(number, line)| Some((number, row_of(line)?))),
    );
    let mut listed: BTreeMap<&str, Vec<&Permission>> =
        rows.values().map(|row| (*row, Vec::new())).collect();
    for permission in permissions.needed() {
        for location in permission.locations() {
            let (_, row) =
                rows.range(..=location.line).next_back().context("a need is in no row")?;
            let of_row = listed.entry(row).or_default();
            of_row.extend(
                of_row
                    .last()
                    .is_none_or(|last| !std::ptr::eq(*last, permission))
                    .then_some(permission),
            );
        }
    }

    let (mut faults, mut refusals) = (Vec::new(), 0);
    for (row, all) in &listed {
        let run = |name: &str, granted: &[&Permission], patience| {
            let user = format!("{}-{name}", row.replace('_', "-"));
            is_refused(&program, [row, &user, patience], server, &server.user_with(&user, granted)?)
        };
        faults.extend(
            run("all", all, PATIENCE_FOR_NONE)?
                .then(|| format!("`{row}` needs more than is listed")),
        );
        // Each apply here creates its object, but only a later server asks `create` of a stream.
        for (index, lacking) in
            all.iter().enumerate().filter(|(_, it)| it.is_certain() || !it.resource().contains('/'))
        {
            refusals += 1;
            if !run(
                &index.to_string(),
                &[&all[..index], &all[index + 1..]].concat(),
                PATIENCE_FOR_REFUSAL,
            )? {
                faults.push(format!(
                    "`{row}` does without `{}` on {}",
                    lacking.verb(),
                    lacking.resource()
                ));
            }
        }
    }
    require_none(&faults)?;
    Ok(format!(
        "{} calls pass with what is listed, and are refused without any one of {refusals} permissions",
        listed.len()
    ))
}

/// The name in a line such as `"get" => ...`.
fn row_of(line: &str) -> Option<&str> {
    Some(line.trim_start().strip_prefix('"')?.split_once("\" =>")?.0)
}

fn is_refused(
    program: &Path,
    arguments: [&str; 3],
    server: &Server,
    kubeconfig: &Path,
) -> Result<bool> {
    let mut command = Command::new(program);
    let output = command
        .args(arguments)
        .env("KUBECONFIG", kubeconfig)
        .env("ADMIN", server.kubeconfig())
        .output()?;
    ensure!(
        output.status.success(),
        "{arguments:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(shows_refusal(&String::from_utf8_lossy(&output.stdout)))
}
