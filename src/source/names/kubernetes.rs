//! The few types of k8s-openapi and of kube that have stubs, and the way from a stub to the real source.

use super::externs::KUBE_RULE_TYPES;
use super::{BuiltIn, DefId, Extern, Item, ModId, Names, Namespace, Res};
use crate::source::lookup::Lookup;

/// Where k8s-openapi has each type of its stub.
const PATHS: &[&str] = &[
    "ByteString",
    "apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON",
    "apimachinery::pkg::api::resource::Quantity",
    "apimachinery::pkg::apis::meta::v1::MicroTime",
    "apimachinery::pkg::apis::meta::v1::ObjectMeta",
    "apimachinery::pkg::apis::meta::v1::Time",
    "apimachinery::pkg::runtime::RawExtension",
    "apimachinery::pkg::util::intstr::IntOrString",
];

fn path_of(name: &str) -> Option<&'static str> {
    PATHS.iter().copied().find(|path| {
        path.strip_suffix(name).is_some_and(|module| module.is_empty() || module.ends_with(':'))
    })
}

impl Names {
    /// The stub that stands for an item of k8s-openapi's source, so that the two are one type.
    /// Only the item's own module sees the item itself.
    pub fn stand_in(&self, id: DefId, viewer: ModId) -> DefId {
        let item = self.item(id);
        if item.module == viewer
            || !self.crate_of(item.module).is_k8s_openapi()
            || path_of(item.name()).is_none()
        {
            return id;
        }
        self.note_kubernetes_user(viewer);
        self.lang_item(BuiltIn::Kubernetes, item.name())
    }

    /// What a path means that starts with one of the names which kube's derive brings into scope.
    pub fn kube_rule_path(&self, path: &[String], namespace: Namespace) -> Lookup<Res> {
        if !KUBE_RULE_TYPES.contains(&path[0].as_str()) || path[0] == "MergeStrategy" {
            return Lookup::Absent;
        }
        let root = self.built_in_root(BuiltIn::Kube);
        self.follow(Res::Module(root), path, root, namespace)
    }

    fn kubernetes_dependency(&self, from: ModId) -> Option<Extern> {
        let package = self.crate_of(from).package.clone()?;
        let dependency =
            package.dependencies.iter().find(|dependency| dependency.package == "k8s-openapi")?;
        Some(Extern {
            alias: dependency.key.replace('-', "_"),
            ..Extern::published("k8s_openapi", &[], from)
        })
    }

    pub(super) fn note_kubernetes_user(&self, module: ModId) {
        let is_user = || {
            self.crate_of(module).is_k8s_openapi() || self.kubernetes_dependency(module).is_some()
        };
        if self.kubernetes_user.get().is_none() && is_user() {
            self.kubernetes_user.set(Some(module));
        }
    }

    /// The path to the real type behind a stub. A crate that has it through another's re-export, or
    /// as a generic argument, does not depend on k8s-openapi, and gets the release of one that does.
    pub fn real_kubernetes_type(&self, name: &str, from: ModId) -> Option<Res> {
        let segments: Vec<String> = path_of(name)?.split("::").map(str::to_owned).collect();
        [from].into_iter().chain(self.kubernetes_user.get()).find_map(|from| {
            let krate = self.crate_of(from);
            if !krate.is_k8s_openapi() {
                return Some(Res::Extern(self.kubernetes_dependency(from)?.join(&segments)));
            }
            match self.follow(Res::Module(krate.root), &segments, from, Namespace::Type) {
                Lookup::Found(found) => Some(found),
                Lookup::Absent | Lookup::Unknown(_) => None,
            }
        })
    }

    /// The paths by which users know an item of a stub.
    pub fn published_paths(&self, item: &Item) -> Vec<String> {
        let (krate, name) = (self.crate_of(item.module), item.name());
        let in_stub = self.path_in_crate(item).join("::");
        match krate.built_in {
            Some(BuiltIn::Others) => vec![in_stub],
            Some(BuiltIn::Kubernetes) => {
                let through_kube = ["kube::core", "kube::api", "kube_core"]
                    .into_iter()
                    .filter(|_| name == "ObjectMeta");
                path_of(name)
                    .map(|path| format!("k8s_openapi::{path}"))
                    .into_iter()
                    .chain(through_kube.map(|module| format!("{module}::{name}")))
                    .collect()
            }
            _ => {
                let modules = self.all_modules(krate.root);
                let exports = modules.iter().filter(|module| matches!(self.in_module(**module, name, Namespace::Type, krate.root), Lookup::Found(Res::Item(id)) if id == item.id));
                let path = |module: &ModId| {
                    let mut names: Vec<String> =
                        self.ancestors(*module).map(|id| self.module(id).name.clone()).collect();
                    names.pop();
                    names.push(krate.name.clone());
                    names.reverse();
                    format!("{}::{name}", names.join("::"))
                };
                exports.map(path).collect()
            }
        }
    }
}
