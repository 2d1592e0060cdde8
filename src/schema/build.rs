//! Plain JSON Schema for any type of the model.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use crdgen_base::limits::{SCHEMA_DEPTH, SCHEMA_NODES};
use crdgen_check::TypeInfo;
use crdgen_markers::Role;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::agreement::{Nulls, OwnForm, Repair, Side};
use super::kubernetes_schemas::{Key, KubernetesSchemas};
use super::node::{EMBEDDED, INT_OR_STRING, Node, PRESERVE, RULES, SizedNode};
use super::structs::Attributes;
use super::{Options, builtin, exact, json};
use crate::model::{
    Body, CodeId, Comment, Conventions, Definitions, Dialect, Edit, Edits, Named, OwnSerializer,
    Quirk, Schemas, Tagging, Type, TypeDef,
};

pub(crate) struct Builder<'a> {
    pub(super) source: &'a dyn Definitions,
    pub(super) conventions: Conventions,
    pub(super) options: Options,
    kubernetes_schemas: KubernetesSchemas,
    /// A type's node is kept from its second use on. To keep it sooner would make the structural
    /// pass copy every type that is used once.
    built: RefCell<FxHashMap<(Named, Side), Option<SizedNode>>>,
    /// The part of the object that is being built.
    side: Cell<Side>,
    /// The size of the finished parts of the types being built.
    held: Cell<usize>,
    /// The types being built, outermost first.
    stack: RefCell<Vec<(Named, Rc<TypeDef>)>>,
    /// How often a schema turned out to be unknown.
    unknowns: Cell<usize>,
    /// Builds that gave no node to keep. Without a bound, a web of faulty types takes for ever.
    wasted: Cell<usize>,
    trails: json::Trails,
    /// The errors in schemas that were lent to code, which may drop the nodes that hold them.
    lent_errors: RefCell<Vec<Diagnostic>>,
}

impl<'a> Builder<'a> {
    pub fn new(
        source: &'a dyn Definitions,
        conventions: Conventions,
        options: Options,
        kubernetes_schemas: KubernetesSchemas,
    ) -> Self {
        let (built, held, stack, unknowns, wasted, trails, lent_errors) = Default::default();
        Self {
            source,
            conventions,
            options,
            kubernetes_schemas,
            built,
            side: Cell::default(),
            held,
            stack,
            unknowns,
            wasted,
            trails,
            lent_errors,
        }
    }

    /// Whether this builder, with what it remembers, can serve such a kind.
    pub fn serves(&self, conventions: Conventions, options: &Options) -> bool {
        self.conventions == conventions && self.options == *options
    }

    pub(super) fn is_kube(&self) -> bool {
        self.conventions.is_kube()
    }

    pub(super) fn side(&self) -> Side {
        self.side.get()
    }

    /// Runs `build` on the side that a field of the type in hand leads to.
    pub(super) fn within<T>(&self, field: &str, build: impl FnOnce() -> T) -> T {
        if field != "status" || self.stack.borrow().len() != 1 {
            return build();
        }
        let outer = self.side.replace(Side::Status);
        let built = build();
        self.side.set(outer);
        built
    }

    /// Each kind has the limits to itself.
    pub(super) fn build_kind(&self, root: &Type) -> Node {
        self.wasted.set(0);
        self.build(root)
    }

