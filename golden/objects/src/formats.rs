//! A field of each format, and the keywords whose meaning has a quirk.

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::{Deserialize, Serialize};

/// +kubebuilder:object:root=true
/// +kubebuilder:resource:scope=Cluster
#[derive(Serialize, Deserialize)]
pub struct Form {
    pub spec: FormSpec,
}

#[derive(Serialize, Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub struct FormSpec {
    /// +kubebuilder:validation:Format=bsonobjectid
    pub bsonobjectid: String,
    /// +kubebuilder:validation:Format=byte
    pub byte: String,
    /// +kubebuilder:validation:Format=cidr
    pub cidr: String,
    /// +kubebuilder:validation:Format=creditcard
    pub creditcard: String,
    /// +kubebuilder:validation:Format=date
    pub date: String,
    /// +kubebuilder:validation:Format=date-time
    pub date_time: String,
    /// +kubebuilder:validation:Format=duration
    pub duration: String,
    /// +kubebuilder:validation:Format=email
    pub email: String,
    /// +kubebuilder:validation:Format=hexcolor
    pub hexcolor: String,
    /// +kubebuilder:validation:Format=hostname
    pub hostname: String,
    /// +kubebuilder:validation:Format=ipv4
    pub ipv4: String,
    /// +kubebuilder:validation:Format=ipv6
    pub ipv6: String,
    /// +kubebuilder:validation:Format=isbn
    pub isbn: String,
    /// +kubebuilder:validation:Format=mac
    pub mac: String,
    /// +kubebuilder:validation:Format=rgbcolor
    pub rgbcolor: String,
    /// +kubebuilder:validation:Format=ssn
    pub ssn: String,
    /// +kubebuilder:validation:Format=uri
    pub uri: String,
    /// +kubebuilder:validation:Format=uuid
    pub uuid: String,
    /// +kubebuilder:validation:Format=uuid4
    pub uuid4: String,
    /// +kubebuilder:validation:Pattern=`(?i)^[\p{Greek}é]+$|^\w+\s\d*$`
    pub letters: String,
    /// +kubebuilder:validation:Minimum=0.5
    /// +kubebuilder:validation:Maximum=2.5
    /// +kubebuilder:validation:ExclusiveMaximum=true
    pub ratio: f64,
    /// +kubebuilder:validation:MultipleOf=1.5
    pub step: f64,
    /// +kubebuilder:validation:Enum=1;2;50
    pub level: u8,
    pub count: u32,
    pub memory: Quantity,
}
