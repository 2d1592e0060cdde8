use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "CfgAssocType", namespaced)]
pub struct CfgAssocTypeSpec {
    a: <Store as Backend>::Config,
}

pub trait Backend {
    type Config;
}
pub struct Store;
impl Backend for Store {
    #[cfg(feature = "enterprise")]
    type Config = Cluster;
    #[cfg(not(feature = "enterprise"))]
    type Config = Single;
}
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Cluster {
    peers: Vec<String>,
}
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Single {
    path: String,
}