    pub(super) fn build(&self, ty: &Type) -> Node {
        match ty {
            Type::Unit => Node::typed("null"),
            Type::Bool => Node::typed("boolean"),
            Type::Integer(integer) => {
                let mut node = builtin::integer(*integer, self.conventions);
                if self.options.exact_types {
                    exact::bound_integer(&mut node, *integer);
                }
                node.provenance.serde.integer = Some(*integer);
                node
            }
            Type::Float { bits } if self.is_kube() => {
                Node::typed("number").with("format", if *bits == 32 { "float" } else { "double" })
            }
            Type::Float { .. } => Node::typed("number"),
            Type::Char => Node::typed("string").with("minLength", 1).with("maxLength", 1),
            Type::Text(None) => Node::typed("string"),
            Type::Text(Some("partial-time")) if self.conventions.has(Quirk::OldLibraryTypes) => {
                Node::typed("string").with("format", "partial-date-time")
            }
            Type::Text(Some(format)) => Node::typed("string").with("format", *format),
            Type::Json if self.is_kube() => Node::anything().with("nullable", true),
            Type::Json => Node::anything(),
            Type::Option(inner) => {
                let mut node = self.build(inner);
                let has_null_inside = node.provenance.serde.nulls.are_written();
                if self.conventions.has(Quirk::PlainOptions) {
                    node.set("nullable", true);
                } else if self.conventions.has(Quirk::IntOrStringNeverNull)
                    && node.is(INT_OR_STRING)
                    && !node.has_junctor()
                {
                    // It has no `type` for schemars to add `null` to.
                } else if self.is_kube() {
                    node = allow_null(node);
                }
                node.provenance.serde.nulls =
                    if has_null_inside { Nulls::InsideSome } else { Nulls::ForNone };
                node
            }
            Type::List { item, length: None, is_set } => {
                let mut node = Node::list(self.build(item));
                node.provenance
                    .annotations
                    .extend(is_set.then_some(("uniqueItems", Value::Bool(true))));
                node
            }
            Type::List { item, length: Some(length), .. } => {
                Node::list(self.build(item)).with("minItems", *length).with("maxItems", *length)
            }
            Type::Map { key, value } => self.map(key, value),
            Type::Tuple(types) => Node::tuple(types.iter().map(|ty| self.build(ty)).collect()),
            Type::Library(library, args) => builtin::library(
                *library,
                args.iter().map(|ty| self.build(ty)).collect(),
                self.conventions,
            ),
            Type::Kubernetes(which, path) => self.kubernetes(*which, *path),
            Type::Named(named) | Type::Alias(named, _) => self.named(named),
            Type::Stated(key) => json::read_supplied(
                self.options.stated.get(&**key).cloned().unwrap_or_default(),
                &self.options,
            ),
            Type::Unknown(unknown) => self.unknown((*unknown.0).clone()),
        }
    }

    /// A stand-in for a schema that is not known. It never reaches the output.
    pub(super) fn unknown(&self, fault: Diagnostic) -> Node {
        self.unknowns.set(self.unknowns.get() + 1);
        let mut node = Node::anything().with(super::markers::UNKNOWN, true);
        node.provenance.faults.push(fault);
        node
    }

    /// Counts nodes that are about to be made. Gives whether they are too many.
    fn spend(&self, nodes: usize) -> bool {
        self.held.set(self.held.get().saturating_add(nodes));
        self.held.get() > 2 * SCHEMA_NODES
    }

    fn map(&self, key: &Type, value: &Type) -> Node {
        let (mut key, value) = (self.build(key), self.build(value));
        let sees_keys = !self.conventions.has(Quirk::IgnoredMapKeys);
        let names = key
            .enum_values()
            .and_then(|names| names.iter().map(Value::as_str).collect::<Option<Vec<_>>>());
        let mut node = match names.filter(|_| sees_keys) {
            Some(names) if self.is_kube() && self.spend(names.len() * value.size()) => {
                let fault = Diagnostic::new(
                    Code::TooLarge,
                    "with a value's schema for each key, this map is too large",
                );
                self.unknown(fault.with_help("use strings as its keys"))
            }
            Some(names) if self.is_kube() && !key.has("pattern") => Node {
                required: Default::default(),
                ..Node::object(names.into_iter().map(|name| (name, value.clone())))
            },
            _ => Node::map(value),
        };
        if sees_keys
            && (key.json_type() == Some("integer") || (self.is_kube() && key.has("pattern")))
        {
            node.provenance.faults.push(json::unchecked_keys());
        }
        // Whatever its type, a key is a string in JSON. Only a type that is not there is a fault.
        node.provenance.faults.extend(
            key.provenance.faults.drain(..).filter(|fault| fault.code() == Code::UnresolvedType),
        );
        node
    }

