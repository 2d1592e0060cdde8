//! Follows the JSON paths of columns, selectable fields and rules through a schema.

use std::ops::Range;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::cursor::JsonCursor;
use crate::schema::Keyword;

/// The part of a path that leads nowhere.
pub(super) struct Missing {
    pub part: Range<usize>,
    help: String,
}

impl Missing {
    fn field(name: &str, end: usize, schema: &JsonCursor<'_>) -> Self {
        let known = schema.entries(Keyword::Properties);
        let help = match crdgen_markers::closest(
            &name.replace('_', ""),
            known.iter().map(|(name, _)| *name),
        ) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("there is no field `{name}` there; name fields as JSON has them"),
        };
        Self { part: end.saturating_sub(name.len())..end, help }
    }

    pub fn diagnose(&self, code: Code, message: String) -> Diagnostic {
        Diagnostic::new(code, message).with_help(&self.help)
    }
}

/// The first step of a path of `.name` and `['name']` steps, and the rest.
fn first_step(path: &str, takes_brackets: bool) -> Option<(&str, &str)> {
    if let Some(rest) = path.strip_prefix("['").filter(|_| takes_brackets) {
        return rest.split_once("']");
    }
    let rest = path.strip_prefix('.')?;
    Some(rest.split_at(rest.find(['.', '[', ']']).unwrap_or(rest.len())))
        .filter(|(name, _)| !name.is_empty())
}

fn unescaped(name: &str) -> String {
    name.replace("\\'", "'").replace("\\\\", "\\")
}

/// The names in a rule's `fieldPath`, as far as it can be read.
#[cfg(feature = "cel")]
pub(super) fn names(path: &str) -> Vec<String> {
    let steps = std::iter::successors(first_step(path, true), |(_, rest)| first_step(rest, true));
    steps.map(|(name, _)| unescaped(name)).collect()
}

/// The schema at a path of `.name` and `['name']` steps, as the server follows it.
pub(super) fn follow<'a>(
    path: &str,
    schema: &JsonCursor<'a>,
    takes_brackets: bool,
) -> Result<JsonCursor<'a>, Missing> {
    let (mut at, mut rest) = (schema.clone(), path);
    while !rest.is_empty() {
        let Some((name, after)) = first_step(rest, takes_brackets) else {
            let brackets = if takes_brackets { " or `['name']`" } else { "" };
            return Err(Missing {
                part: path.len() - rest.len()..path.len(),
                help: format!("write each step as `.name`{brackets}, with no index"),
            });
        };
        let unescaped = unescaped(name);
        let property = at
            .entries(Keyword::Properties)
            .into_iter()
            .find(|(candidate, _)| *candidate == unescaped)
            .map(|(_, property)| property);
        let value = (!at.sets(Keyword::Properties) && at.has(Keyword::AdditionalProperties))
            .then(|| at.key(Keyword::AdditionalProperties));
        at = property
            .or(value)
            .ok_or_else(|| Missing::field(name, path.len() - after.len(), &at))?;
        rest = after;
    }
    Ok(at)
}

/// The schema at a JSONPath, or the first step that it rules out. `None` if that cannot be told.
pub(super) fn follow_json_path<'a>(
    path: &str,
    schema: &JsonCursor<'a>,
) -> Option<Result<JsonCursor<'a>, Missing>> {
    let (mut at, mut rest) = (schema.clone(), path);
    let mut is_resource = true;
    while !rest.is_empty() {
        if let Some(inside) = rest.strip_prefix('[') {
            (at, rest) = (at.object(Keyword::Items)?, inside.split_once(']')?.1);
        } else {
            let step = rest.strip_prefix('.')?;
            let (name, after) = step.split_at(step.find(['.', '[']).unwrap_or(step.len()));
            let is_plain =
                !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
            if !is_plain || (is_resource && matches!(name, "metadata" | "kind" | "apiVersion")) {
                return None;
            }
            let property = at
                .entries(Keyword::Properties)
                .into_iter()
                .find(|(candidate, _)| *candidate == name)
                .map(|(_, property)| property);
            match property.or_else(|| at.object(Keyword::AdditionalProperties)) {
                Some(next) => (at, rest) = (next, after),
                None if at.sets(Keyword::PreserveUnknownFields)
                    || at.has(Keyword::AdditionalProperties) =>
                {
                    return None;
                }
                None => return Some(Err(Missing::field(name, path.len() - after.len(), &at))),
            }
        }
        is_resource = at.sets(Keyword::EmbeddedResource);
    }
    Some(Ok(at))
}
