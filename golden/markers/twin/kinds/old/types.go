// +groupName=markers.example.com
// +versionName=v1alpha1
package old

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +kubebuilder:object:root=true
// +kubebuilder:resource:path=cacti,singular=cactus,shortName=cc;ct,categories={all,plants},scope=Cluster
// +kubebuilder:unservedversion
type Cactus struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spines *int32 `json:"spines,omitempty"`
}
