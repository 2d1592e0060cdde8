use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "SchemaPerCollection", namespaced)]
pub struct SchemaPerCollectionSpec {
    a: Keyed<Vec<String>>,
    b: Keyed<BTreeSet<String>>,
}

#[derive(Serialize, Deserialize, Clone, Debug)]
pub struct Keyed<T>(T);
impl JsonSchema for Keyed<Vec<String>> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "List".into()
    }
    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "atomic"})
    }
}
impl JsonSchema for Keyed<BTreeSet<String>> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Set".into()
    }
    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"})
    }
}
