//! The functions that the server's CEL has, and since when.

use std::sync::LazyLock;

use super::types::Type;
use crate::Feature::{self, *};

/// What a release must have, the functions, and their signatures.
///
/// A leading `.` makes the first argument the target. `[T` is a list, `{` a map from `A` to `B`,
/// and `?T` an optional. `O` stands for each ordered type in turn.
#[rustfmt::skip]
const TABLE: &[(Option<Feature>, &str, &str)] = &[
    (None, "!_ @not_strictly_false", "bool>bool"),
    (None, "_&&_ _||_", "bool,bool>bool"),
    (None, "_?_:_", "bool,A,A>A"),
    (None, "_==_ _!=_", "A,A>bool"),
    (None, "_<_ _<=_ _>_ _>=_", "O,O>bool"),
    (Some(Optionals), "_<_ _<=_ _>_ _>=_", "int,double>bool int,uint>bool uint,double>bool uint,int>bool double,int>bool double,uint>bool"),
    (None, "-_", "double>double int>int"),
    (None, "_+_ _-_ _*_ _/_", "double,double>double"),
    (None, "_+_ _-_ _*_ _/_ _%_", "int,int>int uint,uint>uint"),
    (None, "_+_ _-_", "duration,duration>duration timestamp,duration>timestamp"),
    (None, "_+_", "bytes,bytes>bytes duration,timestamp>timestamp [A,[A>[A string,string>string"),
    (None, "_-_", "timestamp,timestamp>duration"),
    (None, "@in", "A,[A>bool A,{>bool"),
    (None, "_[_]", "[A,int>A {,A>B"),
    (None, "size", "bytes>int .bytes>int [A>int .[A>int {>int .{>int string>int .string>int"),
    (None, "bool", "bool>bool string>bool"),
    (None, "bytes", "bytes>bytes string>bytes"),
    (None, "double", "double>double int>double string>double uint>double"),
    (None, "int", "int>int double>int duration>int string>int timestamp>int uint>int"),
    (None, "uint", "uint>uint double>uint int>uint string>uint"),
    (None, "duration", "duration>duration int>duration string>duration"),
    (None, "timestamp", "timestamp>timestamp int>timestamp string>timestamp"),
    (None, "string", "O>string"),
    (None, "dyn", "A>dyn"),
    (None, "type", "A>type"),
    (None, "contains startsWith endsWith matches", ".string,string>bool"),
    (None, "matches", "string,string>bool"),
    (None, "getDate getDayOfMonth getDayOfWeek getDayOfYear getFullYear getMonth getHours getMinutes getSeconds getMilliseconds",
        ".timestamp>int .timestamp,string>int"),
    (None, "getHours getMinutes getSeconds getMilliseconds", ".duration>int"),

    (None, "charAt substring", ".string,int>string"),
    (None, "substring", ".string,int,int>string"),
    (None, "lowerAscii upperAscii trim", ".string>string"),
    (None, "indexOf lastIndexOf", ".[A,A>int .string,string>int .string,string,int>int"),
    (None, "replace", ".string,string,string>string .string,string,string,int>string"),
    (None, "split findAll", ".string,string>[string .string,string,int>[string"),
    (None, "find", ".string,string>string"),
    (None, "join", ".[string>string .[string,string>string"),
    (None, "isSorted", ".[O>bool"),
    (None, "min max", ".[O>O"),
    (None, "sum", ".[int>int .[uint>uint .[double>double .[duration>duration"),
    (None, "url", "string>URL"),
    (None, "isURL", "string>bool"),
    (None, "getScheme getHost getHostname getPort getEscapedPath", ".URL>string"),
    (None, "getQuery", ".URL>query"),

    (Some(Optionals), "_[_] _[?_]", "?[A,int>?A ?{,A>?B"),
    (Some(Optionals), "_[?_]", "[A,int>?A {,A>?B"),
    (Some(Optionals), "optional.of optional.ofNonZeroValue", "A>?A"),
    (Some(Optionals), "optional.none", ">?A"),
    (Some(Optionals), "hasValue", ".?A>bool"),
    (Some(Optionals), "value", ".?A>A"),
    (Some(Optionals), "or", ".?A,?A>?A"),
    (Some(Optionals), "orValue", ".?A,A>A"),
    (Some(Optionals), "quantity", "string>Quantity"),
    (Some(Optionals), "isQuantity", "string>bool"),
    (Some(Optionals), "sign", "Quantity>int"),
    (Some(Optionals), "add sub", ".Quantity,Quantity>Quantity .Quantity,int>Quantity"),
    (Some(Optionals), "asApproximateFloat", ".Quantity>double"),
    (Some(Optionals), "asInteger", ".Quantity>int"),
    (Some(Optionals), "isInteger", ".Quantity>bool"),
    (Some(Optionals), "compareTo", ".Quantity,Quantity>int"),
    (Some(Optionals), "isGreaterThan isLessThan", ".Quantity,Quantity>bool"),

    (Some(Sets), "format", ".string,[dyn>string"),
    (Some(Sets), "strings.quote", "string>string"),
    (Some(Sets), "sets.contains sets.equivalent sets.intersects", "[A,[A>bool"),

    (Some(Addresses), "ip", "string>IP .CIDR>IP"),
    (Some(Addresses), "cidr", "string>CIDR"),
    (Some(Addresses), "isIP isCIDR ip.isCanonical", "string>bool"),
    (Some(Addresses), "family", ".IP>int"),
    (Some(Addresses), "isUnspecified isLoopback isLinkLocalMulticast isLinkLocalUnicast isGlobalUnicast", ".IP>bool"),
    (Some(Addresses), "containsIP", ".CIDR,string>bool .CIDR,IP>bool"),
    (Some(Addresses), "containsCIDR", ".CIDR,string>bool .CIDR,CIDR>bool"),
    (Some(Addresses), "masked", ".CIDR>CIDR"),
    (Some(Addresses), "prefixLength", ".CIDR>int"),
    (Some(Addresses), "string", "IP>string CIDR>string"),

    (Some(NamedFormats), "format.byte format.date format.datetime format.dns1035Label format.dns1035LabelPrefix format.dns1123Label \
        format.dns1123LabelPrefix format.dns1123Subdomain format.dns1123SubdomainPrefix format.labelValue \
        format.qualifiedName format.uri format.uuid", ">Format"),
    (Some(NamedFormats), "format.named", "string>?Format"),
    (Some(NamedFormats), "validate", ".Format,string>?[string"),

    (Some(TwoVariables), "@mapInsert", "{,A,B>{ {,{>{"),

    (Some(ListOptionals), "optional.unwrap", "[?A>[A"),
    (Some(ListOptionals), "unwrapOpt", ".[?A>[A"),
    (Some(ListOptionals), "first last", ".[A>?A"),

    (Some(Semver), "semver", "string>Semver string,bool>Semver"),
    (Some(Semver), "isSemver", "string>bool string,bool>bool"),
    (Some(Semver), "major minor patch", ".Semver>int"),
    (Some(Semver), "compareTo", ".Semver,Semver>int"),
    (Some(Semver), "isGreaterThan isLessThan", ".Semver,Semver>bool"),

    (Some(ListExtensions), "distinct reverse", ".[A>[A"),
    (Some(ListExtensions), "flatten", ".[[A>[A .[dyn,int>[dyn"),
    (Some(ListExtensions), "slice", ".[A,int,int>[A"),
    (Some(ListExtensions), "sort", ".[O>[O"),
    (Some(ListExtensions), "sortBy", ".[A,[O>[A"),
    (Some(ListExtensions), "lists.range", "int>[int"),

    (Some(Includes), "includes", ".dyn,dyn>bool"),
];

const ORDERED: [&str; 8] =
    ["int", "uint", "double", "bool", "duration", "timestamp", "string", "bytes"];

#[derive(Clone, Copy)]
pub(super) struct Overload {
    pub function: &'static str,
    pub needs: Option<Feature>,
    signature: &'static str,
    /// What `O` stands for.
    ordered: &'static str,
}

static OVERLOADS: LazyLock<Vec<Overload>> = LazyLock::new(|| {
    let mut all = Vec::new();
    for &(needs, functions, signatures) in TABLE {
        for (function, signature) in functions
            .split_whitespace()
            .flat_map(|name| signatures.split(' ').map(move |signature| (name, signature)))
        {
            let types = if signature.contains('O') { &ORDERED[..] } else { &[""] };
            all.extend(types.iter().map(|ordered| Overload {
                function,
                needs,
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

    pub fn arity(&self) -> usize {
        self.signature.split_once('>').map_or(0, |(args, _)| args.split_terminator(',').count())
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
