use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "SchemaTraitRenamed", namespaced)]
pub struct SchemaTraitRenamedSpec {
    a: Extra,
}

use schemars::JsonSchema as Described;
#[derive(Serialize, Deserialize, Clone, Debug)]
pub struct Extra {
    name: String,
}
impl Described for Extra {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Extra".into()
    }
    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
    }
}
