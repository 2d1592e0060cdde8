//! The example's chart and bundle, against Helm and the server's authorizer.

use std::process::Command;

use anyhow::{Result, ensure};

use super::require_none;
use crate::server::{Server, wait_for};
use crate::{repository, tools};

const VERBS: [&str; 7] = ["get", "list", "watch", "create", "update", "patch", "delete"];

/// What the example's calls need, and something that they do not.
const ALLOWED: &[(&str, &str, &[&str])] = &[
    ("example.com", "greetings", &["list", "watch"]),
    ("example.com", "greetings/status", &["patch"]),
    ("", "configmaps", &["list", "watch", "create", "patch"]),
    ("apiextensions.k8s.io", "customresourcedefinitions", &["create", "patch"]),
    ("", "secrets", &[]),
];

/// As a namespace, the second would be a number unless it is quoted.
const RELEASES: [(&str, &str); 2] = [("blue", "north"), ("green", "123")];

pub fn can_be_installed(_: &Server) -> Result<String> {
    // The webhook would hold up the other parts, so this has a server of its own.
    let server = Server::start()?;
    let kubectl = |arguments: &str| {
        let mut command = server.command("kubectl");
        command.args(arguments.split(' '));
        command
    };
    let helm = || tools::from_conda("helm", "kubernetes-helm").map(Command::new);
    let (chart, rendered) =
        (repository("examples/operator/chart"), tempfile::NamedTempFile::new()?);
    tools::output(helm()?.args(["lint", "--strict"]).arg(&chart))?;
    tools::output(&mut kubectl("create namespace greetings"))?;
    tools::output(
        kubectl("apply --dry-run=server -f").arg(repository("examples/operator/install.yaml")),
    )?;
    for (index, (release, namespace)) in RELEASES.into_iter().enumerate() {
        let crds = format!("--set=installCRDs={}", index == 0);
        let arguments = ["template", release, "--namespace", namespace, &crds];
        std::fs::write(&rendered, tools::output(helm()?.args(arguments).arg(&chart))?)?;
        tools::output(&mut kubectl(&format!("create namespace {namespace}")))?;
        // `create` fails on any object that the other release has too.
        tools::output(kubectl("create -f").arg(rendered.path()))?;
    }
    let crd = server.get(&format!("{}/greetings.example.com", crate::server::CRDS))?;
    ensure!(
        crd["metadata"]["labels"]["app.kubernetes.io/instance"] == "blue"
            && crd["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep",
        "the CRD lacks the chart's labels or annotations"
    );

    let mut faults = Vec::new();
    let granted = |account: &str| -> Result<usize> {
        Ok(tools::output(&mut kubectl(&format!("auth can-i --list --as={account}")))?
            .lines()
            .count())
    };
    // The server makes its own roles, which let anyone ask this, a moment after it starts.
    wait_for("the server's own roles", || granted("system:serviceaccount:north:stranger").is_ok())?;
    for (release, namespace) in RELEASES {
        let account = format!("system:serviceaccount:{namespace}:{release}");
        // The authorizer learns of a binding a moment after it is stored.
        let (group, resource, verbs) = ALLOWED[0];
        wait_for("the binding", || {
            server.allows(&account, group, resource, verbs[0]).unwrap_or(false)
        })?;
        for (group, resource, verbs) in ALLOWED {
            for verb in VERBS {
                if server.allows(&account, group, resource, verb)? != verbs.contains(&verb) {
                    faults.push(format!("{account} has the wrong right to {verb} {resource}"));
                }
            }
        }
        let named = ALLOWED.iter().filter(|(.., verbs)| !verbs.is_empty()).count();
        if granted(&account)? != granted("system:serviceaccount:north:stranger")? + named {
            faults.push(format!("{account} has rights on other resources too"));
        }
    }
    require_none(&faults)?;
    Ok("the chart passes `helm lint`, two releases share no object, and each account may do just what its calls need".into())
}
