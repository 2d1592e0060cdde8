//! Two versions of one kind, joined with `merge_crds`.
pub mod v1 {
    use kube::CustomResource;
    use schemars::JsonSchema;
    use serde::{Deserialize, Serialize};

    #[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
    #[kube(group = "keys.example.com", version = "v1", kind = "Index", namespaced, storage = false)]
    pub struct IndexSpec {
        pub shards: i32,
    }
}

pub mod v2 {
    use kube::CustomResource;
    use schemars::JsonSchema;
    use serde::{Deserialize, Serialize};

    #[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
    #[kube(group = "keys.example.com", version = "v2", kind = "Index", namespaced)]
    pub struct IndexSpec {
        pub shards: i32,
        pub replicas: Option<i32>,
    }
}
