//! The resources that Kubernetes itself serves, in any release that k8s-openapi has.

/// Each API group, its module in k8s-openapi, and its resources.
const GROUPS: &[(&str, &str, &str)] = &[
    (
        "",
        "core",
        "bindings componentstatuses configmaps endpoints events limitranges namespaces nodes \
        persistentvolumeclaims persistentvolumes pods podtemplates replicationcontrollers resourcequotas secrets \
        serviceaccounts services",
    ),
    (
        "admissionregistration.k8s.io",
        "admissionregistration",
        "mutatingadmissionpolicies \
        mutatingadmissionpolicybindings mutatingwebhookconfigurations validatingadmissionpolicies \
        validatingadmissionpolicybindings validatingwebhookconfigurations",
    ),
    ("apiextensions.k8s.io", "apiextensions", "customresourcedefinitions"),
    ("apiregistration.k8s.io", "apiregistration", "apiservices"),
    ("apps", "apps", "controllerrevisions daemonsets deployments replicasets statefulsets"),
    // To impersonate an account, the authorizer is asked about its other resources.
    (
        "authentication.k8s.io",
        "authentication",
        "selfsubjectreviews tokenreviews nodes serviceaccounts",
    ),
    (
        "authorization.k8s.io",
        "authorization",
        "localsubjectaccessreviews selfsubjectaccessreviews \
        selfsubjectrulesreviews subjectaccessreviews",
    ),
    ("autoscaling", "autoscaling", "horizontalpodautoscalers"),
    ("batch", "batch", "cronjobs jobs"),
    (
        "certificates.k8s.io",
        "certificates",
        "certificatesigningrequests clustertrustbundles podcertificaterequests",
    ),
    ("coordination.k8s.io", "coordination", "leasecandidates leases"),
    ("discovery.k8s.io", "discovery", "endpointslices"),
    ("events.k8s.io", "events", "events"),
    ("flowcontrol.apiserver.k8s.io", "flowcontrol", "flowschemas prioritylevelconfigurations"),
    ("internal.apiserver.k8s.io", "apiserverinternal", "storageversions"),
    ("lifecycle.k8s.io", "lifecycle", "evictionrequests evictions"),
    (
        "networking.k8s.io",
        "networking",
        "clustercidrs ingressclasses ingresses ipaddresses networkpolicies servicecidrs",
    ),
    ("node.k8s.io", "node", "runtimeclasses"),
    ("policy", "policy", "poddisruptionbudgets podsecuritypolicies"),
    ("rbac.authorization.k8s.io", "rbac", "clusterrolebindings clusterroles rolebindings roles"),
    (
        "resource.k8s.io",
        "resource",
        "deviceclasses devicetaintrules podschedulingcontexts resourceclaimparameters \
        resourceclaims resourceclaimtemplates resourceclasses resourceclassparameters resourcepoolstatusrequests \
        resourceslices",
    ),
    ("scheduling.k8s.io", "scheduling", "compositepodgroups podgroups priorityclasses workloads"),
    (
        "storage.k8s.io",
        "storage",
        "csidrivers csinodes csistoragecapacities storageclasses volumeattachments \
        volumeattributesclasses",
    ),
    ("storagemigration.k8s.io", "storagemigration", "storageversionmigrations"),
];

pub(crate) fn group_of_module(module: &str) -> Option<&'static str> {
    GROUPS.iter().find(|(_, known, _)| *known == module).map(|(group, ..)| *group)
}

/// `None` for a group that is not Kubernetes' own.
pub(crate) fn resources_of(group: &str) -> Option<impl Iterator<Item = &'static str> + use<>> {
    GROUPS.iter().find(|(known, ..)| *known == group).map(|(.., all)| all.split_whitespace())
}

pub(crate) fn groups_with(resource: &str) -> impl Iterator<Item = &'static str> {
    let has_it = move |(.., all): &&(_, _, &str)| all.split_whitespace().any(|it| it == resource);
    GROUPS.iter().filter(has_it).map(|(group, ..)| *group)
}

pub(crate) fn plural(kind: &str) -> String {
    let singular = kind.to_ascii_lowercase();
    // Such as `Endpoints`.
    if groups_with(&singular).next().is_some() {
        singular
    } else {
        super::plural::as_kube(&singular)
    }
}
