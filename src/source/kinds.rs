//! Finds the kinds in a target, and what might hide one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crdgen_markers::{Role, Target as MarkerTarget};

use super::comments::PlainComments;
use super::eval::Scope;
use super::kube::{KubeAttributes, SchemaMode};
use super::macros::macro_name;
use super::project::loose_files;
use super::syntax::lex::has_word;
use super::syntax::skim::ItemKind;
use super::tree::{Item, ModId};
use super::{Sources, Target};
use crate::diagnostic::{Code, Diagnostic, SourceFile};
use crate::model::{Comment, Conventions, Kind, KindFacts, Placed};

const ADD_CRD: &str =
    "hand `Kind::crd()` to `Generator::add_crd` from an xtask, and allow `macro-kind`";

#[derive(Default)]
pub(crate) struct Found {
    pub kinds: Vec<Kind>,
    /// Faults of no one kind, such as a file that does not parse.
    pub faults: Vec<Diagnostic>,
    pub unread: Unread,
}

/// The modules that define kinds. A syntax error anywhere there may have changed what was read.
#[derive(Default)]
pub(crate) struct Unread(Vec<ModId>);

impl Sources {
    /// Called once the schemas are built, it parses only the items that they did not need.
    pub fn syntax_faults(&self, Unread(modules): &Unread) -> Vec<Diagnostic> {
        let items = modules.iter().flat_map(|module| self.items_of(*module).to_vec());
        items
            .filter(|item| item.raw.kind != ItemKind::Mod && self.is_enabled(item))
            .filter_map(|item| self.syntax_fault(&item))
            // A large table that no kind needs is no fault.
            .filter(|fault| fault.code() != Code::TooLarge)
            .collect()
    }

    pub fn find_kinds(&self, target: &Target) -> Found {
        let mut found = Found::default();
        let modules = match self.target_modules(target) {
            Ok(modules) => modules,
            Err(fault) => return Found { faults: vec![fault], ..found },
        };
        for &module in &modules {
            let items = self.items_of(module);
            let before = found.kinds.len();
            for item in items.iter().filter(|item| item.derived_from.get().is_none()) {
                self.inspect(item, &mut found);
            }
            found.unread.0.extend((found.kinds.len() > before).then_some(module));
            found.faults.extend(
                self.module(module)
                    .opaque
                    .borrow()
                    .iter()
                    .filter_map(|call| self.hidden_kind(call)),
            );
            found.faults.extend(self.module(module).faults.borrow().iter().cloned());
        }
        found
    }

    pub(super) fn target_modules(&self, target: &Target) -> Result<Vec<ModId>, Diagnostic> {
        let package = target
            .package
            .as_ref()
            .map(|manifest| self.packages.load(&manifest.dir, true))
            .transpose()?;
        let modules_of = |name: &str, root: &Path| {
            let krate = self.crates.get(self.load_crate(name, package.clone(), root).0);
            self.all_modules(krate.root).to_vec()
        };
        let mut modules = Vec::new();
        if let Some(package) = &package {
            for entry in ["src/lib.rs", "src/main.rs", "src/bin"] {
                self.files.watch(&package.dir().join(entry));
            }
            let roots = package.library().into_iter().chain(package.binaries());
            modules.extend(roots.flat_map(|root| modules_of(&package.crate_name(), &root)));
        }
        let Some(part) = &target.part else { return Ok(modules) };
        modules.retain(|module| self.file_of(*module).is_some_and(|file| file.starts_with(part)));
        if !modules.is_empty() {
            return Ok(modules);
        }
        // It is in no crate, so it is read as one.
        let name = part.file_stem().unwrap_or_default().to_string_lossy().replace('-', "_");
        let roots = ["lib.rs", "mod.rs", "main.rs", "src/lib.rs", "src/main.rs"]
            .map(|root| part.join(root));
        if let Some(root) = [part].into_iter().chain(&roots).find(|root| root.is_file()) {
            return Ok(modules_of(&name, root));
        }
        let root =
            self.crates.get(self.load_crate(&name, package.clone(), &part.join("lib.rs")).0).root;
        let file = SourceFile::new(part.clone(), declare_folder(part, &loose_files(part)));
        self.add_items(root, &file, 0..file.text.len());
        Ok(self.all_modules(root).to_vec())
    }

