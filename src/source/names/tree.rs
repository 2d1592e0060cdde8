//! Crates, their modules and the items in those.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, SourceFile, Span, shown};
use crdgen_base::limits;
use rustc_hash::FxHashSet;

use super::{BuiltIn, Names, Site};
use crate::source::cargo::Package;
use crate::source::files::FileRole;
use crate::source::lookup::Assumed;
use crate::source::syntax::attrs::{Attr, may_have_attr};
use crate::source::syntax::imports::Import;
use crate::source::syntax::item::{ItemSyntax, ItemTree};
use crate::source::syntax::lex::has_word;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::source) struct CrateId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::source) struct ModId(pub usize);

/// An item in some crate's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::source) struct DefId(pub usize);

pub(in crate::source) struct Crate {
    pub id: CrateId,
    pub name: String,
    /// `None` for source that has no `Cargo.toml`, and for a built-in crate.
    pub package: Option<Rc<Package>>,
    pub built_in: Option<BuiltIn>,
    pub root: ModId,
    pub(super) kubernetes_version: OnceCell<Option<String>>,
    all_modules: OnceCell<Rc<[ModId]>>,
    /// The last walk that expanded nothing, and how many modules were declared then.
    last_walk: RefCell<Option<(usize, Rc<[ModId]>)>>,
    /// Whether the impls inside its functions and constants have been found.
    pub(super) has_indexed_blocks: Cell<bool>,
}

#[derive(Clone, Default)]
pub(super) struct ModuleDirs {
    /// Where `mod child;` looks.
    children: PathBuf,
    /// Where `#[path]` starts.
    path_base: PathBuf,
}

pub(in crate::source) struct Module {
    pub krate: CrateId,
    /// Where it is declared. The root has no such place.
    pub declared_at: Option<Site>,
    /// Empty for the items of a block, which also see those around it.
    pub name: String,
    pub(super) dirs: ModuleDirs,
    /// The `mod` item's outer attributes, and the inner ones.
    pub attributes: RefCell<Vec<Span>>,
    pub file: RefCell<Option<Arc<SourceFile>>>,
    pub(super) items: RefCell<Rc<Vec<Rc<Item>>>>,
    pub(super) is_expanded: Cell<bool>,
    /// Calls of downloaded crates' macros. Each is expanded once a name in it is asked for.
    pub(super) deferred: RefCell<Vec<Rc<Item>>>,
    /// The macro calls that could not be expanded.
    pub opaque: RefCell<Vec<Rc<Item>>>,
    /// What kept a part of it from being read.
    pub faults: RefCell<Vec<Diagnostic>>,
    /// Whether a search for an impl passed it, so that its faults may have hidden one.
    pub is_searched: Cell<bool>,
    /// The unknown attribute macro on it, or on a module around it.
    pub(super) unknown_macro: OnceCell<Option<Attr>>,
    /// Whether its file names a part of schemars 0.8.
    pub(super) names_old_schemars: OnceCell<bool>,
}

/// An item's syntax, at its place in a crate. Two crates that share a file share the syntax.
pub(in crate::source) struct Item {
    pub id: DefId,
    pub module: ModId,
    /// Its place among the module's items. One that a macro makes has the place of the call.
    pub position: usize,
    /// The impl or the trait that it is a member of.
    pub owner: Option<DefId>,
    syntax: Arc<ItemSyntax>,
    /// For the object that kube's derive makes around a spec, that spec.
    pub derived_from: Cell<Option<DefId>>,
    /// Whether a macro has put other items in its place.
    pub(super) is_replaced: Cell<bool>,
    /// Whether its module has been told that it does not parse.
    is_reported: Cell<bool>,
    pub(super) is_enabled: OnceCell<Assumed<bool>>,
    /// For a macro call, the words that stand in it as definitions would.
    pub(super) defined_names: OnceCell<Box<FxHashSet<Box<str>>>>,
    /// How often a name has been looked for in that call.
    pub(super) searches: Cell<u8>,
    members: OnceCell<Rc<[Rc<Item>]>>,
    /// With those that macros make.
    pub(super) all_members: OnceCell<Rc<[Rc<Item>]>>,
    child: OnceCell<ModId>,
}

impl Crate {
    pub fn is_local(&self) -> bool {
        self.built_in.is_none() && self.package.as_ref().is_none_or(|package| package.is_local)
    }

    pub fn is_k8s_openapi(&self) -> bool {
        self.package.as_ref().is_some_and(|package| package.name == "k8s-openapi")
    }
}

