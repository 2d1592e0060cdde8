//! Holds a schema to serde: the server must take and keep all that serde writes, and serde must
//! read all that the server stores.
//!
//! Where the reference's schema breaks that and a right one exists, it is repaired, and a
//! [`Repair`] records why. Where none exists, there is an error that can be allowed.
//!
//! The builder notes on each node what serde does there. `members` and `aliases` then settle which
//! keys an object has, before junctors come to name them. `values` and `forms` see each node once
//! its markers are applied, and `disagreements` sees the finished whole.

mod aliases;
mod forms;
mod members;
mod nested;
mod repair;
mod values;

use std::sync::Arc;

pub(super) use aliases::declare_aliases;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};
pub(super) use forms::{OwnForm, plain_json_type};
pub(super) use members::Member;
pub(crate) use repair::{Repair, RepairedField};
use serde_json::Value;
pub(super) use values::{keep_rules_affordable, let_null_pass};

use super::node::Node;
use crate::model::{Conventions, Integer};

/// The part of an object that a type is used in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Side {
    /// People write it, and the operator reads it. What serde does only when it writes may be
    /// meant for something else, such as a file of settings.
    #[default]
    Spec,
    /// The operator writes it, and reads it back.
    Status,
}

/// Whether serde writes a `null`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Nulls {
    /// No Rust type is at hand, as inside a hand-written schema.
    #[default]
    Unknown,
    Never,
    /// For `None`.
    ForNone,
    /// For `Some(None)` too, which a test for `None` does not skip.
    InsideSome,
}

/// What serde does with a value.
#[derive(Clone, Debug, Default)]
pub(super) struct SerdeView {
    pub side: Side,
    pub nulls: Nulls,
    /// It cannot read an object without the field, though a marker made that optional.
    pub needs_optional_key: bool,
    /// It leaves the field out when that is empty, and reads it back only through the schema's default.
    pub needs_default: bool,
    /// What it fills in, where a marker may give a default too, to the field or to one inside it.
    pub default: Option<Value>,
    /// It writes the field even when that is empty, and never as `null`.
    pub always_writes_a_value: bool,
    /// The integer that it reads.
    pub integer: Option<Integer>,
    /// The one JSON type that it reads and writes, where the Rust type leaves no doubt.
    pub json_type: Option<&'static str>,
    /// Further names by which it reads the field, and which are yet to be declared.
    pub aliases: Vec<String>,
    pub own_form: Option<Arc<OwnForm>>,
}

impl Nulls {
    pub fn are_written(self) -> bool {
        matches!(self, Self::ForNone | Self::InsideSome)
    }
}

const WHOLE_LIST_FAILS: &str =
    "one stored object that serde cannot read fails the operator's whole list call";

/// Repairs one structural node whose markers are applied, and gives what cannot be repaired.
pub(super) fn reconcile(node: &mut Node, conventions: Conventions) -> Vec<Diagnostic> {
    values::let_null_pass_enum(node);
    values::let_null_be_an_element(node);
    values::bound_integer(node, conventions);

    let mut faults = Vec::from_iter(values::drop_unusable_bounds(node));
    faults.extend(forms::contradicting_type(node));
    faults.extend(forms::contradicting_serializer(node, conventions));
    faults
}

/// What is still amiss with one node of the finished schema.
///
/// `is_required` also holds for a list's items, which cannot be left out.
pub(super) fn disagreements(node: &Node, is_required: bool) -> Vec<Diagnostic> {
    let (serde, mut found) = (&node.provenance.serde, Vec::new());

    // The server drops a null that a schema does not allow, or puts the default in its place. So
    // only a required value is refused, and its author has asked for that.
    let refuses_null = !node.is("nullable") && is_required && !node.has("default");
    if serde.nulls.are_written() && refuses_null && !node.is_null() {
        found.push(
            Diagnostic::new(
                Code::NullRefused,
                "serde writes `None` as `null`, which the server refuses here",
            )
            .with_note("the schema is not `nullable`")
            .with_help("if `None` is a valid value, mark the field `+nullable`"),
        );
    }

    if serde.needs_optional_key && !node.has("default") {
        let message = "the schema lets this field be absent, but serde requires it";
        found.push(
            Diagnostic::new(Code::SerdeRequires, message)
                .with_note(WHOLE_LIST_FAILS)
                .with_help("make it an `Option`, add `#[serde(default)]`, or mark it `+required`"),
        );
    }

    if let (Some(computed), Some(marked)) = (&serde.default, node.get("default"))
        && node.provenance.has_marker_default
        && !is_within(marked, computed)
    {
        let marker = node.provenance.markers.iter().rfind(|(keyword, _)| *keyword == "default");
        found.push(
            Diagnostic::new(Code::DefaultMismatch, format!("the server's default is `{marked}`, but serde's is `{computed}`"))
                .or_at(marker.map(|(_, span)| span))
                .with_help("make them agree, with `#[serde(default = \"function\")]`, or make the field an `Option`"),
        );
    }
    found.extend(nested::null_padding(node));
    found.extend(nested::unreached_defaults(node, is_required));
    found.into_iter().map(|fault| fault.or_at(node.provenance.origin.as_ref())).collect()
}

/// For a fault that the author may mean, or that costs no data.
fn as_warning(fault: Diagnostic) -> Diagnostic {
    fault.with_severity(Severity::Warning)
}

/// A marker may leave out the fields of a struct, which then get their own defaults.
fn is_within(marked: &Value, computed: &Value) -> bool {
    match (marked, computed) {
        (Value::Object(marked), Value::Object(computed)) => marked.iter().all(|(key, value)| {
            computed.get(key).is_some_and(|computed| is_within(value, computed))
        }),
        (Value::Array(marked), Value::Array(computed)) => {
            marked.len() == computed.len()
                && marked.iter().zip(computed).all(|(a, b)| is_within(a, b))
        }
        // An `f32` is held widened.
        (Value::Number(a), Value::Number(b)) if b.is_f64() => {
            a.as_f64().map(|a| a as f32) == b.as_f64().map(|b| b as f32)
        }
        _ => marked == computed,
    }
}
