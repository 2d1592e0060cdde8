//! A CRD's versions, with their subresources, columns and selectable fields.

use crdgen_base::diagnostic::Code;

use super::cursor::JsonCursor;
use super::{Check, Feature, paths};
use crate::schema::{JsonType, Keyword};

const CODE: Code = Code::InvalidCrd;
const MOST_SELECTABLE_FIELDS: usize = 8;

/// The keywords that still hold when the server validates `status` apart from the rest.
const BESIDE_STATUS: &[Keyword] = &[
    Keyword::Description,
    Keyword::Type,
    Keyword::Format,
    Keyword::Title,
    Keyword::Maximum,
    Keyword::ExclusiveMaximum,
    Keyword::Minimum,
    Keyword::ExclusiveMinimum,
    Keyword::MaxLength,
    Keyword::MinLength,
    Keyword::Pattern,
    Keyword::MaxItems,
    Keyword::MinItems,
    Keyword::UniqueItems,
    Keyword::MultipleOf,
    Keyword::Required,
    Keyword::Items,
    Keyword::Properties,
    Keyword::ExternalDocs,
    Keyword::Example,
    Keyword::PreserveUnknownFields,
    Keyword::Validations,
];

pub(super) fn schema_of<'a>(version: &JsonCursor<'a>) -> JsonCursor<'a> {
    version.key("schema").key("openAPIV3Schema")
}

impl Check<'_> {
    pub(super) fn versions(&mut self, spec: &JsonCursor<'_>) {
        let versions = spec.list("versions");
        let stored = versions.iter().filter(|version| version.sets("storage")).count();
        if stored != 1 {
            let message = format!("{stored} versions are marked as the storage version");
            self.report(&spec.key("versions"), CODE, message, "set `storage: true` on exactly one");
        }
        for (index, version) in versions.iter().enumerate() {
            let (earlier, name, schema) =
                (&versions[..index], version.key("name"), schema_of(version));
            self.label(&name, "version", name.text());
            if earlier.iter().any(|other| other.text_of("name") == name.text()) {
                self.report(
                    &name,
                    CODE,
                    format!("two versions are named `{}`", name.text()),
                    "remove or rename one",
                );
            }
            self.deprecation(version);
            if schema.value.is_null() {
                self.report(
                    &schema,
                    CODE,
                    format!("the version `{}` has no schema", name.text()),
                    "give it one",
                );
                continue;
            }
            if earlier.iter().all(|other| schema_of(other).value != schema.value) {
                self.schema(&schema);
            }
            self.subresources(&version.key("subresources"), &schema);
            version
                .list("additionalPrinterColumns")
                .iter()
                .for_each(|column| self.column(column, &schema));
            self.selectable_fields(version, &schema);
        }
    }

    fn schema(&mut self, schema: &JsonCursor<'_>) {
        let is_typed = self.structure(schema);
        self.defaults(schema);
        self.rules(schema, is_typed);
        self.removable_immutables(schema, &mut Vec::new());
        self.root_items(schema);
    }

    fn deprecation(&mut self, version: &JsonCursor<'_>) {
        let warning = version.key("deprecationWarning");
        let Some(text) = warning.value.as_str() else { return };
        if !version.sets("deprecated") {
            self.report(
                &warning,
                CODE,
                "only a deprecated version can have a warning",
                "set `deprecated: true`",
            );
        } else if !(1..=256).contains(&text.len())
            || text.contains(|c: char| c.is_control() || (c.is_whitespace() && c != ' '))
        {
            self.report(
                &warning,
                CODE,
                "the server cannot send this warning",
                "write one line of 1 to 256 bytes",
            );
        }
    }

    fn subresources(&mut self, subresources: &JsonCursor<'_>, schema: &JsonCursor<'_>) {
        let present = schema.value.as_object().into_iter().flat_map(|keywords| keywords.keys());
        let is_lost = |keyword: &Keyword| {
            subresources.has("status") && schema.sets(*keyword) && !BESIDE_STATUS.contains(keyword)
        };
        for keyword in present.filter_map(|key| Keyword::from_name(key)).filter(is_lost) {
            let message =
                format!("the root cannot have `{keyword}` when there is a status subresource");
            self.report(
                &schema.key(keyword),
                Code::InvalidSchema,
                message,
                "move it into `spec`, or say it with a CEL rule",
            );
        }
        let Some(scale) = subresources.object("scale") else { return };
        let homes: [(&str, &[&str]); 3] = [
            ("specReplicasPath", &[".spec."]),
            ("statusReplicasPath", &[".status."]),
            ("labelSelectorPath", &[".spec.", ".status."]),
        ];
        for (key, homes) in
            homes.into_iter().filter(|(key, _)| scale.sets(*key) || *key != "labelSelectorPath")
        {
            let path = scale.key(key);
            if homes.iter().any(|home| path.text().starts_with(home)) {
                self.shown_path(&path, schema);
            } else {
                let message =
                    format!("the scale subresource cannot have `{}` as its `{key}`", path.text());
                self.report(
                    &path,
                    CODE,
                    message,
                    format!("give a path that starts with `{}`", homes.join("` or `")),
                );
            }
        }
    }

    fn selectable_fields(&mut self, version: &JsonCursor<'_>, schema: &JsonCursor<'_>) {
        let fields = version.list("selectableFields");
        if let Some(first) = fields.first().filter(|_| !self.release.has(Feature::SelectableFields))
        {
            let message = format!("Kubernetes {} drops selectable fields", self.release.version);
            let help = "raise `kubernetes-version`, or select by a label";
            self.report(&first.key("jsonPath"), Code::NoEffect, message, help);
            if !self.release.enforces(Feature::SelectableFields) {
                return;
            }
        }
        if fields.len() > MOST_SELECTABLE_FIELDS {
            let message =
                format!("a version can have at most {MOST_SELECTABLE_FIELDS} selectable fields");
            self.report(&version.key("selectableFields"), CODE, message, "remove some");
        }
        for (index, field) in fields.iter().enumerate() {
            let path = field.key("jsonPath");
            let message = format!("`{}` cannot be a selectable field", path.text());
            let help = match paths::follow(path.text(), schema, false) {
                Err(missing) => {
                    self.add(&path, Some(missing.part.clone()), missing.diagnose(CODE, message));
                    continue;
                }
                Ok(_) if path.text().split('.').nth(1) == Some("metadata") => {
                    "name a field outside the metadata"
                }
                Ok(target)
                    if !matches!(
                        target.view().json_type(),
                        Some(JsonType::String | JsonType::Boolean | JsonType::Integer)
                    ) =>
                {
                    "name a string, a boolean or an integer"
                }
                Ok(_) if fields[..index].iter().any(|other| other.value == field.value) => {
                    "it is listed twice; remove one"
                }
                Ok(_) => continue,
            };
            self.report(&path, CODE, message, help);
        }
    }
}
