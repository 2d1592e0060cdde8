//! Name resolution: modules, imports and globs, as rustc has them.

use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use rustc_hash::FxHashSet;

use super::{BuiltIn, DefId, Extern, Item, ModId, Names};
use crate::source::cargo::Edition;
use crate::source::lookup::{Cause, Lookup, found};
use crate::source::syntax::args::name_of;
use crate::source::syntax::imports::{Import, PathStart};
use crate::source::syntax::skim::{ItemKind, Visibility};
use crate::source::syntax::type_ref::PathRef;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::source) enum Namespace {
    Type,
    Value,
    Macro,
}

/// What a path names.
#[derive(Clone, Debug)]
pub(in crate::source) enum Res {
    Module(ModId),
    Item(DefId),
    Variant(DefId, String),
    Extern(Extern),
}

pub(in crate::source) fn segments(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| name_of(&segment.ident)).collect()
}

/// One search for a name, through all the glob imports that it meets.
pub(super) struct Search<'a> {
    name: &'a str,
    namespace: Namespace,
    /// The module that asks. A glob gives it only what it may see.
    viewer: ModId,
    /// Globs of other crates. They cost those crates' source, so they come last.
    foreign_globs: Vec<Extern>,
    /// Many ways may lead to one glob.
    seen: FxHashSet<ModId>,
    /// Why a glob could not be searched. It counts only if no other has the name: two that had it would clash.
    unread_glob: Option<Cause>,
}

impl<'a> Search<'a> {
    fn new(name: &'a str, namespace: Namespace, viewer: ModId) -> Self {
        Self {
            name,
            namespace,
            viewer,
            foreign_globs: Vec::new(),
            seen: FxHashSet::default(),
            unread_glob: None,
        }
    }
}

impl Names {
    /// Resolves a path that is written in `module`. One that leads into another crate stays a path.
    pub fn resolve_path(&self, path: &PathRef, module: ModId, namespace: Namespace) -> Lookup<Res> {
        self.resolve(&path.names, path.is_absolute, module, namespace)
    }

    pub fn resolve(
        &self,
        path: &[String],
        is_absolute: bool,
        module: ModId,
        namespace: Namespace,
    ) -> Lookup<Res> {
        let Some((first, rest)) = path.split_first() else { return Lookup::Absent };
        let start = match first.as_str() {
            _ if is_absolute && self.edition(module) == Edition::E2015 => {
                let from_root =
                    self.follow(Res::Module(self.crate_of(module).root), path, module, namespace);
                return from_root.or_else(|| {
                    self.follow(self.extern_crate(first, module), rest, module, namespace)
                });
            }
            _ if is_absolute => self.extern_crate(first, module),
            "crate" => Res::Module(self.crate_of(module).root),
            "self" => Res::Module(self.named_module(module)),
            "super" => {
                return self.follow(
                    Res::Module(self.named_module(module)),
                    path,
                    module,
                    namespace,
                );
            }
            _ if rest.is_empty() => return self.in_scope(first, module, namespace),
            _ => match (self.dollar_crate(first), first.starts_with(char::is_uppercase)) {
                (Some(root), _) => Res::Module(root),
                (None, true) => found!(self.in_scope(first, module, Namespace::Type)),
                // Without a manifest to say otherwise, any such name may be a crate's.
                (None, false) => found!(
                    self.in_scope(first, module, Namespace::Type)
                        .or_else(|| Lookup::Found(self.extern_crate(first, module)))
                ),
            },
        };
        self.follow(start, rest, module, namespace)
    }

    fn edition(&self, module: ModId) -> Edition {
        self.crate_of(module).package.as_ref().map_or(Edition::Later, |package| package.edition)
    }

    fn resolve_import(&self, import: &Import, module: ModId, namespace: Namespace) -> Lookup<Res> {
        match import.start {
            PathStart::Crate if namespace == Namespace::Type => {
                Lookup::Found(self.extern_crate(&import.path[0], module))
            }
            PathStart::Crate => Lookup::Absent,
            PathStart::InScope
                if import.is_relative() || self.edition(module) == Edition::Later =>
            {
                self.resolve(&import.path, false, module, namespace)
            }
            PathStart::InScope | PathStart::Absolute => {
                self.resolve(&import.path, true, module, namespace)
            }
        }
    }

