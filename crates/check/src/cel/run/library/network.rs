//! URLs, IP addresses and CIDR ranges.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::super::collections::Map;
use super::super::value::{NO_OVERLOAD, Outcome, Stop, Val};
use super::unreadable;
use crate::format::url::Url;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::cel::run) struct Cidr {
    pub address: IpAddr,
    pub length: u8,
}

/// Unlike `format: ipv4`, rules take no zeros in front, and no IPv4 address in IPv6's form.
fn address(text: &str) -> Result<IpAddr, Stop> {
    let parsed = text.parse().ok().filter(|address: &IpAddr| address.to_canonical() == *address);
    parsed.ok_or_else(|| unreadable(text, "IP address"))
}

impl Cidr {
    fn parse(text: &str) -> Result<Self, Stop> {
        let parsed = text.split_once('/').and_then(|(start, digits)| {
            let (address, length) = (address(start).ok()?, digits.parse::<u8>().ok()?);
            let longest = if address.is_ipv4() { 32 } else { 128 };
            (length <= longest && length.to_string() == digits).then_some(Self { address, length })
        });
        parsed.ok_or_else(|| unreadable(text, "CIDR range"))
    }

    fn masked(self) -> Self {
        let host_bits = u128::MAX.checked_shr(self.length.into()).unwrap_or(0);
        let address = match self.address {
            IpAddr::V4(address) => {
                (address & !Ipv4Addr::from_bits((host_bits >> 96) as u32)).into()
            }
            IpAddr::V6(address) => (address & !Ipv6Addr::from_bits(host_bits)).into(),
        };
        Self { address, ..self }
    }

    fn has_address(self, address: IpAddr) -> Val<'static> {
        Val::Bool(Self { address, ..self }.masked() == self.masked())
    }

    fn has_range(self, other: Self) -> Val<'static> {
        if self.length <= other.length { self.has_address(other.address) } else { Val::Bool(false) }
    }
}

pub(super) fn call(function: &str, args: &[Val<'_>]) -> Outcome<'static> {
    Ok(match (function, args) {
        ("isURL", [Val::String(text)]) => Val::Bool(Url::of_request(text).is_some()),
        ("url", [Val::String(text)]) => {
            Val::Url(Url::parse(text).ok_or_else(|| unreadable(text, "URL"))?.into())
        }
        (_, [Val::Url(url)]) => url_part(function, url)?,
        ("isIP", [Val::String(text)]) => Val::Bool(address(text).is_ok()),
        ("ip", [Val::String(text)]) => Val::Ip(address(text)?),
        ("ip.isCanonical", [Val::String(text)]) => Val::Bool(address(text)?.to_string() == **text),
        ("family", [Val::Ip(address)]) => Val::Int(if address.is_ipv4() { 4 } else { 6 }),
        (_, [Val::Ip(address)]) => Val::Bool(is_of_class(function, *address)?),
        ("isCIDR", [Val::String(text)]) => Val::Bool(Cidr::parse(text).is_ok()),
        ("cidr", [Val::String(text)]) => Val::Cidr(Cidr::parse(text)?),
        ("ip", [Val::Cidr(cidr)]) => Val::Ip(cidr.address),
        ("masked", [Val::Cidr(cidr)]) => Val::Cidr(cidr.masked()),
        ("prefixLength", [Val::Cidr(cidr)]) => Val::Int(cidr.length.into()),
        ("containsIP", [Val::Cidr(cidr), Val::Ip(other)]) => cidr.has_address(*other),
        ("containsIP", [Val::Cidr(cidr), Val::String(text)]) => cidr.has_address(address(text)?),
        ("containsCIDR", [Val::Cidr(cidr), Val::Cidr(other)]) => cidr.has_range(*other),
        ("containsCIDR", [Val::Cidr(cidr), Val::String(text)]) => {
            cidr.has_range(Cidr::parse(text)?)
        }
        _ => return Err(NO_OVERLOAD),
    })
}

fn is_of_class(function: &str, address: IpAddr) -> Result<bool, Stop> {
    let (is_link_local, is_link_multicast) = match address {
        IpAddr::V4(address) => (address.is_link_local(), address.octets()[..3] == [224, 0, 0]),
        IpAddr::V6(address) => {
            (address.is_unicast_link_local(), address.segments()[0] & 0xff0f == 0xff02)
        }
    };
    Ok(match function {
        "isUnspecified" => address.is_unspecified(),
        "isLoopback" => address.is_loopback(),
        "isLinkLocalUnicast" => is_link_local,
        "isLinkLocalMulticast" => is_link_multicast,
        // To Go, a private address is global too.
        "isGlobalUnicast" => {
            let is_special = address.is_unspecified() || address == Ipv4Addr::BROADCAST;
            !(is_special || address.is_loopback() || address.is_multicast() || is_link_local)
        }
        _ => return Err(NO_OVERLOAD),
    })
}

fn url_part(function: &str, url: &Url) -> Outcome<'static> {
    Ok(match function {
        "getScheme" => Val::string(url.scheme.as_str()),
        "getHost" => Val::string(url.host.as_str()),
        "getHostname" => Val::string(url.hostname_and_port().0),
        "getPort" => Val::string(url.hostname_and_port().1),
        "getEscapedPath" => Val::string(url.escaped_path()),
        "getQuery" => {
            let mut by_key: BTreeMap<String, Vec<Val<'_>>> = BTreeMap::new();
            for (key, value) in url.query_pairs() {
                by_key.entry(key).or_default().push(Val::string(value));
            }
            let mut query = Map::empty();
            for (key, values) in by_key {
                query.insert(&Val::string(key), values.into_iter().collect())?;
            }
            Val::Map(query)
        }
        _ => return Err(NO_OVERLOAD),
    })
}
