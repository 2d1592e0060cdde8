//! How an author puts a limit on the size of a value.

use crdgen_base::Step;

use crate::Origins;
use crate::cursor::{JsonCursor, field_at};
use crate::schema::Keyword;

/// What to write, and on which field, so that the schema `at` gets `keyword`.
pub(crate) fn advice(
    at: &JsonCursor<'_>,
    keyword: Keyword,
    limit: &str,
    origins: &dyn Origins,
) -> String {
    let (path, field) = (at.path(), at.field());
    let marker = format!("M{}={limit}", &keyword.name()[1..]);
    let Some(own) = origins.own_field(&path) else {
        return format!("`{keyword}: {limit}` on `{field}`");
    };
    let own_field = field_at(own);
    let line = match path[own.len()..] {
        [] => format!("+kubebuilder:validation:{marker}"),
        [Step::Key("items")] => format!("+kubebuilder:validation:items:{marker}"),
        _ => {
            let below = field[own_field.len()..].trim_start_matches('.');
            format!("+crdgen:at=\"{below}\" +kubebuilder:validation:{marker}")
        }
    };
    format!("`{line}` on `{own_field}`")
}
