//! Warns of operations that apply cleanly and still do harm.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::names::{LABEL_HELP, is_label_value, is_qualified_name};

use super::{Operation, Operator, Target};
use crate::{Node, NodeExt, pointer};

impl Operation {
    /// One warning for each label or annotation that it sets and the server would refuse.
    pub(super) fn invalid_labels(&self) -> Vec<Diagnostic> {
        if self.operator == Operator::Remove
            || !matches!(self.target, Target::Metadata | Target::Object)
        {
            return Vec::new();
        }
        // The value, put under its path, is a part of an object.
        let steps = pointer::steps(&self.path).unwrap_or_default();
        let part = steps
            .into_iter()
            .rfold(self.value.to_json(), |inner, step| serde_json::json!({ step: inner }));
        let mut causes = Vec::new();
        for (map, noun) in [("labels", "a label"), ("annotations", "an annotation")] {
            for (key, value) in part["metadata"][map].as_object().into_iter().flatten() {
                // The server checks an annotation's key in lower case.
                let checked = if map == "labels" { key.clone() } else { key.to_lowercase() };
                if !is_qualified_name(&checked) {
                    causes.push(format!("`{key}` cannot be the key of {noun}"));
                }
                match value.as_str() {
                    Some(text) if map == "labels" && !is_label_value(text) => {
                        causes.push(format!("`{text}` cannot be the value of a label"))
                    }
                    None if !value.is_null() => causes.push(format!(
                        "the value of {noun} must be a string, and `{value}` is none"
                    )),
                    _ => {}
                }
            }
        }
        causes
            .into_iter()
            .map(|cause| {
                Diagnostic::new(Code::InvalidLabel, cause).at(&self.span).with_help(LABEL_HELP)
            })
            .collect()
    }

    /// crdgen sorts a CRD's versions, so a new one moves the others.
    pub(super) fn version_by_position(&self, object: &Node<'_>) -> Option<Diagnostic> {
        let below = self
            .path
            .strip_prefix("/spec/versions/")
            .filter(|_| matches!(self.target, Target::Object))?;
        let (index, rest) = below.split_at(below.find('/').unwrap_or(below.len()));
        let is_insertion = self.operator == Operator::Add && rest.is_empty();
        if index.parse::<isize>().is_err()
            || is_insertion
            || object.object_kind() != Some("CustomResourceDefinition")
        {
            return None;
        }
        let name = object.str_at(&format!("/spec/versions/{index}/name"))?;
        let message =
            format!("`/spec/versions/{index}` may mean another version once one is added");
        Some(
            Diagnostic::new(Code::VersionByPosition, message)
                .at(&self.span)
                .with_help(format!("write `/spec/versions/[name={name}]{rest}`")),
        )
    }
}
