//! Printer columns, and other paths whose values the server shows.

use crdgen_base::diagnostic::Code;

use super::cursor::JsonCursor;
use super::{Check, paths};
use crate::schema::JsonType;

const CODE: Code = Code::InvalidCrd;

impl Check<'_> {
    pub(super) fn column(&mut self, column: &JsonCursor<'_>, schema: &JsonCursor<'_>) {
        if !column.sets("name") {
            self.report(&column.key("name"), CODE, "a printer column has no name", "give it one");
        }
        self.one_of(
            &column.key("type"),
            CODE,
            "column type",
            &["string", "integer", "number", "boolean", "date"],
        );
        if column.sets("format") {
            let formats =
                ["int32", "int64", "float", "double", "byte", "date", "date-time", "password"];
            self.one_of(&column.key("format"), CODE, "column format", &formats);
        }
        let path = column.key("jsonPath");
        if path.text().starts_with('.') {
            if let Some(field) = self.shown_path(&path, schema) {
                self.column_type(column, &field);
            }
        } else {
            self.report(
                &path,
                CODE,
                format!("`{}` cannot be a column's path", path.text()),
                "start it with a dot, as in `.spec.name`",
            );
        }
    }

    /// Gives the field that the path leads to, if that can be told.
    pub(super) fn shown_path<'a>(
        &mut self,
        path: &JsonCursor<'_>,
        schema: &JsonCursor<'a>,
    ) -> Option<JsonCursor<'a>> {
        let missing = match paths::follow_json_path(path.text(), schema)? {
            Ok(field) => return Some(field),
            Err(missing) => missing,
        };
        let message = format!("`{}` is not in the schema, so it never has a value", path.text());
        let finding = missing.diagnose(Code::UnknownPath, message);
        self.add(path, Some(missing.part), finding);
        None
    }

    /// A `string` column shows any value. The others show only one of their own type.
    fn column_type(&mut self, column: &JsonCursor<'_>, field: &JsonCursor<'_>) {
        let Some(actual) = field.view().json_type() else { return };
        let stated = column.text_of("type");
        let is_shown = match stated {
            "integer" | "number" => matches!(actual, JsonType::Integer | JsonType::Number),
            "boolean" => actual == JsonType::Boolean,
            "date" => actual == JsonType::String,
            _ => true,
        };
        if is_shown {
            return;
        }
        let fitting = match actual {
            JsonType::Array | JsonType::Object => "string",
            _ => field.view().type_name(),
        };
        let message = format!(
            "the column `{}` stays empty: its type is `{stated}`, and that of `{}` is `{}`",
            column.text_of("name"),
            field.field(),
            field.view().type_name()
        );
        let help = format!("give the column the type `{fitting}`");
        self.report(&column.key("jsonPath"), Code::ColumnType, message, help);
    }
}
