//! The schemas of the stubs' types: those of std, those that schemars supports by feature, and Kubernetes' scalars.

use std::rc::Rc;

use crate::model::{Integer, Kubernetes, Library, Type};

pub(super) fn kubernetes_type(name: &str) -> Option<Kubernetes> {
    Some(match name {
        "Quantity" => Kubernetes::Quantity,
        "IntOrString" => Kubernetes::IntOrString,
        "RawExtension" => Kubernetes::RawExtension,
        "ByteString" => Kubernetes::ByteString,
        "Time" | "MicroTime" => Kubernetes::Time,
        "ObjectMeta" => Kubernetes::ObjectMeta,
        "JSON" => Kubernetes::Json,
        _ => return None,
    })
}

/// `home` is the stub's crate, or its module in the stub of small crates. `arg` gives a generic argument.
pub(super) fn library_type(home: &str, name: &str, arg: impl Fn(usize) -> Type) -> Option<Type> {
    let text = |format| Type::Text(Some(format));
    let library = |library, count: usize| Type::Library(library, (0..count).map(&arg).collect());
    Some(match (home, name) {
        ("std", "PhantomData") => Type::Unit,
        ("std", "String" | "Path" | "PathBuf" | "SocketAddr" | "SocketAddrV4" | "SocketAddrV6")
        | ("smol_str", "SmolStr")
        | ("arrayvec", "ArrayString") => Type::Text(None),
        ("std", "IpAddr") => text("ip"),
        ("std", "Ipv4Addr") => text("ipv4"),
        ("std", "Ipv6Addr") => text("ipv6"),
        ("std", "Option") => Type::Option(Rc::new(arg(0))),
        (
            "std",
            "Box" | "Rc" | "Arc" | "Cow" | "Cell" | "RefCell" | "Mutex" | "RwLock" | "Atomic"
            | "Wrapping" | "Reverse",
        ) => arg(0),
        ("std", "Vec" | "VecDeque" | "LinkedList" | "BinaryHeap") | ("arrayvec", "ArrayVec") => {
            Type::list(arg(0))
        }
        ("std", "SetOf") => Type::List { item: Rc::new(arg(0)), length: None, is_set: true },
        ("std", "MapOf") => Type::Map { key: Rc::new(arg(0)), value: Rc::new(arg(1)) },
        ("smallvec", "SmallVec") => match arg(0) {
            Type::List { item, .. } => Type::List { item, length: None, is_set: false },
            other => other,
        },
        ("serde_yaml", "Mapping") => {
            Type::Map { key: Rc::new(Type::Text(None)), value: Rc::new(Type::Json) }
        }
        ("serde_json", "Value" | "RawValue") | ("serde_yaml", "Value") | ("schemars", "Schema") => {
            Type::Json
        }
        ("serde_json", "Number") => library(Library::Number, 0),
        ("std", "Duration") => library(Library::Duration, 0),
        ("std", "SystemTime") => library(Library::SystemTime, 0),
        ("std", "Range" | "RangeInclusive") => library(Library::Range, 1),
        ("std", "Bound") => library(Library::Bound, 1),
        ("std", "Result") => library(Library::Result, 2),
        ("either", "Either") => library(Library::Either, 2),
        ("std", "NonZero") => match arg(0) {
            Type::Integer(integer) => Type::Integer(Integer { non_zero: true, ..integer }),
            other => other,
        },
        ("chrono", "DateTime") | ("jiff", "Timestamp") => text("date-time"),
        ("chrono", "NaiveDate") | ("civil", "Date") => text("date"),
        ("chrono", "NaiveDateTime") | ("civil", "DateTime") => text("partial-date-time"),
        ("chrono", "NaiveTime") | ("civil", "Time") => text("partial-time"),
        ("chrono", "Weekday") => library(Library::Weekday, 0),
        ("chrono", "TimeDelta") => library(Library::TimeDelta, 0),
        ("jiff", "SignedDuration" | "Span") => text("duration"),
        ("jiff", "Zoned") => text("zoned-date-time"),
        ("uuid", "Uuid") => text("uuid"),
        ("url", "Url") => text("uri"),
        ("semver", "Version") => library(Library::Semver, 0),
        ("bytes", "Bytes" | "BytesMut") => library(Library::Bytes, 0),
        ("rust_decimal", "Decimal") | ("bigdecimal", "BigDecimal") => library(Library::Decimal, 0),
        _ => return None,
    })
}
