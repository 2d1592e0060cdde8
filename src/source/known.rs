//! The types that need no source: those of std, those that schemars supports by
//! feature, and Kubernetes' scalars.

use std::rc::Rc;

use super::resolve::Extern;
use crate::model::{Integer, Kubernetes, Library, Type};

/// Crates whose source is never opened. What is not built in is unknown.
const CLOSED: &[&str] = &[
    "std",
    "serde",
    "serde_json",
    "serde_yaml",
    "schemars",
    "chrono",
    "jiff",
    "uuid",
    "url",
    "semver",
    "indexmap",
    "smallvec",
    "arrayvec",
    "smol_str",
    "bytes",
    "either",
    "rust_decimal",
    "bigdecimal",
    "regex",
    "once_cell",
];

const PRELUDE: &[&str] = &[
    "bool", "char", "str", "f32", "f64", "String", "Vec", "Box", "Option", "Result", "Some",
    "None", "Ok", "Err", "Default", "From", "Into", "ToString", "ToOwned", "Clone", "drop",
];

/// What a glob of a closed crate brings in besides types with a schema.
const GLOB_HELPERS: &[(&str, &[&str])] = &[
    ("serde", &["Serialize", "Deserialize", "Serializer"]),
    ("serde_json", &["from_value", "to_value", "from_str"]),
    (
        "schemars",
        &[
            "JsonSchema",
            "SchemaGenerator",
            "SchemaObject",
            "InstanceType",
            "SingleOrVec",
            "Metadata",
            "ObjectValidation",
            "ArrayValidation",
            "StringValidation",
            "NumberValidation",
            "SubschemaValidation",
        ],
    ),
];

pub(super) fn is_closed(krate: &str) -> bool {
    CLOSED.contains(&krate)
}

pub(super) fn is_in_prelude(name: &str) -> bool {
    PRELUDE.contains(&name) || Integer::from_name(name).is_some()
}

/// Whether a glob exports this path, as far as can be told without source.
pub(super) fn glob_exports(path: &Extern) -> bool {
    let name = path.last();
    let is_helper =
        GLOB_HELPERS.iter().any(|(krate, names)| *krate == path.krate && names.contains(&name));
    let module = path.segments.iter().rev().nth(1).map_or("", String::as_str);
    let is_in_std_module = match module {
        "collections" => name.ends_with("Map") || name.ends_with("Set") || name == "VecDeque",
        "time" => matches!(name, "Duration" | "SystemTime"),
        "net" => name.contains("Addr"),
        "path" => name.starts_with("Path"),
        "num" => name.starts_with("NonZero"),
        "sync" => matches!(name, "Arc" | "Mutex" | "RwLock"),
        _ => false,
    };
    is_helper || (is_known(path) && (path.krate != "std" || is_in_std_module))
}

/// Skips re-exports that are known, so that the crates in between need no source.
pub(super) fn shortcut(path: &Extern) -> Extern {
    let is_kubernetes = matches!(path.krate.as_str(), "k8s_openapi" | "kube" | "kube_core");
    match path.segments.split_first() {
        Some((first, rest)) if is_kubernetes && is_closed(first) => {
            Extern { krate: first.clone(), segments: rest.to_vec(), ..path.clone() }
        }
        // `kube::api` hands on the types of `kube::core`, behind the client's feature.
        Some((first, [name])) if path.krate == "kube" && first == "api" => {
            Extern { segments: vec!["core".into(), name.clone()], ..path.clone() }
        }
        _ => path.clone(),
    }
}

pub(super) fn is_known(path: &Extern) -> bool {
    kubernetes_type(path).is_some() || library_type(&path.krate, &path.segments, &[]).is_some()
}

pub(super) fn kubernetes_type(path: &Extern) -> Option<Kubernetes> {
    let module = path.segments.iter().rev().nth(1).map_or("", String::as_str);
    let in_meta = path.segments.iter().any(|segment| segment == "meta");
    Some(match (path.krate.as_str(), module, path.last()) {
        ("k8s_openapi", "resource", "Quantity") => Kubernetes::Quantity,
        ("k8s_openapi", "intstr", "IntOrString") => Kubernetes::IntOrString,
        ("k8s_openapi", "runtime", "RawExtension") => Kubernetes::RawExtension,
        ("k8s_openapi", "", "ByteString") => Kubernetes::ByteString,
        ("k8s_openapi", "v1", "Time" | "MicroTime") if in_meta => Kubernetes::Time,
        ("k8s_openapi", "v1", "ObjectMeta") if in_meta => Kubernetes::ObjectMeta,
        ("k8s_openapi", "v1", "JSON") if path.segments[0] == "apiextensions_apiserver" => {
            Kubernetes::Json
        }
        ("kube" | "kube_core", _, "ObjectMeta") => Kubernetes::ObjectMeta,
        _ => return None,
    })
}

