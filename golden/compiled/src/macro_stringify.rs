use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "MacroStringify", namespaced)]
pub struct MacroStringifySpec {
    a: Ttl,
}

macro_rules! bounded {
    ($n:ident, $max:expr) => {
        #[doc = concat!("At most ", stringify!($max), ".")]
        #[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
        pub struct $n(#[schemars(range(max = $max))] u32);
    };
}
bounded!(Ttl, 24 * 60);
