//! Name resolution: modules, imports, globs and other crates, as rustc has them.

use std::rc::Rc;

use syn::UseTree;

use super::Sources;
use super::cargo::Dependency;
use super::known;
use super::syntax::args::name_of;
use super::syntax::skim::{ItemKind, Visibility};
use super::tree::{Item, ModId};
use crate::model::DefId;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Namespace {
    Type,
    Value,
}

/// What a path names.
#[derive(Clone, Debug)]
pub(super) enum Res {
    Module(ModId),
    Item(DefId),
    Variant(DefId, String),
    Extern(Extern),
}

/// A path into another crate. It stays a path until that crate's source is needed.
#[derive(Clone, Debug)]
pub(super) struct Extern {
    /// A module of the crate that depends on it.
    pub from: ModId,
    /// The name that the crate has there.
    pub alias: String,
    /// Its own name, with underscores.
    pub krate: String,
    pub segments: Vec<String>,
}

/// One leaf of a `use` tree.
pub(super) struct Import {
    /// `None` for a glob.
    name: Option<String>,
    is_absolute: bool,
    path: Vec<String>,
}

/// Why a path leads nowhere, where there is more to say than that.
pub(super) type Unresolved = Option<String>;

impl Extern {
    pub fn path(&self) -> String {
        [std::slice::from_ref(&self.krate), &self.segments[..]].concat().join("::")
    }

    pub fn last(&self) -> &str {
        self.segments.last().unwrap_or(&self.krate)
    }

    fn join(&self, rest: &[String]) -> Self {
        Self { segments: [&self.segments[..], rest].concat(), ..self.clone() }
    }
}

pub(super) fn segments(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| name_of(&segment.ident)).collect()
}

fn flatten(tree: &UseTree, is_absolute: bool, prefix: &[String], imports: &mut Vec<Import>) {
    let extended = |ident| match name_of(ident) {
        name if name == "self" && !prefix.is_empty() => prefix.to_vec(),
        name => [prefix, &[name]].concat(),
    };
    let (name, path) = match tree {
        UseTree::Path(step) => {
            return flatten(&step.tree, is_absolute, &extended(&step.ident), imports);
        }
        UseTree::Group(group) => {
            return group.items.iter().for_each(|tree| flatten(tree, is_absolute, prefix, imports));
        }
        UseTree::Name(leaf) => (extended(&leaf.ident).pop(), extended(&leaf.ident)),
        UseTree::Rename(leaf) => (Some(name_of(&leaf.rename)), extended(&leaf.ident)),
        UseTree::Glob(_) => (None, prefix.to_vec()),
    };
    imports.push(Import { name, is_absolute, path });
}

/// What one search through glob imports has met.
#[derive(Default)]
struct Globs {
    foreign: Vec<Extern>,
    /// Each module, with the one that imports it. Many ways may lead to one glob.
    seen: std::collections::HashSet<(ModId, ModId)>,
}

