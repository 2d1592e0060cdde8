//! Makes one of kube's calls, and prints how it failed.
//!
//! Conformance runs each with just the permissions that crdgen lists at its lines, and then without
//! each one. The authorizer answers first, so most need no object to work on.

use std::sync::Arc;
use std::time::Duration;

use futures::TryStreamExt;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::authorization::v1::SelfSubjectAccessReview;
use k8s_openapi::api::certificates::v1::CertificateSigningRequest;
use k8s_openapi::api::core::v1::{ConfigMap, Node, Pod, ServiceAccount};
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams};
use kube::client::scope::Namespace;
use kube::config::Kubeconfig;
use kube::runtime::controller::{Action, Controller};
use kube::runtime::events::{Event, EventType, Recorder};
use kube::runtime::wait::{await_condition, delete::delete_and_finalize};
use kube::runtime::{finalizer, watcher};
use kube::{Api, Client, Config, Discovery, Resource};
use serde_json::json;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn none<T: Default>() -> T {
    T::default()
}

fn map(name: &str) -> ConfigMap {
    let mut map = ConfigMap::default();
    map.metadata.name = Some(name.into());
    map
}

/// A ConfigMap that is there already, and that a deletion only marks.
// +crdgen:rbac:ignore
async fn stored(name: &str) -> Outcome<ConfigMap> {
    let admin = Kubeconfig::read_from(std::env::var("ADMIN")?)?;
    let client = Client::try_from(Config::from_custom_kubeconfig(admin, &none()).await?)?;
    let mut map = map(name);
    map.metadata.finalizers = Some(vec!["example.com/hold".into()]);
    Ok(Api::default_namespaced(client).create(&none(), &map).await?)
}

async fn idle<K>(_: Arc<K>, _: Arc<()>) -> kube::Result<Action> {
    Ok(Action::await_change())
}

fn ignore<K>(_: Arc<K>, _: &kube::Error, _: Arc<()>) -> Action {
    Action::await_change()
}