    fn named_module(&self, module: ModId) -> ModId {
        self.ancestors(module).find(|id| !self.module(*id).name.is_empty()).unwrap_or(module)
    }

    /// The blocks around some code, and then its module.
    pub(super) fn scopes(&self, module: ModId) -> impl Iterator<Item = ModId> {
        let named = self.named_module(module);
        self.ancestors(module).take_while(move |id| *id != named).chain([named])
    }

    fn in_scope(&self, name: &str, module: ModId, namespace: Namespace) -> Lookup<Res> {
        // Amid an import or an expansion, a module does not show all its names.
        let is_settled = self.expanding.get() == 0 && self.resolving.borrow().is_empty();
        if namespace != Namespace::Type || !is_settled {
            return self.search_scopes(name, module, namespace);
        }
        if let Some(known) = self.types_in_scope.borrow().get(&module).and_then(|all| all.get(name))
        {
            return Lookup::Found(known.clone());
        }
        let found = self.assumptions.collect(|| self.search_scopes(name, module, namespace));
        if let (Lookup::Found(res), []) = (&found.value, &found.warnings[..]) {
            let mut known = self.types_in_scope.borrow_mut();
            known.entry(module).or_default().insert(name.to_owned(), res.clone());
        }
        self.assumptions.accept(found)
    }

    fn search_scopes(&self, name: &str, module: ModId, namespace: Namespace) -> Lookup<Res> {
        let mut search = Search::new(name, namespace, module);
        let in_modules =
            Lookup::first(self.scopes(module).map(|scope| self.member(scope, &mut search)));
        if !matches!(in_modules, Lookup::Absent) {
            return in_modules;
        }
        if namespace == Namespace::Type && !name.starts_with(char::is_uppercase) {
            let krate = self
                .renamed_crate(name, module)
                .or_else(|| Lookup::certain(self.dependency_named(name, module)));
            if !matches!(krate, Lookup::Absent) {
                return krate;
            }
        }
        match self.in_prelude(name, module, namespace) {
            Some(standard) => {
                self.over_prelude(search).map_or(Lookup::Found(standard), Lookup::Found)
            }
            None => self
                .in_foreign_globs(search)
                .or_else(|| self.hidden_in(self.named_module(module), name)),
        }
    }

    /// What a glob of another crate has in place of a name of the prelude, as anyhow's has `Result`.
    ///
    /// Every module names these, so one that cannot be read gives a warning, and stops nothing.
    fn over_prelude(&self, search: Search<'_>) -> Option<Res> {
        // For rustc, a glob's macro clashes with the prelude's. k8s-openapi has none of these names.
        let may_have_it = |glob: &&Extern| match search.namespace {
            Namespace::Macro => self.is_at_hand(glob),
            Namespace::Type | Namespace::Value => glob.krate != "k8s_openapi",
        };
        search.foreign_globs.iter().filter(may_have_it).find_map(|glob| {
            let known = self.known_export(glob, search.name, search.namespace);
            match Lookup::certain(known).or_else(|| {
                self.in_foreign_glob(glob, search.name, search.namespace, search.viewer)
            }) {
                Lookup::Found(found) => Some(found),
                Lookup::Absent => None,
                Lookup::Unknown(_) => {
                    self.note_unread_glob(glob);
                    None
                }
            }
        })
    }

    fn note_unread_glob(&self, glob: &Extern) {
        self.note_if_missing(glob, || {
            format!(
                "`{}::*` is taken to replace no name of the prelude, and no derive",
                glob.path()
            )
        });
    }

    fn in_prelude(&self, name: &str, module: ModId, namespace: Namespace) -> Option<Res> {
        if namespace == Namespace::Macro {
            return Self::is_standard_macro(name)
                .then(|| Res::Extern(Extern::built_in(BuiltIn::Std, name, module)));
        }
        self.prelude_item(name, namespace)
    }

