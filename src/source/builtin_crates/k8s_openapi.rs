// Kubernetes' scalars, and the part of `ObjectMeta` that a default may set.

use std::collections::BTreeMap;

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quantity(pub String);

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum IntOrString { Int(i32), String(String) }
impl Default for IntOrString { fn default() -> Self { Self::Int(0) } }

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RawExtension(pub serde_json::Value);
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct JSON(pub serde_json::Value);

#[derive(Clone, Default, PartialEq)]
pub struct ByteString(pub Vec<u8>);
impl serde::Serialize for ByteString {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> { serializer.serialize_str(&serde_with::base64_text(&self.0, "+/", "=")) }
}

#[derive(Clone, PartialEq)]
pub struct Time;
#[derive(Clone, PartialEq)]
pub struct MicroTime;

#[skip_serializing_none]
#[derive(Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ObjectMeta {
    pub annotations: Option<BTreeMap<String, String>>,
    pub finalizers: Option<Vec<String>>,
    pub generate_name: Option<String>,
    pub labels: Option<BTreeMap<String, String>>,
    pub name: Option<String>,
    pub namespace: Option<String>,
}
