//! Installs the CRD in the cluster of your kubeconfig, and reconciles greetings.
//!
//! crdgen works out its role from the calls here.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use greeting_operator::{Greeting, GreetingStatus, crds};
use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{ObjectMeta, Patch, PatchParams};
use kube::runtime::controller::{Action, Controller};
use kube::{Api, Client, Resource, ResourceExt};

const MANAGER: &str = "greeting-operator";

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

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let client = Client::try_default().await?;
    let definitions = Api::<CustomResourceDefinition>::all(client.clone());
    for crd in crds::all() {
        definitions
            .patch(&crd.name_any(), &PatchParams::apply(MANAGER).force(), &Patch::Apply(&crd))
            .await?;
    }

    // It tries again until the server serves the new kind.
    Controller::new(Api::<Greeting>::all(client.clone()), Default::default())
        .owns(Api::<ConfigMap>::all(client.clone()), Default::default())
        .run(reconcile, |_, _, _| Action::requeue(Duration::from_secs(10)), Arc::new(client))
        .for_each(async |outcome| {
            if let Err(error) = outcome {
                eprintln!("{error:?}");
            }
        })
        .await;
    Ok(())
}