    /// `extern crate a as b` in the root puts `b` in scope everywhere.
    fn renamed_crate(&self, name: &str, module: ModId) -> Lookup<Res> {
        let root = self.crate_of(module).root;
        let items = self.imports_with(root, name);
        let declarations = items
            .iter()
            .filter(|item| item.raw.kind == ItemKind::ExternCrate && self.is_enabled(item));
        Lookup::first(declarations.map(|item| self.imported(item, name, Namespace::Type)))
    }

    pub(super) fn follow(
        &self,
        mut at: Res,
        path: &[String],
        viewer: ModId,
        namespace: Namespace,
    ) -> Lookup<Res> {
        for (index, name) in path.iter().enumerate() {
            let wanted = if index + 1 == path.len() { namespace } else { Namespace::Type };
            at = match at {
                Res::Extern(start) => return self.arrive(start.join(&path[index..]), namespace),
                Res::Module(id) if name == "super" => Res::Module(
                    self.named_module(found!(Lookup::certain(self.module(id).parent()))),
                ),
                // Source that names what it may not see does not compile, but its meaning is plain.
                Res::Module(id) => found!(self.in_module(id, name, wanted, viewer).or_else(|| {
                    match id == viewer {
                        true => Lookup::Absent,
                        false => self.in_module(id, name, wanted, id),
                    }
                })),
                Res::Item(id) => found!(self.variant(id, name)),
                Res::Variant(..) => return Lookup::Absent,
            };
        }
        Lookup::Found(at)
    }

    /// What `viewer` gets by naming something in a module.
    pub(super) fn in_module(
        &self,
        module: ModId,
        name: &str,
        namespace: Namespace,
        viewer: ModId,
    ) -> Lookup<Res> {
        let mut search = Search::new(name, namespace, viewer);
        let exported =
            || match namespace == Namespace::Macro && self.module(module).parent().is_none() {
                true => self.exported_macro(module, name),
                false => Lookup::Absent,
            };
        let written = self.member(module, &mut search);
        written
            .or_else(exported)
            .or_else(|| self.in_foreign_globs(search))
            .or_else(|| self.hidden_in(module, name))
    }

    /// `Unknown` if a part of the module that could not be read may define the name.
    fn hidden_in(&self, id: ModId, name: &str) -> Lookup<Res> {
        let module = self.module(id);
        if let Some(fault) = module.faults.borrow().first() {
            return Lookup::Unknown(fault.clone().into());
        }
        match module.opaque.borrow().iter().find(|call| self.may_define(call, name)) {
            Some(call) => Lookup::Unknown(Cause {
                reason: format!(
                    "the macro `{}!` may define it, but cannot be expanded without compiling",
                    call.name()
                ),
                span: Some(call.name_span()),
            }),
            None => Lookup::Absent,
        }
    }

    fn variant(&self, id: DefId, name: &str) -> Lookup<Res> {
        let item = self.item(id);
        if item.raw.kind != ItemKind::Enum || !item.text().contains(name) {
            return Lookup::Absent;
        }
        let parsed = found!(Lookup::from(item.unexpanded_type().map_err(Cause::from)));
        let has_it = parsed.variants().iter().any(|variant| variant.name == name);
        Lookup::certain(has_it.then(|| Res::Variant(id, name.to_owned())))
    }

