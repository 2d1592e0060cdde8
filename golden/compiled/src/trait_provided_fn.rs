use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "TraitProvidedFn", namespaced)]
pub struct TraitProvidedFnSpec {
    #[serde(default = "default_a")]
    a: String,
}

fn default_a() -> String {
    Web::image()
}

trait Workload {
    const NAME: &str;
    fn image() -> String {
        format!("example.com/{}", Self::NAME)
    }
}
struct Web;
impl Workload for Web {
    const NAME: &str = "web";
}
