use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "K8sResources", namespaced)]
pub struct K8sResourcesSpec {
    #[serde(default = "default_a")]
    a: ResourceRequirements,
}

fn default_a() -> ResourceRequirements {
    ResourceRequirements {
        limits: Some(BTreeMap::from([("cpu".to_string(), Quantity("500m".into()))])),
        ..Default::default()
    }
}

use k8s_openapi::{
    api::core::v1::ResourceRequirements, apimachinery::pkg::api::resource::Quantity,
};
