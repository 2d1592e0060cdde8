//! What serde does with a field, a variant or a type, whatever schemars says of it.

use crdgen_base::diagnostic::Span;
use serde_json::Value;

use super::Type;

/// How serde reads and writes one field or variant.
#[derive(Clone, Debug, Default)]
pub(crate) struct SerdeUse {
    pub reads: Reads,
    pub writes: Writes,
    pub names: OtherNames,
    /// schemars leaves it out of the schema, though serde reads or writes it.
    pub is_hidden: bool,
    /// The field's own type, where `schemars(with)` names another and only one of them is an `Option`.
    pub own_type: Option<Type>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Reads {
    /// `skip_deserializing`.
    Never,
    /// It may be absent.
    #[default]
    IfPresent,
    /// Reading fails without it.
    Always,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Writes {
    /// `skip_serializing`.
    Never,
    /// `skip_serializing_if`, with a value that it is known to skip.
    Sometimes {
        skipped: Option<Value>,
    },
    Always,
    /// `Serialize` is not derived, so the attributes say nothing.
    #[default]
    Unknown,
}

/// The names that a field or a variant has beside the one that serde reads.
#[derive(Clone, Debug, Default)]
pub(crate) struct OtherNames {
    pub aliases: Vec<String>,
    /// The name that serde writes.
    pub written: Option<String>,
    /// The name that schemars would give it.
    pub by_schemars: Option<String>,
}

/// A way to serialize that the fields do not show, such as `serialize_with` or a hand-written impl.
#[derive(Clone, Debug)]
pub(crate) struct OwnSerializer {
    pub span: Span,
    /// What it writes for some values of the type. Empty if the interpreter cannot run it.
    pub samples: Vec<Value>,
    /// Whether serde reads the value in a way of its own too.
    pub has_own_reader: bool,
    /// Whether the author has said what the schema is, as with `schemars(with)`.
    pub is_schema_stated: bool,
    /// Whether it is an adapter of `serde_as`, which gives schemars a schema in place of the type's.
    pub is_adapter: bool,
}

/// The text of each string that a sample is made from.
pub(crate) const SAMPLE_TEXT: &str = "sample";
