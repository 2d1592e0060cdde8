use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "MacroImported", namespaced)]
pub struct MacroImportedSpec {
    a: inner::Limits,
}

macro_rules! limit {
    () => {
        10
    };
}
mod large {
    macro_rules! size {
        () => {
            500
        };
    }
    pub(crate) use size;
}
mod small {
    macro_rules! size {
        () => {
            5
        };
    }
    pub(crate) use size;
}
mod inner {
    use super::*;
    #[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
    pub struct Limits {
        #[serde(default = "n")]
        n: u32,
    }
    fn n() -> u32 {
        super::large::size!() + limit!()
    }
}
