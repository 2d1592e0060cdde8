//! Crates, their modules and the items in those.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, SourceFile, Span, shown};
use crdgen_base::limits;
use rustc_hash::FxHashSet;

use super::imports::Import;
use super::{BuiltIn, Names, Site};
use crate::source::cargo::Package;
use crate::source::files::ModuleFile;
use crate::source::lookup::Assumed;
use crate::source::syntax::args::string_literal;
use crate::source::syntax::lex::{LexError, has_word};
use crate::source::syntax::parser::not_rust;
use crate::source::syntax::skim::{ItemKind, RawItem, Skimmed, skim};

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
    /// Empty for the items of a block, which also see those round it.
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
    /// Whether its file names a part of schemars 0.8.
    pub(super) names_old_schemars: OnceCell<bool>,
}

pub(in crate::source) struct Item {
    pub id: DefId,
    pub module: ModId,
    /// Its place among the module's items. One that a macro makes has the place of the call.
    pub position: usize,
    /// The impl or the trait that it is a member of.
    pub owner: Option<DefId>,
    pub file: Arc<SourceFile>,
    pub raw: RawItem,
    /// For the object that kube's derive makes round a spec, that spec.
    pub derived_from: Cell<Option<DefId>>,
    pub(super) imports: OnceCell<Vec<Import>>,
    pub(super) is_enabled: OnceCell<Assumed<bool>>,
    /// For a macro call, the words that stand in it as definitions would.
    pub(super) defined_names: OnceCell<Box<FxHashSet<Box<str>>>>,
    /// How often a name has been looked for in that call.
    pub(super) searches: Cell<u8>,
    parsed: OnceCell<Result<Rc<syn::Item>, Diagnostic>>,
    members: OnceCell<Rc<[Rc<Item>]>>,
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

impl Item {
    pub fn name(&self) -> &str {
        let name = self.file.text[self.raw.name.clone()].trim();
        name.strip_prefix("r#").unwrap_or(name)
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.raw.range.clone()]
    }

    pub fn span(&self) -> Span {
        Span::new(&self.file, self.raw.range.clone())
    }

    pub fn name_span(&self) -> Span {
        Span::new(&self.file, self.raw.name.clone())
    }

    pub fn attributes(&self) -> Span {
        Span::new(&self.file, self.raw.range.start..self.raw.attributes_end)
    }

    pub fn attribute_text(&self) -> &str {
        &self.file.text[self.raw.range.start..self.raw.attributes_end]
    }

    pub fn body(&self) -> Option<Span> {
        self.raw.body.clone().map(|body| Span::new(&self.file, body))
    }

    pub fn site(&self) -> Site {
        Site { module: self.module, position: self.position }
    }

    pub fn is_generic(&self) -> bool {
        let rest = self.file.text[self.raw.name.end..].trim_start();
        rest.starts_with(['<', '/'])
    }

    pub fn is_type(&self) -> bool {
        matches!(self.raw.kind, ItemKind::Struct | ItemKind::Enum | ItemKind::Alias)
    }

