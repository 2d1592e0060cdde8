//! What a scalar without quotes means to kubectl, which follows YAML 1.1 in its own way.

use serde_json::{Number, Value};

/// Most words are strings by their start or their length alone.
pub(crate) fn is_surely_string(text: &str) -> bool {
    match text.as_bytes().first() {
        Some(b'n' | b'N' | b'y' | b'Y' | b'o' | b'O' | b't' | b'T' | b'f' | b'F') => {
            text.len() > "false".len()
        }
        first => first.is_some_and(u8::is_ascii_alphabetic),
    }
}

/// `None` for infinity and not-a-number, which JSON lacks.
pub(crate) fn plain(text: &str) -> Option<Value> {
    Some(match text {
        _ if is_surely_string(text) => text.into(),
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            true.into()
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            false.into()
        }
        ".nan" | ".NaN" | ".NAN" => return None,
        _ if matches!(text.strip_prefix(['+', '-']).unwrap_or(text), ".inf" | ".Inf" | ".INF") => {
            return None;
        }
        _ => number(text).map_or_else(|| text.into(), Value::Number),
    })
}

fn number(text: &str) -> Option<Number> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return None;
    }
    if let Some(decimal) = text.parse::<u64>().ok().filter(|_| !text.starts_with(['0', '+'])) {
        return Some(decimal.into());
    }
    if text.starts_with('.') {
        return from_float(crdgen_base::go::float(text)?);
    }
    let text = text.replace('_', "");
    let signed_binary = text.strip_prefix("0b").and_then(|bits| i64::from_str_radix(bits, 2).ok());
    let text = text.to_ascii_lowercase();
    let digits = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)));
    let (whole, radix) = prefixed.unwrap_or((digits, 10));
    let integer =
        i128::from_str_radix(whole, radix).ok().filter(|_| !whole.starts_with(['+', '-']));
    let integer = integer
        .and_then(|size| Number::from_i128(if text.starts_with('-') { -size } else { size }));
    let is_decimal = digits.starts_with(|c: char| c.is_ascii_digit() || c == '.');
    let float = || from_float(text.parse().ok().filter(|_| is_decimal)?);
    integer.or(signed_binary.map(Number::from)).or_else(float)
}

/// On its way through JSON, `1.0` becomes `1`, and `1e18` is written out.
fn from_float(float: f64) -> Option<Number> {
    let whole = float.to_string().parse::<i64>().ok();
    whole.map(Number::from).or_else(|| Number::from_f64(float))
}

#[test]
fn numbers_are_read_as_kubectl_reads_them() {
    let numbers = "1_000=1000 1__0=10 1_=1 1_0.5=10.5 0o17=15 0O17=15 010=8 08=8 0x1F=31 0X1F=31 0b11=3 +1=1 \
        1e3=1000 12e03=12000 1.=1 .5=0.5 1.10=1.1 1.0=1 0=0 -7=-7 1e18=1000000000000000000 \
        0b-1=-1 .5_5=0.55";
    for (text, expected) in numbers.split_whitespace().filter_map(|pair| pair.split_once('=')) {
        assert_eq!(plain(text).unwrap().to_string(), expected, "{text}");
    }
    for text in [
        "2001-01-01",
        "1:30",
        "=",
        "_1",
        "._5",
        "1e999",
        "1.2.3",
        "inf",
        "+inf",
        "NaN",
        "1Gi",
        "<<",
        "yEs",
        "-",
        ".",
    ] {
        assert_eq!(plain(text).unwrap(), text);
    }
}
