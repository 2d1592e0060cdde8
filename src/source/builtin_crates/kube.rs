// What `#[x_kube]` takes, and what schema code asks of kube.

pub struct StructuralSchemaRewriter;

#[skip_serializing_none]
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    pub rule: String,
    #[serde(flatten)] pub message: Option<Message>,
    pub field_path: Option<String>,
    pub reason: Option<Reason>,
    pub optional_old_self: Option<bool>,
}

impl Rule {
    pub fn new(text: impl Into<String>) -> Self { Self { rule: text.into(), ..Default::default() } }
    pub fn message(self, message: impl Into<Message>) -> Self { Self { message: Some(message.into()), ..self } }
    pub fn reason(self, reason: impl Into<Reason>) -> Self { Self { reason: Some(reason.into()), ..self } }
    pub fn field_path(self, path: impl Into<String>) -> Self { Self { field_path: Some(path.into()), ..self } }
    pub fn optional_old_self(self, is_optional: bool) -> Self { Self { optional_old_self: Some(is_optional), ..self } }
}
impl From<&str> for Rule { fn from(text: &str) -> Self { Self::new(text) } }
impl From<(&str, &str)> for Rule { fn from((text, message): (&str, &str)) -> Self { Self::new(text).message(message) } }

#[derive(Clone, Serialize)]
pub enum Message { #[serde(rename = "message")] Message(String), #[serde(rename = "messageExpression")] Expression(String) }
impl From<&str> for Message { fn from(text: &str) -> Self { Self::Message(text.into()) } }

#[derive(Clone, Default, Serialize)]
pub enum Reason { #[default] FieldValueInvalid, FieldValueForbidden, FieldValueRequired, FieldValueDuplicate }

#[derive(Clone)]
pub enum ListMerge { Atomic, Set, Map(Vec<String>) }
#[derive(Clone, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MapMerge { Atomic, Granular }
#[derive(Clone)]
pub enum StructMerge { Atomic, Granular }
#[derive(Clone)]
pub enum MergeStrategy { ListType(ListMerge), MapType(MapMerge), StructType(StructMerge) }

impl From<ListMerge> for MergeStrategy { fn from(merge: ListMerge) -> Self { Self::ListType(merge) } }
impl From<MapMerge> for MergeStrategy { fn from(merge: MapMerge) -> Self { Self::MapType(merge) } }
impl From<StructMerge> for MergeStrategy { fn from(merge: StructMerge) -> Self { Self::StructType(merge) } }

impl MergeStrategy {
    pub fn keywords(self) -> serde_json::Value {
        match self {
            Self::ListType(ListMerge::Atomic) => json!({ "x-kubernetes-list-type": "atomic" }),
            Self::ListType(ListMerge::Set) => json!({ "x-kubernetes-list-type": "set" }),
            Self::ListType(ListMerge::Map(keys)) => json!({ "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys }),
            Self::MapType(merge) => json!({ "x-kubernetes-map-type": merge }),
            // kube writes a keyword that a CRD does not have, and then drops it.
            Self::StructType(_) => json!({}),
        }
    }
}