/// `name` is one that no other run uses.
#[rustfmt::skip]
async fn call(row: &str, name: &str, client: Client) -> Outcome {
    let maps: Api<ConfigMap> = Api::default_namespaced(client.clone());
    let pods: Api<Pod> = Api::default_namespaced(client.clone());
    let nodes: Api<Node> = Api::all(client.clone());
    let deployments: Api<Deployment> = Api::default_namespaced(client.clone());
    let (merge, owner) = (Patch::Merge(json!({})), PatchParams::apply("calls"));
    let (scope, ends_never) = (Namespace::from("default"), |_: Option<&ConfigMap>| false);
    match row {
        "get" => drop(maps.get(name).await?),
        "get_opt" => drop(maps.get_opt(name).await?),
        "get_with" => drop(maps.get_with(name, &none()).await?),
        "get_metadata" => drop(maps.get_metadata(name).await?),
        "client_get" => drop(client.get::<Pod>(name, &scope).await?),
        "client_fetch" => drop(client.fetch::<ConfigMap>(&stored(name).await?.object_ref(&())).await?),
        "list" => drop(maps.list(&none()).await?),
        "list_metadata" => drop(maps.list_metadata(&none()).await?),
        "client_list" => drop(client.list::<Pod>(&none(), &scope).await?),
        "watch" => maps.watch(&none(), "0").await?.try_for_each(async |_| Ok(())).await?,
        "watch_metadata" => maps.watch_metadata(&none(), "0").await?.try_for_each(async |_| Ok(())).await?,
        "create" => drop(maps.create(&none(), &map(name)).await?),
        "replace" => drop(maps.replace(name, &none(), &map(name)).await?),
        "delete" => drop(maps.delete(name, &none()).await?),
        "delete_opt" => drop(maps.delete_opt(name, &none()).await?),
        "delete_collection" => drop(deployments.delete_collection(&none(), &none()).await?),
        "patch" => drop(maps.patch(name, &none(), &merge).await?),
        "patch_metadata" => drop(maps.patch_metadata(name, &none(), &merge).await?),
        "apply" => drop(maps.patch(name, &owner, &Patch::Apply(map(name))).await?),
        "restart" => drop(deployments.restart(name).await?),
        "cordon" => drop(nodes.cordon(name).await?),
        "uncordon" => drop(nodes.uncordon(name).await?),
        "entry" => {
            let mut entry = maps.entry(name).await?.or_insert(|| map(name));
            entry.commit(&none()).await?;
            entry.get_mut().immutable = Some(false);
            entry.commit(&none()).await?;
        }
        "get_status" => drop(pods.get_status(name).await?),
        "apply_status" => drop(pods.patch_status(name, &owner, &Patch::Apply(Pod::default())).await?),
        "replace_status" => drop(pods.replace_status(name, &none(), &none()).await?),
        "get_scale" => drop(deployments.get_scale(name).await?),
        "patch_scale" => drop(deployments.patch_scale(name, &none(), &merge).await?),
        "replace_scale" => drop(deployments.replace_scale(name, &none(), &none()).await?),
        "patch_resize" => drop(pods.patch_resize(name, &none(), &merge).await?),
        "get_ephemeral_containers" => drop(pods.get_ephemeral_containers(name).await?),
        "get_approval" => drop(Api::<CertificateSigningRequest>::all(client).get_approval(name).await?),
        "get_subresource" => drop(deployments.get_subresource("status", name).await?),
        "create_subresource" => drop(pods.create_subresource::<_, Pod>("binding", name, &none(), &json!({})).await?),
        "patch_subresource" => drop(deployments.patch_subresource("status", name, &none(), &merge).await?),
        "replace_subresource" => drop(deployments.replace_subresource("status", name, &none(), &json!({})).await?),
        "logs" => drop(pods.logs(name, &none()).await?),
        "log_stream" => drop(pods.log_stream(name, &none()).await?),
        "exec" => drop(pods.exec(name, ["true"], &none()).await?),
        "attach" => drop(pods.attach(name, &none()).await?),
        "portforward" => drop(pods.portforward(name, &[80]).await?),
        "evict" => drop(pods.evict(name, &none()).await?),
        "token" => drop(Api::<ServiceAccount>::default_namespaced(client).create_token_request(name, &none(), &none()).await?),
        "watcher" => watcher(maps, none()).try_for_each(async |_| Ok(())).await?,
        "watch_object" => watcher::watch_object(maps, name).try_for_each(async |_| Ok(())).await?,
        "await_condition" => drop(await_condition(maps, name, ends_never).await?),
        "controller" => {
            let controller = Controller::new(deployments, none()).owns(pods, none()).watches(nodes, none(), |_| None);
            controller.run(idle, ignore, Arc::new(())).try_for_each(async |_| Ok(())).await?;
        }
        "delete_and_finalize" => {
            stored(name).await?;
            delete_and_finalize(maps, name, &none()).await?;
        }
        "finalizer" => {
            let work = async |_| Ok::<_, kube::Error>(Action::await_change());
            finalizer(&maps, "example.com/more", Arc::new(stored(name).await?), work).await?;
        }
        "publish" => {
            let (type_, reason, action) = (EventType::Normal, "Tried".into(), "Try".into());
            let event = Event { type_, reason, action, note: None, secondary: None };
            let (recorder, regarding) = (Recorder::new(client, "calls".into()), stored(name).await?.object_ref(&()));
            recorder.publish(&event, &regarding).await?;
            recorder.publish(&event, &regarding).await?;
        }
        "dynamic" => {
            let policies = ApiResource::from_gvk(&GroupVersionKind::gvk("networking.k8s.io", "v1", "NetworkPolicy"));
            Api::<DynamicObject>::all_with(client, &policies).list(&none()).await?;
        }
        "discovery" => drop(Discovery::new(client).run().await?),
        "version" => drop(client.apiserver_version().await?),
        "self_review" => drop(Api::<SelfSubjectAccessReview>::all(client).create(&none(), &none()).await?),
        _ => unreachable!("there is no call `{row}`"),
    }
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Outcome {
    let [_, row, name, patience] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give a call, a name, and the milliseconds to wait".into());
    };
    let calling = call(row, name, Client::try_default().await?);
    if let Ok(Err(error)) =
        tokio::time::timeout(Duration::from_millis(patience.parse()?), calling).await
    {
        println!("{error:?}");
    }
    Ok(())
}
