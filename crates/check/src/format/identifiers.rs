//! Formats of identifiers and colours.

use super::{fits_mask, is_digits, is_hexadecimal};

/// Its 32 digits. Each hyphen is optional.
fn uuid_digits(text: &str) -> Option<String> {
    let (mut digits, mut rest) = (String::new(), text);
    for (index, length) in [8, 4, 4, 4, 12].into_iter().enumerate() {
        if index > 0 {
            rest = rest.strip_prefix('-').unwrap_or(rest);
        }
        let (group, after) = rest.split_at_checked(length)?;
        digits += group;
        rest = after;
    }
    (rest.is_empty() && is_hexadecimal(&digits)).then_some(digits)
}

pub(super) fn is_uuid(text: &str) -> bool {
    uuid_digits(text).is_some()
}

/// The server looks at the variant only from version 4 on.
pub(super) fn is_uuid_of(text: &str, version: u8) -> bool {
    uuid_digits(text).is_some_and(|digits| {
        let digits = digits.as_bytes();
        digits[12] == version && (version == b'3' || b"89abAB".contains(&digits[16]))
    })
}

pub(super) fn is_object_id(text: &str) -> bool {
    text.len() == 24 && is_hexadecimal(text)
}

pub(super) fn is_hex_colour(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or(text);
    matches!(digits.len(), 3 | 6) && is_hexadecimal(digits)
}

pub(super) fn is_rgb_colour(text: &str) -> bool {
    let Some(inside) = text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')')) else {
        return false;
    };
    let is_channel = |part: &str| part.parse::<u8>().is_ok_and(|value| value.to_string() == part);
    inside.split(',').count() == 3 && inside.split(',').map(str::trim_ascii).all(is_channel)
}

pub(super) fn is_social_security_number(text: &str) -> bool {
    fits_mask(&text.replace(' ', "-"), "000-00-0000")
}

fn without_gaps(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_whitespace() || c == '-', "")
}

fn weighted_sum(digits: &str, weights: impl Iterator<Item = u32>) -> u32 {
    // Only the `X` of an ISBN is no digit.
    digits.chars().zip(weights).map(|(c, weight)| c.to_digit(10).unwrap_or(10) * weight).sum()
}

pub(super) fn is_isbn(text: &str) -> bool {
    is_isbn10(text) || is_isbn13(text)
}

pub(super) fn is_isbn10(text: &str) -> bool {
    let digits = without_gaps(text);
    (fits_mask(&digits, "0000000000") || fits_mask(&digits, "000000000X"))
        && weighted_sum(&digits, 1..).is_multiple_of(11)
}

pub(super) fn is_isbn13(text: &str) -> bool {
    let digits = without_gaps(text);
    digits.len() == 13
        && is_digits(&digits)
        && weighted_sum(&digits, [1, 3].into_iter().cycle()).is_multiple_of(10)
}

/// The lengths of card numbers, and how those of each length may start.
const ISSUERS: &[(usize, &str)] = &[
    (13, "4"),
    (14, "300 301 302 303 304 305 36 38"),
    (15, "34 37 1800 2131"),
    (16, "35 4 51 52 53 54 55 6011 65"),
];

pub(super) fn is_credit_card(text: &str) -> bool {
    let digits = text.replace(|c: char| !c.is_ascii_digit(), "");
    let has_issuer = ISSUERS.iter().any(|(length, starts)| {
        digits.len() == *length && starts.split(' ').any(|start| digits.starts_with(start))
    });
    // Luhn's check: every second digit from the end is doubled, and the digits of that are added.
    let from_end = digits.chars().rev().filter_map(|c| c.to_digit(10));
    let products = from_end.zip([1, 2].into_iter().cycle()).map(|(digit, weight)| digit * weight);
    has_issuer && products.map(|product| product / 10 + product % 10).sum::<u32>() % 10 == 0
}
