//! `#[serde(default = "f")]` with the function bodies operators write.
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const DEFAULT_PORT: u16 = 5432;
const DEFAULT_IMAGE: &str = "postgres:17";

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "agree.example.com", version = "v1", kind = "FnDefault", namespaced)]
#[serde(rename_all = "camelCase")]
pub struct FnDefaultSpec {
    #[serde(default = "yes")]
    pub enabled: bool,
    #[serde(default = "minus_one")]
    pub limit: i32,
    #[serde(default = "tenth")]
    pub ratio: f32,
    #[serde(default = "mebibytes")]
    pub buffer: u64,
    #[serde(default = "largest")]
    pub ceiling: i32,
    #[serde(default = "to_string")]
    pub a: String,
    #[serde(default = "string_from")]
    pub b: String,
    #[serde(default = "formatted")]
    pub c: String,
    #[serde(default = "port")]
    pub port: u16,
    #[serde(default = "image")]
    pub image: String,
    #[serde(default = "some")]
    pub replicas: Option<i32>,
    #[serde(default = "args")]
    pub args: Vec<String>,
    #[serde(default = "Vec::<String>::new")]
    pub none: Vec<String>,
    #[serde(default = "labels")]
    pub labels: BTreeMap<String, String>,
    #[serde(default = "policy")]
    pub policy: Pull,
    #[serde(default = "probe")]
    pub probe: Probe,
    #[serde(default = "defaults::storage")]
    pub storage: Quantity,
    #[serde(default = "FnDefaultSpec::surge")]
    pub surge: IntOrString,
    #[serde(default = "constant::<7>")]
    pub days: u32,
}

impl FnDefaultSpec {
    fn surge() -> IntOrString {
        IntOrString::String("25%".to_owned())
    }
}

mod defaults {
    use super::*;

    pub fn storage() -> Quantity {
        Quantity("10Gi".to_string())
    }
}

const fn yes() -> bool {
    true
}
fn minus_one() -> i32 {
    -1
}
fn tenth() -> f32 {
    0.1
}
fn mebibytes() -> u64 {
    4 * 1_024 * 1_024
}
fn largest() -> i32 {
    i32::MAX
}
fn to_string() -> String {
    "yes".to_string()
}
fn string_from() -> String {
    String::from("1:30")
}
fn formatted() -> String {
    format!("db:{DEFAULT_PORT}")
}
fn port() -> u16 {
    DEFAULT_PORT
}
fn image() -> String {
    DEFAULT_IMAGE.to_owned()
}
fn some() -> Option<i32> {
    Some(3)
}
fn args() -> Vec<String> {
    vec!["--verbose".into(), "--json".to_string()]
}
fn policy() -> Pull {
    Pull::IfNotPresent
}
fn constant<const N: u32>() -> u32 {
    N
}

fn labels() -> BTreeMap<String, String> {
    BTreeMap::from([("app".to_string(), "db".to_string())])
}

fn probe() -> Probe {
    let path = "/healthz".to_string();
    Probe { http_path: path, port: port(), ..Default::default() }
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Pull {
    Always,
    IfNotPresent,
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Probe {
    pub http_path: String,
    pub port: u16,
    pub failure_threshold: u32,
}
