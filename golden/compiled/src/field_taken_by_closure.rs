use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "FieldTakenByClosure", namespaced)]
pub struct FieldTakenByClosureSpec {
    #[serde(default = "value")]
    a: Vec<String>,
}

fn value() -> Vec<String> {
    let mut pair = (String::from("old"), 1);
    let early = || pair.0;
    pair.0 = "new".into();
    vec![early(), pair.0]
}
