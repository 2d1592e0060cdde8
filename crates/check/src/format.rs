//! The string formats that the server knows.

const KNOWN: &str = "byte password date datetime duration uri email hostname ipv4 ipv6 cidr mac uuid uuid3 uuid4 \
    uuid5 bsonobjectid isbn isbn10 isbn13 creditcard ssn hexcolor rgbcolor";

pub(super) fn is_known(format: &str) -> bool {
    format.is_empty() || KNOWN.split_whitespace().any(|known| known == format.replace('-', ""))
}

pub(super) fn is_base64(text: &str) -> bool {
    let text = text.replace(['\n', '\r'], "");
    let digits = text.trim_end_matches('=');
    text.len().is_multiple_of(4)
        && text.len() - digits.len() <= 2
        && digits.chars().all(|c| c.is_ascii_alphanumeric() || "+/".contains(c))
}

/// Whether `text` starts as `mask` does, in which `0` stands for any digit.
fn starts_as(text: &str, mask: &str) -> bool {
    text.len() >= mask.len()
        && text.bytes().zip(mask.bytes()).all(|(byte, wanted)| {
            if wanted == b'0' { byte.is_ascii_digit() } else { byte.eq_ignore_ascii_case(&wanted) }
        })
}

pub(super) fn starts_with_date(text: &str) -> bool {
    starts_as(text, "0000-00-00")
        && ("01"..="12").contains(&&text[5..7])
        && ("01"..="31").contains(&&text[8..10])
}

pub(super) fn may_be_timestamp(text: &str) -> bool {
    starts_with_date(text)
        && starts_as(&text[10..], "T00:00:00")
        && text[19..].contains(['Z', 'z', '+', '-'])
}

/// Whether the server would surely refuse `text`. Its parsers are lenient in odd ways, so this is too.
pub(super) fn rules_out(format: &str, text: &str) -> bool {
    let hex_digits = text.chars().filter(char::is_ascii_hexdigit).count();
    let only = |others: &str| text.chars().all(|c| c.is_ascii_hexdigit() || others.contains(c));
    !match format.replace('-', "").as_str() {
        "byte" => is_base64(&text.replace(['-', '_'], "+")),
        "date" => starts_with_date(text) && text.len() == 10,
        "datetime" => may_be_timestamp(text),
        "duration" => text.contains(|c: char| c.is_ascii_digit()),
        "uri" => text.starts_with(['/', '*']) || text.contains(':'),
        "email" => text.contains('@'),
        "hostname" => !text.is_empty() && !text.contains([' ', '/', ':', '_', ';', ',']),
        "ipv4" => only(".:") && text.matches('.').count() == 3,
        "ipv6" => only(".:") && text.matches(':').count() >= 2,
        "cidr" => only(".:/") && text.contains('/'),
        "mac" => only(".:-") && hex_digits >= 12,
        "uuid" | "uuid3" | "uuid4" | "uuid5" => only("-") && hex_digits == 32,
        _ => true,
    }
}
