//! Every marker. Parsing, suggestions and help all come from here.

use crate::definition::Applies::{Anything, Lists, Numbers, Objects, Strings};
use crate::definition::Role::Keyword;
use crate::definition::Shape::{Flag, Named, Value};
use crate::definition::{
    Argument, Definition, ITEMS, Role, Shape, Target, VALIDATION, ValueType as V,
};

/// All markers, in the order of the manual.
pub fn definitions() -> &'static [Definition] {
    DEFINITIONS
}

/// The marker of exactly this name, and whether the name is its `items:` form.
///
/// ```
/// let (definition, for_items) = crdgen_markers::lookup("kubebuilder:validation:items:MaxLength").unwrap();
/// assert!(for_items && crdgen_markers::definitions().contains(definition));
/// ```
pub fn lookup(name: &str) -> Option<(&'static Definition, bool)> {
    match name.strip_prefix(ITEMS) {
        Some(rest) => DEFINITIONS
            .iter()
            .find(|d| d.has_items_form && d.name.strip_prefix(VALIDATION) == Some(rest))
            .map(|d| (d, true)),
        None => DEFINITIONS.iter().find(|d| d.name == name).map(|d| (d, false)),
    }
}

/// Markers in kubebuilder's namespace that are for Go code.
pub(crate) const OTHER_GENERATORS: &[&str] =
    &["kubebuilder:ac", "kubebuilder:object:generate", "kubebuilder:scaffold"];

const MODULE: &[Target] = &[Target::Module];
const COMMENT: &[Target] = &[Target::Comment];
const KIND: &[Target] = &[Target::Kind];
const TYPE: &[Target] = &[Target::Type];
const FIELD: &[Target] = &[Target::Field];
const EITHER: &[Target] = &[Target::Type, Target::Field];
const FIELD_OR_MODULE: &[Target] = &[Target::Field, Target::Module];

const PRESERVE: Role = Keyword("x-kubernetes-preserve-unknown-fields", Anything);
const EMBEDDED: Role = Keyword("x-kubernetes-embedded-resource", Objects);
const MAP_TYPE: Role = Keyword("x-kubernetes-map-type", Objects);
const ATOMICITY: V = V::Choice(&["atomic", "granular"]);
const REASONS: V = V::Choice(&[
    "FieldValueInvalid",
    "FieldValueForbidden",
    "FieldValueRequired",
    "FieldValueDuplicate",
]);

const fn on(
    targets: &'static [Target],
    name: &'static str,
    shape: Shape,
    role: Role,
    help: &'static str,
) -> Definition {
    Definition { name, targets, shape, role, has_items_form: false, help }
}

/// A marker for types and fields that also has an `items:` form.
const fn check(name: &'static str, shape: Shape, role: Role, help: &'static str) -> Definition {
    Definition { name, targets: EITHER, shape, role, has_items_form: true, help }
}

const fn need(name: &'static str, value: V) -> Argument {
    Argument { name, value, required: true }
}

const fn may(name: &'static str, value: V) -> Argument {
    Argument { name, value, required: false }
}

const fn presence(required: bool, rank: u8) -> Role {
    Role::Presence { required, rank, refuses_empty: false }
}

