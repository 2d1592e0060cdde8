//! Finds the kinds in a target, and what might hide one.

use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};
use crdgen_base::names::VersionName;
use crdgen_markers::{Role, Target as MarkerTarget};

use super::Sources;
use crate::model::{Conventions, Kind, KindVersion, Quirk, RustPath, SpannedMarker};
use crate::source::Follows;
use crate::source::Target;
use crate::source::kube::{KubeAttributes, SchemaMode};
use crate::source::lookup::Lookup;
use crate::source::names::{Derive, Item, KnownMacro, ModId, Namespace, Res, Site};
use crate::source::syntax::attrs::{Attr, has_attr, may_have_attr};
use crate::source::syntax::comments::{WrittenComment, plain_lines};
use crate::source::syntax::lex::{Tok, Token, has_word, outer_tokens};
use crate::source::syntax::skim::ItemKind;
use crate::source::syntax::type_item::FieldItem;
use crate::source::syntax::type_ref::{Argument, TypeRef};

const ADD_CRD: &str = "pipe what your binary prints to `crdgen generate --from -`; \
    or hand `Kind::crd()` to `Generator::add_crd` from an xtask, and allow `macro-kind`";

#[derive(Default)]
pub(crate) struct Found {
    pub kinds: Vec<Kind>,
    /// Faults of no one kind, such as a file that does not parse.
    pub faults: Vec<Diagnostic>,
    /// The faults of a crate that has nothing to do with Kubernetes. They count only if a kind reaches them.
    pub unrelated_faults: Vec<Diagnostic>,
    /// The types whose CRD is written by hand, each with the note that says so.
    pub hand_written: Vec<(String, Diagnostic)>,
    pub unread: KindModules,
}

/// The modules whose faults matter only once it is known what the schemas needed.
#[derive(Default)]
pub(crate) struct KindModules {
    with_faults: Vec<ModId>,
}

/// The markers of a module and of those around it, innermost first.
pub(super) struct ModuleMarkers {
    pub markers: Vec<SpannedMarker>,
    faults: Vec<Diagnostic>,
}

impl Sources {
    /// Whether a fault is in a module that might have held an impl which a schema looked for.
    pub fn may_hide_impl(&self, fault: &Diagnostic, unread: &KindModules) -> bool {
        let mut searched = unread
            .with_faults
            .iter()
            .map(|id| self.names().module(*id))
            .filter(|module| module.is_searched.get());
        searched.any(|module| {
            module.faults.borrow().iter().any(|known| known.identity() == fault.identity())
        })
    }

    pub fn find_kinds(&self, target: &Target, follows: Follows) -> Found {
        let mut found = match self.target_modules(target) {
            Ok(modules) => self.kinds_in(&modules, follows),
            Err(fault) => Found { faults: vec![fault], ..Found::default() },
        };
        found.faults.extend(target.warnings.iter().cloned());
        found
    }

    pub(super) fn kinds_in(&self, modules: &[ModId], follows: Follows) -> Found {
        let mut found = Found::default();
        for &module in modules {
            let items = self.names().items_of(module);
            for item in items.iter().filter(|item| item.derived_from.get().is_none()) {
                self.inspect_if_on(item, follows, &mut found);
            }
            found.faults.extend(
                self.names()
                    .module(module)
                    .opaque
                    .borrow()
                    .iter()
                    .filter_map(|call| self.hidden_kind(call)),
            );
            if !self.names().module(module).faults.borrow().is_empty() {
                found.unread.with_faults.push(module);
            }
        }
        let faulty = &found.unread.with_faults;
        let faults = faulty.iter().flat_map(|id| self.names().module(*id).faults.borrow().clone());
        match !faulty.is_empty() && self.is_unrelated(modules) {
            true => found.unrelated_faults.extend(faults),
            false => found.faults.extend(faults),
        }
        found
    }

    /// An unknown `cfg` may hide a kind, or a module of them, and so delete a CRD.
    fn inspect_if_on(&self, item: &Rc<Item>, follows: Follows, found: &mut Found) {
        let (names, before) = (self.names(), found.kinds.len());
        let inspected = names.assumptions.collect(|| match item.raw.kind {
            ItemKind::Mod => drop(names.is_enabled(item)),
            _ => self.inspect(item, follows, found),
        });
        if inspected.warnings.is_empty() {
            return;
        }
        let is_hidden = || {
            names.assumptions.collect(|| !names.is_enabled(item)).value && self.may_hold_kind(item)
        };
        if let Some(kind) = found.kinds.get_mut(before) {
            kind.faults.extend(inspected.warnings);
        } else if is_hidden()
            || (item.raw.kind != ItemKind::Mod && mentions_kind(item.attributes_span().text()))
        {
            found.faults.extend(
                inspected
                    .warnings
                    .into_iter()
                    .map(|warning| warning.with_note("so a kind may be left out")),
            );
        }
    }

