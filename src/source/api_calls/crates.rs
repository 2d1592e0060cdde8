//! Which crates the walk follows, and what a path means to it.

use std::cell::RefCell;
use std::rc::Rc;

use crdgen_base::diagnostic::Code;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ty::{Foreign, Standing};
use crate::source::cargo::{Dependency, Package};
use crate::source::lookup::Lookup;
use crate::source::names::{CrateId, DefId, Extern, Item, ModId, Names, Namespace, Res, Site};
use crate::source::syntax::type_ref::PathRef;

/// Names that are taken for the prelude's, unless their module defines them. Every function has some.
const PRELUDE: [&str; 12] = [
    "Some", "None", "Ok", "Err", "Option", "Box", "Vec", "String", "Default", "From", "Into",
    "drop",
];
const KUBE: [&str; 5] = ["kube", "kube_client", "kube_core", "kube_runtime", "kube_derive"];
/// These do not link kube, though a client is often handed to them.
const WELL_KNOWN: [&str; 12] = [
    "std",
    "tokio",
    "futures",
    "futures_util",
    "axum",
    "actix_web",
    "warp",
    "hyper",
    "tower",
    "tonic",
    "anyhow",
    "tracing",
];

pub(super) struct Crates<'a> {
    names: &'a Names,
    /// The roots of the followed crates, in the order that they were found.
    pub followed: Vec<ModId>,
    /// The packages whose glob imports may give a name that matters.
    of_interest: Rc<FxHashSet<String>>,
    /// The followed crates that link kube, by themselves or through each other.
    linking: FxHashSet<ModId>,
    /// Those with a dependency that may link kube, and that is not followed.
    in_doubt: FxHashSet<ModId>,
    standings: RefCell<FxHashMap<(CrateId, String), Standing>>,
    meanings: RefCell<FxHashMap<ModId, Meanings>>,
}

/// Those of the paths in one module, for each of the two namespaces.
type Meanings = [FxHashMap<Vec<String>, Meaning>; 2];

#[derive(Clone)]
pub(super) enum Meaning {
    Item(Rc<Item>),
    Variant(DefId),
    Foreign(Rc<Foreign>),
    /// It may be in code that a build makes.
    Hidden,
    /// The source that is read lacks it, as under a `cfg` that is taken to be off.
    Absent,
}

fn by_name(krate: &str) -> Option<Standing> {
    Some(match krate {
        _ if KUBE.contains(&krate) => Standing::Kube,
        "k8s_openapi" => Standing::Kubernetes,
        _ => return None,
    })
}

/// A project's own crate may have such a name too, and other functions.
fn as_published(krate: &str) -> Option<Standing> {
    Some(match krate {
        "kube_leader_election" | "kube_lease_manager" => {
            Standing::Election(&["get", "create", "patch"])
        }
        "kube_coordinate" => Standing::Election(&["get", "list", "watch", "patch", "create"]),
        "kubert" => Standing::Kubert,
        _ => return None,
    })
}

/// A framework hands on whole crates, as in `framework::kube::Api`.
fn handed_on(path: &Extern) -> Option<(Standing, usize)> {
    if let ("kubert", [module, name, ..]) = (path.krate.as_str(), &path.segments[..]) {
        let is_kubes = module == "client" && ["Api", "Client", "api"].contains(&name.as_str());
        return is_kubes.then_some((Standing::Kube, 0));
    }
    let is_crate = |name: &String| name == "kube" || name == "k8s_openapi";
    let place = path.segments.iter().take(1).position(is_crate).filter(|_| !path.is_users)?;
    Some((by_name(&path.segments[place])?, place))
}

impl<'a> Crates<'a> {
    /// The crates with these roots, and all that they lead to.
    pub fn from(roots: &[ModId], names: &'a Names) -> Self {
        let (of_interest, linking, in_doubt, standings, meanings) = Default::default();
        let followed = roots.to_vec();
        let mut crates =
            Self { names, followed, of_interest, linking, in_doubt, standings, meanings };
        let mut links = Vec::new();
        while let Some(&root) = crates.followed.get(links.len()) {
            let libraries = crates.read_dependencies(root);
            let new = Vec::from_iter(libraries.iter().filter(|it| !crates.followed.contains(it)));
            crates.followed.extend(new);
            links.push((root, libraries));
        }
        let leads_to_kube = |crates: &Self, (root, libraries): &(ModId, Vec<ModId>)| {
            !crates.linking.contains(root) && libraries.iter().any(|it| crates.linking.contains(it))
        };
        while let Some((root, _)) = links.iter().rfind(|link| leads_to_kube(&crates, link)) {
            crates.linking.insert(*root);
        }

        let packages =
            crates.followed.iter().filter_map(|root| names.crate_of(*root).package.clone());
        let followed = packages.map(|package| package.name.replace('-', "_"));
        let of_kubernetes = KUBE.into_iter().chain(["k8s_openapi"]).map(str::to_owned);
        crates.of_interest = Rc::new(followed.chain(of_kubernetes).collect());
        crates
    }