#[rustfmt::skip]
static DEFINITIONS: &[Definition] = &[
    on(MODULE, "groupName", Value(V::String), Role::Group,
        "The API group of the kinds in this module and its children."),
    on(MODULE, "versionName", Value(V::String), Role::Version,
        "The API version of the kinds in this module and its children. Without it, the nearest module named like a version gives it."),
    on(MODULE, "kubebuilder:skip", Flag, Role::SkipModule,
        "No type in this module or its children is a kind."),

    on(TYPE, "kubebuilder:object:root", Value(V::Bool), Role::Root,
        "Makes this struct a kind. The struct is the whole object, with its `spec` and `status` fields."),
    on(KIND, "kubebuilder:resource",
        Named(&[may("path", V::String), may("singular", V::String), may("shortName", V::Strings),
            may("categories", V::Strings), may("scope", V::Choice(&["Namespaced", "Cluster"]))]),
        Role::Resource,
        "Names and scope. `path` is the plural; the scope is `Namespaced` unless given."),
    on(KIND, "kubebuilder:subresource:status", Flag, Role::Status,
        "Serves `/status`, so that the spec and the status are written apart."),
    on(KIND, "kubebuilder:subresource:scale",
        Named(&[need("specpath", V::String), need("statuspath", V::String), may("selectorpath", V::String)]),
        Role::Scale,
        "Serves `/scale`. The paths lead to the wanted replicas, the seen replicas and the label selector."),
    on(KIND, "kubebuilder:printcolumn",
        Named(&[need("name", V::String), need("type", V::Choice(&["string", "integer", "number", "boolean", "date"])),
            need("JSONPath", V::String), may("description", V::String), may("format", V::String), may("priority", V::Count)]),
        Role::PrintColumn,
        "Adds a column to `kubectl get`. A priority above 0 shows it only with `-o wide`."),
    on(KIND, "kubebuilder:selectablefield", Named(&[need("JSONPath", V::String)]), Role::SelectableField,
        "Lets field selectors name this path."),
    on(KIND, "kubebuilder:metadata", Named(&[may("annotations", V::Strings), may("labels", V::Strings)]), Role::Metadata,
        "Annotations and labels of the CRD itself, each as `\"key=value\"`."),
    on(KIND, "kubebuilder:storageversion", Flag, Role::StorageVersion,
        "Objects are stored in this version. A kind with several versions needs it on exactly one."),
    on(KIND, "kubebuilder:skipversion", Flag, Role::SkipVersion,
        "Leaves this version out of the CRD."),
    on(KIND, "kubebuilder:unservedversion", Flag, Role::UnservedVersion,
        "Keeps this version in the CRD, but the server does not serve it."),
    on(KIND, "kubebuilder:deprecatedversion", Named(&[may("warning", V::String)]), Role::DeprecatedVersion,
        "Clients that use this version get a warning."),

    on(FIELD_OR_MODULE, "kubebuilder:validation:Optional", Flag, presence(false, 4),
        "The field may be absent. On a module, so may every field that is not marked required. It beats every other spelling."),
    on(FIELD_OR_MODULE, "kubebuilder:validation:Required", Flag, presence(true, 3),
        "The field must be present. On a module, it restores the usual rule. It beats `+optional`."),
    on(FIELD, "optional", Flag, presence(false, 2), "The field may be absent. It beats `+required`."),
    on(FIELD, "k8s:optional", Flag, presence(false, 2), "The same as `+optional`."),
    on(FIELD, "required", Flag, presence(true, 1), "The field must be present."),
    on(FIELD, "k8s:required", Flag, Role::Presence { required: true, rank: 1, refuses_empty: true },
        "The field must be present. A string, a list, a map or a struct must not be empty either, unless a marker gives its least size."),
    on(FIELD, "nullable", Flag, Keyword("nullable", Anything), "The server keeps a `null` here instead of dropping it."),
    on(FIELD, "kubebuilder:default", Value(V::Any), Role::Default { rank: 2 },
        "The value that the server fills in. It is read by the field's type, so `{}` is an empty list on a list."),
    on(FIELD, "default", Value(V::Json), Role::Default { rank: 1 },
        "A default as JSON. `+kubebuilder:default` beats it, and `ref(...)` is ignored."),
    on(FIELD, "kubebuilder:example", Value(V::Any), Role::Example, "An example, read by the field's type."),
    on(EITHER, "kubebuilder:title", Value(V::String), Keyword("title", Anything), "The schema's title."),
    on(EITHER, "kubebuilder:externalDocs", Named(&[need("url", V::String), may("description", V::String)]), Role::ExternalDocs,
        "A link to more documentation."),

    check("kubebuilder:validation:Minimum", Value(V::Number), Keyword("minimum", Numbers), "The smallest number allowed."),
    check("kubebuilder:validation:Maximum", Value(V::Number), Keyword("maximum", Numbers), "The largest number allowed."),
    check("kubebuilder:validation:ExclusiveMinimum", Value(V::Bool), Keyword("exclusiveMinimum", Numbers), "The minimum itself is refused."),
    check("kubebuilder:validation:ExclusiveMaximum", Value(V::Bool), Keyword("exclusiveMaximum", Numbers), "The maximum itself is refused."),
    check("kubebuilder:validation:MultipleOf", Value(V::Number), Keyword("multipleOf", Numbers), "The number must be a multiple of this one."),
    check("kubebuilder:validation:MinLength", Value(V::Count), Keyword("minLength", Strings), "The fewest characters in a string."),
    check("kubebuilder:validation:MaxLength", Value(V::Count), Keyword("maxLength", Strings), "The most characters in a string."),
    check("kubebuilder:validation:Pattern", Value(V::String), Keyword("pattern", Strings),
        "A regular expression, in Go's syntax, that the string must match. Put it in backticks."),
    check("kubebuilder:validation:MinItems", Value(V::Count), Keyword("minItems", Lists), "The fewest items in a list."),
    check("kubebuilder:validation:MaxItems", Value(V::Count), Keyword("maxItems", Lists), "The most items in a list."),
    check("kubebuilder:validation:UniqueItems", Value(V::Bool), Keyword("uniqueItems", Lists),
        "The server refuses a CRD that sets this to true; use `+listType=set`."),
    check("kubebuilder:validation:MinProperties", Value(V::Count), Keyword("minProperties", Objects), "The fewest keys in a map or struct."),
    check("kubebuilder:validation:MaxProperties", Value(V::Count), Keyword("maxProperties", Objects), "The most keys in a map or struct."),
    on(EITHER, "k8s:minimum", Value(V::Number), Keyword("minimum", Numbers), "The same as `+kubebuilder:validation:Minimum`."),
    on(EITHER, "k8s:maximum", Value(V::Number), Keyword("maximum", Numbers), "The same as `+kubebuilder:validation:Maximum`."),
    on(EITHER, "k8s:minLength", Value(V::Count), Keyword("minLength", Strings), "The same as `+kubebuilder:validation:MinLength`."),
    on(EITHER, "k8s:maxLength", Value(V::Count), Keyword("maxLength", Strings), "The same as `+kubebuilder:validation:MaxLength`."),
    on(EITHER, "k8s:minItems", Value(V::Count), Keyword("minItems", Lists), "The same as `+kubebuilder:validation:MinItems`."),
    on(EITHER, "k8s:maxItems", Value(V::Count), Keyword("maxItems", Lists), "The same as `+kubebuilder:validation:MaxItems`."),
    check("kubebuilder:validation:Enum", Value(V::AnyList), Role::Enum, "The only values allowed, as `a;b` or `{a,b}`."),
    on(TYPE, "k8s:enum", Flag, Role::SortedEnum, "Lists the variants of a unit enum in sorted order."),
    check("kubebuilder:validation:Format", Value(V::String), Keyword("format", Anything), "An OpenAPI format, such as `date-time`."),
    check("kubebuilder:validation:Type", Value(V::Choice(&["string", "integer", "number", "boolean", "object", "array"])), Role::Type,
        "States the JSON type, for a Rust type that serializes in its own way or that cannot be read."),
    check("kubebuilder:validation:XIntOrString", Flag, Role::IntOrString, "The value is an integer or a string."),
    check("kubebuilder:validation:XValidation",
        Named(&[need("rule", V::String), may("message", V::String), may("messageExpression", V::String),
            may("reason", REASONS), may("fieldPath", V::String), may("optionalOldSelf", V::Bool)]),
        Role::Rule,
        "A CEL rule that the value must pass. It may be repeated."),
    on(FIELD, "k8s:immutable", Flag, Role::Immutable, "Once set, the field can be neither changed nor removed."),
    on(TYPE, "kubebuilder:validation:AtMostOneOf", Value(V::Strings), Role::AtMostOneOf, "At most one of these fields may be set."),
    on(TYPE, "kubebuilder:validation:ExactlyOneOf", Value(V::Strings), Role::ExactlyOneOf, "Exactly one of these fields must be set."),
    on(TYPE, "kubebuilder:validation:AtLeastOneOf", Value(V::Strings), Role::AtLeastOneOf, "At least one of these fields must be set."),

    on(EITHER, "listType", Value(V::Choice(&["atomic", "set", "map"])), Keyword("x-kubernetes-list-type", Lists),
        "How server-side apply merges the list: as a whole, by value, or by the keys of `+listMapKey`."),
    on(EITHER, "listMapKey", Value(V::String), Role::ListMapKey,
        "A field that identifies the items of a `+listType=map` list. It may be repeated."),
    on(EITHER, "k8s:listType", Value(V::Choice(&["atomic", "set", "map"])), Keyword("x-kubernetes-list-type", Lists), "The same as `+listType`."),
    on(EITHER, "k8s:listMapKey", Value(V::String), Role::ListMapKey, "The same as `+listMapKey`."),
    on(EITHER, "mapType", Value(ATOMICITY), MAP_TYPE, "Whether server-side apply replaces the map as a whole or key by key."),
    on(EITHER, "structType", Value(ATOMICITY), MAP_TYPE, "Whether server-side apply replaces the struct as a whole or field by field."),

    on(EITHER, "kubebuilder:pruning:PreserveUnknownFields", Flag, PRESERVE, "The server keeps keys here that the schema does not name."),
    check("kubebuilder:validation:XPreserveUnknownFields", Flag, PRESERVE, "The same as `+kubebuilder:pruning:PreserveUnknownFields`."),
    on(FIELD, "kubebuilder:validation:EmbeddedResource", Flag, EMBEDDED,
        "The value is a whole Kubernetes object, whose `apiVersion`, `kind` and `metadata` the server checks."),
    check("kubebuilder:validation:XEmbeddedResource", Flag, EMBEDDED, "The same as `+kubebuilder:validation:EmbeddedResource`."),
    on(FIELD, "kubebuilder:validation:Schemaless", Flag, Role::Schemaless,
        "The field's Rust type is not read. Only its markers make its schema."),

    on(EITHER, "crdgen:at", Value(V::String), Role::At,
        "Applies a marker further down, as inside a type that you do not own. The path is JSON names parted by dots, with `*` for a list's items or a map's values."),
    on(EITHER, "crdgen:maxDescLen", Value(V::Count), Role::MaxDescLen,
        "Cuts the descriptions below this to so many bytes. 0 removes them."),
    on(FIELD, "crdgen:column", Named(&[may("name", V::String), may("priority", V::Count)]), Role::Column,
        "Shows this field in `kubectl get`. Its path and type are worked out, and an `Age` column is added unless there is one."),

    on(COMMENT, "kubebuilder:rbac",
        Named(&[need("verbs", V::Strings), may("groups", V::Strings), may("resources", V::Strings), may("resourceNames", V::Strings),
            may("urls", V::Strings), may("namespace", V::String), may("roleName", V::String)]),
        Role::Rbac,
        "A rule of the ClusterRole, or of a Role if it has a namespace. The core group is `core` or `\"\"`."),
    on(COMMENT, "crdgen:rbac:when", Value(V::String), Role::RbacWhen,
        "Above a function: its rules, and the permissions that only it reaches, are granted under the entry of `helm.conditions` with this name."),
    on(COMMENT, "crdgen:rbac:ignore", Flag, Role::RbacIgnore,
        "Above a function that runs as someone else: leaves out its rules, and the permissions that only it reaches."),
    on(COMMENT, "kubebuilder:webhook",
        Named(&[need("name", V::String), need("mutating", V::Bool), need("groups", V::Strings), need("versions", V::Strings),
            need("resources", V::Strings), need("verbs", V::Strings), need("failurePolicy", V::String), need("sideEffects", V::String),
            need("admissionReviewVersions", V::Strings), may("path", V::String), may("url", V::String), may("serviceName", V::String),
            may("serviceNamespace", V::String), may("servicePort", V::Count), may("matchPolicy", V::String),
            may("timeoutSeconds", V::Count), may("reinvocationPolicy", V::String), may("webhookVersions", V::Strings),
            may("patch", V::String)]),
        Role::Webhook,
        "An admission webhook, at a `url` or at a `path` of a service. That is `webhook-service` in the operator's namespace unless given. `patch` is JSON that is merged onto the webhook."),
    on(COMMENT, "kubebuilder:webhookconfiguration", Named(&[need("mutating", V::Bool), may("name", V::String)]), Role::WebhookConfiguration,
        "Names the configuration that holds the mutating or the validating webhooks."),
];
