//! Finds the kinds in a target, and what might hide one.

use std::collections::HashSet;
use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};
use crdgen_markers::{Role, Target as MarkerTarget};

use super::Sources;
use super::comments::PlainComments;
use crate::model::{Comment, Conventions, Kind, KindPlace, KindVersion, Quirk, SpannedMarker};
use crate::source::Target;
use crate::source::ir::Scope;
use crate::source::kube::{KubeAttributes, SchemaMode};
use crate::source::names::{Item, KnownMacro, ModId, Site};
use crate::source::syntax::lex::has_word;
use crate::source::syntax::skim::ItemKind;

const ADD_CRD: &str = "pipe what your binary prints to `crdgen generate --from -`; \
    or hand `Kind::crd()` to `Generator::add_crd` from an xtask, and allow `macro-kind`";

#[derive(Default)]
pub(crate) struct Found {
    pub kinds: Vec<Kind>,
    /// Faults of no one kind, such as a file that does not parse.
    pub faults: Vec<Diagnostic>,
    /// The faults of a crate that has nothing to do with Kubernetes. They count only if a kind reaches them.
    pub unrelated_faults: Vec<Diagnostic>,
    /// The types that implement `CustomResourceExt` by hand, each with the note that says so.
    pub hand_written: Vec<(String, Diagnostic)>,
    pub unread: KindModules,
}

/// The modules whose faults matter only once it is known what the schemas needed.
#[derive(Default)]
pub(crate) struct KindModules {
    with_faults: Vec<ModId>,
}

impl KindModules {
    pub fn has_faults(&self) -> bool {
        !self.with_faults.is_empty()
    }
}

