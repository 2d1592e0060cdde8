//! From the model to structural OpenAPI schemas.
//!
//! The builder first gives plain JSON Schema, as schemars would, and hand-written
//! schemas join there. One pass then makes any of it structural and applies the markers.

mod agreement;
mod build;
mod builtin;
mod columns;
mod enum_docs;
mod enums;
mod exact;
mod json;
mod kubernetes;
mod kubernetes_schemas;
mod literal;
mod markers;
mod node;
mod one_of;
mod origins;
mod reach;
mod replace;
mod structs;
mod structural;

use std::collections::BTreeMap;

pub(crate) use agreement::Repair;
pub(crate) use agreement::RepairedField;
pub(crate) use build::Builder;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
#[cfg(feature = "docs")]
pub(crate) use enum_docs::without_values;
pub(crate) use kubernetes_schemas::KubernetesSchemas;
use node::{Node, Subschema};
pub(crate) use origins::SchemaOrigins;
pub(crate) use replace::Replacements;
use serde_json::Value;
use structural::Converted;

use crate::model::{Conventions, Kind, KindVersion};

/// The settings that bear on a schema.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Options {
    pub keep_separators: bool,
    pub embedded_metadata: bool,
    pub enum_docs: bool,
    pub exact_types: bool,
    pub max_desc_len: Option<usize>,
    /// Whether nodes remember their types and their whole descriptions, for the API reference.
    pub notes_types: bool,
    /// The schemas that the user states, by the paths of their types.
    pub stated: BTreeMap<String, Value>,
    pub replacements: Replacements,
}

impl Builder<'_> {
    /// The `openAPIV3Schema` of one version of a kind. `kind_version` gains the columns that its fields ask for.
    pub fn root(
        &self,
        kind: &Kind,
        kind_version: &mut KindVersion,
        faults: &mut Vec<Diagnostic>,
    ) -> (Value, SchemaOrigins) {
        let mut node = self.build_kind(&kind.root);
        if let Some(title) = &kind.title {
            node.keywords.entry("title").or_insert_with(|| title.as_str().into());
            node.keywords.remove(node::EMBEDDED);
        }
        let before = faults.len();
        agreement::declare_aliases(&mut node, kind_version);
        let Converted { columns, repairs, has_markers } =
            structural::convert(&mut node, kind.conventions, &self.options, faults);
        columns::add(kind_version, &node, columns, faults);
        if node.json_type() != Some("object") && !faults[before..].iter().any(Diagnostic::is_error)
        {
            let fault = Diagnostic::new(
                Code::IncompleteKind,
                format!("the kind `{}` is not written as an object", kind.kind_version.kind),
            );
            faults.push(
                fault
                    .or_at(kind.kind_version.span.as_ref())
                    .with_help("make it a struct with named fields"),
            );
        }
        if kind.conventions == Conventions::ControllerGen {
            kubernetes::add_object_fields(&mut node);
        }
        if self.options.exact_types {
            exact::key_conditions(&mut node);
        }
        self.options.replacements.in_descriptions(&mut node);
        if self.options.enum_docs {
            enum_docs::list_values(&mut node);
        }
        structural::finish(&mut node, self.options.max_desc_len);
        one_of::fit_budget(&mut node);
        (json::take(&mut node), SchemaOrigins { root: Subschema::new(node), repairs, has_markers })
    }
}

/// Takes the schema of a ready-made CRD through the markers, the `---` rule and the structural pass.
pub(crate) fn adopt(
    schema: Value,
    kind_version: &mut KindVersion,
    options: &Options,
    faults: &mut Vec<Diagnostic>,
) -> Value {
    let mut node: Node = json::read_supplied(schema, options);
    let columns = structural::convert(&mut node, Conventions::kube(), options, faults).columns;
    columns::add(kind_version, &node, columns, faults);
    options.replacements.in_descriptions(&mut node);
    structural::finish(&mut node, options.max_desc_len);
    one_of::fit_budget(&mut node);
    json::take(&mut node)
}
