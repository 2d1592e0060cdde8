//! Formats of addresses and host names.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::LazyLock;

use super::{is_digits, is_hexadecimal};
use crate::pattern::{self, Matcher};

/// The server keeps Go's old parser here, which takes zeros in front of any number.
fn lenient_address(text: &str) -> Option<IpAddr> {
    let parts = text.split_inclusive(['.', ':']).map(|part| {
        let digits = part.trim_end_matches(['.', ':']).len();
        let zeros = part.len() - part.trim_start_matches('0').len();
        &part[zeros.min(digits.saturating_sub(1))..]
    });
    parts.collect::<String>().parse().ok()
}

/// An IPv6 address passes too, if it ends in dotted form.
pub(super) fn is_ipv4(text: &str) -> bool {
    text.contains('.') && lenient_address(text).is_some()
}

pub(super) fn is_cidr(text: &str) -> bool {
    let Some((address, length)) = text.split_once('/') else { return false };
    let longest = match lenient_address(address) {
        Some(IpAddr::V4(_)) => Ipv4Addr::BITS,
        Some(IpAddr::V6(_)) => std::net::Ipv6Addr::BITS,
        None => return false,
    };
    is_digits(length) && length.parse().is_ok_and(|length: u32| length <= longest)
}

pub(super) fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, digits)| {
        let bytes = text.split(separator).count() * digits / 2;
        matches!(bytes, 6 | 8 | 20)
            && text.split(separator).all(|group| group.len() == digits && is_hexadecimal(group))
    })
}

static LETTER: LazyLock<Option<Matcher>> = LazyLock::new(|| pattern::parse(r"\pL").ok()?.matcher());
static SYMBOL: LazyLock<Option<Matcher>> = LazyLock::new(|| pattern::parse(r"\pS").ok()?.matcher());

/// A build without Unicode's tables takes any character beyond ASCII.
fn is_in(class: &LazyLock<Option<Matcher>>, c: char) -> bool {
    class.as_ref().is_none_or(|class| class.is_match(c.encode_utf8(&mut [0; 4])))
}

fn is_letter(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_alphabetic() } else { is_in(&LETTER, c) }
}

fn is_host_character(c: char) -> bool {
    match c.is_ascii() {
        true => c.is_ascii_alphanumeric() || "$+<=>^`|~".contains(c),
        false => is_letter(c) || is_in(&SYMBOL, c),
    }
}

pub(super) fn is_hostname(text: &str) -> bool {
    if text.len() > 255 || text.split('.').any(|label| label.len() > 63) {
        return false;
    }
    let Some((labels, top)) = text.rsplit_once('.') else {
        // In a name with no dot, the server takes a hyphen only as the second character.
        let fits = |(index, c)| is_host_character(c) || (index, c) == (1, '-');
        return !text.is_empty() && text.chars().enumerate().all(fits);
    };
    let is_label = |label: &str| {
        label.starts_with(is_host_character)
            && label.ends_with(is_host_character)
            && label.chars().all(|c| is_host_character(c) || c == '-')
    };
    labels.split('.').all(is_label) && top.chars().count() > 1 && top.chars().all(is_letter)
}
