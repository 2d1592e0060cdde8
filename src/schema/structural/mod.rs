//! Makes any JSON Schema structural, as the API server demands: every part of a value
//! is declared with one type outside the junctors, and junctors only narrow values down.
//!
//! Where kube's rewriter gives a sound schema, this gives the same one.

mod constraint;
mod finish;
mod junctor;
mod unite;

pub(super) use constraint::is_value_keyword;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity, Span};
use crdgen_markers::Role;
pub(super) use finish::finish;
use finish::shorten_below;
use junctor::Junctor;

use super::agreement::{self, Repair, RepairedField};
use super::columns::Column;
use super::node::{INT_OR_STRING, Layer, Node, PRESERVE, Subschema};
use super::reach::Step;
use super::{Options, markers, reach};
use crate::model::{Conventions, Quirk};

/// Where the pass is, and what it has found.
struct Pass<'a> {
    conventions: Conventions,
    keeps_descriptions: bool,
    /// Each with the path from the node that was last left.
    columns: Vec<Column>,
    repairs: Vec<RepairedField>,
    has_markers: bool,
    path: String,
    origin: Option<Span>,
    faults: &'a mut Vec<Diagnostic>,
}

/// What the pass finds on its way.
pub(super) struct Converted {
    /// The printer columns that markers ask for.
    pub columns: Vec<Column>,
    pub repairs: Vec<RepairedField>,
    pub has_markers: bool,
}

pub(super) fn convert(
    root: &mut Node,
    conventions: Conventions,
    options: &Options,
    faults: &mut Vec<Diagnostic>,
) -> Converted {
    let mut pass = Pass {
        conventions,
        keeps_descriptions: options.notes_types,
        columns: Vec::new(),
        repairs: Vec::new(),
        has_markers: false,
        path: String::new(),
        origin: None,
        faults,
    };
    pass.visit(root, "");
    if pass.repairs.iter().any(|repaired| repaired.repair == Repair::NullBesideEnum) {
        agreement::keep_rules_affordable(root);
    }
    pass.compare_with_serde(root, "", true);
    Converted { columns: pass.columns, repairs: pass.repairs, has_markers: pass.has_markers }
}

