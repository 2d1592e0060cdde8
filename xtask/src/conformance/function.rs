//! `crdgen override` as kustomize's exec function.

use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::server::Server;
use crate::tools;

const MAP: &str = "\
apiVersion: v1
kind: ConfigMap
metadata:
  name: billing
data:
  app.yaml: |
    # Read once at start.
    since: 2021-03-04
    pool: &pool {size: !!int 8}
    host: db-2   # same zone
";

const POLICY: &str = "\
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata:
  name: move
  annotations:
    config.kubernetes.io/function: 'exec: {path: ./crdgen}'
spec:
  overrideRules:
  - overriders:
      fieldOverrider:
      - fieldPath: /data/app.yaml
        yaml:
        - {subPath: /host, operator: replace, value: db-9}
";

pub fn runs_under_kustomize(_: &Server) -> Result<String> {
    let dir = tempfile::tempdir()?;
    std::fs::copy(tools::build("crdgen", "dev")?, dir.path().join("crdgen"))?;
    std::fs::write(dir.path().join("map.yaml"), MAP)?;
    std::fs::write(
        dir.path().join("kustomization.yaml"),
        "resources: [map.yaml]\ntransformers: [policy.yaml]\n",
    )?;
    let build = |policy: &str| {
        std::fs::write(dir.path().join("policy.yaml"), policy)?;
        tools::output(
            Command::new(tools::from_conda("kustomize", "kustomize=5")?)
                .args(["build", "--enable-alpha-plugins", "--enable-exec"])
                .current_dir(&dir),
        )
    };
    let (built, expected): (Value, Value) = (
        serde_yaml::from_str(&build(POLICY)?)?,
        serde_yaml::from_str(&MAP.replace("db-2", "db-9"))?,
    );
    ensure!(built == expected, "kustomize gave {built}");
    let failure = build(&POLICY.replace("/host", "/hots")).err().map(|error| error.to_string());
    ensure!(
        failure.as_ref().is_some_and(|said| said.contains("`/hots`")),
        "a wrong path gave {failure:?}"
    );
    Ok("kustomize runs the override, and fails with its report on a wrong path".into())
}