    /// What a module's items, its named imports and its globs of this crate give, in that order.
    fn member(&self, module: ModId, search: &mut Search<'_>) -> Lookup<Res> {
        let (name, namespace, viewer) = (search.name, search.namespace, search.viewer);
        self.expand(module);
        let is_usable = |item: &Item| self.is_visible(item, viewer) && self.is_enabled(item);
        let defined = || {
            self.index
                .named(module, name)
                .into_iter()
                .find(|item| defines(item, namespace) && is_usable(item))
        };
        if let Some(item) = defined() {
            return Lookup::Found(if item.raw.kind == ItemKind::Mod {
                Res::Module(self.child(&item))
            } else {
                Res::Item(item.id)
            });
        }
        let key = (module, namespace, name.to_owned());
        if self.resolving.borrow().contains(&key) {
            // `use name;` gives a path to the macro that is defined above it.
            let textual = self
                .index
                .named(module, name)
                .into_iter()
                .rfind(|item| item.raw.kind == ItemKind::MacroRules);
            return Lookup::certain(
                textual.filter(|_| namespace == Namespace::Macro).map(|item| Res::Item(item.id)),
            );
        }
        self.resolving.borrow_mut().push(key);
        let imports = self.imports_with(module, name);
        let named = imports.iter().filter(|item| self.names_import(item, name) && is_usable(item));
        let mut answer = Lookup::first(named.map(|item| self.imported(item, name, namespace)));
        self.resolving.borrow_mut().pop();
        if matches!(answer, Lookup::Absent)
            && namespace != Namespace::Macro
            && self.expand_deferred_definitions(module, name)
        {
            return self.member(module, search);
        }

        if !matches!(answer, Lookup::Absent) {
            return answer;
        }
        let globs = self.globs_for(module, name);
        let mut globs = globs.iter().filter(|item| self.is_visible(item, viewer)).peekable();
        if globs.peek().is_some() {
            self.resolving.borrow_mut().push((module, namespace, name.to_owned()));
            answer = Lookup::first(globs.map(|item| self.through_globs(item, search)));
            self.resolving.borrow_mut().pop();
            if matches!(answer, Lookup::Found(_)) && namespace != Namespace::Macro {
                self.assume_not_shadowed(module, name);
            }
        }
        answer
    }

    /// A glob gives way to anything that its module defines, and a macro there may define anything that it names.
    fn assume_not_shadowed(&self, module: ModId, name: &str) {
        if let Some(call) =
            self.module(module).opaque.borrow().iter().find(|call| self.may_define(call, name))
        {
            let message = format!(
                "`{name}` is taken from a glob import, but `{}!` may define another",
                call.macro_name()
            );
            let warning = Diagnostic::new(Code::UnknownMacro, message).at(&call.name_span());
            self.assumptions.add(warning.with_help(format!("import `{name}` by its name")));
        }
    }

    pub(super) fn names_import(&self, item: &Item, name: &str) -> bool {
        self.imports(item).iter().any(|import| import.name.as_deref() == Some(name))
    }

    fn imported(&self, item: &Item, name: &str, namespace: Namespace) -> Lookup<Res> {
        let imports =
            self.imports(item).iter().filter(|import| import.name.as_deref() == Some(name));
        Lookup::first(imports.map(|import| self.resolve_import(import, item.module, namespace)))
    }

    fn through_globs(&self, item: &Item, search: &mut Search<'_>) -> Lookup<Res> {
        // Whether the import is on matters only if it has the name.
        let condition = self.assumptions.collect(|| self.is_enabled(item));
        if !condition.value && condition.warnings.is_empty() {
            return Lookup::Absent;
        }
        for glob in self.globs_of(item) {
            // The same goes for which module it is of, in a dependency: the features of one may be unknown.
            let source = self.assumptions.collect(|| self.glob_source(item, glob));
            let is_local = self.crate_of(item.module).is_local();
            let module = if is_local {
                self.assumptions.accept(source.clone())
            } else {
                source.value.clone()
            };
            let answer = match module {
                Lookup::Found(Res::Module(source)) if search.seen.insert(source) => {
                    self.member(source, search).or_else(|| self.hidden_in(source, search.name))
                }
                Lookup::Found(Res::Item(id)) if search.namespace != Namespace::Macro => {
                    self.variant(id, search.name)
                }
                Lookup::Found(Res::Extern(source))
                    if condition.value && !self.searches_glob(&source) =>
                {
                    // An answer that rests on an assumption is not kept for other lookups.
                    let skipped =
                        Diagnostic::new(Code::MissingSource, "a glob import is not searched");
                    self.assumptions.add(skipped.clone());
                    Lookup::Unknown(skipped.into())
                }
                Lookup::Found(Res::Extern(source)) if condition.value => {
                    search.foreign_globs.push(source);
                    Lookup::Absent
                }
                Lookup::Unknown(cause) => Lookup::Unknown(cause),
                Lookup::Found(_) | Lookup::Absent => Lookup::Absent,
            };
            match answer {
                Lookup::Found(found) => {
                    drop(self.assumptions.accept(source));
                    return Lookup::certain(self.assumptions.accept(condition).then_some(found));
                }
                Lookup::Unknown(cause) => {
                    search.unread_glob = search.unread_glob.take().or(Some(cause))
                }
                Lookup::Absent => {}
            }
        }
        Lookup::Absent
    }

