//! Installs the CRD in the cluster of your kubeconfig, and reconciles greetings.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use greeting_operator::{CRD, Greeting, GreetingStatus};
use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{ObjectMeta, Patch, PatchParams};
use kube::runtime::controller::{Action, Controller};
use kube::runtime::wait::{await_condition, conditions};
use kube::{Api, Client, Resource, ResourceExt};

const MANAGER: &str = "greeting-operator";

// +kubebuilder:rbac:groups=example.com,resources=greetings,verbs=get;list;watch
// +kubebuilder:rbac:groups=example.com,resources=greetings/status,verbs=patch
// +kubebuilder:rbac:groups=core,resources=configmaps,verbs=get;list;watch;create;patch
async fn reconcile(greeting: Arc<Greeting>, client: Arc<Client>) -> kube::Result<Action> {
    let (name, namespace) = (greeting.name_any(), greeting.namespace().unwrap_or_default());
    let spec = &greeting.spec;
    let map = ConfigMap {
        metadata: ObjectMeta {
            name: Some(name.clone()),
            owner_references: greeting.controller_owner_ref(&()).map(|owner| vec![owner]),
            ..ObjectMeta::default()
        },
        data: Some(spec.names.iter().map(|name| (name.clone(), spec.greet(name))).collect()),
        ..ConfigMap::default()
    };
    let maps = Api::<ConfigMap>::namespaced((*client).clone(), &namespace);
    maps.patch(&name, &PatchParams::apply(MANAGER), &Patch::Apply(map)).await?;

    let status = GreetingStatus { observed_generation: greeting.metadata.generation };
    let patch = Patch::Merge(serde_json::json!({ "status": status }));
    let greetings = Api::<Greeting>::namespaced((*client).clone(), &namespace);
    greetings.patch_status(&name, &PatchParams::default(), &patch).await?;
    Ok(Action::await_change())
}

// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;list;watch;create;patch
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let client = Client::try_default().await?;
    let crd: CustomResourceDefinition = serde_yaml::from_str(CRD)?;
    let (crds, name) = (Api::<CustomResourceDefinition>::all(client.clone()), crd.name_any());
    crds.patch(&name, &PatchParams::apply(MANAGER), &Patch::Apply(crd)).await?;
    await_condition(crds, &name, conditions::is_crd_established()).await?;

    Controller::new(Api::<Greeting>::all(client.clone()), Default::default())
        .owns(Api::<ConfigMap>::all(client.clone()), Default::default())
        .run(reconcile, |_, _, _| Action::requeue(Duration::from_secs(10)), Arc::new(client))
        .for_each(async |outcome| {
            if let Err(error) = outcome {
                eprintln!("{error}");
            }
        })
        .await;
    Ok(())
}