    pub(super) fn named(&self, ty: &Named) -> Node {
        let outermost = self.stack.borrow().first().map(|(_, def)| Rc::clone(def));
        let held = if outermost.is_some() { self.held.get() } else { 0 };
        if let Some(outermost) = outermost.filter(|_| held > SCHEMA_NODES) {
            return self.unknown(too_many_nodes(&outermost));
        }
        let def = self.source.definition(ty, self.conventions);
        // Kubernetes' own types are alike on both sides.
        let key = (*ty, if def.kubernetes_path.is_some() { Side::Spec } else { self.side() });
        if let Some(Some((node, size))) = self.built.borrow().get(&key) {
            self.held.set(held + size);
            return node.clone();
        }
        if let Some(fault) = self.check_recursion(ty, &def) {
            return self.unknown(fault);
        }
        // Only the outermost of Kubernetes' types is asked for again.
        let is_inner =
            self.stack.borrow().last().is_some_and(|(_, outer)| outer.kubernetes_path.is_some());
        let shared_key =
            if is_inner { None } else { Key::of(&def, self.conventions, &self.options) };
        if let Some((node, size)) =
            shared_key.as_ref().and_then(|key| self.kubernetes_schemas.get(key))
        {
            self.held.set(held + size);
            return node;
        }

        let unknowns = self.unknowns.get();
        let is_second_use = self.built.borrow().contains_key(&key);
        let is_code = matches!(def.body, Body::Computed(_)) && def.kubernetes_path.is_none();
        self.held.set(held);
        self.stack.borrow_mut().push((*ty, Rc::clone(&def)));
        let mut node = self.definition(&def);
        self.stack.borrow_mut().pop();
        let is_known = self.unknowns.get() == unknowns;
        // Kubernetes' types are of a bounded size, so it is enough to measure the outermost.
        let is_measured = !is_inner || !is_known || is_second_use;
        if is_measured && def.kubernetes_path.is_some() {
            node.provenance.size_below = Some(node.size_below());
        }
        let size = if is_measured { node.size() } else { 0 };
        self.held.set(held + size);
        if size > SCHEMA_NODES {
            node = self.unknown(too_many_nodes(
                self.stack.borrow().first().map_or(&def, |(_, outermost)| outermost),
            ));
        }
        // A cycle's fault depends on where the cycle was entered.
        if self.unknowns.get() == unknowns {
            if let Some(key) = shared_key {
                self.kubernetes_schemas.insert(key, &node, size);
            }
            let is_worth_keeping = (is_code || is_second_use) && size < SCHEMA_NODES / 8;
            self.built.borrow_mut().insert(key, is_worth_keeping.then(|| (node.clone(), size)));
        } else {
            self.wasted.set(self.wasted.get() + size);
        }
        node
    }

    fn check_recursion(&self, ty: &Named, def: &TypeDef) -> Option<Diagnostic> {
        let stack = self.stack.borrow();
        // A generic type can contain itself with ever longer arguments.
        let start = stack.iter().position(|(outer, _)| {
            outer == ty || (outer.def == ty.def && stack.len() >= SCHEMA_DEPTH)
        });
        let Some(start) = start else {
            let is_endless = stack.len() >= SCHEMA_DEPTH || self.wasted.get() > 10 * SCHEMA_NODES;
            return is_endless.then(|| too_large(def, "is nested too deep".into()));
        };
        let later = stack[start + 1..]
            .iter()
            .take_while(|(outer, _)| outer.def != ty.def)
            .map(|(_, def)| def.name.as_str());
        let cycle: Vec<&str> =
            [def.name.as_str()].into_iter().chain(later).chain([def.name.as_str()]).collect();
        let fault = Diagnostic::new(
            Code::RecursiveType,
            format!("`{}` contains itself, and a CRD's schema cannot", def.name),
        );
        Some(fault.with_note(format!("the cycle is {}", cycle.join(" -> "))).with_help(
            "mark a field of the cycle `+kubebuilder:validation:Schemaless` and `+kubebuilder:pruning:PreserveUnknownFields`",
        ))
    }

