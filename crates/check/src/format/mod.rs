//! The string formats that the server knows. Each takes just what the server's own parser takes.

mod email;
mod identifiers;
mod network;
pub(crate) mod time;
pub(crate) mod url;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use crdgen_base::names;

#[derive(Clone, Copy)]
pub(crate) struct StringFormat {
    /// As the server compares it: with no `-`.
    name: &'static str,
    pub accepts: fn(&str) -> bool,
    pub example: &'static str,
}

const fn known(
    name: &'static str,
    accepts: fn(&str) -> bool,
    example: &'static str,
) -> StringFormat {
    StringFormat { name, accepts, example }
}

const UUID: &str = "123e4567-e89b-42d3-a456-426614174000";

const FORMATS: &[StringFormat] = &[
    known("bsonobjectid", identifiers::is_object_id, "507f1f77bcf86cd799439011"),
    known("byte", is_base64, "aGk="),
    known("cidr", network::is_cidr, "192.0.2.0/24"),
    known("creditcard", identifiers::is_credit_card, "4111 1111 1111 1111"),
    known("date", |text| time::Date::parse(text).is_some(), "2030-01-31"),
    known("datetime", time::is_date_time, "2030-01-31T12:00:00Z"),
    known("duration", |text| time::loose_duration(text).is_some(), "1h30m"),
    known("email", email::is_address, "ada@example.com"),
    known("hexcolor", identifiers::is_hex_colour, "#ff8800"),
    known("hostname", network::is_hostname, "www.example.com"),
    known("ipv4", network::is_ipv4, "192.0.2.1"),
    known("ipv6", |text| text.parse::<std::net::Ipv6Addr>().is_ok(), "2001:db8::1"),
    known("isbn", identifiers::is_isbn, "978-0321751041"),
    known("isbn10", identifiers::is_isbn10, "0321751043"),
    known("isbn13", identifiers::is_isbn13, "978-0321751041"),
    known("k8slongname", names::is_subdomain, "my-name.example.com"),
    known("k8sshortname", names::is_dns_label, "my-name"),
    known("mac", network::is_mac, "00:00:5e:00:53:01"),
    known("password", |_| true, "secret"),
    known("rgbcolor", identifiers::is_rgb_colour, "rgb(255,136,0)"),
    known("ssn", identifiers::is_social_security_number, "123-45-6789"),
    known("uri", |text| url::Url::of_request(text).is_some(), "https://example.com/a"),
    known("uuid", identifiers::is_uuid, UUID),
    known(
        "uuid3",
        |text| identifiers::is_uuid_of(text, b'3'),
        "6fa459ea-ee8a-3ca4-894e-db77e160355e",
    ),
    known("uuid4", |text| identifiers::is_uuid_of(text, b'4'), UUID),
    known(
        "uuid5",
        |text| identifiers::is_uuid_of(text, b'5'),
        "886313e1-3b8a-5372-9b90-0c9aee199e5d",
    ),
];

impl StringFormat {
    pub fn named(name: &str) -> Option<Self> {
        let letters = || name.bytes().filter(|byte| *byte != b'-');
        FORMATS.iter().find(|format| format.name.bytes().eq(letters())).copied()
    }

    /// These two are younger than the rest.
    pub fn is_of_names(self) -> bool {
        self.name.starts_with("k8s")
    }
}

/// Go does not mind stray bits in the last digit.
pub(crate) const AS_GO: GeneralPurposeConfig =
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
pub(crate) const BASE64: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::STANDARD, AS_GO);

fn is_base64(text: &str) -> bool {
    !text.is_empty() && BASE64.decode(text).is_ok()
}

/// Whether `text` is as long as `mask` and like it: `0` is any digit, and `x` a hexadecimal one.
fn fits_mask(text: &str, mask: &str) -> bool {
    let fits = |(byte, wanted): (u8, u8)| match wanted {
        b'0' => byte.is_ascii_digit(),
        b'x' => byte.is_ascii_hexdigit(),
        _ => byte == wanted,
    };
    text.len() == mask.len() && text.bytes().zip(mask.bytes()).all(fits)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_hexadecimal(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The ASCII digits at the start of `text`, and the rest.
pub(crate) fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()))
}

#[test]
fn each_example_fits_its_format() {
    for format in FORMATS {
        assert!((format.accepts)(format.example), "{}", format.name);
    }
}