    /// Gives the roots of the followed libraries that a crate links.
    fn read_dependencies(&mut self, root: ModId) -> Vec<ModId> {
        let names = self.names;
        let Some(package) = names.crate_of(root).package.clone() else {
            self.linking.insert(root);
            return Vec::new();
        };
        // A manifest that is only a stub says nothing of what its source uses.
        if self.followed.first() == Some(&root) && package.linked_dependencies().next().is_none() {
            self.linking.insert(root);
        }
        let mut packages = vec![Rc::clone(&package)];
        for dependency in package.linked_dependencies() {
            let standing = self.standing_of(&package, dependency);
            let is_unlocked = || {
                standing == Standing::Unrelated && names.packages.links_kube(dependency).is_none()
            };
            if standing == Standing::Unread || is_unlocked() {
                self.in_doubt.insert(root);
            }
            match standing {
                Standing::Followed => packages.extend(names.packages.locate(&package, dependency)),
                Standing::Kubernetes | Standing::Unrelated => {}
                _ => self.linking.extend([root]),
            }
        }
        names.files.read_ahead(packages.iter().filter(|it| it.is_local).map(|it| it.dir()));
        let library = |package: Rc<Package>| {
            let file = package.library.clone().filter(|_| !package.is_proc_macro())?;
            Some(names.load_crate(&package.crate_name(), Some(package), &file))
        };
        let mut libraries = Vec::from_iter(packages.into_iter().filter_map(library));
        libraries.sort_by_key(|library| library.0);
        libraries.dedup();
        libraries
    }

    pub fn links_kube(&self, root: ModId) -> bool {
        self.linking.contains(&root)
    }

    pub fn has_unread_dependency(&self, root: ModId) -> bool {
        self.in_doubt.contains(&root)
    }

    fn standing_of(&self, package: &Package, dependency: &Dependency) -> Standing {
        let (packages, name) = (&self.names.packages, dependency.package.replace('-', "_"));
        let is_own = dependency.path.is_some() && package.is_local;
        if let Some(standing) = by_name(&name).or(as_published(&name).filter(|_| !is_own)) {
            return standing;
        }
        let has_telling_name = ["kube", "k8s", "operator"].iter().any(|word| name.contains(word));
        match packages.links_kube(dependency) {
            _ if is_own => Standing::Followed,
            Some(false) => Standing::Unrelated,
            Some(true) if packages.locate(package, dependency).is_ok() => Standing::Followed,
            Some(true) => Standing::Unread,
            // With no lock file, each answer takes a run of cargo.
            None if has_telling_name
                || dependency.path.is_some()
                || !dependency.source.is_empty() =>
            {
                self.standing_by_manifest(package, dependency)
            }
            None => Standing::Unrelated,
        }
    }

    fn standing_by_manifest(&self, package: &Package, dependency: &Dependency) -> Standing {
        let is_kube =
            |it: &Dependency| by_name(&it.package.replace('-', "_")) == Some(Standing::Kube);
        match self.names.packages.locate(package, dependency) {
            Ok(found) if found.linked_dependencies().any(is_kube) => Standing::Followed,
            Ok(_) => Standing::Unrelated,
            Err(_) => Standing::Unread,
        }
    }

    fn dependency(&self, path: &Extern) -> Option<(Rc<Package>, Dependency)> {
        let package = self.names.crate_of(path.from).package.clone()?;
        Some((package, self.names.dependency(&path.alias, path.from)?))
    }

    fn standing(&self, path: &Extern) -> Standing {
        if let Some(standing) = by_name(&path.krate).or(handed_on(path).map(|(it, _)| it)) {
            return standing;
        }
        let key = (self.names.module(path.from).krate, path.alias.clone());
        *self.standings.borrow_mut().entry(key).or_insert_with(|| match self.dependency(path) {
            Some((package, dependency)) => self.standing_of(&package, &dependency),
            None => as_published(&path.krate).unwrap_or(Standing::Unrelated),
        })
    }

    /// Whether an item may use a client that it is handed. Only where no lock file tells is its
    /// crate opened for that.
    pub fn may_use_client(&self, item: &Foreign) -> bool {
        let is_in_doubt =
            item.standing == Standing::Unrelated && !WELL_KNOWN.contains(&item.krate.as_str());
        let dependency =
            item.path.as_ref().filter(|_| is_in_doubt).and_then(|it| self.dependency(it));
        item.standing == Standing::Unread
            || dependency.is_some_and(|(package, dependency)| {
                self.names.packages.links_kube(&dependency).is_none()
                    && self.standing_by_manifest(&package, &dependency) != Standing::Unrelated
            })
    }

