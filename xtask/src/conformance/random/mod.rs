//! Seeded random kinds, compiled once: crdgen against `Kind::crd()`, and both against the server.

mod contested;
mod definitions;
mod round_trip;
mod types;

use std::fmt::Write;
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};
use crdgen::Generator;
pub(super) use round_trip::values_come_back;
pub(super) use types::Module;

use super::derive::items;
use super::{compare, generated, number_from_env, require_none, run_crate, write_if_changed};
use crate::repository;
use crate::server::{Server, text};

/// `SHAPES` sets another number.
const KINDS: u64 = 400;

const MAIN: &str = r#"
fn report<K: kube::CustomResourceExt, S: serde::Serialize>(specs: Vec<S>) -> serde_json::Value {
    serde_json::json!({ "crd": std::panic::catch_unwind(K::crd).ok(), "specs": specs })
}
fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    println!("{}", serde_json::Value::from(all()));
}
"#;

/// Writes a crate with a module `kN` for each kind. `main` follows a function `all`, which gives
/// `call` for each kind, with its number in place of `#`.
fn write_crate(dir: &Path, modules: &[Module], call: &str, main: &str) -> Result<()> {
    let write = |name: &str, text: &str| write_if_changed(&dir.join(name), text);
    let golden = std::fs::read_to_string(repository("golden/Cargo.toml"))?;
    let dependencies = golden.split("[workspace.dependencies]").nth(1).unwrap_or_default();
    // In a shared target folder, cargo takes two packages of one name for each other.
    let part = dir.file_name().unwrap_or_default().display();
    write(
        "Cargo.toml",
        &format!(
            "[workspace]\n[package]\nname = \"kinds-of-{part}\"\nedition = \"2024\"\n[dependencies]{dependencies}"
        ),
    )?;
    std::fs::copy(repository("golden/Cargo.lock"), dir.join("Cargo.lock"))?;
    let (mut declarations, mut calls) = (String::new(), String::new());
    for (index, module) in modules.iter().enumerate() {
        write(&format!("src/k{index}.rs"), &module.source)?;
        writeln!(declarations, "mod k{index};")?;
        writeln!(calls, "{},", call.replace('#', &index.to_string()))?;
    }
    write(
        "src/main.rs",
        &format!(
            "#![allow(warnings)]\n{declarations}fn all() -> Vec<serde_json::Value> {{ vec![{calls}] }}{main}"
        ),
    )
}

/// One for each kind. `SEED` chooses other ones.
fn seeds() -> Result<Range<u64>> {
    let (round, kinds) = (number_from_env("SEED", 0)?, number_from_env("SHAPES", KINDS)?);
    Ok(round * kinds..(round + 1) * kinds)
}

pub fn kinds_agree(server: &Server) -> Result<String> {
    let dir = repository("target/conformance/random");
    let module = |(index, seed): (usize, u64)| Module::with_kind(seed, &format!("K{index}"));
    let modules = Vec::from_iter(seeds()?.enumerate().map(module));
    let kinds = modules.len();
    write_crate(&dir, &modules, "report::<k#::K#, _>(k#::specs())", MAIN)?;
    let reference = run_crate(&dir)?;
    let output = Generator::new()
        .path(&dir)
        .allow("widened")
        .allow("null-refused")
        .allow("unknown-format")
        .deny_warnings(true);
    let crds = generated(output)?;
    ensure!(crds.len() == kinds, "crdgen found {} kinds of {kinds}", crds.len());

    let mut faults = Vec::new();
    let (mut equal, mut panics, mut refused, mut listed, mut stored) = (0, 0, 0, 0, 0);
    let mut accepted = Vec::new();
    for (index, compiled) in items(&reference).iter().enumerate() {
        let name = format!("k{index}");
        let (ours, theirs) = (&crds[&format!("{name}s.random.example.com")], &compiled["crd"]);
        let differences = compare::crd(&name, theirs.clone(), ours.clone());
        match () {
            () if differences.is_empty() => equal += 1,
            () if theirs.is_null() => panics += 1,
            () if server.judge(theirs)?.is_err() => refused += 1,
            () if modules[index].departs => listed += 1,
            () => faults.extend(differences),
        }
        match server.judge(ours)? {
            Ok(_) => accepted.push((name, ours, items(&compiled["specs"]))),
            Err(status) => faults.push(format!("{name} is refused: {}", text(&status["message"]))),
        }
    }
    server.install(accepted.iter().map(|(_, crd, _)| *crd))?;
    for (name, crd, specs) in accepted {
        for spec in specs {
            match server.store(crd, spec)? {
                Ok(kept) if compare::is_kept(spec, &kept) => stored += 1,
                Ok(kept) => faults.push(format!("{name} stores {spec} as {kept}")),
                Err(status) => {
                    faults.push(format!("{name} refuses {spec}: {}", text(&status["message"])))
                }
            }
        }
    }
    require_none(&faults)?;
    Ok(format!(
        "of {kinds} kinds, {equal} equal kube's, kube panics on {panics}, the server refuses kube's CRD for {refused}, \
         and {listed} have a listed departure; all of crdgen's are accepted, and keep all {stored} specs that serde wrote"
    ))
}
