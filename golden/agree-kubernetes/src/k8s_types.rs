//! Types from k8s-openapi.
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::{EnvVar, ResourceRequirements, Toleration};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, LabelSelector, MicroTime, Time};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "agree.example.com", version = "v1", kind = "Workload", namespaced)]
#[kube(status = "WorkloadStatus")]
#[serde(rename_all = "camelCase")]
pub struct WorkloadSpec {
    pub resources: Option<ResourceRequirements>,
    #[serde(default)]
    pub sidecar_resources: ResourceRequirements,
    /// The field's own comment.
    pub storage: Quantity,
    pub maybe_storage: Option<Quantity>,
    pub quotas: BTreeMap<String, Quantity>,
    pub port: IntOrString,
    pub max_unavailable: Option<IntOrString>,
    pub selector: LabelSelector,
    #[serde(default)]
    pub tolerations: Vec<Toleration>,
    pub env: Option<Vec<EnvVar>>,
    #[schemars(with = "Option<String>")]
    pub ca_bundle: Option<ByteString>,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkloadStatus {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    pub started: Time,
    pub finished: Option<Time>,
    pub renewed: Option<MicroTime>,
}
