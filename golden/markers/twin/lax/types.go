// +groupName=markers.example.com
// +versionName=v1
// +kubebuilder:validation:Optional
package lax

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +kubebuilder:object:root=true
// Index has optional fields, and an irregular plural.
type Index struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Loose string `json:"loose"`
	// +required
	Firm string `json:"firm"`
}