    pub fn resolve(
        &self,
        path: &[String],
        is_absolute: bool,
        module: ModId,
        namespace: Namespace,
    ) -> Meaning {
        let place = usize::from(namespace == Namespace::Type);
        let known = self.meanings.borrow().get(&module).and_then(|it| it[place].get(path).cloned());
        if let Some(known) = known.filter(|_| !is_absolute) {
            return known;
        }
        let meaning = match path {
            [name] if PRELUDE.contains(&name.as_str()) && !self.is_defined_in(module, name) => {
                foreign(Standing::Unrelated, "std", path.to_vec(), None)
            }
            _ => self.look_up(path, is_absolute, module, namespace),
        };
        if !is_absolute {
            let mut meanings = self.meanings.borrow_mut();
            meanings.entry(module).or_default()[place].insert(path.to_vec(), meaning.clone());
        }
        meaning
    }

    fn look_up(
        &self,
        path: &[String],
        is_absolute: bool,
        module: ModId,
        namespace: Namespace,
    ) -> Meaning {
        let names = self.names;
        let meaning =
            || self.meaning_of(names.resolve(path, is_absolute, module, namespace), namespace);
        let found = names.with_globs_of(&self.of_interest, || names.assumptions.collect(meaning));
        let has_guessed_cfg = found.warnings.iter().any(|it| it.code() == Code::UnknownCfg);
        // The name of a module that is taken to be off then seems to be a crate's.
        let is_no_crate = |path: &Extern| path.krate != "std" && self.dependency(path).is_none();
        match found.value {
            Meaning::Foreign(it)
                if has_guessed_cfg && it.path.as_ref().is_some_and(is_no_crate) =>
            {
                Meaning::Absent
            }
            Meaning::Hidden if has_guessed_cfg => Meaning::Absent,
            meaning => meaning,
        }
    }

    /// The `macro_rules!` of a followed crate that a call means.
    pub fn rules(&self, path: &PathRef, site: Site) -> Option<DefId> {
        self.names
            .with_globs_of(&self.of_interest, || self.names.rules_in(&self.of_interest, path, site))
    }

    fn is_defined_in(&self, module: ModId, name: &str) -> bool {
        !self.names.items_named(module, name).is_empty()
    }

    fn meaning_of(&self, found: Lookup<Res>, namespace: Namespace) -> Meaning {
        let stops = |path: &Extern| self.standing(path) != Standing::Followed;
        match found.and_then(|res| self.names.follow_reexports(res, namespace, stops)) {
            Lookup::Found(Res::Item(id)) => self.meaning_of_item(self.names.item(id)),
            Lookup::Found(Res::Variant(id, name)) => {
                match self.meaning_of_item(self.names.item(id)) {
                    Meaning::Foreign(it) => {
                        foreign(it.standing, &it.krate, [&it.names[..], &[name]].concat(), None)
                    }
                    _ => Meaning::Variant(id),
                }
            }
            Lookup::Found(Res::Extern(path)) => {
                let names = path.segments[handed_on(&path).map_or(0, |(_, at)| at + 1)..].to_vec();
                foreign(self.standing(&path), &path.krate.clone(), names, Some(path))
            }
            Lookup::Found(Res::Module(_)) | Lookup::Absent => Meaning::Absent,
            Lookup::Unknown(_) => Meaning::Hidden,
        }
    }

    /// A glob import or a stub leads to the items of crates that are not followed.
    fn meaning_of_item(&self, item: Rc<Item>) -> Meaning {
        let krate = self.names.crate_of(item.module);
        let standing = by_name(&krate.name);
        if krate.built_in.is_none() && standing.is_none() && self.followed.contains(&krate.root) {
            return Meaning::Item(item);
        }
        let names = self.names.path_in_crate(&item);
        let standing = standing.or(as_published(&krate.name)).unwrap_or(Standing::Unrelated);
        foreign(standing, &krate.name, names, None)
    }

    /// The definition of a type whose crate is not followed, as for one that only declares kinds.
    pub fn open(&self, ty: &Foreign) -> Option<Rc<Item>> {
        let path = Res::Extern(ty.path.clone()?);
        match self.names.follow_reexports(path, Namespace::Type, |_| false) {
            Lookup::Found(Res::Item(id)) => Some(self.names.item(id)),
            _ => None,
        }
    }
}

fn foreign(standing: Standing, krate: &str, names: Vec<String>, path: Option<Extern>) -> Meaning {
    Meaning::Foreign(Rc::new(Foreign { standing, krate: krate.to_owned(), names, path }))
}
