//! The functions that the server's CEL has, and since when.

use std::sync::LazyLock;

use super::types::Type;

/// The minor release that brought a library, the functions, and their signatures.
/// A cluster takes new rules only with the libraries of the release before its own.
///
/// A leading `.` makes the first argument the target. `[T` is a list, `{` a map from `A` to `B`,
/// and `?T` an optional. `O` stands for each ordered type in turn.
#[rustfmt::skip]
const TABLE: &[(u32, &str, &str)] = &[
    (0, "!_ @not_strictly_false", "bool>bool"),
    (0, "_&&_ _||_", "bool,bool>bool"),
    (0, "_?_:_", "bool,A,A>A"),
    (0, "_==_ _!=_", "A,A>bool"),
    (0, "_<_ _<=_ _>_ _>=_", "O,O>bool"),
    (28, "_<_ _<=_ _>_ _>=_", "int,double>bool int,uint>bool uint,double>bool uint,int>bool double,int>bool double,uint>bool"),
    (0, "-_", "double>double int>int"),
    (0, "_+_ _-_ _*_ _/_", "double,double>double"),
    (0, "_+_ _-_ _*_ _/_ _%_", "int,int>int uint,uint>uint"),
    (0, "_+_ _-_", "duration,duration>duration timestamp,duration>timestamp"),
    (0, "_+_", "bytes,bytes>bytes duration,timestamp>timestamp [A,[A>[A string,string>string"),
    (0, "_-_", "timestamp,timestamp>duration"),
    (0, "@in", "A,[A>bool A,{>bool"),
    (0, "_[_]", "[A,int>A {,A>B"),
    (0, "size", "bytes>int .bytes>int [A>int .[A>int {>int .{>int string>int .string>int"),
    (0, "bool", "bool>bool string>bool"),
    (0, "bytes", "bytes>bytes string>bytes"),
    (0, "double", "double>double int>double string>double uint>double"),
    (0, "int", "int>int double>int duration>int string>int timestamp>int uint>int"),
    (0, "uint", "uint>uint double>uint int>uint string>uint"),
    (0, "duration", "duration>duration int>duration string>duration"),
    (0, "timestamp", "timestamp>timestamp int>timestamp string>timestamp"),
    (0, "string", "O>string"),
    (0, "dyn", "A>dyn"),
    (0, "type", "A>type"),
    (0, "contains startsWith endsWith matches", ".string,string>bool"),
    (0, "matches", "string,string>bool"),
    (0, "getDate getDayOfMonth getDayOfWeek getDayOfYear getFullYear getMonth getHours getMinutes getSeconds getMilliseconds",
        ".timestamp>int .timestamp,string>int"),
    (0, "getHours getMinutes getSeconds getMilliseconds", ".duration>int"),

    (0, "charAt substring", ".string,int>string"),
    (0, "substring", ".string,int,int>string"),
    (0, "lowerAscii upperAscii trim", ".string>string"),
    (0, "indexOf lastIndexOf", ".[A,A>int .string,string>int .string,string,int>int"),
    (0, "replace", ".string,string,string>string .string,string,string,int>string"),
    (0, "split findAll", ".string,string>[string .string,string,int>[string"),
    (0, "find", ".string,string>string"),
    (0, "join", ".[string>string .[string,string>string"),
    (0, "isSorted", ".[O>bool"),
    (0, "min max", ".[O>O"),
    (0, "sum", ".[int>int .[uint>uint .[double>double .[duration>duration"),
    (0, "url", "string>URL"),
    (0, "isURL", "string>bool"),
    (0, "getScheme getHost getHostname getPort getEscapedPath", ".URL>string"),
    (0, "getQuery", ".URL>query"),

    (28, "_[_] _[?_]", "?[A,int>?A ?{,A>?B"),
    (28, "_[?_]", "[A,int>?A {,A>?B"),
    (28, "optional.of optional.ofNonZeroValue", "A>?A"),
    (28, "optional.none", ">?A"),
    (28, "optional.unwrap", "[?A>[A"),
    (28, "unwrapOpt", ".[?A>[A"),
    (28, "first last", ".[A>?A"),
    (28, "hasValue", ".?A>bool"),
    (28, "value", ".?A>A"),
    (28, "or", ".?A,?A>?A"),
    (28, "orValue", ".?A,A>A"),
    (28, "quantity", "string>Quantity"),
    (28, "isQuantity", "string>bool"),
    (28, "sign", "Quantity>int"),
    (28, "add sub", ".Quantity,Quantity>Quantity .Quantity,int>Quantity"),
    (28, "asApproximateFloat", ".Quantity>double"),
    (28, "asInteger", ".Quantity>int"),
    (28, "isInteger", ".Quantity>bool"),
    (28, "compareTo", ".Quantity,Quantity>int"),
    (28, "isGreaterThan isLessThan", ".Quantity,Quantity>bool"),

    (29, "format", ".string,[dyn>string"),
    (29, "strings.quote", "string>string"),
    (29, "sets.contains sets.equivalent sets.intersects", "[A,[A>bool"),

    (30, "ip", "string>IP .CIDR>IP"),
    (30, "cidr", "string>CIDR"),
    (30, "isIP isCIDR ip.isCanonical", "string>bool"),
    (30, "family", ".IP>int"),
    (30, "isUnspecified isLoopback isLinkLocalMulticast isLinkLocalUnicast isGlobalUnicast", ".IP>bool"),
    (30, "containsIP", ".CIDR,string>bool .CIDR,IP>bool"),
    (30, "containsCIDR", ".CIDR,string>bool .CIDR,CIDR>bool"),
    (30, "masked", ".CIDR>CIDR"),
    (30, "prefixLength", ".CIDR>int"),
    (30, "string", "IP>string CIDR>string"),

    (31, "format.byte format.date format.datetime format.dns1035Label format.dns1035LabelPrefix format.dns1123Label \
        format.dns1123LabelPrefix format.dns1123Subdomain format.dns1123SubdomainPrefix format.labelValue \
        format.qualifiedName format.uri format.uuid", ">Format"),
    (31, "format.named", "string>?Format"),
    (31, "validate", ".Format,string>?[string"),

    (TWO_VARIABLES, "@mapInsert", "{,A,B>{ {,{>{"),

    (33, "semver", "string>Semver string,bool>Semver"),
    (33, "isSemver", "string>bool string,bool>bool"),
    (33, "major minor patch", ".Semver>int"),
    (33, "compareTo", ".Semver,Semver>int"),
    (33, "isGreaterThan isLessThan", ".Semver,Semver>bool"),

    (LISTS, "distinct reverse", ".[A>[A"),
    (LISTS, "flatten", ".[[A>[A .[dyn,int>[dyn"),
    (LISTS, "slice", ".[A,int,int>[A"),
    (LISTS, "sort", ".[O>[O"),
    (LISTS, "sortBy", ".[A,[O>[A"),
    (LISTS, "lists.range", "int>[int"),
];

