//! The fields that a CRD has, and their JSON types. The server checks these before all else.

use std::sync::LazyLock;

use crdgen_base::diagnostic::Code;
use serde_json::Value;

use super::Check;
use super::cursor::JsonCursor;
use super::shared::Pass;

/// Each row is a struct and its fields. A field is a string unless a type follows it:
/// `[T` is a list, `{T` a map, and `A|B` either.
const STRUCTS: &[(&str, &str)] = &[
    ("Crd", "apiVersion kind metadata:Metadata spec:Spec status:any"),
    (
        "Metadata",
        "name generateName namespace selfLink uid resourceVersion generation:integer creationTimestamp \
        deletionTimestamp deletionGracePeriodSeconds:integer labels:{string annotations:{string ownerReferences:[any \
        finalizers:[string managedFields:[any",
    ),
    (
        "Spec",
        "group names:Names scope versions:[Version conversion:Conversion preserveUnknownFields:boolean",
    ),
    ("Names", "plural singular shortNames:[string kind listKind categories:[string"),
    (
        "Version",
        "name served:boolean storage:boolean deprecated:boolean deprecationWarning schema:Validation \
        subresources:Subresources additionalPrinterColumns:[Column selectableFields:[Selectable",
    ),
    ("Validation", "openAPIV3Schema:Schema"),
    ("Subresources", "status:Empty scale:Scale"),
    ("Empty", ""),
    ("Scale", "specReplicasPath statusReplicasPath labelSelectorPath"),
    ("Column", "name type format description priority:integer jsonPath"),
    ("Selectable", "jsonPath"),
    ("Conversion", "strategy webhook:Webhook"),
    ("Webhook", "clientConfig:Client conversionReviewVersions:[string"),
    ("Client", "url service:Service caBundle"),
    ("Service", "namespace name path port:integer"),
    ("Docs", "description url"),
    ("Rule", "rule message messageExpression reason fieldPath optionalOldSelf:boolean"),
    (
        "Schema",
        "type description properties:{Schema required:[string format items:Schema|[Schema nullable:boolean \
        additionalProperties:Schema|boolean default:any enum:[any minimum:number maximum:number pattern title \
        exclusiveMinimum:boolean exclusiveMaximum:boolean multipleOf:number minLength:integer maxLength:integer \
        minItems:integer maxItems:integer uniqueItems:boolean minProperties:integer maxProperties:integer \
        allOf:[Schema oneOf:[Schema anyOf:[Schema not:Schema externalDocs:Docs example:any \
        x-kubernetes-preserve-unknown-fields:boolean x-kubernetes-embedded-resource:boolean \
        x-kubernetes-int-or-string:boolean x-kubernetes-list-map-keys:[string x-kubernetes-list-type \
        x-kubernetes-map-type x-kubernetes-validations:[Rule id $schema $ref patternProperties:{Schema \
        dependencies:{any additionalItems:Schema|boolean definitions:{Schema",
    ),
];

type Fields = Vec<(&'static str, &'static str)>;

static FIELDS: LazyLock<Vec<(&str, Fields)>> = LazyLock::new(|| {
    let typed = |field: &'static str| field.split_once(':').unwrap_or((field, "string"));
    // Last in the table and first here is `Schema`, which most objects are.
    STRUCTS
        .iter()
        .rev()
        .map(|(name, fields)| (*name, fields.split_whitespace().map(typed).collect()))
        .collect()
});

pub(super) fn is_whole(value: &Value) -> bool {
    value.is_i64()
        || value
            .as_f64()
            .is_some_and(|number| number.fract() == 0.0 && number.abs() < i64::MAX as f64)
}

fn fits(value: &Value, ty: &str) -> bool {
    match ty {
        "any" => true,
        "string" => value.is_string(),
        "boolean" => value.is_boolean(),
        "number" => value.is_number(),
        "integer" => is_whole(value),
        _ if ty.starts_with('[') => value.is_array(),
        _ => value.is_object(),
    }
}

