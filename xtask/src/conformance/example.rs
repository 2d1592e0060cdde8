//! The example operator, against the real server.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use anyhow::{Context, Result, ensure};
use crdgen::Generator;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::accounts::shows_refusal;
use super::{compare, parse, require_none};
use crate::server::{Server, wait_for};
use crate::{repository, tools};

const ACCOUNT: &str = "system:serviceaccount:greetings:greeter";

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
    let program = cargo("build")?.join("greeting-operator");
    let permissions = Generator::new().path(repository("examples/operator")).permissions()?;
    let needed = Vec::from_iter(permissions.needed());

    tools::output(server.command("kubectl").args(["create", "namespace", "greetings"]))?;
    tools::output(
        server
            .command("kubectl")
            .args(["apply", "-f"])
            .arg(repository("examples/operator/config/rbac")),
    )?;
    let operator = Operator::start(&program, &server.kubeconfig_as(ACCOUNT, &needed)?)?;
    let proved = exercise(server)?;
    ensure!(!operator.is_refused(), "with its own role, the operator is refused");
    drop(operator);

    let certain = Vec::from_iter(needed.iter().enumerate().filter(|(_, it)| it.is_certain()));
    for (index, lacking) in &certain {
        let others = [&needed[..*index], &needed[index + 1..]].concat();
        let operator =
            Operator::start(&program, &server.user_with(&format!("greeter-{index}"), &others)?)?;
        let what = format!("a refusal without `{}` on {}", lacking.verb(), lacking.resource());
        wait_for(&what, || operator.is_refused())?;
    }
    Ok(format!(
        "{proved}; its inferred role is enough, and it is refused without any one of {} permissions",
        certain.len()
    ))
}

struct Operator {
    process: Child,
    log: NamedTempFile,
}

impl Operator {
    fn start(program: &Path, kubeconfig: &Path) -> Result<Self> {
        let log = NamedTempFile::new()?;
        let process =
            Command::new(program).env("KUBECONFIG", kubeconfig).stderr(log.reopen()?).spawn()?;
        Ok(Self { process, log })
    }

    fn is_refused(&self) -> bool {
        std::fs::read_to_string(&self.log).is_ok_and(|log| shows_refusal(&log))
    }
}

impl Drop for Operator {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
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

    let generated = repository("examples/operator/config/samples");
    tools::output(
        server.command("kubectl").args(["apply", "--dry-run=server", "-f"]).arg(generated),
    )?;

    // All but one of these pass the CRD of kube's derive.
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
        "under the CRD from its module, a valid object is stored unpruned and reconciled, and {} invalid ones are refused",
        invalid.len()
    ))
}