pub(super) const OPTIONALS: u32 = 28;
pub(super) const LITERAL_CHECKS: u32 = 29;
pub(super) const TWO_VARIABLES: u32 = 32;
/// No server of the release that the checks follow takes these, so their cost is not known.
pub(super) const LISTS: u32 = 34;

const ORDERED: [&str; 8] =
    ["int", "uint", "double", "bool", "duration", "timestamp", "string", "bytes"];

#[derive(Clone, Copy)]
pub(super) struct Overload {
    pub function: &'static str,
    pub since: u32,
    signature: &'static str,
    /// What `O` stands for.
    ordered: &'static str,
}

static OVERLOADS: LazyLock<Vec<Overload>> = LazyLock::new(|| {
    let mut all = Vec::new();
    for &(since, functions, signatures) in TABLE {
        for (function, signature) in functions
            .split_whitespace()
            .flat_map(|name| signatures.split(' ').map(move |signature| (name, signature)))
        {
            let types = if signature.contains('O') { &ORDERED[..] } else { &[""] };
            all.extend(types.iter().map(|ordered| Overload {
                function,
                since,
                signature,
                ordered,
            }));
        }
    }
    all
});

pub(super) fn all() -> &'static [Overload] {
    &OVERLOADS
}

impl Overload {
    pub fn is_method(&self) -> bool {
        self.signature.starts_with('.')
    }

    /// The types of its arguments and of its result, with `A` and `B` as the parameters from `first`.
    pub fn types<'a>(&self, first: usize) -> (Vec<Type<'a>>, Type<'a>) {
        let (args, result) =
            self.signature.trim_start_matches('.').split_once('>').unwrap_or_default();
        (
            args.split_terminator(',').map(|arg| self.ty(arg, first)).collect(),
            self.ty(result, first),
        )
    }

    pub fn argument<'a>(&self, index: usize) -> Option<Type<'a>> {
        self.types(0).0.into_iter().nth(index)
    }

    fn ty<'a>(&self, text: &'static str, first: usize) -> Type<'a> {
        let of = |text| self.ty(text, first).into();
        match text {
            "A" => Type::Parameter(first),
            "B" => Type::Parameter(first + 1),
            "O" => self.ty(self.ordered, first),
            "{" => Type::Map(of("A"), of("B")),
            "query" => Type::Map(of("string"), of("[string")),
            "dyn" => Type::Dyn,
            "type" => Type::Meta,
            "bool" => Type::Bool,
            "int" => Type::Int,
            "uint" => Type::Uint,
            "double" => Type::Double,
            "string" => Type::String,
            "bytes" => Type::Bytes,
            "duration" => Type::Duration,
            "timestamp" => Type::Timestamp,
            _ if text.starts_with('[') => Type::List(of(&text[1..])),
            _ if text.starts_with('?') => Type::Optional(of(&text[1..])),
            _ => Type::Opaque(text),
        }
    }
}
