// Small crates, a module each. A type with no fields has a schema built in, and no values.

pub mod arrayvec {
    pub struct ArrayString<const N: usize>;
    #[derive(Clone, Default, Serialize)]
    pub struct ArrayVec<T, const N: usize>(Vec<T>);
}

pub mod bigdecimal { pub struct BigDecimal; }

pub mod bytes {
    #[derive(Clone, Default, Serialize)]
    pub struct Bytes(Vec<u8>);
    impl Bytes { pub fn is_empty(&self) -> bool { self.0.is_empty() } }
    #[derive(Clone, Default, Serialize)]
    pub struct BytesMut(Vec<u8>);
}

pub mod chrono {
    pub mod offset { pub use super::{FixedOffset, Local, Utc}; }
    pub mod naive { pub use super::{NaiveDate, NaiveDateTime, NaiveTime}; }
    pub mod prelude { pub use super::{DateTime, FixedOffset, Local, NaiveDate, NaiveDateTime, NaiveTime, Utc, Weekday}; }
    // Of its values, only the default is known.
    #[derive(Clone, Copy)]
    pub struct DateTime<Zone>;
    impl Default for DateTime<Utc> { fn default() -> Self { DateTime } }
    impl serde::Serialize for DateTime<Utc> {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> { serializer.serialize_str("1970-01-01T00:00:00Z") }
    }
    pub struct Utc;
    pub struct Local;
    pub struct FixedOffset;
    pub struct NaiveDate;
    pub struct NaiveDateTime;
    #[derive(Clone, Copy, PartialEq, Eq, Serialize)]
    pub struct NaiveTime(String);
    impl NaiveTime {
        pub fn from_hms_opt(hour: u32, minute: u32, second: u32) -> Option<Self> {
            (hour < 24 && minute < 60 && second < 60).then(|| Self(format!("{hour:02}:{minute:02}:{second:02}")))
        }
    }
    // Seconds and nanoseconds.
    #[derive(Clone, Copy, PartialEq, Eq, Serialize)]
    pub struct TimeDelta(i64, i32);
    impl TimeDelta {
        pub fn seconds(seconds: i64) -> Self { Self(seconds, 0) }
        pub fn minutes(minutes: i64) -> Self { Self::seconds(minutes * 60) }
        pub fn hours(hours: i64) -> Self { Self::minutes(hours * 60) }
        pub fn days(days: i64) -> Self { Self::hours(days * 24) }
        pub fn num_seconds(&self) -> i64 { self.0 }
    }
    pub type Duration = TimeDelta;
    #[derive(Clone, Copy, PartialEq, Eq, Serialize)]
    pub enum Weekday { Mon, Tue, Wed, Thu, Fri, Sat, Sun }
}

pub mod either {
    pub use Either::{Left, Right};
    #[derive(Clone, PartialEq, Serialize)]
    pub enum Either<L, R> { Left(L), Right(R) }

    pub mod serde_untagged {
        pub fn serialize<L, R, S: serde::Serializer>(value: &super::Either<L, R>, serializer: S) -> Result<S::Ok, S::Error> {
            match value { super::Left(left) => serializer.serialize_some(left), super::Right(right) => serializer.serialize_some(right) }
        }
    }
    pub mod serde_untagged_optional {
        pub fn serialize<L, R, S: serde::Serializer>(value: &Option<super::Either<L, R>>, serializer: S) -> Result<S::Ok, S::Error> {
            match value { Some(either) => super::serde_untagged::serialize(either, serializer), None => serializer.serialize_none() }
        }
    }
}

pub mod humantime_serde {
    use std::time::Duration;

    pub mod option { pub use super::serialize; }

    pub fn serialize<T: Readable, S: serde::Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> { serializer.serialize_some(&value.readable()) }

