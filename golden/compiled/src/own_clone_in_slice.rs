use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "OwnCloneInSlice", namespaced)]
pub struct OwnCloneInSliceSpec {
    #[serde(default = "value")]
    a: Vec<u8>,
}

fn value() -> Vec<u8> {
    let items = [Counted(0)];
    let mut all = items.to_vec();
    all.extend_from_slice(&items);
    all.clone().into_iter().map(|item| item.0).collect()
}

struct Counted(u8);

impl Clone for Counted {
    fn clone(&self) -> Self {
        Self(self.0 + 1)
    }
}
