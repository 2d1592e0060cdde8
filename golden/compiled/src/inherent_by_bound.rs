use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "InherentByBound", namespaced)]
pub struct InherentByBoundSpec {
    #[serde(default = "value")]
    a: Vec<bool>,
}

fn value() -> Vec<bool> {
    vec![<Probe<u8>>::IS_COPY, is_copy::<u8>()]
}

struct Probe<T>(T);

trait Otherwise {
    const IS_COPY: bool = false;
}
impl<T> Otherwise for Probe<T> {}
impl<T: Copy> Probe<T> {
    const IS_COPY: bool = true;
}

fn is_copy<T>() -> bool {
    <Probe<T>>::IS_COPY
}