    pub trait Readable { fn readable(&self) -> Option<String>; }
    impl Readable for Option<Duration> { fn readable(&self) -> Option<String> { self.as_ref()?.readable() } }
    impl Readable for Duration {
        fn readable(&self) -> Option<String> {
            const SECOND: u128 = 1_000_000_000;
            let units = [
                (31_557_600 * SECOND, "year"), (2_630_016 * SECOND, "month"), (86_400 * SECOND, "day"), (3600 * SECOND, "h"), (60 * SECOND, "m"),
                (SECOND, "s"), (1_000_000, "ms"), (1000, "us"), (1, "ns"),
            ];
            let (mut left, mut parts) = (self.as_nanos(), vec![]);
            for (size, unit) in units {
                let plural = if unit.len() > 2 && left / size > 1 { "s" } else { "" };
                if left >= size { parts.push(format!("{}{unit}{plural}", left / size)); }
                left %= size;
            }
            Some(if parts.is_empty() { "0s".into() } else { parts.join(" ") })
        }
    }
}

pub mod indexmap {
    pub mod map { pub use super::IndexMap; }
    pub mod set { pub use super::IndexSet; }
    pub type IndexMap<K, V, S = ()> = std::MapOf<K, V, std::Inserted>;
    pub type IndexSet<T, S = ()> = std::SetOf<T, std::Inserted>;
}

pub mod jiff {
    pub mod civil { pub struct Date; pub struct Time; pub struct DateTime; }
    pub struct Timestamp;
    pub struct SignedDuration;
    pub struct Span;
    pub struct Zoned;
}

pub mod once_cell {
    pub mod sync { pub use std::LazyLock as Lazy; }
    pub mod unsync { pub use std::LazyLock as Lazy; }
}

pub mod regex {
    // A pattern is taken to compile, for the program would panic if it did not.
    #[derive(Clone)]
    pub struct Regex(String);
    pub struct Error;
    impl Regex {
        pub fn new(pattern: &str) -> Result<Self, Error> { Ok(Self(pattern.into())) }
        pub fn as_str(&self) -> &str { &self.0 }
        pub fn is_match(&self, text: &str) -> bool { matches_ascii(&self.0, text).unwrap_or_else(|| std::stop("only a plain pattern on ASCII text is supported")) }
    }
    fn matches_ascii(pattern: &str, text: &str) -> Option<bool>;

    // Only an empty one can be made.
    #[derive(Clone, Default)]
    pub struct RegexSet(Vec<String>);
    impl RegexSet { pub fn patterns(&self) -> &[String] { &self.0 } }
    impl std::Display for Regex { fn fmt(&self, formatter: &mut std::Formatter) -> std::fmt::Result { formatter.write_str(&self.0) } }
}

pub mod rust_decimal {
    pub mod prelude { pub use super::Decimal; }
    pub struct Decimal;
}

pub mod semver {
    fn usual_version(text: &str) -> Option<String>;

    // Its public fields are left out, since a change to one would not reach the text.
    #[derive(Clone, PartialEq, Eq, Serialize)]
    pub struct Version(String);
    pub struct Error;
    impl Version {
        pub fn new(major: u64, minor: u64, patch: u64) -> Self { Self(format!("{major}.{minor}.{patch}")) }
        pub fn parse(text: &str) -> Result<Self, Error> { usual_version(text).map(Self).ok_or(Error) }
    }
    impl std::FromStr for Version { type Err = Error; fn from_str(text: &str) -> Result<Self, Error> { Self::parse(text) } }
    impl std::Display for Version { fn fmt(&self, formatter: &mut std::Formatter) -> std::fmt::Result { formatter.unpadded().write_str(&self.0) } }
}

pub mod serde_with {
    use std::time::Duration;
    use std::{Integer, MapOf};

    use serde_json::{Value, to_json};