    fn may_hold_kind(&self, item: &Item) -> bool {
        let names = self.names();
        let in_module = |module: &ModId| {
            names
                .module(*module)
                .file
                .borrow()
                .as_ref()
                .is_some_and(|file| mentions_kind(&file.text))
        };
        let in_files = || {
            names
                .assumptions
                .collect(|| names.walk(names.child(item), |_| ()))
                .value
                .iter()
                .any(in_module)
        };
        mentions_kind(&item.file.text[item.raw.lead..item.raw.range.end])
            || (item.raw.kind == ItemKind::Mod && in_files())
    }

    fn inspect(&self, item: &Rc<Item>, follows: Follows, found: &mut Found) {
        found.hand_written.extend(self.hand_written_kind(item));
        found.faults.extend(self.swallowed_kind(item));
        if !item.is_type() || !may_be_of_interest(item) || !self.names().is_enabled(item) {
            return;
        }

        let comment = self.type_comment(item);
        let is_root = comment.find(Role::Root).is_some_and(|root| root.marker.value() == true);
        let is_derived = self.program.derives_of(item.id).has(KnownMacro::CustomResource);
        if !is_root && !is_derived {
            found.faults.extend(self.doubtful_derive(item));
            // A misspelt root marker must not pass as a type that no kind uses.
            found.faults.extend(comment.faults);
            return;
        }
        let of_module = self.module_markers(item.module);
        let (inherited, mut faults) = (&of_module.markers, of_module.faults.clone());
        if inherited.iter().any(|spanned| spanned.marker.role() == Role::SkipModule) {
            return;
        }
        let kind = if is_derived {
            let attributes =
                KubeAttributes::read(&self.names().attrs_of(item), &self.names().parser);
            self.derived_kind(item, attributes, is_root, follows)
        } else if self.is_list_of_a_kind(item) {
            return;
        } else {
            Ok(self.marked_kind(item, inherited))
        };
        match kind {
            Ok(mut kind) => {
                if crate::model::apply_kind_markers(&mut kind.kind_version, &comment, &mut faults) {
                    kind.faults.extend(faults);
                    found.kinds.push(kind);
                }
            }
            Err(faults) => found.faults.extend(faults),
        }
    }

    /// A missing `;` or body makes one item of two, and a kind may be the second.
    fn swallowed_kind(&self, item: &Item) -> Option<Diagnostic> {
        let code = item.code();
        let leads_an_item =
            |token: Token| matches!(token.kind, Tok::Punct(b'#') | Tok::OuterDoc | Tok::Comment);
        if !mentions_kind(code) || !outer_tokens(code, 0..code.len()).any(leads_an_item) {
            return None;
        }
        let parsed = self.names().parser.parse(&item.span(), |input| input.parse::<syn::Item>());
        parsed.err().filter(|_| self.names().is_enabled(item))
    }

    /// A fault if a type has kube's attribute, and a derive that cannot be told to be kube's.
    fn doubtful_derive(&self, item: &Item) -> Option<Diagnostic> {
        if !has_attr(&self.names().attrs_of(item), "kube") {
            return None;
        }
        let derives = self.program.derives_of(item.id);
        let name = derives.iter().find_map(|derive| match derive {
            Derive::Unknown(name) => Some(name),
            Derive::Known(_) => None,
        })?;
        let message = format!(
            "`{}` has a `kube` attribute, but its derive `{name}` is not known to be kube's",
            item.name()
        );
        Some(
            Diagnostic::new(Code::MacroKind, message)
                .at(&item.name_span())
                .with_help(format!("derive `kube::CustomResource`, or {ADD_CRD}")),
        )
    }

    pub(super) fn module_markers(&self, module: ModId) -> Rc<ModuleMarkers> {
        if let Some(known) = self.module_markers.borrow().get(&module) {
            return Rc::clone(known);
        }
        let (mut markers, mut faults) = (Vec::new(), Vec::new());
        for id in self.names().ancestors(module) {
            let spans = self.names().module(id).attributes.borrow().clone();
            for span in spans.iter().filter(|span| span.text().contains(['+', '='])) {
                let attrs = Attr::all_in(span);
                let active = self.names().active_attrs(&attrs, id).unwrap_or_default();
                let written = WrittenComment::new(&active, plain_lines(span));
                let comment = self.comment(&written, &active, Site { module: id, position: 0 });
                let comment = comment.keep_for(&[MarkerTarget::Module], "a module");
                markers.extend(comment.markers);
                // A crate's manual is often a file that a macro includes, and holds no markers.
                let matters =
                    |fault: &Diagnostic| fault.is_error() && fault.code() != Code::UnknownMacro;
                faults.extend(comment.faults.into_iter().filter(matters));
            }
        }
        Rc::clone(
            self.module_markers
                .borrow_mut()
                .entry(module)
                .or_insert(Rc::new(ModuleMarkers { markers, faults })),
        )
    }

