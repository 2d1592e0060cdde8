//! The first version of the API. It is still served, and converted by the webhook.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Whom to greet, and how.
///
/// +kubebuilder:validation:XValidation:rule="self.volume != 'Loud' || size(self.to) == 1",message="shout at one person only"
#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1alpha1", kind = "Greeting", namespaced)]
#[kube(status = "GreetingStatus", doc = "A greeting, kept in a ConfigMap.")]
pub struct GreetingSpec {
    /// Each name becomes a key of the ConfigMap.
    ///
    /// +listType=set
    /// +kubebuilder:validation:MinItems=1
    /// +kubebuilder:validation:MaxItems=20
    /// +kubebuilder:validation:items:Pattern=`^[A-Za-z0-9_-]{1,63}$`
    pub to: Vec<String>,
    /// The language to greet in.
    #[serde(default)]
    pub language: Language,
    /// How loud the greeting is.
    #[serde(default)]
    pub volume: Volume,
}

/// A language, by its name in English.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, Default, JsonSchema)]
pub enum Language {
    #[default]
    English,
    French,
    Norwegian,
}

/// A loud greeting is in capitals.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, Default, PartialEq, JsonSchema)]
pub enum Volume {
    #[default]
    Normal,
    Loud,
}

/// What the operator last did.
#[derive(Serialize, Deserialize, Clone, Debug, Default, JsonSchema)]
pub struct GreetingStatus {
    /// The generation of the spec that the ConfigMap shows.
    pub generation: Option<i64>,
}