    fn definition(&self, def: &TypeDef) -> Node {
        let certain = || match &def.body {
            Body::Struct(fields) => self.fields(fields, def),
            Body::Enum(tagging, variants) => self.enumeration(tagging, variants, def),
            Body::Transparent(field) if self.conventions.has(Quirk::BareWrappers) => {
                self.field_with(field, Attributes::None)
            }
            Body::Transparent(field) => self.field(field),
            Body::Same(ty) => self.build(ty),
            Body::Computed(code) => self.kubernetes_definition(def, || self.compute(*code, None)),
            Body::Discriminants(values) => Node::typed("integer").with("enum", values.clone()),
            Body::Faulty => Node::anything().with(super::markers::UNKNOWN, true),
        };
        let body = || {
            let mut node = certain();
            if let Some(doubt) = &def.doubt {
                node.provenance.faults.push(doubt.clone());
                self.unknowns.set(self.unknowns.get() + 1);
            }
            node
        };
        let mut node =
            self.unless_stated(&def.comment, def.own_serializer.as_ref(), &def.name, body);
        if def.is_reshaped {
            node.provenance.repairs.push(Repair::SerdeShape);
        }
        // Neither schemars nor its derive sees an alias, or the comment over a hand-written schema.
        let is_bare_wrapper =
            matches!(def.body, Body::Transparent(_)) && self.conventions.has(Quirk::BareWrappers);
        let is_described =
            !self.is_kube() || !(def.is_alias || def.is_hand_written || is_bare_wrapper);
        if is_described {
            self.describe(&mut node, &def.comment, &def.edits);
        }
        self.edit(&mut node, &def.edits.before_default);
        self.edit(&mut node, &def.edits.after_default);
        if def.is_derived_root {
            // Inside another object, its `apiVersion`, `kind` and `metadata` would be pruned.
            node.set(EMBEDDED, true);
        }
        node.add_markers(&def.comment);
        node.provenance.faults.extend(def.faults.iter().cloned());
        node.provenance.is_named = true;
        node.provenance.is_foreign |= def.comment.is_foreign;
        node.provenance.is_of_kubernetes |= def.kubernetes_path.is_some();
        if (self.options.notes_types || self.options.enum_docs)
            && node
                .provenance
                .info
                .as_ref()
                .is_none_or(|inner| inner.kubernetes_path.is_none() && !def.is_alias)
        {
            node.provenance.info =
                Some(self.type_info(def, node.provenance.info.as_deref()).into());
        }
        place(&mut node, &def.span);
        node
    }

    /// `inner` is the type that this one only wraps.
    fn type_info(&self, def: &TypeDef, inner: Option<&TypeInfo>) -> TypeInfo {
        let describe = |comment: &Comment| {
            let text =
                comment.description(Conventions::ControllerGen, self.options.keep_separators);
            self.options.replacements.in_text(&text)
        };
        let variants = match &def.body {
            Body::Enum(Tagging::Untagged, _) => Vec::new(),
            Body::Enum(_, variants) => variants
                .iter()
                .filter(|variant| !variant.untagged)
                .map(|variant| (variant.name.clone(), describe(&variant.comment)))
                .collect(),
            _ => inner.map(|inner| inner.variants.clone()).unwrap_or_default(),
        };
        TypeInfo {
            name: def.name.clone(),
            module: def.module.clone(),
            kubernetes_path: def.kubernetes_path.clone(),
            description: describe(&def.comment),
            variants,
        }
    }