    /// For a macro call, the macro's name without its path.
    pub fn macro_name(&self) -> &str {
        self.name().rsplit(':').next().unwrap_or_default().trim()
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
            names_old_schemars: OnceCell::new(),
        }))
    }

    pub(super) fn report(&self, module: ModId, fault: Diagnostic) {
        self.module(module).faults.borrow_mut().push(fault);
    }

    fn add_file(&self, module: ModId, path: &Path, declaration: Option<&Span>) {
        let target = self.module(module);
        // Of a dependency, only the files that a kind reaches are read.
        let children = self.krate(target.krate).is_local().then(|| target.dirs.children.clone());
        match self.files.read_module(&ModuleFile { path: path.to_owned(), children }) {
            Ok((file, _))
                if target.parent().is_some_and(|parent| self.is_inside(parent, &file.path)) =>
            {
                let message = format!("module `{}` contains itself", target.name);
                let fault = Diagnostic::new(Code::MissingModule, message).or_at(declaration);
                self.report(module, fault.with_help("point `#[path]` at another file"));
            }
            Ok((file, skimmed)) => {
                target.file.replace(Some(Arc::clone(&file)));
                self.add_skimmed(module, &file, skimmed, None);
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
        self.add_skimmed(id, file, skim(&file.text, range), made_at)
    }

    fn add_skimmed(
        &self,
        id: ModId,
        file: &Arc<SourceFile>,
        skimmed: Result<Skimmed, LexError>,
        made_at: Option<usize>,
    ) -> Vec<Rc<Item>> {
        let skimmed = match skimmed {
            Ok(skimmed) => skimmed,
            Err((cause, range)) => {
                self.report(id, not_rust(&cause, &Span::new(file, range)));
                return Vec::new();
            }
        };
        if self.items.len() + skimmed.items.len() > limits::ITEMS {
            let fault = Diagnostic::new(
                Code::TooLarge,
                format!("with this, the source has more than {} items", limits::ITEMS),
            );
            self.report(
                id,
                fault
                    .at(&Span::new(file, 0..0))
                    .with_help("move the API types to a crate of their own"),
            );
            return Vec::new();
        }
        let inner = Span::new(file, skimmed.inner);
        // A crate's root often has a long comment, and only `cfg_attr`s for tools.
        if has_word(inner.text(), "cfg") && !self.passes_cfg(&inner, id) {
            return Vec::new();
        }
        self.module(id).attributes.borrow_mut().push(inner);
        self.register(id, file, skimmed.items, made_at)
    }

    pub(super) fn register(
        &self,
        module: ModId,
        file: &Arc<SourceFile>,
        items: Vec<RawItem>,
        made_at: Option<usize>,
    ) -> Vec<Rc<Item>> {
        let new_item = |raw: RawItem| {
            self.new_item(
                Site { module, position: made_at.unwrap_or(raw.range.start) },
                None,
                file,
                raw,
            )
        };
        let added: Vec<_> = items.into_iter().map(new_item).collect();
        let module = self.module(module);
        added.iter().for_each(|item| self.index.add(module.krate, item));
        Rc::make_mut(&mut module.items.borrow_mut()).extend(added.iter().cloned());
        added
    }

    fn new_item(
        &self,
        site: Site,
        owner: Option<DefId>,
        file: &Arc<SourceFile>,
        raw: RawItem,
    ) -> Rc<Item> {
        self.items.get(self.items.add(Item {
            id: DefId(self.items.len()),
            module: site.module,
            position: site.position,
            owner,
            file: Arc::clone(file),
            raw,
            derived_from: Cell::new(None),
            imports: OnceCell::new(),
            is_enabled: OnceCell::new(),
            defined_names: OnceCell::new(),
            searches: Cell::new(0),
            parsed: OnceCell::new(),
            members: OnceCell::new(),
            child: OnceCell::new(),
        }))
    }

    /// The functions, constants and types of an impl or a trait. Some may be off by their `cfg`.
    pub fn members(&self, owner: &Item) -> Rc<[Rc<Item>]> {
        Rc::clone(owner.members.get_or_init(|| {
            let skimmed = owner.raw.body.clone().and_then(|body| skim(&owner.file.text, body).ok());
            let members = skimmed.map(|skimmed| skimmed.items).unwrap_or_default();
            members
                .into_iter()
                .map(|raw| self.new_item(owner.site(), Some(owner.id), &owner.file, raw))
                .collect()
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

    pub fn parse_item(&self, item: &Item) -> Result<Rc<syn::Item>, Diagnostic> {
        item.parsed.get_or_init(|| self.parse_once(item).map(Rc::new)).clone()
    }

    /// Parses an item without keeping its syntax.
    pub fn parse_once(&self, item: &Item) -> Result<syn::Item, Diagnostic> {
        self.parse_as(item, |input| input.parse())
    }

    /// As `parse_once`, by a grammar of the caller's.
    pub fn parse_as<T>(
        &self,
        item: &Item,
        grammar: impl FnOnce(syn::parse::ParseStream<'_>) -> syn::Result<T>,
    ) -> Result<T, Diagnostic> {
        self.parser.parse(&item.span(), grammar)
    }

    /// The module that a `mod` item declares.
    pub fn child(&self, item: &Item) -> ModId {
        *item.child.get_or_init(|| self.load_child(item))
    }

    fn load_child(&self, item: &Item) -> ModId {
        let parent = self.module(item.module);
        let new = |dirs| {
            let id = self.new_module(parent.krate, Some(item.site()), item.name(), dirs);
            self.module(id).attributes.borrow_mut().push(item.attributes());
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
        if let Some(body) = &item.raw.body {
            let dir = path.unwrap_or(module_dir);
            let id = new(ModuleDirs { children: dir.clone(), path_base: dir });
            self.add_items(id, &item.file, body.clone(), None);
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
        if !item.attribute_text().contains("path") {
            return None;
        }
        let attrs = self.attributes_in(&item.attributes(), item.module)?;
        let attr = attrs.iter().find(|attr| attr.path().is_ident("path"))?;
        Some(string_literal(&attr.meta.require_name_value().ok()?.value)?.value())
    }

    fn is_inside(&self, module: ModId, path: &Path) -> bool {
        self.ancestors(module)
            .any(|id| self.module(id).file.borrow().as_ref().is_some_and(|file| file.path == path))
    }

    /// `module` and the modules round it, innermost first.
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