    /// The file that a module's items are in, or that should have held them.
    fn file_of(&self, module: ModId) -> Option<PathBuf> {
        self.ancestors(module)
            .find_map(|id| Some(self.module(id).file.borrow().as_ref()?.path.clone()))
    }

    fn inspect(&self, item: &Rc<Item>, found: &mut Found) {
        let above = &item.file.text[item.raw.lead..item.raw.attributes_end];
        let has_markers = above.contains("+k");
        let mentions_kind = |text: &str| {
            has_word(text, "CustomResource") || text.contains("kubebuilder:object:root=")
        };
        if !item.is_type() {
            // A missing `;` makes one item of two, and a kind may be the second.
            let may_have_swallowed = matches!(item.raw.kind, ItemKind::Use | ItemKind::Const)
                && mentions_kind(item.text());
            if may_have_swallowed && self.is_enabled(item) {
                found.faults.extend(self.syntax_fault(item));
            }
            return;
        }
        if !(has_markers || above.contains("kube") || mentions_kind(item.text()))
            || !self.is_enabled(item)
        {
            return;
        }
        if let Some(fault) = self.decl(item).err().and_then(|_| self.syntax_fault(item)) {
            return found.faults.push(fault);
        }
        let plain = PlainComments::of(item);
        let comment = self.type_comment(item, &plain, &Scope::of(item.module));
        let is_root = comment.find(Role::Root).is_some_and(|root| root.marker.value() == true);
        let derived = self.custom_resource(item);
        if !is_root && derived.is_none() {
            // A misspelt root marker must not pass as a type that no kind uses.
            found.faults.extend(comment.faults.into_iter().chain(plain.faults));
            return;
        }
        let of_module = self.module_markers(item.module);
        let (inherited, mut faults) = (&of_module.0, of_module.1.clone());
        if inherited.iter().any(|placed| placed.marker.role() == Role::SkipModule) {
            return;
        }
        let kind = match derived {
            Some(decl) => self.derived_kind(item, KubeAttributes::read(&decl), is_root),
            None => self.marked_kind(item, inherited).ok_or(Vec::new()),
        };
        match kind {
            Ok(mut kind) => {
                if crate::model::apply_kind_markers(&mut kind.facts, &comment, &mut faults) {
                    kind.faults.extend(faults);
                    found.kinds.push(kind);
                }
            }
            Err(faults) => found.faults.extend(faults),
        }
    }

    /// The markers of a module and of those round it, innermost first.
    pub(super) fn module_markers(&self, module: ModId) -> Rc<(Vec<Placed>, Vec<Diagnostic>)> {
        if let Some(known) = self.module(module).markers.get() {
            return Rc::clone(known);
        }
        let (mut markers, mut faults) = (Vec::new(), Vec::new());
        for id in self.ancestors(module) {
            let spans = self.module(id).attributes.borrow().clone();
            for span in spans.iter().filter(|span| span.text().contains(['+', '='])) {
                let attrs = self.attributes_in(span, id).unwrap_or_default();
                let comment: Comment =
                    self.comment(&attrs, super::comments::plain_lines(span), &Scope::of(id));
                let comment = comment.keep_for(&[MarkerTarget::Module], "a module");
                markers.extend(comment.markers);
                let matters =
                    |fault: &Diagnostic| fault.is_error() || fault.code() == Code::MistypedMarker;
                faults.extend(comment.faults.into_iter().filter(matters));
            }
        }
        Rc::clone(self.module(module).markers.get_or_init(|| Rc::new((markers, faults))))
    }