    /// What `build` gives, unless that is unknown or untrue and markers state the schema instead.
    pub(super) fn unless_stated(
        &self,
        comment: &Comment,
        serializer: Option<&OwnSerializer>,
        name: &str,
        build: impl FnOnce() -> Node,
    ) -> Node {
        if comment.find(Role::Schemaless).is_some() {
            return Node::default();
        }
        let is_in_doubt = serializer.is_some_and(|serializer| !serializer.is_schema_stated);
        if states_schema(comment) {
            let unknowns = self.unknowns.get();
            let node = if is_in_doubt { Node::default() } else { build() };
            return if self.unknowns.replace(unknowns) == unknowns {
                node
            } else {
                Node::default()
            };
        }

        let mut node = build();
        if let Some(serializer) = serializer.cloned() {
            let form = OwnForm { name: name.to_owned(), serializer, side: self.side() };
            node.provenance.serde.own_form = Some(Arc::new(form));
        }
        // So a marker on a field of this type replaces the schema, too.
        if is_in_doubt {
            self.unknowns.set(self.unknowns.get() + 1);
        }
        node
    }

    pub(super) fn compute(&self, code: CodeId, input: Option<Node>) -> Node {
        let before = self.lent_errors.borrow().len();
        let made = self.source.run(
            code,
            input.map(|node| json::to_tagged_json(node, &self.trails, Dialect::JsonSchema)),
            self,
        );
        let mut node = match made.schema {
            Ok(schema) => json::read_computed(schema, &self.options, &self.trails),
            Err(fault) => self.unknown(fault),
        };
        node.provenance
            .faults
            .extend(self.lent_errors.borrow_mut().drain(before..).chain(made.warnings));
        node
    }

    pub(super) fn describe(&self, node: &mut Node, comment: &Comment, edits: &Edits) {
        let text = comment.description(self.conventions, self.options.keep_separators);
        let (title, text) = match text.strip_prefix('#').filter(|_| self.is_kube()) {
            Some(rest) => rest
                .trim_start_matches('#')
                .split_once('\n')
                .unwrap_or((rest.trim_start_matches('#'), "")),
            None => ("", text.as_str()),
        };
        let joined = self.conventions.has(Quirk::JoinedDocLines).then(|| join_lines(text));
        let text = joined.as_deref().unwrap_or(text);
        let title = edits.title.as_deref().unwrap_or(title.trim_ascii());
        if !title.is_empty() {
            node.set("title", title);
        }
        node.set_description(edits.description.as_deref().unwrap_or(text.trim_ascii()));
        node.provenance
            .faults
            .extend(comment.check_cut().filter(|_| !self.options.keep_separators));
    }

    pub(super) fn edit(&self, node: &mut Node, edits: &[Edit]) {
        for edit in edits {
            match edit {
                Edit::Set { keyword, value, only_on: Some(wanted) } => {
                    if node.json_type().is_some_and(|json_type| {
                        json_type == *wanted || (json_type, *wanted) == ("integer", "number")
                    }) {
                        node.set(keyword, value.clone());
                    }
                }
                // The keyword may hold schemas, or be in another dialect.
                Edit::Set { keyword, value, only_on: None } => {
                    let mut schema = json::to_tagged_json(
                        std::mem::take(node),
                        &self.trails,
                        Dialect::JsonSchema,
                    );
                    schema[keyword] = value.clone();
                    *node = json::read_computed(schema, &self.options, &self.trails);
                }
                Edit::Flag(keyword) => node.provenance.annotations.push((keyword, true.into())),
                Edit::Items(edits) => {
                    node.items.iter_mut().for_each(|items| self.edit(items, edits))
                }
                Edit::Rule(rule) => node.push(RULES, rule.clone()),
                Edit::Transform(code) => {
                    self.remember_errors(node);
                    *node = self.compute(*code, Some(std::mem::take(node)));
                    node.provenance.faults.extend(self.lent_errors.take());
                }
            }
        }
    }

    fn remember_errors(&self, node: &Node) {
        let errors = node
            .provenance
            .faults
            .iter()
            .filter(|fault| fault.is_error() && !fault.code().can_be_allowed());
        self.lent_errors.borrow_mut().extend(errors.cloned());
        node.children().for_each(|child| self.remember_errors(child));
    }

