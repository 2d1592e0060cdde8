//! The ways to install crdgen, each tried on an operator outside the checkout.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::server::Server;
use crate::{repository, tools};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const SOURCE: &str = "//! +groupName=example.com\n//! +versionName=v1\n/// +kubebuilder:object:root=true\npub struct Thing { pub spec: u8 }\n";
const BUILD_SCRIPT: &str = "fn main() -> Result<(), crdgen::Error> { crdgen::Generator::from_build_script()?.generate()?.write() }";

fn cargo(dir: &Path, arguments: &[&str]) -> Command {
    let mut command = tools::cargo();
    command.args(arguments).env("CARGO_TARGET_DIR", repository("target/install")).current_dir(dir);
    command
}

pub fn works(_: &Server) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let (dir, operator) = (scratch.path(), scratch.path().join("operator"));
    std::fs::create_dir_all(operator.join("src"))?;
    std::fs::write(operator.join("src/lib.rs"), SOURCE)?;
    std::fs::write(operator.join("build.rs"), BUILD_SCRIPT)?;
    let manifest = "[package]\nname = \"outside\"\nedition = \"2024\"\nmetadata.crdgen.output = \"crds\"\n[build-dependencies]\n";
    std::fs::write(
        operator.join("Cargo.toml"),
        format!("{manifest}crdgen = {{ version = \"{VERSION}\", default-features = false }}\n"),
    )?;

    publish_to_folder(dir)?;
    tools::output(&mut cargo(&operator, &["check"]))?;
    ensure!(
        std::fs::read_to_string(operator.join("crds/example.com_things.yaml"))?
            .contains("kind: Thing"),
        "build.rs wrote no CRD"
    );

    let url = format!("file://{}", repository("").display());
    let packaged = dir.join(format!("registry/crdgen-{VERSION}")).display().to_string();
    for source in [["--path", &packaged].as_slice(), &["--git", &url, "crdgen"]] {
        let root = tempfile::tempdir()?;
        tools::output(
            cargo(dir, &["install", "--locked", "--debug"])
                .args(source)
                .arg("--root")
                .arg(root.path()),
        )?;
        let path = tools::path_with(root.path().join("bin"))?;
        tools::output(
            Command::new(root.path().join("bin/crdgen"))
                .args(["generate", "--check"])
                .current_dir(&operator),
        )?;
        tools::output(cargo(&operator, &["crdgen", "generate", "--check"]).env("PATH", path))?;
    }
    Ok("the packaged crates serve a build.rs, and they and the git HEAD install a `crdgen` and a `cargo crdgen` that agree with it".into())
}

/// Makes a folder stand in for the registry under `dir`, with the packages as they would be published.
fn publish_to_folder(dir: &Path) -> Result<()> {
    let (root, registry) = (repository(""), dir.join("registry"));
    tools::output(cargo(&root, &["vendor", "--locked", "--respect-source-config"]).arg(&registry))?;
    std::fs::create_dir(dir.join(".cargo"))?;
    let config = dir.join(".cargo/config.toml");
    std::fs::write(
        &config,
        format!(
            "source.crates-io.replace-with = \"folder\"\nsource.folder.directory = {registry:?}\n"
        ),
    )?;
    for package in ["crdgen-markers", "crdgen-base", "crdgen-check", "crdgen-krm", "crdgen"] {
        tools::output(
            cargo(
                &root,
                &["package", "--allow-dirty", "--no-verify", "--package", package, "--config"],
            )
            .arg(&config),
        )?;
        let archive =
            repository("target/install/package").join(format!("{package}-{VERSION}.crate"));
        tools::output(Command::new("tar").arg("-xzf").arg(&archive).current_dir(&registry))?;
        let digest =
            tools::output(Command::new("openssl").args(["dgst", "-sha256", "-r"]).arg(&archive))?;
        let checksum = json!({ "files": {}, "package": digest.split(' ').next() });
        std::fs::write(
            registry.join(format!("{package}-{VERSION}/.cargo-checksum.json")),
            checksum.to_string(),
        )?;
    }
    Ok(())
}
