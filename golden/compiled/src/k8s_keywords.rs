use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "K8sKeywords", namespaced)]
pub struct K8sKeywordsSpec {
    #[serde(default = "default_a")]
    a: SeccompProfile,
    #[serde(default = "default_b")]
    b: ContainerPort,
}

fn default_a() -> SeccompProfile {
    SeccompProfile { type_: "RuntimeDefault".into(), localhost_profile: None }
}

fn default_b() -> ContainerPort {
    ContainerPort { container_port: 80, host_ip: Some("0.0.0.0".into()), ..Default::default() }
}

use k8s_openapi::api::core::v1::{ContainerPort, SeccompProfile};
