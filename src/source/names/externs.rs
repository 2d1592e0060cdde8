//! Paths into other crates. Each stays a path until that crate's source is needed.
//!
//! A crate is known by its package and its source, never by the name that code gives it.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};

use super::{BuiltIn, CrateId, ModId, Names, Namespace, Res};
use crate::source::cargo::Dependency;
use crate::source::lookup::{Cause, Lookup, found};

/// What `$crate` becomes in an expansion, before the number of the macro's crate.
const DOLLAR_CRATE: &str = "__crdgen_crate_";
/// Re-exports that lead through more crates than this are taken for a cycle.
const MOST_CRATES: usize = 32;
/// A copy of one of these in the project is a fork of it. A local `bytes` or `url` is a crate of the user's.
const FORKED: &[&str] = &[
    "serde",
    "serde_json",
    "schemars",
    "kube",
    "kube_core",
    "kube_derive",
    "k8s_openapi",
    "stackable_versioned",
    "stackable_versioned_macros",
    "stackable_operator_derive",
];
pub(super) const KUBE_RULE_TYPES: &[&str] =
    &["Rule", "Message", "Reason", "ListMerge", "MapMerge", "StructMerge", "MergeStrategy"];

#[derive(Clone, Debug)]
pub(in crate::source) struct Extern {
    /// A module of the crate that depends on it.
    pub from: ModId,
    /// The name that the crate has there.
    pub alias: String,
    /// Its package's name, with underscores.
    pub krate: String,
    /// It is a crate of the user's, whatever published crate has the same name.
    pub is_users: bool,
    pub segments: Vec<String>,
}

impl Extern {
    pub(super) fn built_in(krate: BuiltIn, name: &str, from: ModId) -> Self {
        Self::published(krate.name(), &[name], from)
    }

    pub fn published(krate: &str, segments: &[&str], from: ModId) -> Self {
        let segments = segments.iter().map(|segment| (*segment).to_owned()).collect();
        Self { from, alias: krate.into(), krate: krate.into(), is_users: false, segments }
    }

    pub fn path(&self) -> String {
        [std::slice::from_ref(&self.krate), &self.segments[..]].concat().join("::")
    }

    pub fn last(&self) -> &str {
        self.segments.last().unwrap_or(&self.krate)
    }

    pub(super) fn join(&self, rest: &[String]) -> Self {
        Self { segments: [&self.segments[..], rest].concat(), ..self.clone() }
    }

    /// The name in the stub of kube or of k8s-openapi, if it is one of the types that need no source.
    fn kubernetes_stub(&self) -> Option<(BuiltIn, &str)> {
        let module = self.segments.iter().rev().nth(1).map_or("", String::as_str);
        let is_in = |name: &str| self.segments.iter().any(|segment| segment == name);
        let is_kubernetes = match (self.krate.as_str(), module, self.last()) {
            ("k8s_openapi", "resource", "Quantity")
            | ("k8s_openapi", "intstr", "IntOrString")
            | ("k8s_openapi", "runtime", "RawExtension")
            | ("k8s_openapi", "", "ByteString")
            | ("kube" | "kube_core", _, "ObjectMeta") => true,
            ("k8s_openapi", "v1", "Time" | "MicroTime" | "ObjectMeta") => is_in("meta"),
            ("k8s_openapi", "v1", "JSON") => is_in("apiextensions_apiserver"),
            ("kube" | "kube_core", "" | "core" | "cel", name)
                if KUBE_RULE_TYPES.contains(&name) =>
            {
                return Some((BuiltIn::Kube, name));
            }
            ("kube" | "kube_core", "schema", name @ "StructuralSchemaRewriter") => {
                return Some((BuiltIn::Kube, name));
            }
            _ => false,
        };
        is_kubernetes.then(|| (BuiltIn::Kubernetes, self.last()))
    }

    /// Skips re-exports that are known, so that the crates in between need no source.
    fn shortcut(self) -> Self {
        let is_kubernetes = matches!(self.krate.as_str(), "k8s_openapi" | "kube" | "kube_core");
        match self.segments.split_first() {
            Some((first, rest))
                if is_kubernetes && first != "core" && BuiltIn::named(first).is_some() =>
            {
                Self { krate: first.clone(), segments: rest.to_vec(), ..self.clone() }
            }
            // `kube::api` hands on the types of `kube::core`, behind the client's feature.
            Some((first, [name])) if self.krate == "kube" && first == "api" => {
                Self { segments: vec!["core".into(), name.clone()], ..self.clone() }
            }
            _ => self,
        }
    }
}

impl Names {
    /// The name that stands for `$crate` in the expansion of a macro of this crate.
    pub(super) fn dollar_crate_name(krate: CrateId) -> String {
        format!("{DOLLAR_CRATE}{}", krate.0)
    }

