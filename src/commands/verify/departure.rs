//! Knows the differences from kube's CRDs that `docs/differences.md` lists.
//!
//! Where a difference could also be a changed type, it does not count as one of them.

use std::collections::BTreeSet;

use crdgen_base::diagnostic::{Code, DiagnosticExt};
use crdgen_check::json::list;
use crdgen_check::{Checks, Nowhere, PassedSchemas};
use serde_json::Value;

use super::difference::Difference;
use crate::pipeline::loading::Loaded;

/// The fields whose schemas the server refuses as not structural.
pub(in crate::commands) fn refused_fields(crd: &Value) -> BTreeSet<String> {
    let found = Checks::default().run(crd, &Nowhere, &PassedSchemas::default());
    let refusals =
        found.iter().filter(|fault| fault.code() == Code::InvalidSchema && fault.is_error());
    refusals.filter_map(|fault| fault.field().map(plain_field)).collect()
}

/// Without the steps into lists and maps.
fn plain_field(field: &str) -> String {
    field.replace("[*]", "").replace("[]", "").replace(".*", "")
}

/// `refused` is what [`refused_fields`] gives for kube's CRD.
pub(in crate::commands) fn is_departure(
    difference: &Difference,
    ours: &Loaded,
    refused: &BTreeSet<String>,
) -> bool {
    let field = plain_field(&difference.field());
    if !difference.keyword().is_empty() && !difference.is_in_docs() && refused.contains(&field) {
        return true;
    }
    let schema = difference.schema_in(&ours.object);
    let keeps_all = schema["x-kubernetes-preserve-unknown-fields"] == true;
    match (difference.keyword(), &difference.theirs, &difference.ours) {
        (
            "x-kubernetes-preserve-unknown-fields" | "x-kubernetes-embedded-resource",
            None,
            Some(_),
        ) => true,
        ("additionalProperties", Some(Value::Bool(true)), _) => {
            keeps_all
                || schema["additionalProperties"]["x-kubernetes-preserve-unknown-fields"] == true
        }
        ("nullable", None, Some(_)) => schema["x-kubernetes-int-or-string"] == true || keeps_all,
        // The branches that test a variant's type.
        ("anyOf" | "oneOf", _, Some(branches)) => branches.to_string().contains("\"not\":"),
        // The tag of a struct, whose one value is the struct's name.
        ("", None, Some(added)) => match list(&added["enum"]) {
            [name] => difference.spans(ours).iter().any(|span| *name == span.text()),
            _ => false,
        },
        _ => false,
    }
}
