//! List and map types, by which server-side apply merges.

use crdgen_base::diagnostic::Code;

use super::Check;
use super::at::At;

pub(super) const LIST_TYPE: &str = "x-kubernetes-list-type";
pub(super) const MAP_TYPE: &str = "x-kubernetes-map-type";
const KEYS: &str = "x-kubernetes-list-map-keys";
const CODE: Code = Code::InvalidListType;

impl Check<'_> {
    pub(super) fn topology(&mut self, schema: &At<'_>) {
        let kinds: [(&str, &str, &str, &[&str]); 2] = [
            (MAP_TYPE, "map type", "object", &["atomic", "granular"]),
            (LIST_TYPE, "list type", "array", &["atomic", "set", "map"]),
        ];
        for (keyword, what, wanted, allowed) in
            kinds.into_iter().filter(|(keyword, ..)| schema.has(keyword))
        {
            self.one_of(&schema.key(keyword), CODE, what, allowed);
            if schema.text_of("type") != wanted {
                self.report(
                    &schema.key("type"),
                    CODE,
                    format!("only an {wanted} can have a {what}"),
                    format!("remove `{keyword}`"),
                );
            }
        }
        let list_type = schema.text_of(LIST_TYPE);
        if schema.sets(KEYS) && list_type != "map" {
            self.report(
                &schema.key(LIST_TYPE),
                CODE,
                "only a list of type `map` can have keys",
                "set its list type to `map`",
            );
        }
        if list_type == "map" && !schema.sets(KEYS) {
            self.report(
                &schema.key(KEYS),
                CODE,
                "a list of type `map` needs keys",
                "name them, as with `+listMapKey=name`",
            );
        }
        let Some(items) = schema.schema("items").filter(|_| matches!(list_type, "set" | "map"))
        else {
            return;
        };
        if items.sets("nullable") {
            let message = format!("the items of a list of type `{list_type}` cannot be null");
            self.report(
                &items.key("nullable"),
                CODE,
                message,
                "take the items out of their `Option`",
            );
        }
        let not_atomic = "the items of a set must be atomic";
        match (list_type, items.text_of("type")) {
            ("map", "object") => self.list_keys(schema, &items),
            ("map", _) => self.report(
                &items.key("type"),
                CODE,
                "the items of a list of type `map` must be objects",
                "use the list type `set`",
            ),
            (_, "object") if items.text_of(MAP_TYPE) != "atomic" => {
                self.report(
                    &items.key(MAP_TYPE),
                    CODE,
                    not_atomic,
                    "mark them `+structType=atomic`, or use the list type `map`",
                );
            }
            (_, "array") if !matches!(items.text_of(LIST_TYPE), "" | "atomic") => {
                self.report(
                    &items.key(LIST_TYPE),
                    CODE,
                    not_atomic,
                    "mark them `+listType=atomic`",
                );
            }
            _ => {}
        }
    }

    fn list_keys(&mut self, schema: &At<'_>, items: &At<'_>) {
        let keys = schema.list(KEYS);
        for (index, key) in keys.iter().enumerate() {
            let (name, field) = (key.text(), items.property(key.text()));
            let mut refuse = |at: &At<'_>, cause: &str, help| {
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
            if matches!(field.text_of("type"), "array" | "object") {
                refuse(
                    &field.key("type"),
                    "it is no scalar",
                    "choose a string, a number or a boolean",
                );
            }
            if !items.requires(name) && !field.has("default") {
                refuse(
                    &field.key("default"),
                    "it may be absent",
                    "make it required, or give it a default",
                );
            }
            if field.sets("nullable") {
                refuse(&field.key("nullable"), "it may be null", "take it out of its `Option`");
            }
        }
    }
}
