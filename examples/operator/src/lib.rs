//! The API of an operator that keeps a ConfigMap for each `Greeting`.

mod conversion;
pub mod v1alpha1;

pub use conversion::convert;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The CRDs as `build.rs` generated them. Unlike `Greeting::crd()`, they have what the markers say.
pub mod crds {
    include!(concat!(env!("OUT_DIR"), "/crds.rs"));
}

/// Whom to greet, and how.
///
/// +kubebuilder:storageversion
/// +kubebuilder:printcolumn:name=Language,type=string,JSONPath=.spec.language
/// +kubebuilder:validation:XValidation:rule="!self.shout || size(self.names) == 1",message="shout at one person only"
#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Greeting", namespaced)]
#[kube(status = "GreetingStatus", doc = "A greeting, kept in a ConfigMap.")]
pub struct GreetingSpec {
    /// Each name becomes a key of the ConfigMap.
    /// ---
    /// The pattern is what a ConfigMap allows of a key. This note stays out of the CRD.
    ///
    /// +listType=set
    /// +kubebuilder:validation:MinItems=1
    /// +kubebuilder:validation:MaxItems=20
    /// +kubebuilder:validation:items:Pattern=`^[A-Za-z0-9_-]{1,63}$`
    pub names: Vec<String>,
    /// The language to greet in.
    #[serde(default)]
    pub language: Language,
    /// Whether to write in capitals.
    #[serde(default)]
    pub shout: bool,
}

/// A language, by its ISO 639 code.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, Default, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    /// English: `Hello, <name>!`
    #[default]
    En,
    /// French.
    Fr,
    /// Norwegian.
    No,
}

/// What the operator last did.
#[derive(Serialize, Deserialize, Clone, Debug, Default, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GreetingStatus {
    /// The generation of the spec that the ConfigMap shows.
    pub observed_generation: Option<i64>,
}

impl GreetingSpec {
    /// A warning for an admission webhook to give. The example does not serve that
    /// webhook, so its configuration lets requests pass when none answers.
    ///
    /// +kubebuilder:webhook:name=vgreeting.example.com,path=/validate-greeting,mutating=false,failurePolicy=ignore,sideEffects=None,groups=example.com,versions=v1,resources=greetings,verbs=create;update,admissionReviewVersions=v1
    pub fn warning(&self) -> Option<&'static str> {
        self.shout.then_some("shouting is rarely welcome")
    }

    /// The greeting for one name.
    pub fn greet(&self, name: &str) -> String {
        let text = match self.language {
            Language::En => format!("Hello, {name}!"),
            Language::Fr => format!("Bonjour, {name} !"),
            Language::No => format!("Hei, {name}!"),
        };
        if self.shout { text.to_uppercase() } else { text }
    }
}

#[test]
fn crdgen_reads_what_the_compiler_does() {
    use kube::CustomResourceExt;
    crdgen::Generator::new().verify([Greeting::crd(), v1alpha1::Greeting::crd()]).unwrap();
}