    fn derived_kind(
        &self,
        spec: &Item,
        attributes: KubeAttributes,
        has_root_marker: bool,
    ) -> Result<Kind, Vec<Diagnostic>> {
        let span = spec.name_span();
        let errors = attributes.errors.iter().cloned();
        let mut faults: Vec<_> =
            errors.flat_map(|error| self.parser.attribute_faults(error, &span)).collect();
        let facts = &attributes.facts;
        let keys = [("group", &facts.group), ("version", &facts.version), ("kind", &facts.kind)];
        let named = self.index.named(spec.module, attributes.root_name().trim_start_matches("r#"));
        let root = named.into_iter().find(|root| root.derived_from.get() == Some(spec.id));
        let missing = keys.into_iter().find(|(_, value)| value.is_empty()).map(|(key, _)| key);
        // The core group's name is empty, and only stubs of built-in kinds have it.
        if missing == Some("group")
            && !facts.kind.is_empty()
            && spec.attributes().text().contains("group = \"\"")
        {
            return Err(faults);
        }
        let (Some(root), None) = (root, missing) else {
            faults.push(
                match (self.enclosing_macro(spec), missing) {
                    (Some(name), _) => {
                        let message = format!(
                            "the kind of `{}` is completed by the attribute macro `{name}`",
                            spec.name()
                        );
                        Diagnostic::new(Code::MacroKind, message).with_help(ADD_CRD)
                    }
                    (None, Some(key)) => Diagnostic::new(
                        Code::IncompleteKind,
                        format!("`{}` derives `CustomResource` with no {key}", spec.name()),
                    )
                    .with_help(format!("add `#[kube({key} = \"...\")]`")),
                    (None, None) => Diagnostic::new(
                        Code::IncompleteKind,
                        format!("the derive cannot name a struct `{}`", attributes.root_name()),
                    )
                    .with_help(
                        "give `#[kube(root = \"...\")]` an identifier that differs from the spec's",
                    ),
                }
                .at(&span),
            );
            return Err(faults);
        };
        let title = match attributes.schema {
            SchemaMode::Manual => self.schema_name(&self.instantiate(&root, Vec::new())),
            _ => None,
        };
        Ok(Kind {
            conventions: Conventions::Kube,
            root: self.instantiate(&root, Vec::new()),
            title: Some(title.unwrap_or_else(|| root.name().to_owned())),
            only_if_selected: attributes.schema == SchemaMode::Disabled && !has_root_marker,
            facts: KindFacts { span: Some(span), ..attributes.facts },
            faults,
        })
    }

    /// The attribute macro on an item or on a module round it.
    fn enclosing_macro(&self, item: &Item) -> Option<String> {
        let of_modules = self.ancestors(item.module).filter_map(|id| {
            let module = self.module(id);
            Some((module.attributes.borrow().first()?.clone(), module.parent?))
        });
        [(item.attributes(), item.module)].into_iter().chain(of_modules).find_map(
            |(span, module)| {
                let attrs = self.attributes_in(&span, module)?;
                let found =
                    attrs.iter().find(|attr| self.check_attribute_macro(attr, module).is_some())?;
                Some(super::syntax::args::last_name(found.path()))
            },
        )
    }