/// The built-in type at a path. A generic argument that is not given is unknown.
pub(super) fn library_type(krate: &str, segments: &[String], args: &[Type]) -> Option<Type> {
    let name = segments.last()?.as_str();
    let arg = |index: usize| args.get(index).cloned().unwrap_or_else(super::types::inferred);
    let text = |format| Type::Text(Some(format));
    let library = |library, count: usize| Type::Library(library, (0..count).map(arg).collect());
    let in_civil = segments.iter().any(|segment| segment == "civil");
    Some(match (krate, name) {
        ("std", "bool" | "AtomicBool") => Type::Bool,
        ("std", "char") => Type::Char,
        ("std", "f32") => Type::Float { bits: 32 },
        ("std", "f64") => Type::Float { bits: 64 },
        ("std", "PhantomData") => Type::Unit,
        (
            "std",
            "str" | "String" | "Path" | "PathBuf" | "SocketAddr" | "SocketAddrV4" | "SocketAddrV6",
        )
        | ("smol_str", "SmolStr")
        | ("arrayvec", "ArrayString") => Type::Text(None),
        ("std", "IpAddr") => text("ip"),
        ("std", "Ipv4Addr") => text("ipv4"),
        ("std", "Ipv6Addr") => text("ipv6"),
        ("std", "Option") => Type::Option(Rc::new(arg(0))),
        (
            "std",
            "Box" | "Rc" | "Arc" | "Cow" | "Cell" | "RefCell" | "Mutex" | "RwLock" | "Wrapping"
            | "Reverse",
        ) => arg(0),
        ("std", "Vec" | "VecDeque" | "LinkedList" | "BinaryHeap")
        | ("indexmap", "IndexSet")
        | ("arrayvec", "ArrayVec") => Type::list(arg(0)),
        ("std", "BTreeSet" | "HashSet") => {
            Type::List { item: Rc::new(arg(0)), length: None, is_set: true }
        }
        ("smallvec", "SmallVec") => match arg(0) {
            Type::List { item, .. } => Type::List { item, length: None, is_set: false },
            other => other,
        },
        ("std", "BTreeMap" | "HashMap") | ("indexmap", "IndexMap") => {
            Type::Map { key: Rc::new(arg(0)), value: Rc::new(arg(1)) }
        }
        ("serde_json", "Map") | ("serde_yaml", "Mapping") => {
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
        ("std", _) => {
            let bare =
                name.trim_start_matches("NonZero").trim_start_matches("Atomic").to_lowercase();
            Type::Integer(Integer {
                non_zero: name.starts_with("NonZero"),
                ..Integer::from_name(&bare)?
            })
        }
        ("chrono", "DateTime") | ("jiff", "Timestamp") => text("date-time"),
        ("chrono", "NaiveDate") => text("date"),
        ("chrono", "NaiveDateTime") => text("partial-date-time"),
        ("chrono", "NaiveTime") => text("partial-time"),
        ("chrono", "Weekday") => library(Library::Weekday, 0),
        ("chrono", "TimeDelta" | "Duration") => library(Library::TimeDelta, 0),
        ("jiff", "SignedDuration" | "Span") => text("duration"),
        ("jiff", "Zoned") => text("zoned-date-time"),
        ("jiff", "Date") if in_civil => text("date"),
        ("jiff", "Time") if in_civil => text("partial-time"),
        ("jiff", "DateTime") if in_civil => text("partial-date-time"),
        ("uuid", "Uuid") => text("uuid"),
        ("url", "Url") => text("uri"),
        ("semver", "Version") => library(Library::Semver, 0),
        ("bytes", "Bytes" | "BytesMut") => library(Library::Bytes, 0),
        ("rust_decimal", "Decimal") | ("bigdecimal", "BigDecimal") => library(Library::Decimal, 0),
        _ => return None,
    })
}
