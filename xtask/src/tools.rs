//! Installs and runs the reference programs. They stay in the user's cache folder.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

const CONTROLLER_GEN: &str = "v0.23.0";
const KUBECONFORM: &str = "v0.8.0";
/// The newest that conda-forge has.
pub const NEWEST_KUBERNETES: &str = "1.34";
pub const OLDEST_KUBERNETES: &str = "1.30";

/// What a command prints, or an error with all that it said.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output =
        command.output().with_context(|| format!("cannot run `{program}`; is it installed?"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

fn cache(name: &str) -> Result<PathBuf> {
    let home = || Some(std::env::home_dir()?.join(".cache"));
    let dir = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(home);
    Ok(dir.context("there is no home folder")?.join("crdgen-tools").join(name))
}

/// A Go module's program.
fn from_go(package: &str, version: &str) -> Result<PathBuf> {
    let program = package.rsplit('/').next().unwrap_or(package);
    let dir = cache(&format!("{program}-{version}"))?;
    if !dir.join(program).exists() {
        eprintln!("installing {program} {version}");
        output(
            Command::new("go")
                .args(["install", &format!("{package}@{version}")])
                .env("GOBIN", &dir),
        )?;
    }
    Ok(dir.join(program))
}

pub fn controller_gen() -> Result<PathBuf> {
    from_go("sigs.k8s.io/controller-tools/cmd/controller-gen", CONTROLLER_GEN)
}

pub fn kubeconform() -> Result<PathBuf> {
    from_go("github.com/yannh/kubeconform/cmd/kubeconform", KUBECONFORM)
}

/// The folder that holds kube-apiserver, etcd and kubectl.
pub fn kubernetes(release: &str) -> Result<PathBuf> {
    let packages = format!("kubernetes-server={release} kubernetes-client={release} etcd");
    Ok(from_conda("kube-apiserver", &packages)?.with_file_name(""))
}

/// A program of these conda-forge packages.
pub fn from_conda(program: &str, packages: &str) -> Result<PathBuf> {
    let dir = cache(&packages.split(' ').next().unwrap_or_default().replace('=', "-"))?;
    let path = dir.join("bin").join(program);
    if !path.exists() {
        eprintln!("installing {packages}");
        output(
            Command::new("micromamba")
                .args(["create", "-y", "-q", "-c", "conda-forge", "-p"])
                .arg(&dir)
                .args(packages.split(' ')),
        )?;
    }
    Ok(path)
}

/// Builds a package's program with a cargo profile.
pub fn build(package: &str, profile: &str) -> Result<PathBuf> {
    let target = crate::repository("target");
    output(
        cargo()
            .args(["build", "--package", package, "--profile", profile, "--target-dir"])
            .arg(&target)
            .current_dir(crate::repository("")),
    )?;
    Ok(target.join(if profile == "dev" { "debug" } else { profile }).join(package))
}

/// `PATH`, with this folder first.
pub fn path_with(folder: PathBuf) -> Result<std::ffi::OsString> {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    Ok(std::env::join_paths([folder].into_iter().chain(std::env::split_paths(&inherited)))?)
}
