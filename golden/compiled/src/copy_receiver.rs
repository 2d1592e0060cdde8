use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "CopyReceiver", namespaced)]
pub struct CopyReceiverSpec {
    #[serde(default = "default_a")]
    a: Probes,
}

fn default_a() -> Probes {
    let base = Probe { period: 10 };
    Probes { startup: base.every(1), liveness: base }
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema, Copy)]
pub struct Probe {
    period: u32,
}
impl Probe {
    fn every(mut self, period: u32) -> Self {
        self.period = period;
        self
    }
}
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Probes {
    startup: Probe,
    liveness: Probe,
}