    pub mod base64 {
        pub trait Alphabet { fn last_letters() -> &str; }
        pub struct Standard;
        pub struct UrlSafe;
        impl Alphabet for Standard { fn last_letters() -> &str { "+/" } }
        impl Alphabet for UrlSafe { fn last_letters() -> &str { "-_" } }
        pub struct Base64<A = Standard, F = super::formats::Padded>;
    }
    pub mod formats {
        pub trait Format { fn padding() -> &str; }
        pub struct Padded;
        pub struct Unpadded;
        impl Format for Padded { fn padding() -> &str { "=" } }
        impl Format for Unpadded { fn padding() -> &str { "" } }
        pub trait Separator { fn separator() -> &str; }
        pub struct CommaSeparator;
        pub struct SpaceSeparator;
        impl Separator for CommaSeparator { fn separator() -> &str { "," } }
        impl Separator for SpaceSeparator { fn separator() -> &str { " " } }
    }

    // `Schema` is a type that has the adapter's schema.
    pub trait SerializeAs<T> { type Schema; fn adapted(value: &T) -> Value; }

    pub struct As<A>;
    impl<A> As<A> {
        pub fn serialize<T, S: serde::Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> { Ok(<A as SerializeAs<T>>::adapted(value)) }
    }

    pub struct Same;
    pub struct DisplayFromStr;
    pub struct NoneAsEmptyString;
    pub struct StringWithSeparator<S, T>;
    pub struct DefaultOnNull<A = Same>;
    pub struct DefaultOnError<A = Same>;
    // Their second argument says only what else they read.
    pub struct DurationSeconds<Format = u64>;
    pub struct DurationMilliSeconds<Format = u64>;

    impl<T> SerializeAs<T> for Same { type Schema = T; fn adapted(value: &T) -> Value { to_json(value) } }
    impl<T> SerializeAs<T> for DisplayFromStr { type Schema = String; fn adapted(value: &T) -> Value { format!("{value}").into() } }
    impl<T> SerializeAs<Option<T>> for NoneAsEmptyString {
        type Schema = Option<String>;
        fn adapted(value: &Option<T>) -> Value { value.as_ref().map_or(String::new(), |value| format!("{value}")).into() }
    }
    impl<S: formats::Separator, T> SerializeAs<Vec<T>> for StringWithSeparator<S, T> {
        type Schema = String;
        fn adapted(items: &Vec<T>) -> Value { Vec::from_iter(items.iter().map(|item| format!("{item}"))).join(S::separator()).into() }
    }
    impl<A: base64::Alphabet, F: formats::Format> SerializeAs<Vec<u8>> for base64::Base64<A, F> {
        type Schema = String;
        fn adapted(bytes: &Vec<u8>) -> Value { base64_text(bytes, A::last_letters(), F::padding()).into() }
    }
    impl<T, A: SerializeAs<T>> SerializeAs<T> for DefaultOnNull<A> { type Schema = Option<A::Schema>; fn adapted(value: &T) -> Value { A::adapted(value) } }
    impl<T, A: SerializeAs<T>> SerializeAs<T> for DefaultOnError<A> { type Schema = A::Schema; fn adapted(value: &T) -> Value { A::adapted(value) } }
    impl<F: Integer> SerializeAs<Duration> for DurationSeconds<F> { type Schema = F; fn adapted(span: &Duration) -> Value { nearest(span, 1_000_000_000) } }
    impl<F: Integer> SerializeAs<Duration> for DurationMilliSeconds<F> { type Schema = F; fn adapted(span: &Duration) -> Value { nearest(span, 1_000_000) } }
    impl<T, A: SerializeAs<T>> SerializeAs<Option<T>> for Option<A> {
        type Schema = Option<A::Schema>;
        fn adapted(value: &Option<T>) -> Value { value.as_ref().map(A::adapted).into() }
    }
    impl<T, A: SerializeAs<T>> SerializeAs<Vec<T>> for Vec<A> {
        type Schema = Vec<A::Schema>;
        fn adapted(items: &Vec<T>) -> Value { items.iter().map(A::adapted).collect() }
    }
    impl<K, V, O, A: SerializeAs<K>, B: SerializeAs<V>> SerializeAs<MapOf<K, V, O>> for MapOf<A, B, O> {
        type Schema = MapOf<A::Schema, B::Schema, O>;
        fn adapted(map: &MapOf<K, V, O>) -> Value { to_json(&MapOf::<Value, Value, std::Inserted>::from_iter(map.iter().map(|(key, value)| (A::adapted(key), B::adapted(value))))) }
    }

