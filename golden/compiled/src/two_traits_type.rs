use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "TwoTraitsType", namespaced)]
pub struct TwoTraitsTypeSpec {
    a: <Bucket as Sink>::Config,
}

pub trait Source {
    type Config;
}
pub trait Sink {
    type Config;
}
pub struct Bucket;
impl Source for Bucket {
    type Config = ReadConfig;
}
impl Sink for Bucket {
    type Config = WriteConfig;
}
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct ReadConfig {
    prefix: String,
}
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct WriteConfig {
    compression: String,
}
