// +groupName=markers.example.com
package v2

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +kubebuilder:object:root=true
// +kubebuilder:resource:path=cacti,singular=cactus,shortName=cc;ct,categories={all,plants},scope=Cluster
// +kubebuilder:storageversion
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name="Replicas",type=integer,JSONPath=`.spec.replicas`,description="How many, at most",format=int32,priority=1
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
// +kubebuilder:selectablefield:JSONPath=.spec.color
// +kubebuilder:metadata:annotations="example.com/owner=core",labels={"tier=api","on=yes"}
type Cactus struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   CactusSpec    `json:"spec"`
	Status *CactusStatus `json:"status,omitempty"`
}

type CactusSpec struct {
	Replicas int32  `json:"replicas"`
	Color    string `json:"color"`
}

type CactusStatus struct {
	Replicas int32  `json:"replicas"`
	Selector string `json:"selector"`
}
