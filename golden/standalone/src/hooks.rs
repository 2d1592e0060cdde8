// +kubebuilder:webhookconfiguration:mutating=true,name=defaults

/// +kubebuilder:webhook:path=/mutate-v1-pod,mutating=true,failurePolicy=ignore,sideEffects=NoneOnDryRun,groups=core,resources=pods,verbs=create;UPDATE,versions=v1,name=mpod.example.com,admissionReviewVersions=v1;v1beta1,reinvocationPolicy=ifneeded,matchPolicy=exact,timeoutSeconds=5
/// +kubebuilder:webhook:path=/mutate-all,mutating=true,failurePolicy=Fail,sideEffects=none,groups=*,resources=*/*,verbs=*,versions=*,name=mall.example.com,admissionReviewVersions=v1,serviceName=hooks,serviceNamespace=ops,servicePort=9443,webhookVersions=v1
pub fn mutate() {}

// +kubebuilder:webhook:url="https://hooks.example.com:8443/check",mutating=false,failurePolicy=fail,sideEffects=None,groups=apps;"",resources=deployments;pods/exec,verbs=delete;connect,versions=v1,name=vother.example.com,admissionReviewVersions=v1,matchPolicy=Equivalent
// +kubebuilder:webhook:path=/validate,mutating=false,failurePolicy=fail,sideEffects=None,groups=example.com,resources=things,verbs=create,versions={v1,v2},name=mall.example.com,admissionReviewVersions=v1
pub fn validate() {}
