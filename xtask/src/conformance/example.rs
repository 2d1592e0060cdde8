//! The example operator, against the real server.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{compare, parse, require_none};
use crate::server::{Server, wait_for};
use crate::{repository, tools};

/// Runs cargo on the example, and gives the folder of its binaries.
pub fn cargo(command: &str) -> Result<PathBuf> {
    let (dir, target) = (repository("examples/operator"), repository("target/conformance"));
    tools::output(
        tools::cargo().args([command, "--locked", "--target-dir"]).arg(&target).current_dir(dir),
    )?;
    Ok(target.join("debug"))
}

pub fn works(server: &Server) -> Result<String> {
    // Its tests are `Generator::verify`, the round trip, and the faults that the round trip must catch.
    cargo("test")?;
    let mut operator = Command::new(cargo("build")?.join("greeting-operator"))
        .env("KUBECONFIG", server.kubeconfig())
        .spawn()?;
    let outcome = exercise(server);
    operator.kill().and_then(|()| operator.wait())?;
    outcome
}

fn exercise(server: &Server) -> Result<String> {
    let greetings = "/apis/example.com/v1/namespaces/default/greetings";
    wait_for("the CRD that the operator installs", || server.get(greetings).is_ok())?;
    let sample = repository("examples/operator/samples/greeting.yaml");
    tools::output(server.command("kubectl").args(["apply", "-f"]).arg(&sample))?;
    let stored = || server.get(&format!("{greetings}/welcome"));
    let sent: Value = serde_yaml::from_str(&std::fs::read_to_string(sample)?)?;
    require_none(&compare::values("spec", &sent["spec"], &stored()?["spec"]))?;
    wait_for("the greeting's status", || {
        stored().is_ok_and(|greeting| greeting["status"]["observedGeneration"] == 1)
    })?;
    let map = server.get("/api/v1/namespaces/default/configmaps/welcome")?;
    ensure!(map["data"]["Ada"] == "Hei, Ada!", "the operator wrote {}", map["data"]);

    let committed =
        std::fs::read_to_string(repository("examples/operator/crds/example.com_greetings.yaml"))?;
    let crd = parse(&committed)?.into_values().next().context("the example has no CRD")?;
    let invalid = [
        json!({ "names": [] }),
        json!({ "names": ["a", "a"] }),
        json!({ "names": ["a b"] }),
        json!({ "names": ["a"], "language": "de" }),
        json!({ "names": ["a", "b"], "shout": true }),
    ];
    for spec in &invalid {
        ensure!(server.store(&crd, spec)?.is_err(), "the server accepts {spec}");
    }
    Ok(format!(
        "a valid object is stored unpruned and reconciled, and {} invalid ones are refused",
        invalid.len()
    ))
}