    fn derived_kind(
        &self,
        spec: &Item,
        attributes: KubeAttributes,
        has_root_marker: bool,
        follows: Follows,
    ) -> Result<Kind, Vec<Diagnostic>> {
        let span = spec.name_span();
        let errors = attributes.errors.iter().cloned();
        let mut faults: Vec<_> =
            errors.flat_map(|error| self.names().parser.attribute_faults(error, &span)).collect();
        for error in attributes.unknown_keys.iter().cloned() {
            let found = self.names().parser.attribute_faults(error, &span).into_iter();
            faults.extend(found.map(|it| {
                it.with_code(Code::UnknownMacro).with_help(super::edits::UNKNOWN_OPTION)
            }));
        }
        let kind_version = &attributes.kind_version;
        let keys = [
            ("group", &kind_version.group),
            ("version", &kind_version.version),
            ("kind", &kind_version.kind),
        ];
        let named =
            self.names().items_named(spec.module, attributes.root_name().trim_start_matches("r#"));
        let root = named.into_iter().find(|root| root.derived_from.get() == Some(spec.id));
        let missing = keys.into_iter().find(|(_, value)| value.is_empty()).map(|(key, _)| key);
        // The core group's name is empty, and only stubs of built-in kinds have it.
        if attributes.is_in_core_group && !kind_version.kind.is_empty() {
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
        faults.extend(self.shadowed_crd(&root));
        let ty = self.program.instantiate(&root, Vec::new());
        let conventions = self.kube_conventions(spec, follows, &mut faults);
        let title = match attributes.schema {
            SchemaMode::Manual => self
                .schema_name(&ty, spec.module)
                .map_err(|cause| {
                    let warning = cause.or_at(Some(&span)).diagnose(
                        Code::UnknownMacro,
                        format!(
                            "cannot compute the title of the schema, so it is `{}`",
                            root.name()
                        ),
                    );
                    faults.push(
                        warning
                            .with_severity(Severity::Warning)
                            .with_help("let `schema_name` give a literal"),
                    );
                })
                .ok(),
            SchemaMode::Derived if attributes.has_rules() => match conventions {
                _ if conventions.has(Quirk::KubeValidationTitle) => {
                    Some(format!("{}_kube_validation", root.name()))
                }
                _ if conventions.has(Quirk::ValidatedTitle) => {
                    Some(format!("{}Validated", root.name()))
                }
                _ => None,
            },
            _ => None,
        };
        Ok(Kind {
            conventions,
            root: self.model_type(&ty, spec.module),
            title: Some(title.unwrap_or_else(|| root.name().to_owned())),
            only_if_selected: attributes.schema == SchemaMode::Disabled && !has_root_marker,
            kind_version: KindVersion {
                span: Some(span),
                compiled: (attributes.schema != SchemaMode::Disabled)
                    .then(|| self.rust_path(&root))
                    .flatten(),
                ..attributes.kind_version
            },
            faults,
        })
    }

    /// How the root of its crate names an item: past any private module that is re-exported.
    fn rust_path(&self, item: &Item) -> Option<RustPath> {
        let (names, krate) = (self.names(), self.names().crate_of(item.module));
        if !krate.is_local() {
            return None;
        }
        let mut whole = vec![item.name().to_owned()];
        let mut public = whole.clone();
        for module in names.ancestors(item.module).map(|id| names.module(id)) {
            let Some(parent) = module.parent() else { break };
            whole.insert(0, module.name.clone());
            if names
                .items_named(parent, &module.name)
                .iter()
                .any(|it| names.is_visible(it, krate.root))
            {
                public.insert(0, module.name.clone());
            }
        }
        let is_reexported = || {
            let found = names
                .assumptions
                .collect(|| names.resolve(&public, false, krate.root, Namespace::Type));
            matches!(found.value, Lookup::Found(Res::Item(id)) if id == item.id)
        };
        let path = if public == whole || is_reexported() { public } else { whole };
        let has = |dependency| names.dependency(dependency, item.module).is_some();
        let kube = if !has("kube") && has("stackable_operator") {
            "stackable_operator::kube"
        } else {
            "kube"
        };
        Some(RustPath { krate: krate.name.clone(), path: path.join("::"), kube })
    }

    /// The attribute macro on an item or on a module around it.
    fn enclosing_macro(&self, item: &Item) -> Option<String> {
        let names = self.names();
        let own = names.unknown_attribute_macro(&names.attrs_of(item), item.module).cloned();
        Some(own.or_else(|| names.unknown_macro_around(item.module))?.last_name().to_owned())
    }

    /// Go code marks `WidgetList` as a root too, beside `Widget`. It gets no CRD.
    fn is_list_of_a_kind(&self, item: &Item) -> bool {
        let Some(element) = item.name().strip_suffix("List") else { return false };
        let Ok(written) = self.program.type_item(item) else { return false };
        let field = |key: &str| written.all_fields().find(|it| it.options.serde.keys.read == key);
        let is_of_a_kind = |items: &FieldItem| {
            self.holds_a_kind(&items.ty, item.module)
                || self.names_a_kind(&[element.to_owned()], item.module)
        };
        field("spec").is_none() && field("items").is_some_and(is_of_a_kind)
    }

    /// Whether a type is a kind, or has one among its arguments.
    fn holds_a_kind(&self, ty: &TypeRef, module: ModId) -> bool {
        let TypeRef::Path(path) = ty else { return false };
        self.names_a_kind(&path.names, module)
            || path.arguments.iter().any(
                |argument| matches!(argument, Argument::Type(ty) if self.holds_a_kind(ty, module)),
            )
    }

    fn names_a_kind(&self, path: &[String], module: ModId) -> bool {
        let found = self.names().resolve(path, false, module, Namespace::Type);
        matches!(found, Lookup::Found(Res::Item(id)) if self.is_kind(&self.names().item(id)))
    }

    fn is_kind(&self, item: &Item) -> bool {
        item.is_type()
            && (item.derived_from.get().is_some()
                || self.type_comment(item).find(Role::Root).is_some())
    }

    fn marked_kind(&self, item: &Item, inherited: &[SpannedMarker]) -> Kind {
        let name = item.name();
        let stated = |role| {
            let spanned = inherited.iter().find(|spanned| spanned.marker.role() == role)?;
            spanned.marker.value().as_str().map(str::to_owned)
        };
        let mut names =
            self.names().ancestors(item.module).map(|id| self.names().module(id)).map(|module| {
                match module.parent() {
                    Some(_) => module.name.clone(),
                    None => self.names().krate(module.krate).name.clone(),
                }
            });
        let group = stated(Role::Group).unwrap_or_default();
        let version = stated(Role::Version)
            .or_else(|| names.find(|name| VersionName::parse_loosely(name).is_some()))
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
        let mut kind_version = KindVersion {
            span: Some(item.name_span()),
            group,
            version,
            kind: name.to_owned(),
            plural: crate::model::plural::as_controller_gen(name),
            singular: name.to_lowercase(),
            list_kind: Some(format!("{name}List")),
            ..KindVersion::default()
        };
        kind_version.entries.insert("served".into(), true.into());
        let root = self.model_type(
            &self.program.settle(&self.program.instantiate(item, Vec::new())),
            item.module,
        );
        Kind {
            kind_version,
            conventions: Conventions::ControllerGen,
            root,
            title: None,
            only_if_selected: false,
            faults,
        }
    }

    /// A fault if a macro call that was not expanded looks as if it defines a kind.
    fn hidden_kind(&self, call: &Item) -> Option<Diagnostic> {
        let name = call.macro_name();
        let defines_kind = |text: &str| {
            has_word(text, "CustomResource") || text.contains("kubebuilder:object:root")
        };
        let by_build_script = || {
            let script = self
                .names()
                .files
                .read(&self.names().crate_of(call.module).package.as_ref()?.dir().join("build.rs"))
                .ok()?;
            (script.text.contains("CustomResource)")
                || script.text.contains("CustomResource,")
                || script.text.contains("kopium"))
            .then_some(())
        };
        let is_suspect = defines_kind(call.text())
            || self.names().rules_text(call).is_some_and(|rules| defines_kind(&rules))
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

/// Whether a type may be a kind, or may have a marker that was meant to make it one. The text
/// spares all other types the reading of their comments.
fn may_be_of_interest(item: &Item) -> bool {
    let above = &item.file.text[item.raw.lead..item.raw.attributes_end];
    ["+k", "kubebuilder", "CustomResource"].iter().any(|sign| above.contains(sign))
        || may_have_attr(item.attrs(), "kube")
}

fn mentions_kind(text: &str) -> bool {
    has_word(text, "CustomResource") || text.contains("kubebuilder:object:root=")
}