impl Pass<'_> {
    fn report(&mut self, fault: Diagnostic) {
        self.faults
            .push(fault.or_at(self.origin.as_ref()).in_field(self.path.trim_start_matches('.')));
    }

    fn widen(&mut self, cause: &str, help: &str) {
        self.report(
            Diagnostic::new(Code::Widened, format!("this has no exact schema: {cause}"))
                .with_help(help),
        );
    }

    /// The server would take what the author has ruled out.
    fn lose_marker(&mut self, message: &str, help: &str) {
        self.report(
            Diagnostic::new(Code::Widened, message).with_severity(Severity::Error).with_help(help),
        );
    }

    /// Before its parent joins it with other variants, so that each is repaired by its own type.
    fn reconcile(&mut self, node: &mut Node) {
        for fault in agreement::reconcile(node, self.conventions) {
            self.report(fault);
        }
        self.record_repairs(node, "");
        for element in node.items.iter_mut().chain(&mut node.values) {
            self.record_repairs(element, "[*]");
        }
    }

    fn record_repairs(&mut self, node: &mut Node, step: &str) {
        for repair in std::mem::take(&mut node.provenance.repairs) {
            let field = format!("{}{step}", self.path.trim_start_matches('.'));
            self.repairs.push(RepairedField { field, repair });
        }
    }

    fn visit(&mut self, node: &mut Node, step: &str) {
        let (length, outer) = (self.path.len(), self.origin.clone());
        let known_columns = self.columns.len();
        self.path.push_str(step);
        self.origin = node.provenance.origin.clone().or(outer.clone());
        std::mem::take(&mut node.provenance.faults)
            .into_iter()
            .for_each(|fault| self.report(fault));

        for (name, property) in &mut node.properties {
            self.visit(property, &format!(".{name}"));
        }
        for part in node
            .items
            .iter_mut()
            .chain(&mut node.values)
            .map(|part| &mut **part)
            .chain(&mut node.tuple)
        {
            self.visit(part, "[*]");
        }
        for branch in node.all_of.iter_mut().chain(&mut node.any_of).chain(&mut node.one_of) {
            self.visit(branch, "");
        }

        self.tuple(node);
        let (all_of, any_of, one_of) = (
            std::mem::take(&mut node.all_of),
            std::mem::take(&mut node.any_of),
            std::mem::take(&mut node.one_of),
        );
        self.join(node, Junctor::OneOf, one_of);
        self.join(node, Junctor::AnyOf, any_of);
        self.join_all(node, all_of);
        self.open_object(node);
        if self.conventions.is_kube() && !self.conventions.has(Quirk::IntOrStringNeverNull) {
            for (_, property) in node.properties.iter_mut().filter(|(name, property)| {
                property.is(INT_OR_STRING) && !node.required.contains(*name)
            }) {
                property.keywords.entry("nullable").or_insert(true.into());
            }
        }
        for layer in std::mem::take(&mut node.provenance.layers) {
            self.has_markers |= layer.markers.iter().any(|spanned| !spanned.is_foreign);
            self.apply_below(node, &layer);
            self.apply(node, &layer, &[]);
        }
        self.reconcile(node);
        for column in self.columns[known_columns..].iter_mut().filter(|_| !step.is_empty()) {
            let step = step.strip_prefix('.').map_or(Step::Each, |name| Step::Field(name.into()));
            column.path.insert(0, step);
        }
        self.path.truncate(length);
        self.origin = outer;
    }

    /// The markers of `+crdgen:at`. They go first, for a default is read by their result.
    fn apply_below(&mut self, node: &mut Node, layer: &Layer) {
        for (path, markers) in reach::by_path(&layer.markers) {
            let length = self.path.len();
            match reach::enter(node, &path, &markers) {
                Ok(Some(target)) => {
                    self.path.extend(path.iter().map(Step::to_string));
                    self.apply(target, &Layer { markers, is_over_named: false }, &path);
                    self.reconcile(target);
                }
                Ok(None) => {}
                Err(faults) => faults.into_iter().for_each(|fault| self.report(fault)),
            }
            self.path.truncate(length);
        }
    }

    /// `path` leads to `node` from the one that is being visited.
    fn apply(&mut self, node: &mut Node, layer: &Layer, path: &[Step]) {
        let mut faults = Vec::new();
        markers::apply(node, layer, self.conventions, &mut faults);
        faults.into_iter().for_each(|fault| self.report(fault));
        for spanned in &layer.markers {
            match (spanned.marker.role(), spanned.marker.value().as_u64()) {
                (Role::MaxDescLen, Some(limit)) if !self.keeps_descriptions => {
                    shorten_below(node, usize::try_from(limit).unwrap_or(usize::MAX));
                }
                (Role::Column, _) => {
                    self.columns.push(Column { path: path.to_vec(), marker: spanned.clone() });
                }
                _ => {}
            }
        }
    }

    /// Once all markers are applied, holds each part against what serde does with it.
    fn compare_with_serde(&mut self, node: &Node, step: &str, is_required: bool) {
        let (length, outer) = (self.path.len(), self.origin.clone());
        self.path.push_str(step);
        self.origin = node.provenance.origin.clone().or(outer.clone());
        for fault in agreement::disagreements(node, is_required) {
            self.report(fault);
        }
        for (name, property) in &node.properties {
            self.compare_with_serde(property, &format!(".{name}"), node.required.contains(name));
        }
        node.items.iter().for_each(|items| self.compare_with_serde(items, "[*]", true));
        node.values.iter().for_each(|values| self.compare_with_serde(values, "[*]", false));
        self.path.truncate(length);
        self.origin = outer;
    }

    /// A CRD has one schema for all the items of a list.
    fn tuple(&mut self, node: &mut Node) {
        let mut choices: Vec<Node> = Vec::new();
        for mut item in std::mem::take(&mut node.tuple)
            .into_iter()
            .chain(node.items.take().map(Subschema::into_node))
        {
            if !choices.is_empty() {
                choices[0].keywords.remove("description");
                item.keywords.remove("description");
            }
            if !choices.contains(&item) {
                choices.push(item);
            }
        }
        if choices.len() > 1 {
            self.widen(
                "the server checks a tuple's length and item types, but not their order",
                "use a struct with named fields",
            );
            let mut items = Node::default();
            self.join(&mut items, Junctor::AnyOf, std::mem::take(&mut choices));
            self.open_object(&mut items);
            choices.push(items);
        }
        node.items = choices.pop().map(Subschema::new);
    }

    /// A CRD has either named properties or a schema for all values, never both.
    fn open_object(&mut self, node: &mut Node) {
        if node.properties.is_empty() {
            return;
        }
        node.is_closed = false;
        if let Some(values) = node.values.take() {
            node.set(PRESERVE, true);
            if !unite::is_anything(&values) {
                self.widen("beside named fields, the server keeps other keys but cannot check their values", "move the map to a field of its own");
            }
        }
    }
}
