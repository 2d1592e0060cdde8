//! A workspace like a real operator's: kube's derive, default functions, pod templates, and much other code.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{repository, tools};

const KINDS: usize = 12;
const OTHER_CRATES: usize = 12;
const FILES_IN_EACH: usize = 40;
const FUNCTIONS_IN_EACH: usize = 30;

const DEPENDENCIES: &str = r#"k8s-openapi = { version = "0.29", features = ["schemars", "v1_34"] }
kube = { version = "5.3", default-features = false, features = ["derive"] }
schemars = "1"
serde = { version = "1", features = ["derive"] }
serde_json = "1"
"#;

/// Every third kind has a pod template.
fn kind(number: usize) -> String {
    let extra = ["PodTemplateSpec", "ResourceRequirements", "Affinity"][number % 3];
    format!(
        r#"use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{extra};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{{Deserialize, Serialize}};

/// One of the operator's services.
/// +kubebuilder:validation:XValidation:rule="self.replicas <= {number} + size(self.zones)"
#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Service{number}", namespaced, status = "Status")]
#[serde(rename_all = "camelCase")]
pub struct Spec {{
    /// How many to run.
    #[serde(default = "default_replicas")]
    pub replicas: u32,
    /// Where to run them.
    /// +kubebuilder:validation:MaxItems=8
    #[serde(default = "default_zones")]
    pub zones: Vec<String>,
    /// What to keep.
    #[serde(default)]
    pub storage: Storage,
    /// Kubernetes' own settings.
    pub extra: Option<{extra}>,
}}

#[derive(Serialize, Deserialize, Clone, Debug, Default, JsonSchema)]
pub struct Storage {{
    pub class: Class,
    pub labels: BTreeMap<String, String>,
}}

#[derive(Serialize, Deserialize, Clone, Debug, Default, JsonSchema)]
pub enum Class {{
    #[default]
    Standard,
    Fast,
}}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Status {{
    pub conditions: Vec<Condition>,
}}

fn default_replicas() -> u32 {{
    1
}}

fn default_zones() -> Vec<String> {{
    ["a", "b"].iter().map(|zone| format!("zone-{{zone}}")).collect()
}}
"#
    )
}

fn other_code() -> String {
    let step = |number: usize| {
        format!(
            r#"/// What the kubelet last said.
#[derive(Clone, Debug)]
pub struct State{number} {{
    pub ready: bool,
}}

impl State{number} {{
    pub fn describe(&self, names: &[String]) -> Result<String, String> {{
        // An empty list is the caller's fault.
        let first = names.first().ok_or("no names")?;
        Ok(if self.ready {{ format!("{{first}} is ready") }} else {{ names.join(", ") }})
    }}
}}

"#
        )
    };
    (0..FUNCTIONS_IN_EACH).map(step).collect()
}

/// Gives the file of a kind that has a pod template.
pub fn write(dir: &Path) -> Result<PathBuf> {
    let package = |name: &str, dependencies: &str, modules: Vec<String>| -> Result<()> {
        let src = dir.join(name).join("src");
        std::fs::create_dir_all(&src)?;
        let manifest = format!(
            "[package]\nname = \"{name}\"\nedition = \"2024\"\n[dependencies]\n{dependencies}"
        );
        std::fs::write(src.with_file_name("Cargo.toml"), manifest)?;
        let declarations = (0..modules.len()).map(|number| format!("pub mod m{number};\n"));
        std::fs::write(src.join("lib.rs"), String::from_iter(declarations))?;
        let mut files = modules.iter().enumerate();
        Ok(files.try_for_each(|(number, text)| {
            std::fs::write(src.join(format!("m{number}.rs")), text)
        })?)
    };
    package("crate-api", DEPENDENCIES, (0..KINDS).map(kind).collect())?;
    for number in 0..OTHER_CRATES {
        package(&format!("crate-{number}"), "", vec![other_code(); FILES_IN_EACH])?;
    }
    std::fs::write(
        dir.join("Cargo.toml"),
        "[workspace]\nmembers = [\"crate-*\"]\nresolver = \"3\"\n",
    )?;
    std::fs::copy(repository("golden/Cargo.lock"), dir.join("Cargo.lock"))?;
    tools::output(tools::cargo().arg("fetch").current_dir(dir))?;
    Ok(dir.join("crate-api/src/m0.rs"))
}
