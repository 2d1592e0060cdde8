//! `cargo xtask`: the project's own chores.

mod bench;
mod bless;
mod conformance;
mod fuzz;
mod server;
mod table;
mod tools;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use crdgen::{Generator, Output};

const USAGE: &str = "usage: cargo xtask TASK

  gen-crds [--check]       generate the example operator's CRDs
  bless [--check]          renew the goldens and the generated docs
  conformance [PART...]    prove the goldens against controller-gen, kube and a real API server
  fuzz TARGET SECONDS      fuzz markers, descriptions, evaluator, editor, cel, rules, objects, calls,
                           shipping or kubernetes
  kubernetes-table         renew the list and map types of Kubernetes' own types
  bench [PART...]          time crdgen against controller-gen, kube's derive and the bare parsers
  bench twin RUST GO PATTERN...
                           time it on a crate against controller-gen on the same API in Go
  bench versus CRDGEN FOLDER...
                           time it on projects and on folders of CRDs against another build of crdgen";

fn main() -> ExitCode {
    run().map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("{error:#}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["gen-crds"] => Ok(example()?.write()?),
        ["gen-crds", "--check"] => Ok(example()?.check()?),
        ["bless"] => bless::run(false),
        ["bless", "--check"] => bless::run(true),
        ["conformance", ref parts @ ..] => conformance::run(parts),
        ["fuzz", target, seconds] => fuzz::run(target, seconds),
        ["kubernetes-table"] => table::renew(),
        ["bench", "twin", rust, go, ref patterns @ ..] => {
            bench::twin(rust.as_ref(), go.as_ref(), patterns)
        }
        ["bench", "versus", other, ref projects @ ..] => bench::versus(other.as_ref(), projects),
        ["bench", ref parts @ ..] => bench::run(parts),
        _ => {
            eprintln!("{USAGE}");
            std::process::exit(2)
        }
    }
}

/// A path from the repository's root.
fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

fn generate(generator: Generator) -> Result<Output> {
    let output = generator.generate()?;
    for warning in output.warnings() {
        eprintln!("{warning}\n");
    }
    Ok(output)
}

fn example() -> Result<Output> {
    generate(Generator::new().path(repository("examples/operator")).prune(true))
}
