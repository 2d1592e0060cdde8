//! List and map types, by which server-side apply merges.

use crdgen_base::diagnostic::Code;

use super::cursor::JsonCursor;
use super::{Check, Feature};
use crate::schema::Keyword;

const CODE: Code = Code::InvalidListType;

impl Check<'_> {
    pub(super) fn topology(&mut self, schema: &JsonCursor<'_>) {
        let kinds: [(Keyword, &str, &str, &[&str]); 2] = [
            (Keyword::MapType, "map type", "object", &["atomic", "granular"]),
            (Keyword::ListType, "list type", "array", &["atomic", "set", "map"]),
        ];
        for (keyword, what, wanted, allowed) in
            kinds.into_iter().filter(|(keyword, ..)| schema.has(*keyword))
        {
            self.one_of(&schema.key(keyword), CODE, what, allowed);
            if schema.view().type_name() != wanted {
                self.report(
                    &schema.key(Keyword::Type),
                    CODE,
                    format!("only an {wanted} can have a {what}"),
                    format!("remove `{keyword}`"),
                );
            }
        }
        let list_type = schema.text_of(Keyword::ListType);
        if schema.sets(Keyword::ListMapKeys) && list_type != "map" {
            self.report(
                &schema.key(Keyword::ListType),
                CODE,
                "only a list of type `map` can have keys",
                "set its list type to `map`",
            );
        }
        if list_type == "map" && !schema.sets(Keyword::ListMapKeys) {
            self.report(
                &schema.key(Keyword::ListMapKeys),
                CODE,
                "a list of type `map` needs keys",
                "name them, as with `+listMapKey=name`",
            );
        }
        let Some(items) =
            schema.object(Keyword::Items).filter(|_| matches!(list_type, "set" | "map"))
        else {
            return;
        };
        if items.sets(Keyword::Nullable) {
            let message = format!("the items of a list of type `{list_type}` cannot be null");
            self.report(
                &items.key(Keyword::Nullable),
                CODE,
                message,
                "take the items out of their `Option`",
            );
        }
        let is_compound = matches!(items.view().type_name(), "object" | "array");
        if list_type == "set" && is_compound && self.release.has(Feature::ScalarSets) {
            let message = "server-side apply and CEL rules cannot handle a set of objects or lists";
            let help = "use the list type `map` or `atomic`";
            self.report(&schema.key(Keyword::ListType), Code::UnusableSet, message, help);
        }
        let not_atomic = "the items of a set must be atomic";
        match (list_type, items.view().type_name()) {
            ("map", "object") => self.list_keys(schema, &items),
            ("map", _) => self.report(
                &items.key(Keyword::Type),
                CODE,
                "the items of a list of type `map` must be objects",
                "use the list type `set`",
            ),
            (_, "object") if items.text_of(Keyword::MapType) != "atomic" => {
                self.report(
                    &items.key(Keyword::MapType),
                    CODE,
                    not_atomic,
                    "mark them `+structType=atomic`, or use the list type `map`",
                );
            }
            (_, "array") if !matches!(items.text_of(Keyword::ListType), "" | "atomic") => {
                self.report(
                    &items.key(Keyword::ListType),
                    CODE,
                    not_atomic,
                    "mark them `+listType=atomic`",
                );
            }
            _ => {}
        }
    }

    fn list_keys(&mut self, schema: &JsonCursor<'_>, items: &JsonCursor<'_>) {
        let keys = schema.list(Keyword::ListMapKeys);
        for (index, key) in keys.iter().enumerate() {
            let (name, field) = (key.text(), items.property(key.text()));
            let mut refuse = |at: &JsonCursor<'_>, cause: &str, help| {
                self.report(
                    at,
                    CODE,
                    format!("`{name}` cannot be a key of this list: {cause}"),
                    help,
                )
            };
            if field.value.is_null() {
                refuse(key, "its items have no such field", "name a field as JSON has it");
                continue;
            }
            if keys[..index].iter().any(|other| other.value == key.value) {
                refuse(key, "it is one already", "remove one");
            }
            if matches!(field.view().type_name(), "array" | "object") {
                refuse(
                    &field.key(Keyword::Type),
                    "it is no scalar",
                    "choose a string, a number or a boolean",
                );
            }
            if !items.view().requires(name) && !field.has(Keyword::Default) {
                refuse(
                    &field.key(Keyword::Default),
                    "it may be absent",
                    "make it required, or give it a default",
                );
            }
            if field.sets(Keyword::Nullable) {
                refuse(
                    &field.key(Keyword::Nullable),
                    "it may be null",
                    "take it out of its `Option`",
                );
            }
        }
    }
}
