//! A whole pod template, as most workload operators embed.
use k8s_openapi::api::core::v1::PodTemplateSpec;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "agree.example.com", version = "v1", kind = "Runner", namespaced)]
pub struct RunnerSpec {
    pub template: PodTemplateSpec,
}
