//! Markers on fields and types.
//!
//! +versionName=v1

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::{Deserialize, Serialize};

/// Bound holds the markers that limit a value.
/// +kubebuilder:object:root=true
#[derive(Serialize, Deserialize)]
pub struct Bound {
    pub spec: BoundSpec,
    pub items: ItemBounds,
}

#[derive(Serialize, Deserialize)]
pub struct BoundSpec {
    /// +kubebuilder:validation:Minimum=-2
    /// +kubebuilder:validation:Maximum=10
    /// +kubebuilder:validation:ExclusiveMinimum=true
    /// +kubebuilder:validation:ExclusiveMaximum=false
    /// +kubebuilder:validation:MultipleOf=2
    pub even: i32,
    /// +kubebuilder:validation:Minimum=0.5
    /// +kubebuilder:validation:Maximum:=1e3
    /// +kubebuilder:validation:ExclusiveMaximum=true
    pub ratio: f64,
    /// +kubebuilder:validation:MinLength=1
    /// +kubebuilder:validation:MaxLength=63
    /// +kubebuilder:validation:Pattern=`^[a-z]{1,3}(\.\d+)?$`
    /// +kubebuilder:validation:Format=hostname
    pub host: String,
    /// +kubebuilder:validation:Pattern="^\\w+ \"x\"$"
    pub quoted: String,
    /// +kubebuilder:validation:MinItems=1
    /// +kubebuilder:validation:MaxItems=4
    /// +kubebuilder:validation:UniqueItems=false
    pub tags: Vec<String>,
    /// +kubebuilder:validation:MinProperties=1
    /// +kubebuilder:validation:MaxProperties=8
    pub labels: BTreeMap<String, String>,
    /// +kubebuilder:validation:Enum=yes;on;"N";"1_000";"a;b"
    pub word: String,
    /// +kubebuilder:validation:Enum={1,2,4}
    pub size: i64,
    pub level: Level,
    /// The type's limit holds beside the field's.
    /// +kubebuilder:validation:MaxLength=5
    pub short: Name,
    pub plain: Name,
    /// +kubebuilder:validation:Type=string
    /// +kubebuilder:validation:Format=byte
    pub blob: Vec<u8>,
    /// +kubebuilder:validation:XIntOrString
    /// +kubebuilder:validation:Pattern=`^\d+%$`
    pub surge: IntOrString,
    pub memory: Quantity,
    pub since: Time,
    pub count: isize,
    pub tiny: u8,
    pub wide: u64,
}

/// Level is how much is logged.
/// +k8s:enum
#[derive(Serialize, Deserialize)]
pub enum Level {
    Warn,
    Debug,
}

/// Name is a short text.
/// +kubebuilder:validation:MinLength=2
/// +kubebuilder:validation:MaxLength=20
pub type Name = String;

#[derive(Serialize, Deserialize)]
pub struct ItemBounds {
    /// +kubebuilder:validation:items:Minimum=0
    /// +kubebuilder:validation:items:Maximum=100
    /// +kubebuilder:validation:items:ExclusiveMinimum=true
    /// +kubebuilder:validation:items:ExclusiveMaximum=true
    /// +kubebuilder:validation:items:MultipleOf=5
    /// +kubebuilder:validation:items:XValidation:rule="self != 50",message="not half"
    pub steps: Vec<i32>,
    /// +kubebuilder:validation:items:MinLength=2
    /// +kubebuilder:validation:items:MaxLength=40
    /// +kubebuilder:validation:items:Pattern=`^[0-9.]+$`
    /// +kubebuilder:validation:items:Format=ipv4
    pub addresses: Vec<String>,
    /// +kubebuilder:validation:items:Enum=read;write
    pub verbs: Vec<String>,
    /// +kubebuilder:validation:items:MinItems=2
    /// +kubebuilder:validation:items:MaxItems=3
    /// +kubebuilder:validation:items:UniqueItems=false
    pub rows: Vec<Vec<i32>>,
    /// +kubebuilder:validation:items:MinProperties=1
    /// +kubebuilder:validation:items:MaxProperties=2
    pub maps: Vec<BTreeMap<String, String>>,
    /// +kubebuilder:validation:items:Type=string
    pub texts: Vec<bool>,
    /// +kubebuilder:validation:items:XIntOrString
    pub ports: Vec<IntOrString>,
    /// +kubebuilder:validation:items:XEmbeddedResource
    /// +kubebuilder:validation:items:XPreserveUnknownFields
    pub objects: Vec<RawExtension>,
}

/// Filler holds the markers of presence, defaults and prose.
/// +kubebuilder:object:root=true
#[derive(Serialize, Deserialize)]
pub struct Filler {
    pub spec: FillerSpec,
}

