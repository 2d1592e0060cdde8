use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "EqualKeysKept", namespaced)]
pub struct EqualKeysKeptSpec {
    #[serde(default = "value")]
    a: Vec<String>,
}

fn value() -> Vec<String> {
    use std::collections::BTreeSet;
    let set = BTreeSet::from([Name(1, "first"), Name(1, "second")]);
    let mut more = set;
    more.extend([Name(1, "third"), Name(2, "other")]);
    let mut map = std::collections::BTreeMap::new();
    map.extend(more.into_iter().map(|name| (name, ())));
    map.keys().map(|name| name.1.into()).collect()
}
#[derive(Eq)]
struct Name(u8, &'static str);

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}
impl Ord for Name {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}
