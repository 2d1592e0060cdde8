//! The `service-account` setting.

use crdgen_base::names::{is_dns_label, is_subdomain};
use serde::Deserialize;

/// controller-gen's stand-in for the operator's namespace, which kustomize replaces.
pub(crate) const DEFAULT_NAMESPACE: &str = "system";

/// The account that the operator runs as.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ServiceAccount {
    pub name: AccountName,
    #[serde(default)]
    pub namespace: Namespace,
    /// The names of the roles that it is bound to. `None` stands for all.
    pub roles: Option<Vec<String>>,
    /// `false` if something else makes the account.
    pub create: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct AccountName(pub String);

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Namespace(pub String);

impl Default for Namespace {
    fn default() -> Self {
        Self(DEFAULT_NAMESPACE.to_owned())
    }
}

impl TryFrom<String> for AccountName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if is_subdomain(&name) { Ok(Self(name)) } else { Err(refusal(&name, "names")) }
    }
}

impl TryFrom<String> for Namespace {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if is_dns_label(&name) { Ok(Self(name)) } else { Err(refusal(&name, "namespace")) }
    }
}

fn refusal(name: &str, helm_key: &str) -> String {
    match name.contains("{{") {
        true => format!("give a plain name here, and put template text in `helm.{helm_key}`"),
        false => {
            format!("the server refuses the name `{name}`: use lower-case letters, digits and `-`")
        }
    }
}
