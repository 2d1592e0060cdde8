use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "ReturnedInClosureLoop", namespaced)]
pub struct ReturnedInClosureLoopSpec {
    #[serde(default = "value")]
    a: u8,
}

fn value() -> u8 {
    let mut seen = 0;
    for n in 1..5 {
        let check = || {
            if n == 2 {
                return 10;
            }
            n
        };
        seen += check();
    }
    seen
}
