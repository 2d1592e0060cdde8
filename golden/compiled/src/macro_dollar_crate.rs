use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "MacroDollarCrate", namespaced)]
pub struct MacroDollarCrateSpec {
    a: Wrapped,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Base {
    id: u8,
}
#[macro_use]
mod macros {
    macro_rules! wrap { ($(#[$m:meta])* $n:ident) => { $(#[$m])* #[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)] pub struct $n { base: $crate::macro_dollar_crate::Base } }; }
}
wrap!(/** Wraps. */ Wrapped);
