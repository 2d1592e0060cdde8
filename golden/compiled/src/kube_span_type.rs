use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "KubeSpanType", namespaced)]
pub struct KubeSpanTypeSpec {
    a: kube::core::Duration,
    b: Option<k8s_openapi::apimachinery::pkg::apis::meta::v1::Time>,
    c: std::ops::RangeInclusive<u8>,
    d: std::num::NonZeroU8,
    e: u128,
}
