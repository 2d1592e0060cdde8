//! A field of every type that CEL has, for rules to be tried on.
//!
//! +groupName=rules.example.com
//! +versionName=v1

use std::collections::BTreeMap;

use k8s_openapi::ByteString;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::{Deserialize, Serialize};

/// +kubebuilder:object:root=true
#[derive(Serialize, Deserialize)]
pub struct Route {
    pub spec: RouteSpec,
}

/// +kubebuilder:validation:XValidation:rule="self.backends.all(b, b.name != self.host)"
#[derive(Serialize, Deserialize)]
pub struct RouteSpec {
    /// +kubebuilder:validation:MaxLength=253
    pub host: String,
    pub namespace: Option<String>,
    #[serde(rename = "dry-run")]
    pub dry_run: bool,
    pub mode: Mode,
    pub ratio: f64,
    /// +kubebuilder:validation:MaxLength=100
    pub key: ByteString,
    pub since: Time,
    /// +kubebuilder:validation:Format=duration
    pub timeout: String,
    /// +kubebuilder:validation:MaxItems=16
    /// +listType=map
    /// +listMapKey=name
    pub backends: Vec<Backend>,
    /// +kubebuilder:validation:MaxProperties=10
    pub labels: BTreeMap<String, Word>,
    pub groups: BTreeMap<String, Backend>,
    /// +kubebuilder:validation:MaxItems=9
    pub codes: Vec<i32>,
    pub free: serde_json::Value,
}

#[derive(Serialize, Deserialize)]
pub struct Backend {
    pub name: Word,
    pub port: IntOrString,
    /// +kubebuilder:default=1
    /// +kubebuilder:validation:XValidation:rule="self > 0"
    pub weight: Option<i32>,
    /// +kubebuilder:validation:MaxItems=5
    /// +listType=set
    pub zones: Vec<Word>,
}

/// +kubebuilder:validation:MaxLength=30
pub type Word = String;

#[derive(Serialize, Deserialize)]
pub enum Mode {
    Passthrough,
    Edge,
}