    pub(super) fn dollar_crate(&self, name: &str) -> Option<ModId> {
        let number = name
            .strip_prefix(DOLLAR_CRATE)?
            .parse()
            .ok()
            .filter(|number| *number < self.crates.len())?;
        Some(self.krate(CrateId(number)).root)
    }

    /// std, a dependency, or the package's own library.
    pub(super) fn dependency_named(&self, name: &str, module: ModId) -> Option<Res> {
        let krate = self.crate_of(module);
        if matches!(name, "std" | "core" | "alloc") {
            return Some(Res::Extern(Extern::published("std", &[], module)));
        }
        let package = krate.package.clone()?;
        if let Some(dependency) = self.dependency(name, module) {
            let krate = dependency.package.replace('-', "_");
            let is_users =
                package.is_local && dependency.path.is_some() && !FORKED.contains(&krate.as_str());
            return Some(Res::Extern(Extern {
                from: module,
                alias: name.into(),
                krate,
                is_users,
                segments: Vec::new(),
            }));
        }
        let library = package.library.clone().filter(|_| package.crate_name() == name)?;
        Some(Res::Module(self.load_crate(name, Some(package), &library)))
    }

    /// Without a manifest to say otherwise, any name may be a crate's.
    pub(super) fn extern_crate(&self, name: &str, module: ModId) -> Res {
        self.dependency_named(name, module)
            .unwrap_or_else(|| Res::Extern(Extern::published(name, &[], module)))
    }

    pub fn dependency(&self, name: &str, module: ModId) -> Option<Dependency> {
        let package = self.crate_of(module).package.clone()?;
        // A library may have a name of its own. Those of path dependencies are cheap to learn.
        let by_library_name = || {
            let mut local = package.dependencies.iter().filter(|dependency| {
                dependency.path.is_some() && dependency.key == dependency.package
            });
            local.find(|dependency| {
                self.packages
                    .locate(&package, dependency)
                    .is_ok_and(|found| found.crate_name() == name)
            })
        };
        let is_primitive = matches!(name, "bool" | "char" | "str")
            || (name.starts_with(['i', 'u', 'f']) && name[1..].parse::<u8>().is_ok());
        package
            .dependency(name, self.packages.cfg_flags())
            .or_else(|| (!is_primitive).then(by_library_name).flatten())
            .cloned()
    }

    /// Whether following the path needs no download.
    pub(super) fn is_at_hand(&self, path: &Extern) -> bool {
        path.is_users || BuiltIn::named(&path.krate).is_some()
    }

    /// Warns that the crate which a path leads into had to be passed over, if its source cannot be had.
    pub(super) fn note_if_missing(&self, path: &Extern, guess: impl FnOnce() -> String) {
        let package = self.crate_of(path.from).package.clone().filter(|package| package.is_local);
        let Some((package, dependency)) = package.zip(self.dependency(&path.alias, path.from))
        else {
            return;
        };
        if let Err(cause) = self.packages.locate(&package, &dependency) {
            let warning = Diagnostic::new(Code::MissingSource, guess()).with_note(cause);
            let warning = warning
                .with_severity(Severity::Warning)
                .with_help("let crdgen read it; if the guess is right, allow `missing-source`");
            self.packages.notes.borrow_mut().push(warning);
        }
    }

    /// Resolves a path into another crate as far as is possible without that crate's source.
    pub(super) fn arrive(&self, path: Extern, namespace: Namespace) -> Lookup<Res> {
        if path.is_users {
            return Lookup::Found(Res::Extern(path));
        }
        let path = path.shortcut();
        let built_in = BuiltIn::named(&path.krate);
        if namespace == Namespace::Macro {
            // `use std::fmt::Display` brings in no macro, and so leaves the name to another import.
            let is_no_macro = built_in.is_some_and(|(krate, _)| krate == BuiltIn::Std)
                && !Self::is_standard_macro(path.last());
            return if is_no_macro { Lookup::Absent } else { Lookup::Found(Res::Extern(path)) };
        }
        if let Some((krate, name)) = path.kubernetes_stub() {
            self.note_kubernetes_user(path.from);
            return self.follow(
                Res::Module(self.built_in_root(krate)),
                &[name.to_owned()],
                path.from,
                namespace,
            );
        }
        match built_in {
            Some(_) => self.in_built_in(&path, namespace),
            None if Self::is_macro_crate(&path.krate)
                && path.last().starts_with(char::is_uppercase) =>
            {
                Lookup::Absent
            }
            None => Lookup::Found(Res::Extern(path)),
        }
    }

    fn in_built_in(&self, path: &Extern, namespace: Namespace) -> Lookup<Res> {
        let (krate, module) = found!(Lookup::certain(BuiltIn::named(&path.krate)));
        let krate = if krate == BuiltIn::Schemars { self.schemars_of(path) } else { krate };
        let segments: Vec<String> =
            module.map(str::to_owned).into_iter().chain(path.segments.iter().cloned()).collect();
        let root = self.built_in_root(krate);
        let in_namespace = |namespace| self.follow(Res::Module(root), &segments, root, namespace);
        in_namespace(namespace).or_else(|| {
            let other =
                if namespace == Namespace::Type { Namespace::Value } else { Namespace::Type };
            let is_something_else = matches!(in_namespace(other), Lookup::Found(_))
                || Self::known_macro(path).is_some();
            // It stays a path, which the `types` table may name.
            if is_something_else {
                Lookup::Absent
            } else {
                Lookup::Found(Res::Extern(path.clone()))
            }
        })
    }

