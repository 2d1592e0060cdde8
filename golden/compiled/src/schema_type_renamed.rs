use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "SchemaTypeRenamed", namespaced)]
pub struct SchemaTypeRenamedSpec {
    a: model::Token,
}

mod model {
    #[derive(serde::Serialize, serde::Deserialize, Clone, Debug)]
    pub struct Token(pub String);
}
use model::Token as ApiToken;
impl JsonSchema for ApiToken {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Token".into()
    }
    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "minLength": 16})
    }
}
