// +groupName=markers.example.com
// +versionName=v1
package values

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Bound holds the markers that limit a value.
// +kubebuilder:object:root=true
type Bound struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec  BoundSpec  `json:"spec"`
	Items ItemBounds `json:"items"`
}

type BoundSpec struct {
	// +kubebuilder:validation:Minimum=-2
	// +kubebuilder:validation:Maximum=10
	// +kubebuilder:validation:ExclusiveMinimum=true
	// +kubebuilder:validation:ExclusiveMaximum=false
	// +kubebuilder:validation:MultipleOf=2
	Even int32 `json:"even"`
	// +kubebuilder:validation:Minimum=0.5
	// +kubebuilder:validation:Maximum:=1e3
	// +kubebuilder:validation:ExclusiveMaximum=true
	Ratio float64 `json:"ratio"`
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z]{1,3}(\.\d+)?$`
	// +kubebuilder:validation:Format=hostname
	Host string `json:"host"`
	// +kubebuilder:validation:Pattern="^\\w+ \"x\"$"
	Quoted string `json:"quoted"`
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=4
	// +kubebuilder:validation:UniqueItems=false
	Tags []string `json:"tags"`
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=8
	Labels map[string]string `json:"labels"`
	// +kubebuilder:validation:Enum=yes;on;"N";"1_000";"a;b"
	Word string `json:"word"`
	// +kubebuilder:validation:Enum={1,2,4}
	Size  int64 `json:"size"`
	Level Level `json:"level"`
	// The type's limit holds beside the field's.
	// +kubebuilder:validation:MaxLength=5
	Short Name `json:"short"`
	Plain Name `json:"plain"`
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Format=byte
	Blob []byte `json:"blob"`
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^\d+%$`
	Surge  intstr.IntOrString `json:"surge"`
	Memory resource.Quantity  `json:"memory"`
	Since  metav1.Time        `json:"since"`
	Count  int                `json:"count"`

	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=255
	Tiny uint8 `json:"tiny"`
	// +kubebuilder:validation:Minimum=0
	Wide uint64 `json:"wide"`
}

// Level is how much is logged.
// +k8s:enum
type Level string

const (
	Warn  Level = "Warn"
	Debug Level = "Debug"
)

// Name is a short text.
// +kubebuilder:validation:MinLength=2
// +kubebuilder:validation:MaxLength=20
type Name string

type ItemBounds struct {
	// +kubebuilder:validation:items:Minimum=0
	// +kubebuilder:validation:items:Maximum=100
	// +kubebuilder:validation:items:ExclusiveMinimum=true
	// +kubebuilder:validation:items:ExclusiveMaximum=true
	// +kubebuilder:validation:items:MultipleOf=5
	// +kubebuilder:validation:items:XValidation:rule="self != 50",message="not half"
	Steps []int32 `json:"steps"`
	// +kubebuilder:validation:items:MinLength=2
	// +kubebuilder:validation:items:MaxLength=40
	// +kubebuilder:validation:items:Pattern=`^[0-9.]+$`
	// +kubebuilder:validation:items:Format=ipv4
	Addresses []string `json:"addresses"`
	// +kubebuilder:validation:items:Enum=read;write
	Verbs []string `json:"verbs"`
	// +kubebuilder:validation:items:MinItems=2
	// +kubebuilder:validation:items:MaxItems=3
	// +kubebuilder:validation:items:UniqueItems=false
	Rows [][]int32 `json:"rows"`
	// +kubebuilder:validation:items:MinProperties=1
	// +kubebuilder:validation:items:MaxProperties=2
	Maps []map[string]string `json:"maps"`
	// +kubebuilder:validation:items:Type=string
	Texts []bool `json:"texts"`
	// +kubebuilder:validation:items:XIntOrString
	Ports []intstr.IntOrString `json:"ports"`
	// +kubebuilder:validation:items:XEmbeddedResource
	// +kubebuilder:validation:items:XPreserveUnknownFields
	Objects []runtime.RawExtension `json:"objects"`
}

// Filler holds the markers of presence, defaults and prose.
// +kubebuilder:object:root=true
type Filler struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec FillerSpec `json:"spec"`
}

