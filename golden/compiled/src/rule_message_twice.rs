use kube::CustomResource;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, kube::KubeSchema)]
#[kube(group = "example.com", version = "v1", kind = "RuleMessageTwice", namespaced)]
pub struct RuleMessageTwiceSpec {
    #[x_kube(validation = base().message(Message::Expression("'bad value ' + self".into())))]
    #[schemars(length(max = 10))]
    a: String,
}

fn base() -> kube::core::Rule {
    kube::core::Rule::new("self != ''").message("must not be empty")
}
