//! `'%d of %s'.format([...])`, as version 2 of cel-go's string library has it.

use super::super::collections::List;
use super::super::value::{NO_OVERLOAD, Outcome, Stop, Val, error};
use super::{conversions, require_room, strings};
use crate::format::split_digits;

const USUAL_PRECISION: usize = 6;
const LARGEST_PRECISION: usize = 100;

pub(super) fn fill(template: &str, values: &List<'_>) -> Outcome<'static> {
    let (mut filled, mut rest, mut values) = (String::new(), template, values.iter());
    while let Some((plain, after)) = rest.split_once('%') {
        filled += plain;
        if let Some(after) = after.strip_prefix('%') {
            filled.push('%');
            rest = after;
            continue;
        }
        let (precision, after) = match after.strip_prefix('.').map(split_digits) {
            Some((digits, after)) => {
                (digits.parse().map_err(|_| error("a precision has no digits"))?, after)
            }
            None => (USUAL_PRECISION, after),
        };
        if precision > LARGEST_PRECISION {
            return Err(Stop::Unsupported("it formats a number to more than 100 digits"));
        }
        let mut characters = after.chars();
        let verb = characters.next().ok_or(error("a template ends in a clause"))?;
        let value = values.next().ok_or(error("a template has more clauses than values"))??;
        filled += &clause(verb, precision, &value)?;
        require_room(filled.len())?;
        rest = characters.as_str();
    }
    Ok(Val::string(filled + rest))
}

fn clause(verb: char, precision: usize, value: &Val<'_>) -> Result<String, Stop> {
    let hexadecimal = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(match (verb, value) {
        ('s', _) => plain(value)?,
        ('X', _) => clause('x', precision, value)?.to_uppercase(),
        ('b', Val::Bool(flag)) => u8::from(*flag).to_string(),
        ('x', Val::String(text)) => hexadecimal(text.as_bytes()),
        ('x', Val::Bytes(bytes)) => hexadecimal(bytes),
        (_, Val::Int(number)) if *number < 0 => {
            format!("-{}", clause(verb, precision, &Val::Uint(number.unsigned_abs()))?)
        }
        (_, Val::Int(number)) => clause(verb, precision, &Val::Uint(number.unsigned_abs()))?,
        ('d', Val::Uint(number)) => number.to_string(),
        ('b', Val::Uint(number)) => format!("{number:b}"),
        ('o', Val::Uint(number)) => format!("{number:o}"),
        ('x', Val::Uint(number)) => format!("{number:x}"),
        ('f' | 'e', Val::String(text)) if matches!(&**text, "NaN" | "Infinity" | "-Infinity") => {
            clause(verb, precision, &conversions::convert("double", value)?)?
        }
        ('f' | 'e', Val::Double(number)) if !number.is_finite() => {
            let width = if verb == 'e' { precision } else { 0 };
            format!("{:>width$}", number.to_string().replace("inf", "∞"))
        }
        ('f', Val::Double(number)) => grouped(*number, precision),
        ('e', Val::Double(number)) => scientific(*number),
        _ => return Err(NO_OVERLOAD),
    })
}

/// Numbers are printed for an American reader, as in `1,234.50`.
fn grouped(number: f64, precision: usize) -> String {
    let unsigned = format!("{:.precision$}", number.abs());
    let (whole, fraction) = split_digits(&unsigned);
    let mut text = String::from(if number < 0.0 { "-" } else { "" });
    for (index, digit) in whole.chars().enumerate() {
        if index > 0 && (whole.len() - index) % 3 == 0 {
            text.push(',');
        }
        text.push(digit);
    }
    text + fraction
}

/// The server takes the precision for a width, which this always exceeds.
fn scientific(number: f64) -> String {
    let text = format!("{:.USUAL_PRECISION$e}", number + 0.0);
    let (digits, power) = text.split_once('e').unwrap_or_default();
    let (sign, power) = power.strip_prefix('-').map_or(("", power), |power| ("⁻", power));
    let raise = |digit: char| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit.to_digit(10)? as usize);
    let raised: String = format!("{power:0>2}").chars().filter_map(raise).collect();
    format!("{digits}×10{sign}{raised}")
}

fn plain(value: &Val<'_>) -> Result<String, Stop> {
    Ok(match value {
        Val::Null => "null".to_owned(),
        Val::Type(name) => (*name).to_owned(),
        Val::List(list) => {
            let items: Result<Vec<String>, Stop> =
                list.iter().map(|item| as_literal(&item?)).collect();
            format!("[{}]", items?.join(", "))
        }
        Val::Map(map) => {
            let mut entries = Vec::new();
            for (key, value) in map.entries() {
                entries.push((as_literal(&key)?, as_literal(&value?)?));
            }
            entries.sort();
            let entries =
                Vec::from_iter(entries.iter().map(|(key, value)| format!("{key}:{value}")));
            format!("{{{}}}", entries.join(", "))
        }
        Val::Ip(_) | Val::Cidr(_) => return Err(NO_OVERLOAD),
        _ => conversions::text(value)?,
    })
}

/// A part of a list or a map.
fn as_literal(value: &Val<'_>) -> Result<String, Stop> {
    let text = plain(value)?;
    require_room(text.len())?;
    Ok(match value {
        Val::String(_) => quote_as_go(&text),
        Val::Bytes(_) => format!("b{}", quote_as_go(&text)),
        Val::Timestamp(_) => format!("timestamp(\"{text}\")"),
        Val::Duration(_) => format!("duration(\"{text}\")"),
        Val::Double(number) if number.is_finite() => format!("{number:.USUAL_PRECISION$}"),
        Val::Double(_) => strings::quote(&text),
        _ => text,
    })
}

/// Go's `%q`, which escapes each character that does not print.
fn quote_as_go(text: &str) -> String {
    // Rust holds the same ones to be unprintable. A letter in front spares the combining marks.
    let prints = |c: char| c.is_ascii_graphic() || format!("a{c}").escape_debug().eq(['a', c]);
    let spelt = |c: char| match u32::from(c) {
        _ if prints(c) => c.to_string(),
        code @ ..0x80 => format!("\\x{code:02x}"),
        code @ ..0x1_0000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    };
    strings::quote(text).chars().map(spelt).collect()
}
