//! The ways in which a schema departs from its reference to agree with serde.

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Repair {
    NullBesideEnum,
    NullOfNone,
    UnreadableNull,
    /// With the name that schemars has for the field.
    SerdeName(String),
    /// An enum's variants have serde's names, or a type has serde's tags.
    SerdeShape,
    /// A status has a field or a variant that schemars leaves out.
    Written,
    /// With the further name under which the field is declared.
    SecondName(String),
    /// A status has a flattened `Option` of an enum.
    NoVariant,
    NeverWritten,
    SkippedValue,
    Needed,
    UnusableBound,
    IntegerRange,
    /// With the field of this object that has lost its default.
    DefaultInOneOf(String),
}

/// A repair, and where in an object it was made.
#[derive(Clone, Debug)]
pub(crate) struct RepairedField {
    /// Such as `spec.ports[*].name`.
    pub field: String,
    pub repair: Repair,
}

impl Repair {
    /// What goes wrong without it.
    pub fn reason(&self) -> &'static str {
        match self {
            Self::NullBesideEnum => {
                "serde writes `None` as `null`, which the server refuses beside an `enum`"
            }
            Self::NullOfNone => {
                "serde writes `None` as `null`, which a field that is not `nullable` refuses"
            }
            Self::UnreadableNull => "the field is no `Option`, so serde cannot read a `null`",
            Self::SerdeName(_) => {
                "schemars has another name for it, so the server would prune serde's"
            }
            Self::SerdeShape => "schemars names or tags it in another way than serde does",
            Self::Written => "the operator writes it, and the server would prune or refuse it",
            Self::SecondName(_) => "serde has a second name for it, which the server would prune",
            Self::NoVariant => {
                "for `None` serde writes no variant, and the server would demand one"
            }
            Self::NeverWritten => "the operator never writes it, so the server cannot require it",
            Self::SkippedValue => {
                "serde leaves it out when it is empty, and cannot read it back without a default"
            }
            Self::Needed => "serde cannot read an object without it",
            Self::UnusableBound => "under that bound the server refuses every value",
            Self::IntegerRange => "the server would store numbers that the Rust type cannot hold",
            Self::DefaultInOneOf(_) => "a default would count as set in the one-of rule",
        }
    }
}