impl Sources {
    fn imports<'a>(&self, item: &'a Item) -> &'a [Import] {
        item.imports.get_or_init(|| {
            let mut imports = Vec::new();
            match self.parse_item(item).as_deref() {
                Ok(syn::Item::Use(used)) => {
                    flatten(&used.tree, used.leading_colon.is_some(), &[], &mut imports)
                }
                Ok(syn::Item::ExternCrate(named)) => {
                    let name = named.rename.as_ref().map_or(&named.ident, |(_, rename)| rename);
                    let path = vec![if named.ident == "self" {
                        "crate".into()
                    } else {
                        name_of(&named.ident)
                    }];
                    imports.push(Import {
                        name: Some(name_of(name)),
                        is_absolute: named.ident != "self",
                        path,
                    });
                }
                Ok(_) => {}
                Err(fault) => self.report(item.module, fault.clone()),
            }
            imports
        })
    }

    pub(super) fn resolve_path(
        &self,
        path: &syn::Path,
        module: ModId,
        namespace: Namespace,
    ) -> Result<Res, Unresolved> {
        self.resolve(&segments(path), path.leading_colon.is_some(), module, namespace)
    }

    /// Resolves a path that is written in `module`. Names of the prelude are not found here.
    pub(super) fn resolve(
        &self,
        path: &[String],
        is_absolute: bool,
        module: ModId,
        namespace: Namespace,
    ) -> Result<Res, Unresolved> {
        let (first, rest) = path.split_first().ok_or(None)?;
        let own = if rest.is_empty() { namespace } else { Namespace::Type };
        let start = match first.as_str() {
            _ if is_absolute => self.extern_crate(first, module).ok_or(None)?,
            "crate" => Res::Module(self.crate_of(module).root),
            "self" => Res::Module(self.named_module(module)),
            "super" => return self.follow(Res::Module(self.named_module(module)), path, namespace),
            _ => self.in_scope(first, module, own, !rest.is_empty())?,
        };
        self.follow(start, rest, namespace)
    }

    fn named_module(&self, module: ModId) -> ModId {
        self.ancestors(module).find(|id| !self.module(*id).name.is_empty()).unwrap_or(module)
    }

    fn in_scope(
        &self,
        name: &str,
        module: ModId,
        namespace: Namespace,
        has_more: bool,
    ) -> Result<Res, Unresolved> {
        let named = self.named_module(module);
        let scopes = || self.ancestors(module).take_while(move |id| *id != named).chain([named]);
        let mut globs = Globs::default();
        if let Some(found) =
            scopes().find_map(|id| self.member(id, name, namespace, module, &mut globs))
        {
            return Ok(found);
        }
        let root = self.crate_of(module).root;
        let renamed_crate = || {
            self.expand(root);
            let items = self.index.imports(root);
            let mut named = items.iter().filter(|item| item.raw.kind == ItemKind::ExternCrate);
            named.find_map(|item| self.imported(item, name, namespace))
        };
        if namespace == Namespace::Type
            && let Some(found) = renamed_crate().or_else(|| self.dependency_named(name, module))
        {
            return Ok(found);
        }
        // A glob from another crate costs that crate's source, so the prelude goes first.
        if known::is_in_prelude(name) {
            return Err(None);
        }
        let guessed = || {
            self.extern_crate(name, module)
                .filter(|_| has_more && !name.starts_with(char::is_uppercase))
        };
        self.in_foreign_globs(&globs.foreign, name, namespace)
            .or_else(|cause| guessed().ok_or(cause))
    }

    fn follow(
        &self,
        mut at: Res,
        path: &[String],
        namespace: Namespace,
    ) -> Result<Res, Unresolved> {
        for (index, name) in path.iter().enumerate() {
            let own = if index + 1 == path.len() { namespace } else { Namespace::Type };
            at = match at {
                Res::Extern(start) => return Ok(Res::Extern(start.join(&path[index..]))),
                Res::Module(id) if name == "super" => {
                    Res::Module(self.named_module(self.module(id).parent.ok_or(None)?))
                }
                Res::Module(id) => {
                    let mut globs = Globs::default();
                    match self.member(id, name, own, id, &mut globs) {
                        Some(found) => found,
                        None => (self.in_foreign_globs(&globs.foreign, name, own))
                            .map_err(|cause| cause.or_else(|| self.why_not_in(id)))?,
                    }
                }
                Res::Item(id) => self.variant(id, name).ok_or(None)?,
                Res::Variant(..) => return Err(None),
            };
        }
        Ok(at)
    }

    /// What may have hidden a name in a module.
    pub(super) fn why_not_in(&self, module: ModId) -> Unresolved {
        let module = self.module(self.named_module(module));
        let unread = module.faults.borrow().first().map(|fault| fault.message().to_owned());
        unread.or_else(|| {
            let call = module.opaque.borrow().first()?.name().to_owned();
            Some(format!(
                "the macro `{call}!` may define it, but cannot be expanded without compiling"
            ))
        })
    }

    fn variant(&self, id: DefId, name: &str) -> Option<Res> {
        let syn::Item::Enum(parsed) = &*self.parse_item(&self.item(id)).ok()? else { return None };
        parsed
            .variants
            .iter()
            .any(|v| name_of(&v.ident) == name)
            .then(|| Res::Variant(id, name.to_owned()))
    }

    /// What `name` is in `module`, for code in `viewer`. Globs of other crates are only listed.
    fn member(
        &self,
        module: ModId,
        name: &str,
        namespace: Namespace,
        viewer: ModId,
        search: &mut Globs,
    ) -> Option<Res> {
        self.expand(module);
        let usable = |item: &Item| self.is_visible(item, viewer) && self.is_enabled(item);
        let defines = |item: &Item| {
            matches!(
                (item.raw.kind, namespace),
                (ItemKind::Mod | ItemKind::Enum | ItemKind::Alias, Namespace::Type)
                    | (ItemKind::Fn | ItemKind::Const, Namespace::Value)
                    | (ItemKind::Struct, _)
            )
        };
        if let Some(item) =
            self.index.named(module, name).iter().find(|item| defines(item) && usable(item))
        {
            return Some(if item.raw.kind == ItemKind::Mod {
                Res::Module(self.child(item))
            } else {
                Res::Item(item.id)
            });
        }
        let imports = self.index.imports(module);
        if !imports.iter().any(|item| item.text().contains(name) || item.text().contains('*')) {
            return None;
        }
        let key = (module, name.to_owned());
        if self.resolving.borrow().contains(&key) {
            return None;
        }
        self.resolving.borrow_mut().push(key);
        let mut named = imports.iter().filter(|item| item.text().contains(name) && usable(item));
        let mut globs = imports.iter().filter(|item| item.text().contains('*') && usable(item));
        let found = (named.find_map(|item| self.imported(item, name, namespace)))
            .or_else(|| globs.find_map(|item| self.through_globs(item, name, namespace, search)));
        self.resolving.borrow_mut().pop();
        found
    }

    fn imported(&self, item: &Item, name: &str, namespace: Namespace) -> Option<Res> {
        let mut imports =
            self.imports(item).iter().filter(|import| import.name.as_deref() == Some(name));
        imports.find_map(|import| {
            self.resolve(&import.path, import.is_absolute, item.module, namespace).ok()
        })
    }

    fn through_globs(
        &self,
        item: &Item,
        name: &str,
        namespace: Namespace,
        search: &mut Globs,
    ) -> Option<Res> {
        self.imports(item).iter().filter(|import| import.name.is_none()).find_map(|glob| {
            // A dependency's name needs no search through the globs themselves.
            let source = match self.starts_with_dependency(glob, item.module) {
                true => self.resolve(&glob.path, true, item.module, Namespace::Type),
                false => self.resolve(&glob.path, glob.is_absolute, item.module, Namespace::Type),
            };
            match source.ok()? {
                Res::Module(source) if !search.seen.insert((source, item.module)) => None,
                Res::Module(source) => self.member(source, name, namespace, item.module, search),
                Res::Item(id) => self.variant(id, name),
                Res::Extern(source) => {
                    search.foreign.push(source);
                    None
                }
                Res::Variant(..) => None,
            }
        })
    }

    fn starts_with_dependency(&self, glob: &Import, module: ModId) -> bool {
        glob.path.first().is_some_and(|first| {
            let shadows = |item: &Rc<Item>| match item.raw.kind {
                ItemKind::Use => {
                    self.imports(item).iter().any(|import| import.name.as_ref() == Some(first))
                }
                _ => item.name() == first,
            };
            self.expand(module);
            self.dependency_named(first, module).is_some()
                && self.index.named(module, first).is_empty()
                && !self.index.imports(module).iter().any(shadows)
        })
    }

    fn in_foreign_globs(
        &self,
        globs: &[Extern],
        name: &str,
        namespace: Namespace,
    ) -> Result<Res, Unresolved> {
        let paths: Vec<Extern> = globs.iter().map(|glob| glob.join(&[name.to_owned()])).collect();
        if let Some(path) = paths.iter().find(|path| known::glob_exports(path)) {
            return Ok(Res::Extern(path.clone()));
        }
        let mut cause = None;
        for path in paths.into_iter().filter(|path| !known::is_closed(&path.krate)) {
            match self.enter(&path, namespace) {
                Ok(Res::Extern(found)) => return Ok(Res::Extern(found)),
                Ok(_) => return Ok(Res::Extern(path)),
                Err(_) => cause = cause.or(self.library(&path).err()),
            }
        }
        Err(cause)
    }

    fn is_visible(&self, item: &Item, viewer: ModId) -> bool {
        let within = match item.raw.visibility {
            _ if viewer == item.module => return true,
            Visibility::Public => return true,
            Visibility::Crate => self.crate_of(item.module).root,
            Visibility::Parent => self.module(item.module).parent.unwrap_or(item.module),
            Visibility::Private => item.module,
        };
        self.ancestors(viewer).any(|id| id == within)
    }

    /// std, a dependency, or the package's own library.
    fn dependency_named(&self, name: &str, module: ModId) -> Option<Res> {
        let path = |krate: &str| {
            Res::Extern(Extern {
                from: module,
                alias: name.into(),
                krate: krate.replace('-', "_"),
                segments: Vec::new(),
            })
        };
        if matches!(name, "std" | "core" | "alloc") {
            return Some(path("std"));
        }
        let package = self.crate_of(module).package.clone()?;
        if let Some(dependency) = self.dependency(name, module) {
            return Some(path(&dependency.package));
        }
        let library = (package.crate_name() == name).then(|| package.library()).flatten()?;
        Some(Res::Module(self.crates.get(self.load_crate(name, Some(package), &library).0).root))
    }

    /// Without a manifest to say otherwise, any name may be a crate's.
    fn extern_crate(&self, name: &str, module: ModId) -> Option<Res> {
        let unlisted =
            Extern { from: module, alias: name.into(), krate: name.into(), segments: Vec::new() };
        self.dependency_named(name, module).or(Some(Res::Extern(unlisted)))
    }

    pub(super) fn dependency(&self, name: &str, module: ModId) -> Option<Dependency> {
        let package = self.crate_of(module).package.clone()?;
        // A library may have a name of its own. Those of path dependencies are cheap to learn.
        let by_library_name = || {
            let mut local =
                package.dependencies.iter().filter(|d| d.path.is_some() && d.key == d.package);
            local.find(|d| {
                self.packages.locate(&package, d).is_ok_and(|found| found.crate_name() == name)
            })
        };
        let may_be_crate = !name.starts_with(char::is_uppercase) && !known::is_in_prelude(name);
        package.dependency(name).or_else(|| may_be_crate.then(by_library_name).flatten()).cloned()
    }

    /// The root module of the crate that `path` leads into.
    pub(super) fn library(&self, path: &Extern) -> Result<ModId, String> {
        let Some(from) = self.crate_of(path.from).package.clone() else {
            return Err(format!("no `Cargo.toml` says which release of `{}` is meant", path.alias));
        };
        let dependency = self.dependency(&path.alias, path.from);
        let dependency = dependency
            .ok_or_else(|| format!("`{}` does not depend on `{}`", from.name, path.alias))?;
        let package = self.packages.locate(&from, &dependency)?;
        let file = package.library().ok_or_else(|| format!("`{}` has no library", package.name))?;
        Ok(self.crates.get(self.load_crate(&package.crate_name(), Some(package), &file).0).root)
    }

    /// Opens the crate that `path` leads into and follows it there, perhaps to a further crate.
    pub(super) fn enter(&self, path: &Extern, namespace: Namespace) -> Result<Res, Unresolved> {
        let root = self.library(path)?;
        self.descend(|| self.follow(Res::Module(root), &path.segments, namespace))
            .unwrap_or(Err(None))
    }

    /// Follows a path through other crates, up to an item or to a path that `stop` accepts.
    pub(super) fn settle(
        &self,
        mut res: Res,
        namespace: Namespace,
        stop: impl Fn(&Extern) -> bool,
    ) -> Result<Res, Unresolved> {
        for _ in 0..32 {
            let Res::Extern(path) = &res else { return Ok(res) };
            let path = known::shortcut(path);
            if stop(&path) || known::is_closed(&path.krate) {
                return Ok(Res::Extern(path));
            }
            res = self.enter(&path, namespace)?;
        }
        Err(None)
    }
}

impl Sources {
    /// Whether a `use` in `module` brings in `name`.
    pub(super) fn imports_name(&self, name: &str, module: ModId) -> bool {
        self.import_of(name, module).is_some()
    }

    /// The name that `module` imports as `name`.
    pub(super) fn renamed_import(&self, name: &str, module: ModId) -> Option<String> {
        self.import_of(name, module).filter(|own| own != name)
    }

    fn import_of(&self, name: &str, module: ModId) -> Option<String> {
        let items = self.index.imports(module);
        let mut uses = items
            .iter()
            .filter(|item| item.raw.kind == ItemKind::Use && item.text().contains(name));
        uses.find_map(|item| {
            let import =
                self.imports(item).iter().find(|import| import.name.as_deref() == Some(name))?;
            import.path.last().filter(|_| self.is_enabled(item)).cloned()
        })
    }
}