impl Module {
    pub fn parent(&self) -> Option<ModId> {
        self.declared_at.map(|site| site.module)
    }
}

impl std::ops::Deref for Item {
    type Target = ItemSyntax;

    fn deref(&self) -> &ItemSyntax {
        &self.syntax
    }
}

impl Item {
    pub fn syntax(&self) -> Arc<ItemSyntax> {
        Arc::clone(&self.syntax)
    }

    pub fn site(&self) -> Site {
        Site { module: self.module, position: self.position }
    }
}

impl Names {
    pub fn module(&self, id: ModId) -> Rc<Module> {
        self.modules.get(id.0)
    }

    pub fn item(&self, id: DefId) -> Rc<Item> {
        self.items.get(id.0)
    }

    pub fn krate(&self, id: CrateId) -> Rc<Crate> {
        self.crates.get(id.0)
    }

    pub fn crate_of(&self, module: ModId) -> Rc<Crate> {
        self.krate(self.module(module).krate)
    }

    /// The root module of the crate whose root is `file`.
    pub fn load_crate(&self, name: &str, package: Option<Rc<Package>>, file: &Path) -> ModId {
        if let Some(known) = self.by_root_file.borrow().get(file) {
            return self.krate(*known).root;
        }
        let root = self.new_crate(name, package, None, file.parent().unwrap_or(file));
        self.by_root_file.borrow_mut().insert(file.to_owned(), self.module(root).krate);
        if self.files.is_file(file) {
            self.add_file(root, file, None);
        }
        root
    }

    pub(super) fn new_crate(
        &self,
        name: &str,
        package: Option<Rc<Package>>,
        built_in: Option<BuiltIn>,
        folder: &Path,
    ) -> ModId {
        let (id, root) = (CrateId(self.crates.len()), ModId(self.modules.len()));
        let (kubernetes_version, all_modules, last_walk, has_indexed_blocks) = Default::default();
        self.crates.add(Crate {
            id,
            name: name.to_owned(),
            package,
            built_in,
            root,
            kubernetes_version,
            all_modules,
            last_walk,
            has_indexed_blocks,
        });
        self.new_module(
            id,
            None,
            "crate",
            ModuleDirs { children: folder.to_owned(), path_base: folder.to_owned() },
        )
    }

    pub(super) fn new_module(
        &self,
        krate: CrateId,
        declared_at: Option<Site>,
        name: &str,
        dirs: ModuleDirs,
    ) -> ModId {
        let (attributes, file, items, is_expanded, deferred, opaque, faults, is_searched) =
            Default::default();
        let name = name.to_owned();
        ModId(self.modules.add(Module {
            krate,
            declared_at,
            name,
            dirs,
            attributes,
            file,
            items,
            is_expanded,
            deferred,
            opaque,
            faults,
            is_searched,
            unknown_macro: OnceCell::new(),
            names_old_schemars: OnceCell::new(),
        }))
    }

    pub(super) fn report(&self, module: ModId, fault: Diagnostic) {
        self.module(module).faults.borrow_mut().push(fault);
    }

    fn add_file(&self, module: ModId, path: &Path, declaration: Option<&Span>) {
        let target = self.module(module);
        let krate = self.krate(target.krate);
        let role = if krate.is_k8s_openapi() {
            FileRole::Kubernetes
        } else if krate.is_local() {
            FileRole::Local { children: target.dirs.children.clone() }
        } else {
            FileRole::Dependency
        };
        match self.files.read_module(path, &role) {
            Ok(read)
                if target
                    .parent()
                    .is_some_and(|parent| self.is_inside(parent, &read.file.path)) =>
            {
                let message = format!("module `{}` contains itself", target.name);
                let fault = Diagnostic::new(Code::MissingModule, message).or_at(declaration);
                self.report(module, fault.with_help("point `#[path]` at another file"));
            }
            Ok(read) => {
                target.file.replace(Some(Arc::clone(&read.file)));
                self.add_tree(module, read.tree.as_ref(), None);
            }
            Err(fault) => self.report(module, fault.or_at(declaration)),
        }
    }

    /// Skims some text, and adds its items to a module. `made_at` is the position of the macro call that gave them.
    pub fn add_items(
        &self,
        id: ModId,
        file: &Arc<SourceFile>,
        range: Range<usize>,
        made_at: Option<usize>,
    ) -> Vec<Rc<Item>> {
        self.add_tree(id, ItemTree::of(file, range).as_ref(), made_at)
    }