    /// The release of schemars that code in `module` uses.
    pub fn schemars_in(&self, module: ModId) -> BuiltIn {
        self.schemars_of(&Extern::published("schemars", &[], module))
    }

    /// The release of schemars that a path means: the two have different types under the same names.
    fn schemars_of(&self, path: &Extern) -> BuiltIn {
        let from = self.crate_of(path.from);
        if let Some(krate @ (BuiltIn::Schemars | BuiltIn::Schemars08)) = from.built_in {
            return krate;
        }
        let named = self
            .dependency(&path.alias, path.from)
            .filter(|dependency| dependency.package == "schemars");
        let dependency = named.or_else(|| self.dependency("schemars", path.from));
        let series = dependency.zip(from.package.as_ref()).and_then(|(dependency, package)| {
            let locked = || {
                self.packages
                    .locked_version(package, &dependency)
                    .map(|version| (version.major, version.minor))
            };
            dependency.series().or_else(locked)
        });
        let is_old = match series {
            Some((major, minor)) => major == 0 && minor < 9,
            // No manifest says, so the code must.
            None => self.ancestors(path.from).any(|id| {
                let module = self.module(id);
                let signs = ["SchemaObject", "schema::Schema", "gen::Schema", "schema::*"];
                module.file.borrow().as_ref().is_some_and(|file| {
                    let has_sign = || signs.iter().any(|sign| file.text.contains(sign));
                    *module.names_old_schemars.get_or_init(has_sign)
                })
            }),
        };
        if is_old { BuiltIn::Schemars08 } else { BuiltIn::Schemars }
    }

    /// What a glob of another crate exports under a name, if that is known without its source.
    pub(super) fn known_export(
        &self,
        glob: &Extern,
        name: &str,
        namespace: Namespace,
    ) -> Option<Res> {
        let path = glob.join(&[name.to_owned()]);
        if namespace == Namespace::Macro {
            return Self::known_macro(&path).map(|_| Res::Extern(path));
        }
        let (krate, name) = path.kubernetes_stub().filter(|_| !path.is_users)?;
        self.note_kubernetes_user(path.from);
        Some(Res::Item(self.lang_item(krate, name)))
    }

    /// The root module of the crate that `path` leads into.
    fn library(&self, path: &Extern) -> Result<ModId, Cause> {
        let Some(from) = self.crate_of(path.from).package.clone() else {
            return Err(Cause::new(format!(
                "no `Cargo.toml` says which release of `{}` is meant",
                path.alias
            )));
        };
        let dependency = self.dependency(&path.alias, path.from);
        let dependency = dependency.ok_or_else(|| {
            Cause::new(format!("`{}` does not depend on `{}`", from.name, path.alias))
        })?;
        let package = self.packages.locate(&from, &dependency).map_err(Cause::new)?;
        if package.is_proc_macro() {
            return Err(Cause::new(format!(
                "`{}` is a procedural macro, which only a compiler can run",
                path.path()
            )));
        }
        let file = package
            .library
            .clone()
            .ok_or_else(|| Cause::new(format!("`{}` has no library", package.name)))?;
        Ok(self.load_crate(&package.crate_name(), Some(package), &file))
    }

    /// Opens the crate that `path` leads into and follows it there, perhaps to a further crate.
    pub fn enter(&self, path: &Extern, namespace: Namespace) -> Lookup<Res> {
        let root = found!(Lookup::from(self.library(path)));
        let inside =
            self.descend(|| self.follow(Res::Module(root), &path.segments, path.from, namespace));
        inside.unwrap_or_else(|| Lookup::unknown("re-exports lead round in a circle"))
    }

    /// Follows a path through other crates, up to an item or to a path that `stop` accepts.
    pub fn follow_reexports(
        &self,
        mut res: Res,
        namespace: Namespace,
        stop: impl Fn(&Extern) -> bool,
    ) -> Lookup<Res> {
        for _ in 0..MOST_CRATES {
            let Res::Extern(path) = res else { return Lookup::Found(res) };
            let path = match found!(self.arrive(path, namespace)) {
                Res::Extern(path) if !stop(&path) => path,
                settled => return Lookup::Found(settled),
            };
            if !path.is_users && BuiltIn::named(&path.krate).is_some() {
                return Lookup::unknown(format!("`{}` is not built in", path.path()));
            }
            res = found!(self.enter(&path, namespace));
        }
        Lookup::unknown("re-exports lead round in a circle")
    }
}