/// The markers of a module and of those round it, innermost first.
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

    pub fn find_kinds(&self, target: &Target) -> Found {
        let mut found = match self.target_modules(target) {
            Ok(modules) => self.kinds_in(&modules),
            Err(fault) => Found { faults: vec![fault], ..Found::default() },
        };
        found.faults.extend(target.warnings.iter().cloned());
        found
    }

    pub(super) fn kinds_in(&self, modules: &[ModId]) -> Found {
        let mut found = Found::default();
        for &module in modules {
            let items = self.names().items_of(module);
            for item in items.iter().filter(|item| item.derived_from.get().is_none()) {
                self.inspect_if_on(item, &mut found);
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
    pub(super) fn inspect_if_on(&self, item: &Rc<Item>, found: &mut Found) {
        let (names, before) = (self.names(), found.kinds.len());
        let inspected = names.assumptions.collect(|| match item.raw.kind {
            ItemKind::Mod => drop(names.is_enabled(item)),
            _ => self.inspect(item, found),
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
            || (item.raw.kind != ItemKind::Mod && mentions_kind(item.attribute_text()))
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

    fn inspect(&self, item: &Rc<Item>, found: &mut Found) {
        let above = &item.file.text[item.raw.lead..item.raw.attributes_end];
        let has_markers = above.contains("+k");
        if !item.is_type() {
            found.hand_written.extend(self.hand_written_kind(item));
            // A missing `;` makes one item of two, and a kind may be the second.
            let may_have_swallowed = matches!(item.raw.kind, ItemKind::Use | ItemKind::Const)
                && mentions_kind(item.text());
            if may_have_swallowed && self.names().is_enabled(item) {
                found.faults.extend(self.names().parse_once(item).err());
            }
            return;
        }
        let may_be_kind = has_word(item.attribute_text(), "kube") || mentions_kind(item.text());
        if !(may_be_kind || has_markers || above.contains("kubebuilder"))
            || !self.names().is_enabled(item)
        {
            return;
        }
        let (plain, scope) = (PlainComments::of(item), Scope::at(item.site()));
        // Its fields are not parsed until a kind reaches them.
        if !may_be_kind {
            let comment = self.type_comment(item, None, &plain, &scope);
            if comment.find(Role::Root).is_none() {
                // A misspelt root marker must not pass as a type that no kind uses.
                return found.faults.extend(comment.faults.into_iter().chain(plain.faults));
            }
        }
        let decl = self.program.decl(item).ok();
        if let Some(fault) = decl.is_none().then(|| self.names().parse_once(item).err()).flatten() {
            return found.faults.push(fault);
        }
        let comment = self.type_comment(item, decl.as_deref(), &plain, &scope);
        let is_root = comment.find(Role::Root).is_some_and(|root| root.marker.value() == true);
        let derived = decl.filter(|decl| decl.derives(KnownMacro::CustomResource));
        if !is_root && derived.is_none() {
            found.faults.extend(self.doubtful_derive(item));
            found.faults.extend(comment.faults.into_iter().chain(plain.faults));
            return;
        }
        let of_module = self.module_markers(item.module);
        let (inherited, mut faults) = (&of_module.markers, of_module.faults.clone());
        if inherited.iter().any(|spanned| spanned.marker.role() == Role::SkipModule) {
            return;
        }
        let kind = match derived {
            Some(decl) => self.derived_kind(item, KubeAttributes::read(&decl.input.attrs), is_root),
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

    fn hand_written_kind(&self, item: &Item) -> Option<(String, Diagnostic)> {
        let header = Some(item.name()).filter(|_| item.raw.kind == ItemKind::Impl)?;
        let (_, ty) = header.split_once("CustomResourceExt for ")?;
        let name = ty.split([' ', '<', '\n']).next()?.rsplit("::").next()?;
        let message =
            format!("`{name}` gets no CRD, for it implements `CustomResourceExt` by hand");
        let note = Diagnostic::new(Code::SkippedKind, message).at(&item.name_span()).with_help(format!(
            "derive `CustomResource`, or use `crdgen generate --from`; to leave it out, add `{name}` to `exclude-kinds`"
        ));
        self.names().is_enabled(item).then(|| (name.to_owned(), note))
    }

    /// A fault if a type has kube's attribute, and a derive that cannot be told to be kube's.
    fn doubtful_derive(&self, item: &Item) -> Option<Diagnostic> {
        let decl = self
            .program
            .decl(item)
            .ok()
            .filter(|decl| decl.input.attrs.iter().any(|attr| attr.path().is_ident("kube")))?;
        let name = decl.derives.iter().find_map(|derive| match derive {
            crate::source::names::Derive::Unknown(name) => Some(name),
            crate::source::names::Derive::Known(_) => None,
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
                let attrs = self.names().attributes_in(span, id).unwrap_or_default();
                let comment: Comment = self.comment(
                    &attrs,
                    super::comments::plain_lines(span),
                    &Scope::at(Site { module: id, position: 0 }),
                );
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
    ) -> Result<Kind, Vec<Diagnostic>> {
        let span = spec.name_span();
        let errors = attributes.errors.iter().cloned();
        let mut faults: Vec<_> =
            errors.flat_map(|error| self.names().parser.attribute_faults(error, &span)).collect();
        let facts = &attributes.facts;
        let keys = [("group", &facts.group), ("version", &facts.version), ("kind", &facts.kind)];
        let named =
            self.names().items_named(spec.module, attributes.root_name().trim_start_matches("r#"));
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
        let ty = self.program.instantiate(&root, Vec::new());
        let conventions = self.kube_conventions(spec, &mut faults);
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
            place: place_of(spec),
            conventions,
            root: self.model_type(&ty, spec.module),
            title: Some(title.unwrap_or_else(|| root.name().to_owned())),
            only_if_selected: attributes.schema == SchemaMode::Disabled && !has_root_marker,
            facts: KindVersion { span: Some(span), ..attributes.facts },
            faults,
        })
    }

    /// The attribute macro on an item or on a module round it.
    fn enclosing_macro(&self, item: &Item) -> Option<String> {
        let of_modules = self.names().ancestors(item.module).filter_map(|id| {
            let module = self.names().module(id);
            Some((module.attributes.borrow().first()?.clone(), module.parent()?))
        });
        [(item.attributes(), item.module)].into_iter().chain(of_modules).find_map(
            |(span, module)| {
                self.program
                    .unknown_attribute_macro(&self.names().attributes_in(&span, module)?, module)
            },
        )
    }

    /// `None` for the list type that Go code marks as a root too.
    fn marked_kind(&self, item: &Item, inherited: &[SpannedMarker]) -> Option<Kind> {
        let name = item.name();
        let decl = self.program.decl(item).ok();
        let fields =
            decl.iter().flat_map(|decl| decl.serde.shapes.iter().flat_map(|shape| &shape.fields));
        let keys: HashSet<&str> =
            fields.map(|field| field.name().deserialize_name().value.as_str()).collect();
        if name.ends_with("List") && keys.contains("items") && !keys.contains("spec") {
            return None;
        }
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
        let mut facts = KindVersion {
            span: Some(item.name_span()),
            group,
            version,
            kind: name.to_owned(),
            plural: crate::model::plural::as_controller_gen(name),
            singular: name.to_lowercase(),
            list_kind: Some(format!("{name}List")),
            ..KindVersion::default()
        };
        facts.entries.insert("served".into(), true.into());
        let root = self.model_type(
            &self.program.settle(&self.program.instantiate(item, Vec::new())),
            item.module,
        );
        Some(Kind {
            place: place_of(item),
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

fn place_of(item: &Item) -> KindPlace {
    KindPlace { item: item.span(), module: item.module.0 }
}

fn mentions_kind(text: &str) -> bool {
    has_word(text, "CustomResource") || text.contains("kubebuilder:object:root=")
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
