//! The values of a running rule.

use std::borrow::Cow;
use std::net::IpAddr;
use std::ops::Deref;
use std::sync::Arc;

use super::collections::{List, Map};
use super::library::{Cidr, NamedFormat, Quantity, Timestamp};
use crate::format::url::Url;

#[derive(Clone)]
pub(super) enum Val<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(Text<'a>),
    Bytes(Arc<[u8]>),
    /// In nanoseconds.
    Duration(i64),
    Timestamp(Timestamp),
    List(List<'a>),
    Map(Map<'a>),
    Optional(Option<Arc<Self>>),
    Type(&'static str),
    /// A part of the object that has no type in the schema. Rules can only compare it.
    Untyped(&'a serde_json::Value),
    Quantity(Quantity),
    Url(Arc<Url>),
    Ip(IpAddr),
    Cidr(Cidr),
    Semver(Arc<semver::Version>),
    Format(&'static NamedFormat),
}

/// A string that is cheap to copy.
#[derive(Clone)]
pub(super) enum Text<'a> {
    Stored(&'a str),
    Built(Arc<str>),
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Self::Stored(text) => text,
            Self::Built(text) => text,
        }
    }
}

/// Why an expression has no value.
#[derive(Clone, Debug)]
pub(crate) enum Stop {
    /// It fails on the server too, unless `&&` or `||` makes it moot.
    Error(Cow<'static, str>),
    OverCost,
    /// crdgen cannot tell what the server would do.
    Unsupported(&'static str),
}

pub(super) type Outcome<'a> = Result<Val<'a>, Stop>;

pub(super) const NO_OVERLOAD: Stop =
    Stop::Error(Cow::Borrowed("a function or an operator gets a value of the wrong type"));

pub(super) fn error(cause: impl Into<Cow<'static, str>>) -> Stop {
    Stop::Error(cause.into())
}

impl Val<'_> {
    pub fn string(text: impl Into<Arc<str>>) -> Self {
        Self::String(Text::Built(text.into()))
    }

    pub fn optional(inner: Option<Self>) -> Self {
        Self::Optional(inner.map(Arc::new))
    }

    pub fn count(count: usize) -> Self {
        Self::Int(count as i64)
    }

    /// The characters, bytes, items or entries of what has any.
    pub fn size(&self) -> Option<usize> {
        match self {
            Self::String(text) => Some(text.chars().count()),
            Self::Bytes(bytes) => Some(bytes.len()),
            Self::List(list) => Some(list.len()),
            Self::Map(map) => Some(map.len()),
            _ => None,
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::String(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::Duration(_) => "google.protobuf.Duration",
            Self::Timestamp(_) => "google.protobuf.Timestamp",
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Optional(_) => "optional_type",
            Self::Type(_) => "type",
            Self::Untyped(_) => "unknown",
            Self::Quantity(_) => "kubernetes.Quantity",
            Self::Url(_) => "kubernetes.URL",
            Self::Ip(_) => "net.IP",
            Self::Cidr(_) => "net.CIDR",
            Self::Semver(_) => "kubernetes.Semver",
            Self::Format(_) => "kubernetes.NamedFormat",
        }
    }
}
