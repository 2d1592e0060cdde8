//! Kubernetes' own types, which are linked to its reference and not expanded.

use crdgen_check::KubernetesVersion;
use crdgen_check::schema::StructuralSchema;

const CORE: &str = "api::core::v1::";
const META: &str = "apimachinery::pkg::apis::meta::v1::";

/// A type, the fields that it has in every release, and whether it has no others.
#[rustfmt::skip]
const SIGNS: &[(&str, &str, &str, bool)] = &[
    (META, "Condition", "lastTransitionTime message observedGeneration reason status type", true),
    (META, "LabelSelector", "matchExpressions matchLabels", true),
    (META, "ObjectMeta", "annotations finalizers labels name namespace", true),
    (META, "ObjectMeta", "annotations deletionGracePeriodSeconds generateName managedFields ownerReferences selfLink", false),
    (META, "OwnerReference", "apiVersion blockOwnerDeletion controller kind name uid", true),
    (CORE, "Affinity", "nodeAffinity podAffinity podAntiAffinity", true),
    (CORE, "Container", "args image imagePullPolicy livenessProbe stdinOnce terminationMessagePolicy volumeDevices", false),
    (CORE, "ContainerPort", "containerPort hostIP hostPort name protocol", true),
    (CORE, "EnvFromSource", "configMapRef prefix secretRef", true),
    (CORE, "NodeSelector", "nodeSelectorTerms", true),
    (CORE, "ObjectReference", "apiVersion fieldPath kind name namespace resourceVersion uid", true),
    (CORE, "PersistentVolumeClaimSpec", "accessModes dataSource resources selector storageClassName volumeMode volumeName", false),
    (CORE, "PodSecurityContext", "fsGroup fsGroupChangePolicy runAsUser seLinuxOptions supplementalGroups sysctls windowsOptions", false),
    (CORE, "PodSpec", "containers dnsPolicy ephemeralContainers hostIPC initContainers readinessGates shareProcessNamespace", false),
    (CORE, "Probe", "exec failureThreshold httpGet initialDelaySeconds periodSeconds successThreshold tcpSocket timeoutSeconds", false),
    (CORE, "ResourceRequirements", "claims limits requests", true),
    (CORE, "SecurityContext", "allowPrivilegeEscalation capabilities privileged procMount readOnlyRootFilesystem seLinuxOptions", false),
    (CORE, "Toleration", "effect key operator tolerationSeconds value", true),
    (CORE, "TopologySpreadConstraint", "labelSelector maxSkew topologyKey whenUnsatisfiable", false),
    (CORE, "Volume", "awsElasticBlockStore cephfs emptyDir flexVolume name projected scaleIO", false),
    (CORE, "VolumeMount", "mountPath mountPropagation name readOnly subPath subPathExpr", false),
    ("api::batch::v1::", "JobSpec", "activeDeadlineSeconds backoffLimit completions manualSelector parallelism template", false),
    ("api::apps::v1::", "DeploymentSpec", "minReadySeconds paused progressDeadlineSeconds replicas revisionHistoryLimit selector strategy template", true),
];

/// The path in k8s-openapi of the type that a schema is, by its fields.
pub(super) fn recognize(schema: StructuralSchema<'_>) -> Option<String> {
    let has = |names: &str, is_whole: bool| {
        names.split(' ').all(|name| schema.property(name).is_some())
            && (!is_whole || names.split(' ').count() == schema.properties().len())
    };
    if has("metadata spec", true) && recognize(schema.field("spec"))?.ends_with("::PodSpec") {
        return Some(format!("{CORE}PodTemplateSpec"));
    }
    if has("name value valueFrom", true)
        && schema.field("valueFrom").property("resourceFieldRef").is_some()
    {
        return Some(format!("{CORE}EnvVar"));
    }
    if schema.is_int_or_string()
        && schema.pattern().is_some_and(|pattern| pattern.contains("[KMGTPE]i"))
    {
        return Some("apimachinery::pkg::api::resource::Quantity".to_owned());
    }
    SIGNS
        .iter()
        .find(|(.., names, is_whole)| has(names, *is_whole))
        .map(|(module, name, ..)| format!("{module}{name}"))
}

/// `None` for a type that has no entry there.
pub(super) fn url(path: &str, KubernetesVersion(minor): KubernetesVersion) -> Option<String> {
    let [.., group, version, name] = path.split("::").collect::<Vec<_>>()[..] else { return None };
    let place = match group {
        _ if name == "Quantity" => "resource-core".to_owned(),
        _ if !version.starts_with('v') || name == "JSON" => return None,
        "core" | "meta" | "apps" | "batch" | "autoscaling" | "policy" => {
            format!("{version}-{group}")
        }
        "rbac" => format!("{version}-rbac-authorization-k8s-io"),
        "flowcontrol" => format!("{version}-flowcontrol-apiserver-k8s-io"),
        _ => format!("{version}-{group}-k8s-io"),
    };
    Some(format!(
        "https://kubernetes.io/docs/reference/generated/kubernetes-api/v1.{minor}/#{}-{place}",
        name.to_lowercase()
    ))
}