    fn searches_glob(&self, glob: &Extern) -> bool {
        let is_wanted = |crates: &Rc<FxHashSet<String>>| crates.contains(&glob.krate);
        self.is_at_hand(glob) || self.searched_globs.borrow().as_ref().is_none_or(is_wanted)
    }

    /// The places of the globs among an item's imports.
    pub(super) fn globs_of(&self, item: &Item) -> impl Iterator<Item = usize> {
        let imports = self.imports(item);
        (0..imports.len()).filter(|place| imports[*place].name.is_none())
    }

    pub(super) fn glob_source(&self, item: &Item, place: usize) -> Lookup<Res> {
        if let Some(source) = self.glob_sources.borrow().get(&(item.id, place)) {
            return Lookup::Found(Res::Module(*source));
        }
        let (glob, module) = (&self.imports(item)[place], item.module);
        let found = self.assumptions.collect(|| self.find_glob_source(glob, module));
        // No import that is still being looked up can change where such a path starts.
        if let Lookup::Found(Res::Module(source)) = found.value
            && glob.is_relative()
            && found.warnings.is_empty()
        {
            self.glob_sources.borrow_mut().insert((item.id, place), source);
        }
        self.assumptions.accept(found)
    }

    fn find_glob_source(&self, glob: &Import, module: ModId) -> Lookup<Res> {
        // A dependency's name needs no search through the globs themselves.
        let is_dependency = glob.path.first().is_some_and(|first| {
            let is_shadowed = || {
                !self.index.named(module, first).is_empty()
                    || self
                        .imports_with(module, first)
                        .iter()
                        .any(|item| self.names_import(item, first))
            };
            self.edition(module) == Edition::Later
                && self.dependency_named(first, module).is_some()
                && !is_shadowed()
        });
        match is_dependency {
            true => self.resolve(&glob.path, true, module, Namespace::Type),
            false if glob.path.len() == 1 => self
                .resolve_import(glob, module, Namespace::Type)
                .or_else(|| self.resolve(&glob.path, true, module, Namespace::Type)),
            false => self.resolve_import(glob, module, Namespace::Type),
        }
    }

    fn in_foreign_globs(&self, mut search: Search<'_>) -> Lookup<Res> {
        // Those that need no download come first.
        search.foreign_globs.sort_by_cached_key(|glob| !self.is_at_hand(glob));
        if let Some(known) = search
            .foreign_globs
            .iter()
            .find_map(|glob| self.known_export(glob, search.name, search.namespace))
        {
            return Lookup::Found(known);
        }
        // Any other macro is unknown wherever it is from, so no run downloads for one.
        let is_worth_reading =
            search.namespace != Namespace::Macro || Self::is_well_known_macro(search.name);
        search.foreign_globs.retain(|glob| is_worth_reading || self.is_at_hand(glob));
        for glob in &search.foreign_globs {
            match self.in_foreign_glob(glob, search.name, search.namespace, search.viewer) {
                Lookup::Found(found) => return Lookup::Found(found),
                Lookup::Unknown(cause) => {
                    // A well-known macro is then told by its name.
                    if search.namespace == Namespace::Macro {
                        self.note_unread_glob(glob);
                    }
                    search.unread_glob = search.unread_glob.or(Some(cause));
                }
                Lookup::Absent => {}
            }
        }
        search.unread_glob.map_or(Lookup::Absent, Lookup::Unknown)
    }

