//! RBAC and webhook markers, in each sort of comment.
//!
//! +kubebuilder:rbac:groups=apps,resources=deployments;statefulsets,verbs=get;list;watch
//! +kubebuilder:rbac:groups=apps,resources=deployments,verbs=patch;get

pub mod hooks;

// +kubebuilder:rbac:groups=apps,resources=daemonsets,verbs=watch;list;get
// +kubebuilder:rbac:groups=core,resources=pods;pods/log,verbs=get
// +kubebuilder:rbac:groups="",resources=events,verbs=create;patch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs={create,patch}

/// Directly above a function, where Go would take it for prose.
///
/// +kubebuilder:rbac:groups=batch;example.com,resources=*,verbs=get;*
/// +kubebuilder:rbac:groups="",resources=secrets,resourceNames=tls;ca,verbs=get
/// +kubebuilder:rbac:urls=/metrics;/healthz,verbs=get
pub fn reconcile() -> &'static str {
    // +kubebuilder:rbac:urls=/readyz,verbs=get
    // +kubebuilder:rbac:urls=/debug/*,verbs=post
    "// +kubebuilder:rbac:groups=in,resources=a-string,verbs=get"
}

/*
 * +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=get;update,namespace=kube-system
 * +kubebuilder:rbac:groups=core,resources=configmaps,verbs=get,namespace=default
 * +kubebuilder:rbac:groups=core,resources=services,verbs=list,namespace=default,roleName=viewer
 * +kubebuilder:rbac:groups=core,resources=nodes,verbs=list,roleName=viewer
 */

/// ```text
/// +kubebuilder:rbac:groups=in,resources=code,verbs=get
/// ```
pub struct Documented;

#[cfg(test)]
mod tests {
    // +kubebuilder:rbac:groups=in,resources=tests,verbs=get
}