    pub(super) fn add_tree(
        &self,
        id: ModId,
        tree: Result<&ItemTree, &Diagnostic>,
        made_at: Option<usize>,
    ) -> Vec<Rc<Item>> {
        let tree = match tree {
            Ok(tree) => tree,
            Err(error) => {
                self.report(id, error.clone());
                return Vec::new();
            }
        };
        if self.items.len() + tree.items.len() > limits::ITEMS {
            let fault = Diagnostic::new(
                Code::TooLarge,
                format!("with this, the source has more than {} items", limits::ITEMS),
            );
            self.report(
                id,
                fault
                    .at(&Span::new(&tree.inner.file, 0..0))
                    .with_help("move the API types to a crate of their own"),
            );
            return Vec::new();
        }
        // A crate's root often has a long comment, and only `cfg_attr`s for tools.
        if has_word(tree.inner.text(), "cfg") && !self.passes_cfg(&Attr::all_in(&tree.inner), id) {
            return Vec::new();
        }
        self.module(id).attributes.borrow_mut().push(tree.inner.clone());
        self.register(id, &tree.items, made_at)
    }

    pub(super) fn register(
        &self,
        module: ModId,
        items: &[Arc<ItemSyntax>],
        made_at: Option<usize>,
    ) -> Vec<Rc<Item>> {
        let new_item = |syntax: &Arc<ItemSyntax>| {
            let position = made_at.unwrap_or(syntax.raw.range.start);
            self.new_item(Site { module, position }, None, syntax)
        };
        let added: Vec<_> = items.iter().map(new_item).collect();
        let module = self.module(module);
        added.iter().for_each(|item| self.index.add(module.krate, item));
        Rc::make_mut(&mut module.items.borrow_mut()).extend(added.iter().cloned());
        added
    }

    pub(super) fn new_item(
        &self,
        site: Site,
        owner: Option<DefId>,
        syntax: &Arc<ItemSyntax>,
    ) -> Rc<Item> {
        self.items.get(self.items.add(Item {
            id: DefId(self.items.len()),
            module: site.module,
            position: site.position,
            owner,
            syntax: Arc::clone(syntax),
            derived_from: Cell::new(None),
            is_replaced: Cell::new(false),
            is_reported: Cell::new(false),
            is_enabled: OnceCell::new(),
            defined_names: OnceCell::new(),
            searches: Cell::new(0),
            members: OnceCell::new(),
            all_members: OnceCell::new(),
            child: OnceCell::new(),
        }))
    }

    /// The functions, constants and types of an impl or a trait. Some may be off by their `cfg`.
    pub fn members(&self, owner: &Item) -> Rc<[Rc<Item>]> {
        Rc::clone(owner.members.get_or_init(|| {
            let members = owner.children().into_iter().flatten().flat_map(|tree| &tree.items);
            members.map(|syntax| self.new_item(owner.site(), Some(owner.id), syntax)).collect()
        }))
    }

    /// A module's items, with those that macros make. Some may be off by their `cfg`.
    pub fn items_of(&self, module: ModId) -> Rc<Vec<Rc<Item>>> {
        self.expand(module);
        self.written_items(module)
    }

    /// The items so far, without expanding any macro.
    pub(super) fn written_items(&self, module: ModId) -> Rc<Vec<Rc<Item>>> {
        Rc::clone(&self.module(module).items.borrow())
    }

