//! Proves the goldens against the real things: controller-gen, kube's derive and kube-apiserver.

mod accounts;
mod breaks;
mod calls;
mod chart;
mod compare;
mod compiled;
mod derive;
mod editors;
mod example;
mod function;
mod goldens;
mod hooks;
mod install;
pub mod kubeconform;
mod manifests;
mod migration;
mod mutations;
mod objects;
mod pages;
mod patterns;
mod programs;
mod random;
mod releases;
mod twins;
mod upgrades;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use crdgen::Generator;
use serde::Deserialize;
use serde_json::Value;

use crate::server::{Server, text};
use crate::{repository, tools};

/// A part gives what it proved, or the faults that it found as an error.
type Part = fn(&Server) -> Result<String>;

const PARTS: &[(&str, Part)] = &[
    ("table", goldens::table_is_current),
    ("goldens", goldens::are_accepted),
    ("controller-gen", twins::agree),
    ("derive", derive::agrees),
    ("compiled", compiled::agrees),
    ("shapes", derive::shapes_round_trip),
    ("manifests", manifests::agree),
    ("helm", manifests::helm_gives_them_back),
    ("chart", chart::can_be_installed),
    ("breaks", breaks::are_real),
    ("pages", pages::examples_pass),
    ("kustomize", function::runs_under_kustomize),
    ("pre-commit", hooks::run_under_pre_commit),
    ("neovim", editors::neovim_gets_answers),
    ("sarif", editors::sarif_fits_its_schema),
    ("workflow", editors::workflow_is_sound),
    ("example", example::works),
    ("calls", calls::need_what_is_listed),
    ("migration", migration::keeps_every_object),
    ("install", install::works),
    ("random", random::kinds_agree),
    ("serde", random::values_come_back),
    ("releases", releases::are_reproduced),
    ("programs", programs::agree),
    ("mutations", mutations::are_predicted),
    ("oldest", mutations::are_predicted_on_the_oldest),
    ("objects", objects::agree),
    ("upgrades", upgrades::are_predicted),
    ("patterns", patterns::agree_with_node),
    ("kubeconform", kubeconform::reads_the_schemas),
];

pub fn run(wanted: &[&str]) -> Result<()> {
    let names: Vec<&str> = PARTS.iter().map(|(name, _)| *name).collect();
    ensure!(wanted.iter().all(|name| names.contains(name)), "the parts are {}", names.join(", "));
    crate::bless::run(true)?;
    let server = Server::start()?;
    let mut failed = Vec::new();
    for (name, part) in PARTS.iter().filter(|(name, _)| wanted.is_empty() || wanted.contains(name))
    {
        let start = Instant::now();
        match part(&server) {
            Ok(proved) => println!("ok {name}: {proved} ({} s)", start.elapsed().as_secs()),
            Err(faults) => {
                println!("FAILED {name}: {faults:#}");
                failed.push(*name);
            }
        }
    }
    ensure!(failed.is_empty(), "conformance failed in {}", failed.join(", "));
    Ok(())
}

/// CRDs by their names.
type Crds = BTreeMap<String, Value>;

fn by_name(crds: impl IntoIterator<Item = Value>) -> Crds {
    crds.into_iter().map(|crd| (text(&crd["metadata"]["name"]).to_owned(), crd)).collect()
}

fn parse(yaml: &str) -> Result<Crds> {
    Ok(by_name(
        serde_yaml::Deserializer::from_str(yaml)
            .map(Value::deserialize)
            .collect::<Result<Vec<_>, _>>()?,
    ))
}

fn generated(generator: Generator) -> Result<Crds> {
    parse(generator.output("-").generate()?.text().unwrap_or_default())
}

fn golden(case: &str) -> Generator {
    Generator::new().path(repository("golden").join(case))
}

/// Builds and runs a crate that prints JSON. All share one target folder, and so one build of kube.
fn run_crate(dir: &Path) -> Result<Value> {
    let mut cargo = tools::cargo();
    cargo
        .args(["run", "--quiet", "--target-dir"])
        .arg(repository("target/conformance"))
        .current_dir(dir);
    Ok(serde_json::from_str(&tools::output(&mut cargo)?)?)
}

/// Rewriting an unchanged file would have cargo build it again.
fn write_if_changed(path: &Path, text: &str) -> Result<()> {
    if std::fs::read_to_string(path).ok().as_deref() != Some(text) {
        std::fs::create_dir_all(path.with_file_name(""))?;
        std::fs::write(path, text)?;
    }
    Ok(())
}

fn number_from_env(name: &str, otherwise: u64) -> Result<u64> {
    Ok(std::env::var(name).map_or(Ok(otherwise), |number| number.parse())?)
}

fn require_none(faults: &[String]) -> Result<()> {
    ensure!(
        faults.is_empty(),
        "{} faults\n  {}",
        faults.len(),
        faults[..faults.len().min(40)].join("\n  ")
    );
    Ok(())
}
