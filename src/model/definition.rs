//! A type's definition, as serde and schemars see it.

use crdgen_base::diagnostic::{Diagnostic, Span};
use serde_json::Value;

use super::{Comment, OwnSerializer, SerdeUse, Type};

/// The remedy for a type whose schema cannot be read from source.
pub(crate) const STATE_SCHEMA_HELP: &str = "state its schema: with a marker on the field \
    (`+kubebuilder:validation:Type=string`), in the `types` table of the settings, \
    or from an xtask with `Generator::schema` or `Generator::schema_for`";

/// Rust code that makes or edits a schema, kept by the source layer until it is needed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CodeId(pub usize);

pub(crate) struct TypeDef {
    pub name: String,
    /// Its crate, and the modules around it.
    pub module: Vec<String>,
    /// The path in k8s-openapi, such as `api::core::v1::Container`, if it is from there.
    pub kubernetes_path: Option<String>,
    pub span: Span,
    pub comment: Comment,
    pub body: Body,
    pub edits: Edits,
    pub deny_unknown_fields: bool,
    /// Whether its module is marked `+kubebuilder:validation:Optional`.
    pub optional_by_default: bool,
    pub is_alias: bool,
    /// Whether it has an `impl JsonSchema` of its own.
    pub is_hand_written: bool,
    /// Whether it passes for the type that it wraps, so that a field of it is optional if that is an `Option`.
    pub passes_for_inner: bool,
    /// Whether kube's derive made it, as the object around a spec.
    pub is_derived_root: bool,
    pub own_serializer: Option<OwnSerializer>,
    /// Whether `#[schemars]` tags or flattens it in another way than serde, which the body follows.
    pub is_reshaped: bool,
    /// Why it may have a schema of its own. Markers that state its schema settle that.
    pub doubt: Option<Diagnostic>,
    pub faults: Vec<Diagnostic>,
}

pub(crate) enum Body {
    Struct(Fields),
    Enum(Tagging, Vec<Variant>),
    /// `serde(transparent)`.
    Transparent(Box<Field>),
    /// The schema of another type: an alias, `serde(from)` or `schemars(with)`.
    Same(Type),
    /// A hand-written `JsonSchema`, or `schema_with`.
    Computed(CodeId),
    /// An enum that is written as its discriminants.
    Discriminants(Vec<Value>),
    /// It could not be read; the faults say why.
    Faulty,
}

pub(crate) enum Fields {
    Unit,
    Newtype(Box<Field>),
    Tuple(Vec<Field>),
    Named(Vec<Field>),
}

#[derive(Clone, PartialEq)]
pub(crate) enum Tagging {
    External,
    Internal { tag: String },
    Adjacent { tag: String, content: String },
    Untagged,
}

pub(crate) struct Variant {
    pub name: String,
    pub span: Span,
    pub comment: Comment,
    pub fields: Fields,
    pub edits: Edits,
    pub untagged: bool,
    /// Whether it has no doc comment and no schemars attribute.
    pub is_bare: bool,
    pub serde: SerdeUse,
    pub faults: Vec<Diagnostic>,
}

pub(crate) struct Field {
    /// The key in JSON.
    pub name: String,
    pub span: Span,
    pub comment: Comment,
    pub ty: Type,
    /// `schema_with`.
    pub computed: Option<CodeId>,
    pub edits: Edits,
    pub flatten: bool,
    /// Whether schemars takes it to have a default.
    pub has_default: bool,
    /// The default that schemars would state, or why it is not known.
    pub default: Option<Result<Value, Diagnostic>>,
    pub serde: SerdeUse,
    /// `deserialize_with`, or `with`.
    pub has_own_reader: bool,
    /// Whether `ty` alone decides its form in JSON, with no function or attribute in between.
    pub is_plain: bool,
    /// Whether an attribute gives it the schema of another type or of a function.
    pub is_schema_stated: bool,
    /// What serde fills in, if a marker gives a default too.
    pub serde_default: Option<Value>,
    /// `schemars(required)`.
    pub required: bool,
    pub own_serializer: Option<OwnSerializer>,
    pub faults: Vec<Diagnostic>,
}

/// What attributes do to a schema, in the order that schemars does it.
#[derive(Default)]
pub(crate) struct Edits {
    pub title: Option<String>,
    pub description: Option<String>,
    pub before_default: Vec<Edit>,
    pub after_default: Vec<Edit>,
}

pub(crate) enum Edit {
    /// Sets a keyword, on a schema of the given JSON type only if one is given.
    Set {
        keyword: String,
        value: Value,
        only_on: Option<&'static str>,
    },
    /// Turns on a keyword that schemars writes and no CRD has, such as `deprecated`.
    Flag(&'static str),
    Items(Vec<Edit>),
    /// Appends a CEL rule.
    Rule(Value),
    Transform(CodeId),
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.title.is_none()
            && self.description.is_none()
            && self.before_default.is_empty()
            && self.after_default.is_empty()
    }
}

impl Edit {
    pub fn set(keyword: &str, value: Value) -> Self {
        Self::Set { keyword: keyword.to_owned(), value, only_on: None }
    }
}