    fn in_foreign_glob(
        &self,
        glob: &Extern,
        name: &str,
        namespace: Namespace,
        viewer: ModId,
    ) -> Lookup<Res> {
        if Self::is_macro_crate(&glob.krate) {
            return Lookup::Absent;
        }
        match found!(self.follow_reexports(Res::Extern(glob.clone()), Namespace::Type, |_| false)) {
            Res::Module(source) => self
                .descend(|| self.in_module(source, name, namespace, viewer))
                .unwrap_or(Lookup::Absent),
            Res::Item(id) => self.variant(id, name),
            Res::Variant(..) | Res::Extern(_) => Lookup::Absent,
        }
    }

    pub fn is_visible(&self, item: &Item, viewer: ModId) -> bool {
        viewer == item.module || self.may_see(item.raw.visibility, item.id, viewer)
    }

    /// Whether code in `viewer` may name an item, or a field of it, that has this visibility.
    pub fn may_see(&self, visibility: Visibility, item: DefId, viewer: ModId) -> bool {
        // Blocks are no levels.
        let modules_around = || {
            self.ancestors(self.item(item).module).filter(|id| !self.module(*id).name.is_empty())
        };
        let within = match visibility {
            Visibility::Public => return true,
            Visibility::Above(levels) => modules_around().take(usize::from(levels) + 1).last(),
            Visibility::BelowRoot(levels) => {
                let depth = modules_around().count() - 1;
                modules_around().nth(depth.saturating_sub(levels.into()))
            }
        };
        self.ancestors(viewer).any(|id| Some(id) == within)
    }

    /// Whether code in `module` may call the methods of a trait.
    pub fn is_trait_in_scope(&self, definition: &Item, module: ModId) -> bool {
        let is_it = |found: Lookup<Res>| {
            let settled =
                found.and_then(|res| self.follow_reexports(res, Namespace::Type, |_| false));
            matches!(settled, Lookup::Found(Res::Item(id)) if id == definition.id)
        };
        let is_renamed = || {
            self.scopes(module).flat_map(|scope| self.index.imports(scope).to_vec()).any(|item| {
                let mut imports = self.imports(&item).iter().filter(|import| {
                    import.path.last().is_some_and(|last| last == definition.name())
                });
                imports
                    .any(|import| is_it(self.resolve_import(import, item.module, Namespace::Type)))
            })
        };
        is_it(self.in_scope(definition.name(), module, Namespace::Type)) || is_renamed()
    }

    /// The traits that `module` imports by name from the project's other crates.
    pub fn imported_traits(&self, module: ModId) -> Vec<DefId> {
        let mut traits = Vec::new();
        for item in self.scopes(module).flat_map(|scope| self.index.imports(scope).to_vec()) {
            for import in self.imports(&item).iter().filter(|import| import.name.is_some()) {
                let found = self.resolve_import(import, item.module, Namespace::Type);
                let settled = found.and_then(|res| {
                    self.follow_reexports(res, Namespace::Type, |path| !self.is_at_hand(path))
                });
                if let Lookup::Found(Res::Item(id)) = settled
                    && self.item(id).raw.kind == ItemKind::Trait
                {
                    traits.push(id);
                }
            }
        }
        traits
    }
}

pub(super) fn defines(item: &Item, namespace: Namespace) -> bool {
    match item.raw.kind {
        ItemKind::Mod | ItemKind::Enum | ItemKind::Alias | ItemKind::Trait => {
            namespace == Namespace::Type
        }
        ItemKind::Fn | ItemKind::Const => namespace == Namespace::Value,
        // A struct with named fields has no constructor.
        ItemKind::Struct => {
            namespace == Namespace::Type
                || (namespace == Namespace::Value && item.text().ends_with(';'))
        }
        _ => false,
    }
}
