//! Crates, their modules and the items in those.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use syn::Attribute;

use super::Sources;
use super::cargo::Package;
use super::decl::Decl;
use super::resolve::Import;
use super::syntax::args::string_literal;
use super::syntax::parser::not_rust;
use super::syntax::skim::{ItemKind, RawItem, skim};
use crate::diagnostic::{Code, Diagnostic, SourceFile, Span, shown};
use crate::limits;
use crate::model::{DefId, Placed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct CrateId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ModId(pub usize);

pub(super) struct Crate {
    pub name: String,
    /// `None` for source that has no `Cargo.toml`.
    pub package: Option<Rc<Package>>,
    pub root: ModId,
    pub kubernetes_version: OnceCell<Option<String>>,
    pub all_modules: OnceCell<Rc<[ModId]>>,
    /// Its impls of traits for schemas and JSON values.
    pub extensions: OnceCell<Vec<Rc<Item>>>,
}

pub(super) struct Module {
    pub krate: CrateId,
    pub parent: Option<ModId>,
    /// Empty for the items of a block, which also see those round it.
    pub name: String,
    /// Where `mod child;` looks, and where `#[path]` starts from.
    pub dirs: (PathBuf, PathBuf),
    /// The `mod` item's outer attributes, and the inner ones.
    pub attributes: RefCell<Vec<Span>>,
    pub file: RefCell<Option<Arc<SourceFile>>>,
    pub items: RefCell<Rc<Vec<Rc<Item>>>>,
    pub is_expanded: Cell<bool>,
    /// The macro calls that could not be expanded.
    pub opaque: RefCell<Vec<Rc<Item>>>,
    pub faults: RefCell<Vec<Diagnostic>>,
    /// Its own markers and those of the modules round it, with their faults.
    pub markers: OnceCell<Rc<(Vec<Placed>, Vec<Diagnostic>)>>,
}

pub(super) struct Item {
    pub id: DefId,
    pub module: ModId,
    pub file: Arc<SourceFile>,
    pub raw: RawItem,
    /// For the object that kube's derive makes round a spec, that spec.
    pub derived_from: Cell<Option<DefId>>,
    pub decl: RefCell<Option<Result<Rc<Decl>, Diagnostic>>>,
    /// Set once it has been parsed, to what was wrong.
    syntax_fault: OnceCell<Option<Diagnostic>>,
    pub imports: OnceCell<Vec<Import>>,
    is_enabled: OnceCell<bool>,
    parsed: OnceCell<Result<Rc<syn::Item>, Diagnostic>>,
    child: OnceCell<ModId>,
}

impl Crate {
    pub fn is_local(&self) -> bool {
        self.package.as_ref().is_none_or(|package| package.is_local)
    }

    pub fn is_k8s_openapi(&self) -> bool {
        self.package.as_ref().is_some_and(|package| package.name == "k8s-openapi")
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

    pub fn body(&self) -> Option<Span> {
        self.raw.body.clone().map(|body| Span::new(&self.file, body))
    }

    pub fn is_generic(&self) -> bool {
        let rest = self.file.text[self.raw.name.end..].trim_start();
        rest.starts_with(['<', '/'])
    }

    pub fn is_type(&self) -> bool {
        matches!(self.raw.kind, ItemKind::Struct | ItemKind::Enum | ItemKind::Alias)
    }
}

impl Sources {
    pub(super) fn module(&self, id: ModId) -> Rc<Module> {
        self.modules.get(id.0)
    }

    pub(super) fn item(&self, id: DefId) -> Rc<Item> {
        self.items.get(id.0)
    }

    pub(super) fn crate_of(&self, module: ModId) -> Rc<Crate> {
        self.crates.get(self.module(module).krate.0)
    }

    /// The crate whose root is `file`.
    pub(super) fn load_crate(
        &self,
        name: &str,
        package: Option<Rc<Package>>,
        file: &Path,
    ) -> CrateId {
        if let Some(known) = self.by_root_file.borrow().get(file) {
            return *known;
        }
        let root = ModId(self.modules.len());
        let (kubernetes_version, all_modules, extensions) = Default::default();
        let name = name.to_owned();
        let id = CrateId(self.crates.add(Crate {
            name,
            package,
            root,
            kubernetes_version,
            all_modules,
            extensions,
        }));
        self.by_root_file.borrow_mut().insert(file.to_owned(), id);
        let dir = file.parent().unwrap_or(file).to_owned();
        self.new_module(id, None, "crate", (dir.clone(), dir));
        if file.is_file() {
            self.add_file(root, file);
        }
        id
    }

    pub(super) fn new_module(
        &self,
        krate: CrateId,
        parent: Option<ModId>,
        name: &str,
        dirs: (PathBuf, PathBuf),
    ) -> ModId {
        let (attributes, file, items, is_expanded, opaque, faults, markers) = Default::default();
        let name = name.to_owned();
        ModId(self.modules.add(Module {
            krate,
            parent,
            name,
            dirs,
            attributes,
            file,
            items,
            is_expanded,
            opaque,
            faults,
            markers,
        }))
    }

    pub(super) fn report(&self, module: ModId, fault: Diagnostic) {
        self.module(module).faults.borrow_mut().push(fault);
    }

    fn add_file(&self, module: ModId, path: &Path) {
        match self.files.read(path) {
            Ok(file) => {
                let has_shebang = file.text.starts_with("#!/");
                let start = if has_shebang { file.text.find('\n').unwrap_or(0) } else { 0 };
                self.module(module).file.replace(Some(Arc::clone(&file)));
                self.add_items(module, &file, start..file.text.len());
            }
            Err(fault) => self.report(module, fault),
        }
    }

    /// Skims some text, and adds its items to a module.
    pub(super) fn add_items(
        &self,
        id: ModId,
        file: &Arc<SourceFile>,
        range: Range<usize>,
    ) -> Vec<Rc<Item>> {
        let skimmed = match skim(&file.text, range) {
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
        let module = self.module(id);
        let inner = Span::new(file, skimmed.inner);
        if !self.passes_cfg(&inner, id) {
            return Vec::new();
        }
        module.attributes.borrow_mut().push(inner);
        let new_item = |raw| {
            let (derived_from, decl, syntax_fault, imports, is_enabled, parsed, child) =
                Default::default();
            self.items.get(self.items.add(Item {
                id: DefId(self.items.len()),
                module: id,
                file: Arc::clone(file),
                raw,
                derived_from,
                decl,
                syntax_fault,
                imports,
                is_enabled,
                parsed,
                child,
            }))
        };
        let added: Vec<_> = skimmed.items.into_iter().map(new_item).collect();
        added.iter().for_each(|item| self.index.add(item));
        Rc::make_mut(&mut module.items.borrow_mut()).extend(added.iter().cloned());
        added
    }

    /// A module's items, with those that macros make. Some may be off by their `cfg`.
    pub(super) fn items_of(&self, module: ModId) -> Rc<Vec<Rc<Item>>> {
        self.expand(module);
        self.written_items(module)
    }

    pub(super) fn expand(&self, module: ModId) {
        if !self.module(module).is_expanded.replace(true) {
            // A copy, or adding each made item would copy them all.
            let written = self.written_items(module).to_vec();
            self.expand_all(module, &written, 0);
        }
    }

    /// The items so far, without expanding any macro.
    fn written_items(&self, module: ModId) -> Rc<Vec<Rc<Item>>> {
        Rc::clone(&self.module(module).items.borrow())
    }

    pub(super) fn is_enabled(&self, item: &Item) -> bool {
        *item.is_enabled.get_or_init(|| self.passes_cfg(&item.attributes(), item.module))
    }

    fn passes_cfg(&self, attributes: &Span, module: ModId) -> bool {
        !attributes.text().contains("cfg") || self.attributes_in(attributes, module).is_some()
    }

    /// The attributes that hold, or `None` if a `cfg` among them does not.
    pub(super) fn attributes_in(&self, span: &Span, module: ModId) -> Option<Vec<Attribute>> {
        let parsed = self.parser.parse(span, |input| {
            Ok([Attribute::parse_inner(input)?, Attribute::parse_outer(input)?].concat())
        });
        let mut attrs = parsed.map_err(|fault| self.report(module, fault)).unwrap_or_default();
        self.configure(&mut attrs, module, &mut Vec::new()).then_some(attrs)
    }

    pub(super) fn parse_item(&self, item: &Item) -> Result<Rc<syn::Item>, Diagnostic> {
        item.parsed.get_or_init(|| self.parse_once(item).map(Rc::new)).clone()
    }

    /// Parses an item without keeping its syntax.
    pub(super) fn parse_once(&self, item: &Item) -> Result<syn::Item, Diagnostic> {
        let parsed = self.parser.parse(&item.span(), |input| input.parse());
        item.syntax_fault.get_or_init(|| parsed.as_ref().err().cloned());
        parsed
    }

    pub(super) fn syntax_fault(&self, item: &Item) -> Option<Diagnostic> {
        item.syntax_fault.get().cloned().unwrap_or_else(|| self.parse_once(item).err())
    }

    /// The module that a `mod` item declares.
    pub(super) fn child(&self, item: &Item) -> ModId {
        *item.child.get_or_init(|| {
            let parent = self.module(item.module);
            let attrs = match item.attributes().text().contains("path") {
                true => self.attributes_in(&item.attributes(), item.module).unwrap_or_default(),
                false => Vec::new(),
            };
            let path = attrs.iter().filter(|attr| attr.path().is_ident("path")).find_map(|attr| {
                Some(
                    parent
                        .dirs
                        .1
                        .join(string_literal(&attr.meta.require_name_value().ok()?.value)?.value()),
                )
            });
            let own_dir = parent.dirs.0.join(item.name());
            let new = |dirs| {
                let id = self.new_module(parent.krate, Some(item.module), item.name(), dirs);
                self.module(id).attributes.borrow_mut().push(item.attributes());
                id
            };
            if self.ancestors(item.module).nth(limits::CHAIN).is_some()
                || self.modules.len() > limits::ITEMS / 10
            {
                let id = new(Default::default());
                let fault = Diagnostic::new(
                    Code::TooLarge,
                    format!("modules nest more than {} deep here, or are too many", limits::CHAIN),
                );
                self.report(id, fault.at(&item.name_span()).with_help("flatten them"));
                return id;
            }
            if let Some(body) = &item.raw.body {
                let dir = path.unwrap_or(own_dir);
                let id = new((dir.clone(), dir));
                self.add_items(id, &item.file, body.clone());
                return id;
            }
            let beside = parent.dirs.0.join(format!("{}.rs", item.name()));
            let nested =
                Some(own_dir.join("mod.rs")).filter(|nested| !beside.is_file() && nested.is_file());
            let is_named_file = path.is_none() && nested.is_none();
            let file = path.or(nested).unwrap_or(beside);
            let dir = file.parent().unwrap_or(&file).to_owned();
            let id = new((if is_named_file { own_dir } else { dir.clone() }, dir));
            let missing = |message: String, help: &str| {
                self.report(
                    id,
                    Diagnostic::new(Code::MissingModule, message)
                        .at(&item.name_span())
                        .with_help(help),
                );
            };
            if !file.is_file() {
                let message =
                    format!("module `{}` has no file `{}`", item.name(), shown(&file).display());
                missing(message, "create the file, or remove the `mod` line");
            } else if self.is_inside(item.module, &super::canonical(&file)) {
                missing(
                    format!("module `{}` contains itself", item.name()),
                    "point `#[path]` at another file",
                );
            } else {
                self.add_file(id, &file);
            }
            id
        })
    }

    fn is_inside(&self, module: ModId, path: &Path) -> bool {
        self.ancestors(module)
            .any(|id| self.module(id).file.borrow().as_ref().is_some_and(|f| f.path == path))
    }

    /// `module` and the modules round it, innermost first.
    pub(super) fn ancestors(&self, module: ModId) -> impl Iterator<Item = ModId> {
        std::iter::successors(Some(module), |id| self.module(*id).parent)
    }

    /// Every module of the crate that `module` is in, parents first.
    pub(super) fn all_modules(&self, module: ModId) -> Rc<[ModId]> {
        let krate = self.crate_of(module);
        if let Some(all) = krate.all_modules.get() {
            return Rc::clone(all);
        }
        let all = self.walk(krate.root, |module| self.expand(module)).into();
        Rc::clone(krate.all_modules.get_or_init(|| all))
    }

    /// `prepare` runs on each module before its children are looked for.
    pub(super) fn walk(&self, root: ModId, prepare: impl Fn(ModId)) -> Vec<ModId> {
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
    pub(super) fn path_in_crate(&self, item: &Item) -> Vec<String> {
        let modules = self.ancestors(item.module).map(|id| self.module(id));
        let mut path: Vec<String> =
            modules.filter(|m| m.parent.is_some()).map(|m| m.name.clone()).collect();
        path.reverse();
        path.push(item.name().to_owned());
        path
    }
}
