use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "TimesOfDay", namespaced)]
pub struct TimesOfDaySpec {
    #[serde(default)]
    a: chrono::DateTime<chrono::Utc>,
    #[serde(default = "start")]
    b: chrono::NaiveTime,
    #[serde(default = "seconds")]
    c: i64,
}

fn start() -> chrono::NaiveTime {
    chrono::NaiveTime::from_hms_opt(7, 5, 9).unwrap()
}

fn seconds() -> i64 {
    chrono::Duration::days(2).num_seconds()
}