    fn nearest(span: &Duration, nanos: u128) -> Value { ((span.as_nanos() + nanos / 2) / nanos).into() }

    pub fn base64_text(bytes: &[u8], last_letters: &str, padding: &str) -> String {
        let alphabet = format!("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789{last_letters}");
        let (letters, mut text) = (alphabet.as_bytes(), String::new());
        for start in (0..bytes.len()).step_by(3) {
            let group = (0..3).fold(0, |group: usize, offset| group << 8 | bytes.get(start + offset).map_or(0, |byte| *byte as usize));
            for place in 0..4 {
                if start + place <= bytes.len() { text.push(letters[group >> (18 - 6 * place) & 63] as char) } else { text.push_str(padding) }
            }
        }
        text
    }
}

pub mod serde_yaml {
    // Only their defaults are known.
    #[derive(Clone, Default, Serialize)]
    pub struct Value;
    #[derive(Clone, Default, Serialize)]
    pub struct Mapping {}

    // These give an enum the form that it has in JSON anyway.
    pub mod with {
        pub use singleton_map as singleton_map_recursive;
        pub mod singleton_map {
            pub fn serialize<T, S: serde::Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> { serializer.serialize_some(value) }
        }
    }
}

pub mod smallvec {
    // Only an empty one can be made.
    #[derive(Clone, Default, Serialize)]
    pub struct SmallVec<Items>([(); 0]);
    impl<Items> SmallVec<Items> { pub fn is_empty(&self) -> bool { true } }
}

pub mod smol_str {
    #[derive(Clone, Default, PartialEq, Eq, Serialize)]
    pub struct SmolStr(String);
    impl From<&str> for SmolStr { fn from(text: &str) -> Self { Self(text.into()) } }
}

pub mod url {
    #[derive(Clone, PartialEq, Eq, Serialize)]
    pub struct Url(String);
    pub struct ParseError;

    impl Url {
        pub fn parse(text: &str) -> Result<Self, ParseError> { Ok(Self(usual_form(text).unwrap_or_else(|| std::stop("only a plain `http` or `https` URL is supported")))) }
        pub fn as_str(&self) -> &str { &self.0 }
    }
    impl std::FromStr for Url { type Err = ParseError; fn from_str(text: &str) -> Result<Self, ParseError> { Self::parse(text) } }
    impl std::Display for Url { fn fmt(&self, formatter: &mut std::Formatter) -> std::fmt::Result { formatter.pad(&self.0) } }

    // `None` for a URL that parsing may change in any way other than by a final slash.
    fn usual_form(text: &str) -> Option<String> {
        let (scheme, rest) = text.split_once("://").filter(|(scheme, _)| matches!(*scheme, "http" | "https"))?;
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        let (host, port) = authority.split_once(':').unwrap_or((authority, "1"));
        let is_label = |label: &str| !label.is_empty() && !label.starts_with("xn--") && label.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
        let is_name = host.split('.').all(is_label) && host.split('.').last()?.chars().next()?.is_ascii_lowercase();
        let is_plain_host = is_name || host.parse::<std::Ipv4Addr>().is_ok();
        let is_plain_port = port.parse::<u16>().ok()?.to_string() == port && port != if scheme == "http" { "80" } else { "443" };
        let is_plain_path = path.split('/').all(|step| step != "." && step != "..") && path.chars().all(|c| c.is_ascii_alphanumeric() || "/-_.~".contains(c));
        (is_plain_host && is_plain_port && is_plain_path).then(|| format!("{scheme}://{authority}/{path}"))
    }
}

pub mod uuid {
    #[derive(Clone, Copy, PartialEq, Eq, Serialize)]
    pub struct Uuid(&str);
    impl Uuid { pub fn nil() -> Self { Self("00000000-0000-0000-0000-000000000000") } }
    impl Default for Uuid { fn default() -> Self { Self::nil() } }
}
