use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "DropWrites", namespaced)]
pub struct DropWritesSpec {
    #[serde(default = "value")]
    a: u8,
}

fn value() -> u8 {
    let mut count = 1;
    {
        let _guard = Guard(&mut count);
    }
    count
}

struct Guard<'a>(&'a mut u8);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        *self.0 += 1;
    }
}