// +kubebuilder:title="Defaults and presence"
// +kubebuilder:externalDocs:url="https://example.com/filler",description="The manual"
type FillerSpec struct {
	// +optional
	A string `json:"a"`
	// +k8s:optional
	B string `json:"b"`
	// +kubebuilder:validation:Optional
	C string `json:"c"`
	// +required
	D *string `json:"d,omitempty"`
	// +k8s:required
	E *string `json:"e,omitempty"`
	// +kubebuilder:validation:Required
	F *string `json:"f,omitempty"`
	// +optional
	// +required
	Disputed string `json:"disputed"`
	// +nullable
	Maybe *string `json:"maybe,omitempty"`
	// +kubebuilder:default=off
	// +kubebuilder:example="on"
	// +kubebuilder:title=Switch
	Y *string `json:"y,omitempty"`
	// +kubebuilder:default=3
	Replicas *int32 `json:"replicas,omitempty"`
	// +kubebuilder:default=true
	Enabled *bool `json:"enabled,omitempty"`
	// +kubebuilder:default={a,"b,c"}
	Braces []string `json:"braces,omitempty"`
	// +kubebuilder:default=1;2
	Semicolons []int32 `json:"semicolons,omitempty"`
	// +kubebuilder:default={}
	Empty *Port `json:"empty,omitempty"`
	// +kubebuilder:default={{name: http, number: 80}, {name: "https", number: 443}}
	Ports []Port `json:"ports,omitempty"`
	// +default={"team": "core"}
	Owners map[string]string `json:"owners,omitempty"`
	// Other tools' markers are dropped.
	// +genclient
	// +k8s:deepcopy-gen=false
	// +default=ref(Debug)
	// ---
	// This is a note, and the marker below it still counts.
	// +kubebuilder:validation:MaxLength=9
	Noted *string `json:"noted,omitempty"`
}

type Port struct {
	// +kubebuilder:default=main
	Name *string `json:"name,omitempty"`
	// +kubebuilder:default=8080
	Number *int32 `json:"number,omitempty"`
}

// Topology holds the markers of rules, merging and pruning.
// +kubebuilder:object:root=true
// +kubebuilder:validation:XValidation:rule="self.metadata.name != 'none'",message="the name is reserved"
type Topology struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec TopologySpec `json:"spec"`
}

// +kubebuilder:validation:XValidation:rule="self.low <= self.high",messageExpression="'low is %d'.format([self.low])",reason=FieldValueForbidden,fieldPath=".low"
// +kubebuilder:validation:XValidation:rule="!oldSelf.hasValue() || self.high >= oldSelf.value().high",optionalOldSelf=true
type TopologySpec struct {
	Low int32 `json:"low"`
	// +k8s:immutable
	High int32 `json:"high"`
	// +k8s:immutable
	Zone *string `json:"zone,omitempty"`
	// +kubebuilder:validation:XValidation:rule=`!has(self.git) || self.git != ""`
	Source Source `json:"source"`
	// +listType=map
	// +listMapKey=name
	// +listMapKey=number
	Ports []Port `json:"ports"`
	// +k8s:required
	// +k8s:listType=map
	// +k8s:listMapKey=name
	// +k8s:maxItems=4 # one for each side
	Sides []Port `json:"sides"`
	// +k8s:minimum=1
	// +k8s:maximum=9#rows
	Rows *int32 `json:"rows,omitempty"`
	// +listType=set
	Names []string `json:"names"`
	// +listType=atomic
	Order []string `json:"order"`
	// +mapType=atomic
	Selector map[string]string `json:"selector"`
	// +structType=granular
	Port Port `json:"port"`
	// +kubebuilder:pruning:PreserveUnknownFields
	Open Port `json:"open"`
	// +kubebuilder:validation:XPreserveUnknownFields
	AlsoOpen Port `json:"alsoOpen"`
	// +kubebuilder:validation:EmbeddedResource
	Object runtime.RawExtension `json:"object"`
	// +kubebuilder:validation:XEmbeddedResource
	OtherObject runtime.RawExtension `json:"otherObject"`
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Next     *TopologySpec        `json:"next,omitempty"`
	Anything apiextensionsv1.JSON `json:"anything"`
}

// +structType=atomic
// +kubebuilder:validation:ExactlyOneOf=git;image
// +kubebuilder:validation:AtMostOneOf=token;key
// +kubebuilder:validation:AtLeastOneOf={git,token}
type Source struct {
	Git   *string `json:"git,omitempty"`
	Image *string `json:"image,omitempty"`
	Token *string `json:"token,omitempty"`
	Key   *string `json:"key,omitempty"`
}