    /// What a `use` or an `extern crate` imports. One that does not parse is an error of its module's.
    pub(super) fn imports<'a>(&self, item: &'a Item) -> &'a [Import] {
        item.imports().unwrap_or_else(|error| {
            if !item.is_reported.replace(true) {
                self.report(item.module, error);
            }
            &[]
        })
    }

    /// The module that a `mod` item declares.
    pub fn child(&self, item: &Item) -> ModId {
        *item.child.get_or_init(|| self.load_child(item))
    }

    fn load_child(&self, item: &Item) -> ModId {
        let parent = self.module(item.module);
        let new = |dirs| {
            let id = self.new_module(parent.krate, Some(item.site()), item.name(), dirs);
            self.module(id).attributes.borrow_mut().push(item.attributes_span());
            id
        };
        let faulty = |id, code, message: String, help: &str| {
            self.report(id, Diagnostic::new(code, message).at(&item.name_span()).with_help(help));
            id
        };
        if self.ancestors(item.module).nth(limits::CHAIN).is_some()
            || self.modules.len() > limits::ITEMS / 10
        {
            let message =
                format!("modules nest more than {} deep here, or are too many", limits::CHAIN);
            return faulty(new(ModuleDirs::default()), Code::TooLarge, message, "flatten them");
        }
        let path = self.path_attribute(item).map(|path| parent.dirs.path_base.join(path));
        let module_dir = parent.dirs.children.join(item.name());
        if let Some(tree) = item.children() {
            let dir = path.unwrap_or(module_dir);
            let id = new(ModuleDirs { children: dir.clone(), path_base: dir });
            self.add_tree(id, tree, None);
            return id;
        }

        let beside = parent.dirs.children.join(format!("{}.rs", item.name()));
        let nested = Some(module_dir.join("mod.rs"))
            .filter(|nested| !self.files.is_file(&beside) && self.files.is_file(nested));
        let is_named_file = path.is_none() && nested.is_none();
        let file = path.or(nested).unwrap_or(beside);
        let file_dir = file.parent().unwrap_or(&file).to_owned();
        // `a.rs` keeps its children in `a/`. For rustc, `mod.rs` and a `#[path]` file keep them beside themselves.
        let children = if is_named_file { module_dir } else { file_dir.clone() };
        let id = new(ModuleDirs { children, path_base: file_dir });
        if !self.files.is_file(&file) {
            let message =
                format!("module `{}` has no file `{}`", item.name(), shown(&file).display());
            return faulty(
                id,
                Code::MissingModule,
                message,
                "create the file, or remove the `mod` line",
            );
        }
        self.add_file(id, &file, Some(&item.name_span()));
        id
    }

    fn path_attribute(&self, item: &Item) -> Option<String> {
        // Deciding a condition may take a run of cargo, so those of other attributes are left alone.
        if !may_have_attr(item.attrs(), "path") {
            return None;
        }
        self.active_attrs(item.attrs(), item.module)?.iter().find(|attr| attr.is("path"))?.string()
    }

    fn is_inside(&self, module: ModId, path: &Path) -> bool {
        self.ancestors(module)
            .any(|id| self.module(id).file.borrow().as_ref().is_some_and(|file| file.path == path))
    }

    /// `module` and the modules around it, innermost first.
    pub fn ancestors(&self, module: ModId) -> impl Iterator<Item = ModId> {
        std::iter::successors(Some(module), |id| self.module(*id).parent())
    }

    /// Every module of the crate that `module` is in, parents first.
    pub fn all_modules(&self, module: ModId) -> Rc<[ModId]> {
        let krate = self.crate_of(module);
        if let Some(all) = krate.all_modules.get() {
            return Rc::clone(all);
        }
        // A module that is taken to be off is the concern of the search for kinds, not of each lookup.
        let all = self
            .assumptions
            .collect(|| self.walk(krate.root, |module| self.expand(module)))
            .value
            .into();
        Rc::clone(krate.all_modules.get_or_init(|| all))
    }

    /// As `all_modules`, without those that a macro has yet to declare.
    pub(super) fn modules_so_far(&self, module: ModId) -> Rc<[ModId]> {
        let krate = self.crate_of(module);
        let declared = || self.index.declared_modules(krate.id);
        if let Some((_, known)) =
            krate.last_walk.borrow().as_ref().filter(|(n, _)| *n == declared())
        {
            return Rc::clone(known);
        }
        let walked = Rc::from(self.assumptions.collect(|| self.walk(krate.root, |_| ())).value);
        krate.last_walk.replace(Some((declared(), Rc::clone(&walked))));
        walked
    }

    /// `prepare` runs on each module before its children are looked for.
    pub fn walk(&self, root: ModId, prepare: impl Fn(ModId)) -> Vec<ModId> {
        let (mut found, mut pending) = (Vec::new(), vec![root]);
        while let Some(module) = pending.pop() {
            found.push(module);
            prepare(module);
            let children = self.index.modules(module);
            pending.extend(
                children
                    .iter()
                    .filter(|item| self.is_enabled(item))
                    .rev()
                    .map(|item| self.child(item)),
            );
        }
        found
    }

    /// The path of an item from its crate's root, such as `api::v1::Backup`.
    pub fn path_in_crate(&self, item: &Item) -> Vec<String> {
        let modules = self.ancestors(item.module).map(|id| self.module(id));
        let mut path: Vec<String> = modules
            .filter(|module| module.parent().is_some())
            .map(|module| module.name.clone())
            .collect();
        path.reverse();
        path.push(item.name().to_owned());
        path
    }

    /// The items of a module that have this name, whatever their sort.
    pub fn items_named(&self, module: ModId, name: &str) -> Vec<Rc<Item>> {
        self.index.named(module, name)
    }
}
