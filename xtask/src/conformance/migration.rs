//! The releases of the guide "Add a version", on a server of their own, with the example's webhook.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command};

use anyhow::{Context, Result, bail, ensure};
use crdgen::{Generator, Validator};
use serde_json::{Value, json};

use super::derive::items;
use super::{compare, example, generated, require_none};
use crate::server::{CRDS, Server, text, wait_for};
use crate::{repository, tools};

const OBJECTS: usize = 40;
const NAME: &str = "greetings.example.com";

fn greetings(version: &str) -> String {
    format!("/apis/example.com/{version}/namespaces/default/greetings")
}

struct Webhook {
    process: Child,
    client_config: Value,
}

impl Webhook {
    fn start(dir: &Path) -> Result<Self> {
        let openssl = |arguments: &str| {
            tools::output(Command::new("openssl").args(arguments.split(' ')).current_dir(dir))
        };
        openssl(
            "req -x509 -newkey rsa:2048 -nodes -days 1 -keyout tls.key -out tls.crt -subj /CN=webhook -addext subjectAltName=IP:127.0.0.1",
        )?;
        let bundle = openssl("base64 -A -in tls.crt")?;

        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?.to_string();
        let mut command = Command::new(example::cargo("build")?.join("greeting-webhook"));
        command
            .args([&address, "tls.crt", "tls.key"])
            .current_dir(dir)
            .stderr(std::fs::File::create(dir.join("log"))?);
        let client_config =
            json!({ "url": format!("https://{address}/convert"), "caBundle": bundle.trim() });
        let webhook = Self { process: command.spawn()?, client_config };
        wait_for("the webhook", || TcpStream::connect(&address).is_ok())?;
        Ok(webhook)
    }

    fn serving(&self, mut crd: Value) -> Value {
        crd["spec"]["conversion"]["webhook"]["clientConfig"] = self.client_config.clone();
        crd
    }
}

impl Drop for Webhook {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

fn crd_of(generator: Generator) -> Result<Value> {
    generated(generator)?.remove(NAME).context("the example has no CRD")
}

fn as_api(crd: &Value, file: &Path) -> Result<Generator> {
    std::fs::write(file, crd.to_string())?;
    Ok(Generator::new().path(file))
}

struct Cluster<'a> {
    server: Server,
    dir: &'a Path,
    installed: Value,
}

impl Cluster<'_> {
    fn try_apply(&self, crd: &Value) -> Result<bool> {
        Ok(self.server.apply(&format!("{CRDS}/{NAME}"), crd)?.is_ok())
    }

    /// Checks a release as the guide does, with a dump through `version`, and applies it.
    fn release(&mut self, crd: Value, version: &str, accepted: &[&str]) -> Result<()> {
        let new = as_api(&crd, &self.dir.join("new.json"))?;
        let accepting = accepted.iter().fold(new.clone(), |new, entry| new.allow(entry));
        let changes = accepting.diff(&as_api(&self.installed, &self.dir.join("old.json"))?)?;
        ensure!(!changes.is_breaking(), "a release of the guide breaks:\n{changes}");

        let (dump, kinds) =
            (self.dir.join("dump.yaml"), format!("greetings.{version}.example.com"));
        std::fs::write(
            &dump,
            tools::output(
                self.server.command("kubectl").args(["get", &kinds, "-A", "-o", "yaml"]),
            )?,
        )?;
        new.validator()?.stored(&[dump])?;

        ensure!(self.try_apply(&crd)?, "the server refuses a release of the guide");
        self.installed = crd;
        // The server takes a moment to start on a changed CRD, and tells nobody when it has.
        std::thread::sleep(std::time::Duration::from_secs(2));
        Ok(())
    }

    /// Each object's name, labels, spec and status.
    fn contents(&self, version: &str) -> Result<Value> {
        wait_for("the list of greetings", || self.server.get(&greetings(version)).is_ok())?;
        let content = |object: &Value| {
            let metadata = &object["metadata"];
            json!([
                metadata["name"],
                metadata["labels"],
                object["spec"],
                object["status"]["generation"],
                object["status"]["observedGeneration"]
            ])
        };
        Ok(items(&self.server.get(&greetings(version))?["items"]).iter().map(content).collect())
    }

    fn store(&self, object: &Value) -> Result<()> {
        let Ok(mut stored) = self.server.post(&greetings("v1alpha1"), object)? else {
            bail!("the server refuses {object}")
        };
        if let Some(status) = object.get("status").filter(|status| !status.is_null()) {
            stored["status"] = status.clone();
            let path =
                format!("{}/{}/status", greetings("v1alpha1"), text(&object["metadata"]["name"]));
            ensure!(
                self.server.put(&path, &stored)?.is_ok(),
                "the server refuses the status of {object}"
            );
        }
        Ok(())
    }

    /// Runs the guide's own commands: those of the block that has this word.
    fn follow_guide(&self, word: &str) -> Result<()> {
        let guide = std::fs::read_to_string(repository("docs/new-version.md"))?;
        let mut blocks = guide.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
        let script = blocks.find(|block| block.contains(word)).context("the guide lacks a step")?;

        let kubectl = self.server.command("kubectl");
        let tools = r#"kubectl() { "$KUBECTL" "$@"; }; jq() { "$JQ" "$@"; }"#;
        let mut shell = Command::new("bash");
        shell.args(["-euo", "pipefail", "-c", &format!("{tools}\n{script}")]);
        shell.env("KUBECTL", kubectl.get_program()).env("JQ", tools::from_conda("jq", "jq")?);
        shell.envs(kubectl.get_envs().filter_map(|(name, value)| Some((name, value?))));
        tools::output(&mut shell).map(drop)
    }
}

