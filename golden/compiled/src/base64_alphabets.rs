use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::base64::{Base64, Standard, UrlSafe};
use serde_with::formats::Unpadded;

#[serde_with::serde_as]
#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Base64Alphabets", namespaced)]
pub struct Base64AlphabetsSpec {
    #[serde_as(as = "Base64<UrlSafe>")]
    #[serde(default = "value")]
    a: Vec<u8>,
    #[serde_as(as = "Base64<Standard, Unpadded>")]
    #[serde(default = "value")]
    b: Vec<u8>,
}

fn value() -> Vec<u8> {
    vec![251, 255]
}
