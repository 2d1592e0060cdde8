//! Untagged enums whose variants are all objects.
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "agree.example.com", version = "v1", kind = "Credential", namespaced)]
pub struct CredentialSpec {
    pub auth: Auth,
    pub proxy_auth: Option<Auth>,
    pub others: Vec<Auth>,
}

/// How to sign in.
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(untagged)]
pub enum Auth {
    /// A name and a password.
    Basic { realm: String, user: String, password: String },
    /// A token.
    Bearer(Bearer),
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Bearer {
    pub realm: String,
    /// The token itself.
    pub token: String,
    pub audience: Option<String>,
}