pub fn keeps_every_object(_: &Server) -> Result<String> {
    let (dir, example) = (tempfile::tempdir()?, repository("examples/operator"));
    let both = |stored: &str| {
        crd_of(
            Generator::new()
                .path(&example)
                .generators([crdgen::Artifact::Crd])
                .storage_version(stored),
        )
    };
    let only = |mut crd: Value, version: &str| {
        crd["spec"]["versions"]
            .as_array_mut()
            .into_iter()
            .for_each(|all| all.retain(|it| it["name"] == version));
        crd["spec"]["conversion"] = json!({ "strategy": "None" });
        crd
    };

    // The other parts install the example's CRD too.
    let mut cluster = Cluster {
        server: Server::start()?,
        dir: dir.path(),
        installed: only(both("v1alpha1")?, "v1alpha1"),
    };
    ensure!(cluster.try_apply(&cluster.installed)?, "the server refuses the first release");
    let webhook = Webhook::start(dir.path())?;
    // The server holds back each create in a CRD's first five seconds.
    std::thread::sleep(std::time::Duration::from_secs(5));
    for object in Validator::new(&example)?.examples("Greeting", "v1alpha1", 0, OBJECTS)? {
        cluster.store(&object)?;
    }
    let at_first = cluster.contents("v1alpha1")?;
    ensure!(items(&at_first).len() == OBJECTS, "not every object was stored");

    cluster.release(webhook.serving(both("v1alpha1")?), "v1alpha1", &[])?;
    let converted = cluster.contents("v1")?;
    let mut storing = webhook.serving(both("v1")?);
    cluster.release(storing.clone(), "v1", &[])?;
    let last = only(both("v1")?, "v1");
    ensure!(!cluster.try_apply(&last)?, "the server drops a version before its migration");

    cluster.follow_guide("storedVersions")?;
    require_none(&compare::values("v1alpha1", &at_first, &cluster.contents("v1alpha1")?))?;
    for version in storing["spec"]["versions"].as_array_mut().into_iter().flatten() {
        version["served"] = version["storage"].clone();
    }
    cluster.release(storing, "v1", &["removed-version:Greeting/v1alpha1"])?;
    cluster.follow_guide("--show-managed-fields")?;
    cluster.release(last, "v1", &[])?;

    // An object that were still stored in v1alpha1 could not be read now.
    drop(webhook);
    require_none(&compare::values("v1", &converted, &cluster.contents("v1")?))?;
    let stored = cluster.server.get(&format!("{CRDS}/{NAME}"))?["status"]["storedVersions"].take();
    ensure!(stored == json!(["v1"]), "the stored versions are {stored}");
    let label = json!({ "apiVersion": "example.com/v1", "kind": "Greeting", "metadata": { "name": "example-1", "labels": { "a": "b" } } });
    let applied = cluster.server.apply(&format!("{}/example-1", greetings("v1")), &label)?;
    ensure!(applied.is_ok(), "server-side apply fails after the migration: {applied:?}");
    Ok(format!(
        "{OBJECTS} objects are whole after the guide's four releases, and one version is stored"
    ))
}