/// +kubebuilder:title="Defaults and presence"
/// +kubebuilder:externalDocs:url="https://example.com/filler",description="The manual"
#[derive(Serialize, Deserialize)]
pub struct FillerSpec {
    /// +optional
    pub a: String,
    /// +k8s:optional
    pub b: String,
    /// +kubebuilder:validation:Optional
    pub c: String,
    /// +required
    pub d: Option<String>,
    /// +k8s:required
    pub e: Option<String>,
    /// +kubebuilder:validation:Required
    pub f: Option<String>,
    /// +optional
    /// +required
    pub disputed: String,
    /// +nullable
    pub maybe: Option<String>,
    /// +kubebuilder:default=off
    /// +kubebuilder:example="on"
    /// +kubebuilder:title=Switch
    pub y: Option<String>,
    /// +kubebuilder:default=3
    pub replicas: Option<i32>,
    /// +kubebuilder:default=true
    pub enabled: Option<bool>,
    /// +kubebuilder:default={a,"b,c"}
    pub braces: Option<Vec<String>>,
    /// +kubebuilder:default=1;2
    pub semicolons: Option<Vec<i32>>,
    /// +kubebuilder:default={}
    pub empty: Option<Port>,
    /// +kubebuilder:default={{name: http, number: 80}, {name: "https", number: 443}}
    pub ports: Option<Vec<Port>>,
    /// +default={"team": "core"}
    pub owners: Option<BTreeMap<String, String>>,
    /// Other tools' markers are dropped.
    /// +genclient
    /// +k8s:deepcopy-gen=false
    /// +default=ref(Debug)
    /// ---
    /// This is a note, and the marker below it still counts.
    /// +kubebuilder:validation:MaxLength=9
    pub noted: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Port {
    /// +kubebuilder:default=main
    pub name: Option<String>,
    /// +kubebuilder:default=8080
    pub number: Option<i32>,
}

/// Topology holds the markers of rules, merging and pruning.
/// +kubebuilder:object:root=true
/// +kubebuilder:validation:XValidation:rule="self.metadata.name != 'none'",message="the name is reserved"
#[derive(Serialize, Deserialize)]
pub struct Topology {
    pub spec: TopologySpec,
}

/// +kubebuilder:validation:XValidation:rule="self.low <= self.high",messageExpression="'low is %d'.format([self.low])",reason=FieldValueForbidden,fieldPath=".low"
/// +kubebuilder:validation:XValidation:rule="!oldSelf.hasValue() || self.high >= oldSelf.value().high",optionalOldSelf=true
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TopologySpec {
    pub low: i32,
    /// +k8s:immutable
    pub high: i32,
    /// +k8s:immutable
    pub zone: Option<String>,
    /// +kubebuilder:validation:XValidation:rule=`!has(self.git) || self.git != ""`
    pub source: Source,
    /// +listType=map
    /// +listMapKey=name
    /// +listMapKey=number
    pub ports: Vec<Port>,
    /// +k8s:required
    /// +k8s:listType=map
    /// +k8s:listMapKey=name
    /// +k8s:maxItems=4 # one for each side
    pub sides: Vec<Port>,
    /// +k8s:minimum=1
    /// +k8s:maximum=9#rows
    pub rows: Option<i32>,
    /// +listType=set
    pub names: Vec<String>,
    /// +listType=atomic
    pub order: Vec<String>,
    /// +mapType=atomic
    pub selector: BTreeMap<String, String>,
    /// +structType=granular
    pub port: Port,
    /// +kubebuilder:pruning:PreserveUnknownFields
    pub open: Port,
    /// +kubebuilder:validation:XPreserveUnknownFields
    pub also_open: Port,
    /// +kubebuilder:validation:EmbeddedResource
    pub object: RawExtension,
    /// +kubebuilder:validation:XEmbeddedResource
    pub other_object: RawExtension,
    /// +kubebuilder:validation:Schemaless
    /// +kubebuilder:validation:Type=object
    /// +kubebuilder:pruning:PreserveUnknownFields
    pub next: Option<Box<TopologySpec>>,
    pub anything: serde_json::Value,
}

/// +structType=atomic
/// +kubebuilder:validation:ExactlyOneOf=git;image
/// +kubebuilder:validation:AtMostOneOf=token;key
/// +kubebuilder:validation:AtLeastOneOf={git,token}
#[derive(Serialize, Deserialize)]
pub struct Source {
    pub git: Option<String>,
    pub image: Option<String>,
    pub token: Option<String>,
    pub key: Option<String>,
}