impl Check<'_> {
    /// Gives whether the server could read the CRD at all.
    pub(super) fn shape(&mut self, crd: &JsonCursor<'_>) -> bool {
        if crd.text_of("apiVersion") != "apiextensions.k8s.io/v1" {
            let message = "the server has only `apiextensions.k8s.io/v1` CRDs";
            self.report(
                &crd.key("apiVersion"),
                Code::InvalidCrd,
                message,
                "convert the CRD to that version",
            );
            return false;
        }
        self.typed(crd, "Crd", true)
    }

    /// The server decodes `items` and `additionalProperties` on their own, and overlooks unknown keys there.
    fn typed(&mut self, at: &JsonCursor<'_>, types: &str, is_strict: bool) -> bool {
        self.unless_cleared(Pass::Shape, at, |check| check.typed_anew(at, types, is_strict))
            .unwrap_or(true)
    }

    fn typed_anew(&mut self, at: &JsonCursor<'_>, types: &str, is_strict: bool) -> bool {
        let Some(ty) = types.split('|').find(|ty| at.value.is_null() || fits(at.value, ty)) else {
            self.wrong_type(at, types);
            return false;
        };
        if matches!(ty, "string" | "boolean" | "integer" | "number" | "any") {
            return true;
        }
        let is_strict = is_strict && !types.contains('|');
        let mut is_readable = true;
        if let Some(item) = ty.strip_prefix('[') {
            for index in 0..at.value.as_array().map_or(0, Vec::len) {
                is_readable &= self.typed(&at.index(index), item, is_strict);
            }
        }
        let fields =
            FIELDS.iter().find(|(name, _)| *name == ty).map(|(_, fields)| fields.iter().copied());
        for (key, value) in at.value.as_object().into_iter().flatten() {
            if let Some(item) = ty.strip_prefix('{') {
                is_readable &= self.typed(&at.entry(key), item, is_strict);
            } else if let Some(fields) = &fields {
                match fields.clone().find(|(name, _)| name == key) {
                    // The commonest by far, and it needs no cursor.
                    Some((_, "string")) if value.is_string() => {}
                    Some((_, ty)) => {
                        is_readable &= self.typed(&at.key(key.as_str()), ty, is_strict)
                    }
                    None => self.unknown_key(
                        &at.key(key.as_str()),
                        key,
                        fields.clone().map(|(name, _)| name),
                        is_strict,
                    ),
                }
            }
        }
        is_readable
    }

    fn wrong_type(&mut self, at: &JsonCursor<'_>, types: &str) {
        let wanted = match types.split('|').next().unwrap_or(types) {
            "integer" => "an integer".to_owned(),
            scalar @ ("string" | "boolean" | "number") => format!("a {scalar}"),
            list if list.starts_with('[') => "a list".to_owned(),
            _ => "a map".to_owned(),
        };
        let help = match (types, at.value) {
            ("string", Value::Bool(_) | Value::Number(_)) => {
                "quote it; kubectl reads a bare `on`, `no` or `1.0` as no string".to_owned()
            }
            ("string", Value::Array(_)) => {
                "give one string; for a type and null, set `nullable: true`".to_owned()
            }
            _ => format!("give {wanted}"),
        };
        self.report(
            at,
            Code::InvalidCrd,
            format!("expected {wanted}, found `{:.60}`", at.value.to_string()),
            help,
        );
    }

    fn unknown_key<'k>(
        &mut self,
        at: &JsonCursor<'_>,
        key: &str,
        known: impl Iterator<Item = &'k str>,
        is_strict: bool,
    ) {
        let help = crdgen_markers::closest(key, known)
            .map_or("remove it".to_owned(), |meant| format!("did you mean `{meant}`?"));
        match is_strict {
            true => {
                self.report(at, Code::InvalidCrd, format!("a CRD has no field `{key}` here"), help)
            }
            false => self.report(
                at,
                Code::NoEffect,
                format!("a CRD has no field `{key}` here, and the server drops it"),
                help,
            ),
        }
    }
}
