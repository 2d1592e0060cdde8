//! Newtypes, `transparent`, and `from`/`try_from`/`into`.
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "agree.example.com", version = "v1", kind = "Newtype", namespaced)]
pub struct NewtypeSpec {
    pub name: Name,
    /// The field's own comment.
    pub alias: Name,
    pub maybe: Option<Name>,
    pub hosts: Hosts,
    pub secret: Secret,
    pub percent: Percent,
    pub wrapped: Wrapped,
    pub optional_inside: OptionalInside,
    pub version: Version,
}

/// A DNS name.
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Name(pub String);

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Hosts(pub Vec<Name>);

/// Never logged.
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(transparent)]
pub struct Secret {
    pub value: String,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(transparent)]
pub struct Percent(#[schemars(range(max = 100))] pub u8);

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Wrapped(pub Inner);

/// The inner description.
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Inner {
    pub id: i64,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct OptionalInside(pub Option<String>);

/// Written as text.
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Version {
    pub major: u32,
}

impl TryFrom<String> for Version {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self { major: text.parse()? })
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.major.to_string()
    }
}