    /// `None` for the list type that Go code marks as a root too.
    fn marked_kind(&self, item: &Item, inherited: &[Placed]) -> Option<Kind> {
        let name = item.name();
        let decl = self.decl(item).ok();
        let fields =
            decl.iter().flat_map(|decl| decl.serde.shapes.iter().flat_map(|shape| &shape.fields));
        let keys: HashSet<&str> =
            fields.map(|field| field.name().deserialize_name().value.as_str()).collect();
        if name.ends_with("List") && keys.contains("items") && !keys.contains("spec") {
            return None;
        }
        let stated = |role| {
            let placed = inherited.iter().find(|placed| placed.marker.role() == role)?;
            placed.marker.value().as_str().map(str::to_owned)
        };
        let mut names = self.ancestors(item.module).map(|id| self.module(id)).map(|module| {
            match module.parent {
                Some(_) => module.name.clone(),
                None => self.crates.get(module.krate.0).name.clone(),
            }
        });
        let group = stated(Role::Group).unwrap_or_default();
        let version = stated(Role::Version)
            .or_else(|| names.find(|name| is_version(name)))
            .unwrap_or_default();
        let incomplete = |what: &str, help: &str| {
            Diagnostic::new(Code::IncompleteKind, format!("the kind `{name}` has no {what}"))
                .at(&item.name_span())
                .with_help(help)
        };
        let mut faults = Vec::new();
        if group.is_empty() {
            faults.push(incomplete(
                "group",
                "add `//! +groupName=example.com` to this module or to one above it",
            ));
        }
        if version.is_empty() {
            faults.push(incomplete(
                "version",
                "add `//! +versionName=v1` to this module, or name the module `v1`",
            ));
        }
        let mut facts = KindFacts {
            span: Some(item.name_span()),
            group,
            version,
            kind: name.to_owned(),
            plural: crate::model::plural::as_controller_gen(name),
            singular: name.to_lowercase(),
            list_kind: Some(format!("{name}List")),
            ..KindFacts::default()
        };
        facts.entries.insert("served".into(), true.into());
        let root = self.instantiate(item, Vec::new());
        Some(Kind {
            facts,
            conventions: Conventions::ControllerGen,
            root,
            title: None,
            only_if_selected: false,
            faults,
        })
    }

    /// A fault if a macro call that was not expanded looks as if it defines a kind.
    fn hidden_kind(&self, call: &Item) -> Option<Diagnostic> {
        let name = macro_name(call);
        let defines_kind = |text: &str| {
            has_word(text, "CustomResource") || text.contains("kubebuilder:object:root")
        };
        let by_build_script = || {
            let script = self
                .files
                .read(&self.crate_of(call.module).package.as_ref()?.dir().join("build.rs"))
                .ok()?;
            (script.text.contains("CustomResource)")
                || script.text.contains("CustomResource,")
                || script.text.contains("kopium"))
            .then_some(())
        };
        let is_suspect = defines_kind(call.text())
            || self.macros_named(name, call.module).iter().any(|rules| defines_kind(rules.text()))
            || (name == "include" && by_build_script().is_some());
        is_suspect.then(|| {
            Diagnostic::new(
                Code::MacroKind,
                format!(
                    "`{name}!` seems to define a kind, and cannot be expanded without compiling"
                ),
            )
            .at(&call.name_span())
            .with_help(ADD_CRD)
        })
    }
}

/// `mod` lines that make a crate of a folder's files.
fn declare_folder(dir: &Path, files: &[PathBuf]) -> String {
    let first = |file: &PathBuf| Some(dir.join(file.strip_prefix(dir).ok()?.iter().next()?));
    let mut entries: Vec<PathBuf> = files.iter().filter_map(first).collect();
    entries.dedup();
    let declare = |entry: &PathBuf| {
        let stem = entry.file_stem().unwrap_or_default().to_string_lossy();
        let name = stem.replace(|c: char| !c.is_alphanumeric(), "_");
        if entry.is_dir() && entry.with_extension("rs").is_file() {
            String::new()
        } else if entry.is_dir() && !entry.join("mod.rs").is_file() {
            format!("#[path = {stem:?}] pub mod {name} {{ {} }}\n", declare_folder(entry, files))
        } else if name == stem {
            format!("pub mod {name};\n")
        } else {
            format!(
                "#[path = {:?}] pub mod {name};\n",
                if entry.is_dir() { entry.join("mod.rs") } else { entry.clone() }
            )
        }
    };
    entries.iter().map(declare).collect()
}

/// `v1`, `v2beta1` and the like.
fn is_version(name: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    name.strip_prefix('v').is_some_and(|rest| {
        let staged = rest.split_once("alpha").or(rest.split_once("beta"));
        staged.map_or(is_number(rest), |(major, minor)| {
            is_number(major) && (minor.is_empty() || is_number(minor))
        })
    })
}