    /// Whether schemars takes a field of this type to be optional.
    pub(super) fn optional_part(&self, ty: &Type) -> Option<Type> {
        self.optional_part_at(ty, 0)
    }

    fn optional_part_at(&self, ty: &Type, depth: usize) -> Option<Type> {
        match ty.peeled() {
            Type::Option(inner) => {
                Some(self.optional_part_at(inner, depth).unwrap_or_else(|| (**inner).clone()))
            }
            Type::Named(named) if self.stack.borrow().iter().all(|(outer, _)| outer != named) => {
                let def = self.source.definition(named, self.conventions);
                let inner = match &def.body {
                    Body::Transparent(field) => &field.ty,
                    Body::Same(inner) => inner,
                    _ => return None,
                };
                // A wrapper that holds itself is reported where its schema is built.
                (def.passes_for_inner && depth < SCHEMA_DEPTH)
                    .then(|| self.optional_part_at(inner, depth + 1))?
            }
            _ => None,
        }
    }
}

impl Schemas for Builder<'_> {
    fn schema_of(&self, ty: &Type, dialect: Dialect) -> Value {
        let node = self.build(ty);
        // k8s-openapi's code only describes the schemas that it asks for, and puts each in one place.
        if self.stack.borrow().last().is_some_and(|(_, def)| def.kubernetes_path.is_some()) {
            return json::to_placeholder(node, &self.trails);
        }
        self.remember_errors(&node);
        json::to_tagged_json(node, &self.trails, dialect)
    }
}

/// Sets a node's origin, and gives it to the faults that have no place yet.
pub(super) fn place(node: &mut Node, span: &Span) {
    node.provenance.faults =
        node.provenance.faults.drain(..).map(|fault| fault.or_at(Some(span))).collect();
    let inner = node.provenance.origin.replace(span.clone());
    node.provenance.inner_origins.extend(inner);
}

fn too_many_nodes(def: &TypeDef) -> Diagnostic {
    too_large(def, format!("has more than {SCHEMA_NODES} nodes"))
}

fn too_large(def: &TypeDef, cause: String) -> Diagnostic {
    Diagnostic::new(Code::TooLarge, format!("the schema of `{}` {cause}", def.name))
        .at(&def.span)
        .with_help("mark a large field `+kubebuilder:validation:Schemaless` and `+kubebuilder:pruning:PreserveUnknownFields`")
}

/// Whether the markers alone make a schema that prunes nothing.
fn states_schema(comment: &Comment) -> bool {
    let is_enough = |for_items: bool| {
        let mut markers = comment
            .markers
            .iter()
            .map(|spanned| &spanned.marker)
            .filter(|marker| marker.for_items() == for_items);
        markers.any(|marker| match marker.role() {
            Role::Type => marker.value() != "object" && marker.value() != "array",
            role => role == Role::IntOrString || matches!(role, Role::Keyword(PRESERVE, _)),
        })
    };
    let is_list = comment.markers.iter().any(|p| {
        p.marker.role() == Role::Type && !p.marker.for_items() && p.marker.value() == "array"
    });
    is_enough(false) || (is_list && is_enough(true))
}

/// `Option`, as schemars has it.
fn allow_null(mut node: Node) -> Node {
    if node.has_junctor() {
        let is_optional_already = node.keywords.is_empty() && node.any_of.iter().any(Node::is_null);
        return if is_optional_already {
            node
        } else {
            Node { any_of: vec![node, Node::typed("null")], ..Node::default() }
        };
    }
    if node.enum_values().is_some_and(|values| !values.contains(&Value::Null)) {
        node.push("enum", Value::Null);
    }
    node.with("nullable", true)
}

/// Each paragraph on one line.
fn join_lines(text: &str) -> String {
    let paragraphs = text.trim().split("\n\n").map(|paragraph| paragraph.trim().replace('\n', " "));
    Vec::from_iter(paragraphs.filter(|paragraph| !paragraph.is_empty())).join("\n\n")
}
