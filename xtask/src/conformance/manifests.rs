//! Roles and webhook configurations against controller-gen and the server, and the chart form against Helm.

use std::process::Command;

use anyhow::{Result, ensure};
use crdgen::{Artifact, Generator};
use serde::Deserialize;
use serde_json::Value;

use super::{compare, golden, require_none};
use crate::server::Server;
use crate::{repository, tools};

const BRACES: &str = "\
//! +groupName=example.com
//! +versionName=v1
/// Takes {{ .Values.name }}, {{{ and }}, \"{{- x -}}\" and
///
/// `{{/* this */}}`.
/// +kubebuilder:object:root=true
pub struct Template {
    /// +kubebuilder:default=\"{{ .Name }}\"
    pub spec: Option<String>,
}
";

fn objects(yaml: &str) -> Result<Value> {
    let mut all = serde_yaml::Deserializer::from_str(yaml)
        .map(Value::deserialize)
        .collect::<Result<Vec<_>, _>>()?;
    all.retain(|object| !object.is_null());
    all.sort_by_key(|object| {
        (
            object["kind"].to_string(),
            object["metadata"]["name"].to_string(),
            object["metadata"]["namespace"].to_string(),
        )
    });
    Ok(all.into())
}

pub fn agree(server: &Server) -> Result<String> {
    let mut count = 0;
    for (generator, file) in
        [("rbac:roleName=manager-role", "role.yaml"), ("webhook", "manifests.yaml")]
    {
        let path = repository("golden/standalone/manifests").join(file);
        let mut command = Command::new(tools::controller_gen()?);
        let theirs = tools::output(
            command
                .args([generator, "paths=./standalone/twin/...", "output:stdout"])
                .current_dir(repository("golden")),
        )?;
        let ours = objects(&std::fs::read_to_string(&path)?)?;
        require_none(&compare::values(file, &objects(&theirs)?, &ours))?;
        tools::output(
            server
                .command("kubectl")
                .args(["apply", "--server-side", "--dry-run=server", "-f"])
                .arg(&path),
        )?;
        count += ours.as_array().map_or(0, Vec::len);
    }
    Ok(format!(
        "{count} roles and webhook configurations equal controller-gen's, and the server accepts them"
    ))
}

pub fn helm_gives_them_back(_: &Server) -> Result<String> {
    let chart = tempfile::tempdir()?;
    std::fs::write(
        chart.path().join("Chart.yaml"),
        "apiVersion: v2\nname: operator\nversion: 1.0.0\n",
    )?;
    std::fs::write(chart.path().join("api.rs"), BRACES)?;
    let all: Generator =
        golden("markers").path(repository("golden/standalone")).path(chart.path().join("api.rs"));
    let all = all.generators([Artifact::Crd, Artifact::Rbac, Artifact::Webhook]);
    let mut plain = objects(all.clone().output("-").generate()?.text().unwrap_or_default())?;
    for object in plain.as_array_mut().into_iter().flatten() {
        if object["kind"] == "CustomResourceDefinition" {
            object["metadata"]["annotations"]["helm.sh/resource-policy"] = "keep".into();
        }
    }
    all.clone()
        .helm("{{- if .Values.installCRDs }}", "{{- end }}")
        .output(chart.path().join("templates"))
        .generate()?
        .write()?;
    let render = |is_on: bool| {
        let mut helm = Command::new(tools::from_conda("helm", "kubernetes-helm")?);
        objects(&tools::output(
            helm.args(["template", "--set", &format!("installCRDs={is_on}")]).arg(chart.path()),
        )?)
    };
    require_none(&compare::values("chart", &plain, &render(true)?))?;
    ensure!(
        render(false)? == Value::Array(Vec::new()),
        "the chart has objects though they are turned off"
    );
    // In place, a chart's own text must outlast an edit of every description.
    let file = chart.path().join("templates/kept.yaml");
    let crds = all.generators([Artifact::Crd]);
    let short = crds.clone().max_desc_len(0).output("-").generate()?;
    let kept = "\nmetadata:\n  {{- if .Values.installCRDs }}\n  ownerReferences: []\n  {{- end }}\n  name:";
    let short = short
        .text()
        .unwrap_or_default()
        .replace("{{", r#"{{ "{{" }}"#)
        .replace("\nmetadata:\n  name:", kept);
    std::fs::remove_dir_all(chart.path().join("templates"))?;
    std::fs::create_dir(chart.path().join("templates"))?;
    std::fs::write(&file, format!("{{{{- if .Values.installCRDs }}}}\n{short}{{{{- end }}}}\n"))?;
    crds.clone().output(&file).in_place(true).generate()?.write()?;
    let mut edited = render(true)?;
    let metadata = edited
        .as_array_mut()
        .into_iter()
        .flatten()
        .filter_map(|crd| crd["metadata"].as_object_mut());
    let kept_count = metadata.filter_map(|metadata| metadata.remove("ownerReferences")).count();
    ensure!(
        kept_count == short.matches(kept).count() && kept_count > 0,
        "the chart's own text is lost"
    );
    let plain_crds = objects(crds.output("-").generate()?.text().unwrap_or_default())?;
    require_none(&compare::values("chart in place", &plain_crds, &edited))?;
    ensure!(render(false)? == Value::Array(Vec::new()), "an edit has left the chart's condition");
    Ok(format!(
        "`helm template` gives back all {} manifests, or none, also after an edit in place",
        plain.as_array().map_or(0, Vec::len)
    ))
}
