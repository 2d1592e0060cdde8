//! Types with their names resolved and their generic arguments filled in.

use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use crdgen_base::diagnostic::{Diagnostic, DiagnosticExt};

/// A type of k8s-openapi's, whose source has not been opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ExternId(pub usize);

/// A struct, an enum or an alias with its generic arguments. The source layer keeps both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Named {
    pub def: usize,
    pub instance: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Unit,
    Bool,
    Integer(Integer),
    Float {
        bits: u8,
    },
    Char,
    /// Anything that is written as a string, with its OpenAPI format.
    Text(Option<&'static str>),
    /// `serde_json::Value`.
    Json,
    Option(Rc<Type>),
    List {
        item: Rc<Type>,
        length: Option<u64>,
        is_set: bool,
    },
    Map {
        key: Rc<Type>,
        value: Rc<Type>,
    },
    Tuple(Rc<[Type]>),
    Library(Library, Rc<[Type]>),
    /// A k8s-openapi type that needs no source, and the way to that source.
    Kubernetes(Kubernetes, ExternId),
    Named(Named),
    /// An alias that has a comment of its own.
    Alias(Named, Rc<Type>),
    /// A type whose schema the user stated, by its key in the `types` table.
    Stated(Rc<str>),

    Unknown(Unknown),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Integer {
    pub signed: bool,
    /// `None` for `isize` and `usize`.
    pub bits: Option<u8>,
    pub non_zero: bool,
}

/// Types of std and of common crates whose schemas are built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Library {
    Duration,
    SystemTime,
    Range,
    Bound,
    Result,
    Either,
    /// An `Either` that serde writes as its bare value.
    UntaggedEither,
    Number,
    Decimal,
    Bytes,
    Semver,
    Weekday,
    TimeDelta,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kubernetes {
    Quantity,
    IntOrString,
    Time,
    ByteString,
    RawExtension,
    Json,
    ObjectMeta,
}

/// A type that could not be resolved. It is a fault only if a schema needs it.
#[derive(Clone, Debug)]
pub(crate) struct Unknown(pub Arc<Diagnostic>);

impl PartialEq for Unknown {
    fn eq(&self, other: &Self) -> bool {
        self.0.identity() == other.0.identity()
    }
}

impl Eq for Unknown {}

impl Hash for Unknown {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.message().hash(state);
    }
}

impl Type {
    pub fn unknown(fault: Diagnostic) -> Self {
        Self::Unknown(Unknown(Arc::new(fault)))
    }

    pub fn list(item: Self) -> Self {
        Self::List { item: Rc::new(item), length: None, is_set: false }
    }

    /// The type behind any aliases.
    pub fn peeled(&self) -> &Self {
        match self {
            Self::Alias(_, target) => target.peeled(),
            _ => self,
        }
    }

    /// This type as `either::serde_untagged` and its optional twin write it.
    pub fn untagged(&self) -> Self {
        match self.peeled() {
            Self::Library(Library::Either, sides) => {
                Self::Library(Library::UntaggedEither, sides.clone())
            }
            Self::Option(inner) => Self::Option(Rc::new(inner.untagged())),
            _ => self.clone(),
        }
    }
}

impl Integer {
    /// Reads `u8`, `isize` and the like.
    pub fn from_name(name: &str) -> Option<Self> {
        let (sign, size) = name.split_at_checked(1)?;
        let bits = match size {
            "size" => None,
            "8" | "16" | "32" | "64" | "128" => size.parse().ok(),
            _ => return None,
        };
        matches!(sign, "i" | "u").then_some(Self { signed: sign == "i", bits, non_zero: false })
    }

    /// The least and greatest values, with pointers taken as 64 bits wide.
    pub fn bounds(self) -> (i128, i128) {
        let spare = 128 - u32::from(self.bits.unwrap_or(64));
        match self.signed {
            true => (i128::MIN >> spare, i128::MAX >> spare),
            false => (0, i128::try_from(u128::MAX >> spare).unwrap_or(i128::MAX)),
        }
    }
}
