//! The CRDs that kube's derive gives.

use agree::*;
use agree_kubernetes::*;
use kube::CustomResourceExt;
use kube::core::crd::merge_crds;
use serde_json::{Value, json};

pub fn crds() -> Value {
    let versions = vec![versions::v1::Index::crd(), versions::v2::Index::crd()];
    json!([
        cel::Scaler::crd(),
        containers::BoxRoot::crd(),
        custom_schemas::Plugin::crd(),
        defaults_derived::DerivedDefault::crd(),
        defaults_fns::FnDefault::crd(),
        defaults_manual::ManualDefault::crd(),
        enum_spec::Store::crd(),
        flatten::Flatten::crd(),
        generics::Gateway::crd(),
        imports::Mesh::crd(),
        k8s_types::Workload::crd(),
        kube_keys::OctopusResource::crd(),
        kube_legacy::DNSPatch::crd(),
        newtypes::Newtype::crd(),
        no_spec::Quiz::crd(),
        pod_template::Runner::crd(),
        renames::Rename::crd(),
        root_default::Endpoints::crd(),
        scalars::Scalar::crd(),
        schemars_limits::Limit::crd(),
        schemars_meta::Note::crd(),
        sets::Set::crd(),
        skips::Skip::crd(),
        std_types::Address::crd(),
        tagged_enums::Backup::crd(),
        unit_enums::Policy::crd(),
        untagged_enums::Credential::crd(),
        merge_crds(versions, "v2").expect("the versions agree"),
    ])
}
