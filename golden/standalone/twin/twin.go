// +kubebuilder:rbac:groups=apps,resources=deployments;statefulsets,verbs=get;list;watch
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=patch;get
// +kubebuilder:rbac:groups=apps,resources=daemonsets,verbs=watch;list;get
// +kubebuilder:rbac:groups=core,resources=pods;pods/log,verbs=get
// +kubebuilder:rbac:groups="",resources=events,verbs=create;patch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs={create,patch}
// +kubebuilder:rbac:groups=batch;example.com,resources=*,verbs=get;*
// +kubebuilder:rbac:groups="",resources=secrets,resourceNames=tls;ca,verbs=get
// +kubebuilder:rbac:urls=/metrics;/healthz,verbs=get
// +kubebuilder:rbac:urls=/readyz,verbs=get
// +kubebuilder:rbac:urls=/debug/*,verbs=post
// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=get;update,namespace=kube-system
// +kubebuilder:rbac:groups=core,resources=configmaps,verbs=get,namespace=default
// +kubebuilder:rbac:groups=core,resources=services,verbs=list,namespace=default,roleName=viewer
// +kubebuilder:rbac:groups=core,resources=nodes,verbs=list,roleName=viewer

// +kubebuilder:webhookconfiguration:mutating=true,name=defaults
// +kubebuilder:webhook:path=/mutate-v1-pod,mutating=true,failurePolicy=ignore,sideEffects=NoneOnDryRun,groups=core,resources=pods,verbs=create;UPDATE,versions=v1,name=mpod.example.com,admissionReviewVersions=v1;v1beta1,reinvocationPolicy=ifneeded,matchPolicy=exact,timeoutSeconds=5
// +kubebuilder:webhook:path=/mutate-all,mutating=true,failurePolicy=Fail,sideEffects=none,groups=*,resources=*/*,verbs=*,versions=*,name=mall.example.com,admissionReviewVersions=v1,serviceName=hooks,serviceNamespace=ops,servicePort=9443,webhookVersions=v1
// +kubebuilder:webhook:url="https://hooks.example.com:8443/check",mutating=false,failurePolicy=fail,sideEffects=None,groups=apps;"",resources=deployments;pods/exec,verbs=delete;connect,versions=v1,name=vother.example.com,admissionReviewVersions=v1,matchPolicy=Equivalent
// +kubebuilder:webhook:path=/validate,mutating=false,failurePolicy=fail,sideEffects=None,groups=example.com,resources=things,verbs=create,versions={v1,v2},name=mall.example.com,admissionReviewVersions=v1

package twin
