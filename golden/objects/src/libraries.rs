//! Rules that call each of the server's libraries.

use std::collections::BTreeMap;

use k8s_openapi::ByteString;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::{Deserialize, Serialize};

/// +kubebuilder:object:root=true
/// +kubebuilder:validation:XValidation:rule="!self.metadata.name.endsWith('7')"
#[derive(Serialize, Deserialize)]
pub struct Library {
    pub spec: LibrarySpec,
}

/// +kubebuilder:validation:XValidation:rule="self.?since.optMap(t, t + self.?wait.orValue(duration('0s')) < timestamp('2030-01-01T01:00:00Z')).orValue(true)"
#[derive(Serialize, Deserialize)]
pub struct LibrarySpec {
    /// +kubebuilder:validation:MaxLength=64
    /// +kubebuilder:validation:XValidation:rule="!isQuantity(self) || quantity(self).isLessThan(quantity('1Gi'))"
    /// +kubebuilder:validation:XValidation:rule="quantity(self).add(1).isInteger() || sign(quantity(self)) <= 0 || self.endsWith('m')"
    pub quantity: Option<String>,
    /// +kubebuilder:validation:MaxLength=64
    /// +kubebuilder:validation:XValidation:rule="url(self).getScheme() in ['https', ''] && url(self).getPort() == ''"
    /// +kubebuilder:validation:XValidation:rule="size(url(self).getQuery()) < 2 && url(self).getEscapedPath() != '/a%20b'"
    pub url: Option<String>,
    /// +kubebuilder:validation:MaxLength=64
    /// +kubebuilder:validation:XValidation:rule="ip(self).isGlobalUnicast() && ip.isCanonical(self)"
    /// +kubebuilder:validation:XValidation:rule="ip(self).family() == 6 || cidr('10.0.0.0/8').containsIP(self)"
    pub address: Option<String>,
    /// +kubebuilder:validation:MaxLength=64
    /// +kubebuilder:validation:XValidation:rule="cidr(self) == cidr(self).masked() && cidr(self).prefixLength() > 0"
    pub range: Option<String>,
    /// +kubebuilder:validation:MaxLength=64
    /// +kubebuilder:validation:XValidation:rule="semver(self, true).isGreaterThan(semver('1.0.0')) || isSemver(self)"
    pub release: Option<String>,
    /// +kubebuilder:validation:MaxLength=64
    /// +kubebuilder:validation:XValidation:rule="!format.dns1123LabelPrefix().validate(self).hasValue() || !format.qualifiedName().validate(self).hasValue()"
    pub name: Option<String>,
    /// +kubebuilder:validation:MaxLength=64
    /// +kubebuilder:validation:XValidation:rule="self.split('.').all(part, part.trim().lowerAscii() == part) && self.indexOf('a', 1) != 1"
    /// +kubebuilder:validation:XValidation:rule="self.findAll('[0-9]+').map(digits, int(digits)).sum() < 300 && self.charAt(1) != '-'"
    pub text: Option<String>,
    /// +kubebuilder:validation:XValidation:rule="self.getHours('Europe/Oslo') < 12 || self.getDayOfWeek() == 6"
    pub since: Option<Time>,
    /// +kubebuilder:validation:Format=duration
    /// +kubebuilder:validation:XValidation:rule="self.getMinutes() < 120"
    pub wait: Option<String>,
    /// +kubebuilder:validation:MaxLength=64
    /// +kubebuilder:validation:XValidation:rule="size(self) != 2"
    pub key: Option<ByteString>,
    /// +kubebuilder:validation:MaxLength=16
    /// +kubebuilder:validation:XValidation:rule="type(self) == int ? self > 0 : self.matches('^[a-z]')"
    pub port: Option<IntOrString>,
    /// +kubebuilder:validation:MaxItems=1500
    /// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a == b))"
    /// +kubebuilder:validation:XValidation:rule="size(self) == 0 || self.isSorted() || self.max() / self.min() > 1"
    pub codes: Option<Vec<i32>>,
    /// +kubebuilder:validation:MaxItems=8
    /// +kubebuilder:validation:items:MaxLength=64
    /// +listType=set
    /// +kubebuilder:validation:XValidation:rule="self != ['abc-1', 'a'] && !sets.intersects(self, ['5m'])"
    pub verbs: Option<Vec<String>>,
    /// +kubebuilder:validation:MaxProperties=8
    /// +kubebuilder:validation:XValidation:rule="self.all(key, weight, weight >= 0 || '%.1f'.format([weight]) == '-2.2')"
    pub weights: Option<BTreeMap<String, f64>>,
}
