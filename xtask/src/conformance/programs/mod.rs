//! Seeded random programs, compiled once: what crdgen computes against what rustc does.
//!
//! `random` varies the shapes of types. This varies code: default functions, `Default` impls,
//! generics, shadowed names, `cfg`, and the features of a workspace.

mod expressions;
mod workspace;

use std::path::Path;

use anyhow::{Result, ensure};
use crdgen::{Code, Diagnostic, Generator};

use super::derive::items;
use super::{compare, generated, parse, require_none, run_crate, write_if_changed};
use crate::repository;
use crate::server::Server;

/// A slice for CI. `KINDS` sets another number.
const KINDS: u64 = 100;

fn write_workspace(dir: &Path, seed: u64, kinds: u64) -> Result<()> {
    let golden = std::fs::read_to_string(repository("golden/Cargo.toml"))?;
    let dependencies = golden
        .split("[workspace.dependencies]")
        .nth(1)
        .and_then(|rest| rest.split("\n[").next())
        .unwrap_or_default();
    for (path, text) in workspace::files(seed, kinds, dependencies) {
        write_if_changed(&dir.join(path), &text)?;
    }
    std::fs::copy(repository("golden/Cargo.lock"), dir.join("Cargo.lock"))?;
    Ok(())
}

pub fn agree(_: &Server) -> Result<String> {
    let setting = |name, usual| std::env::var(name).map_or(Ok(usual), |value| value.parse());
    let (seed, kinds) = (setting("SEED", 0)?, setting("KINDS", KINDS)?);
    let constructs = workspace::PROVEN.lines().count() as u64;
    ensure!(
        kinds * workspace::PROVEN_IN_KIND >= constructs,
        "{kinds} kinds cannot hold all {constructs} constructs"
    );
    let dir = repository("target/conformance/programs");
    write_workspace(&dir, seed, kinds)?;
    let reference = run_crate(&dir)?;
    // The server may refuse a random default. That is not what is tested here.
    let generator = || Generator::new().path(dir.join("api")).allow("invalid-default").output("-");
    let all = generated(generator())?;
    ensure!(all.len() == items(&reference).len(), "crdgen found {} kinds of {kinds}", all.len());

    let (mut faults, mut equal, mut warned) = (Vec::new(), 0, 0);
    for (index, compiled) in items(&reference).iter().enumerate() {
        let name = format!("k{index}s.programs.example.com");
        let alone = generator().kind(format!("K{index}")).generate()?;
        faults.extend(compare::values(
            &format!("{name} alone"),
            &all[&name],
            &parse(alone.text().unwrap_or_default())?[&name],
        ));
        let differences = compare::crd(&name, compiled.clone(), all[&name].clone());
        // No warning excuses a construct that is on the list.
        let is_excuse = |warning: &Diagnostic| {
            warning.code() == Code::UnknownDefault && !warning.message().contains("`p")
        };
        match alone.warnings().iter().any(is_excuse) {
            _ if differences.is_empty() => equal += 1,
            true => warned += 1,
            false => faults.extend(differences),
        }
    }
    require_none(&faults)?;
    // A warning excuses a difference, so a reader that knew nothing would pass without this.
    ensure!(
        warned * 20 <= kinds,
        "{warned} of {kinds} kinds have a default that crdgen cannot compute"
    );
    Ok(format!(
        "of {kinds} kinds, {equal} equal the compiled ones and {warned} differ with a warning; each is the same alone, and all {constructs} constructs are used"
    ))
}
