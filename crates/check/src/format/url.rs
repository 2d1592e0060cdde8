//! URLs as Go's `net/url` takes them. The `url` crate follows browsers, which fix much that Go refuses.

#![cfg_attr(not(feature = "cel"), allow(dead_code))]

use std::net::Ipv6Addr;

/// The parts that rules can read.
#[derive(Default, PartialEq)]
pub(crate) struct Url {
    pub scheme: String,
    user: Option<String>,
    /// With its port.
    pub host: String,
    /// What follows the scheme in a URL such as `mailto:ada@example.com`.
    opaque: String,
    path: String,
    query: Option<String>,
    fragment: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// The target of an HTTP request, which has a scheme or starts with `/`.
    Request,
    Reference,
}

fn unescaped(text: &str) -> Option<Vec<u8>> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?);
        bytes.extend(rest.bytes());
    }
    Some(bytes)
}

fn unescaped_text(text: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&unescaped(text)?).into_owned())
}

fn is_unreserved_or(byte: u8, others: &str) -> bool {
    byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) || others.as_bytes().contains(&byte)
}

fn is_port(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn split_scheme(text: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = text.split_once(':')?;
    let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    is_scheme.then_some((scheme, rest))
}

fn host(text: &str) -> Option<String> {
    let (name, port) = match text.strip_prefix('[') {
        Some(literal) => {
            let (inside, rest) = literal.rsplit_once(']')?;
            let (address, zone) = inside.split_once("%25").unwrap_or((inside, "any"));
            address.parse::<Ipv6Addr>().ok().filter(|_| !zone.is_empty())?;
            (zone, if rest.is_empty() { "" } else { rest.strip_prefix(':')? })
        }
        None => text.rsplit_once(':').unwrap_or((text, "")),
    };
    let is_allowed = |byte: u8| !byte.is_ascii() || is_unreserved_or(byte, "!$&'()*+,;=:]<>\"%");
    // Only what is beyond ASCII may be escaped in a host, and the percent sign itself.
    let escapes_ascii = name
        .split('%')
        .skip(1)
        .any(|escape| escape.starts_with(|c| ('0'..'8').contains(&c)) && !escape.starts_with("25"));
    unescaped_text(text).filter(|_| is_port(port) && name.bytes().all(is_allowed) && !escapes_ascii)
}

impl Url {
    /// What `format: uri` and `isURL` take.
    pub fn of_request(text: &str) -> Option<Self> {
        Self::read(text, Syntax::Request)
    }

    /// What `url()` gives. Unlike a request, it has a fragment.
    pub fn parse(text: &str) -> Option<Self> {
        Self::of_request(text)?;
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        unescaped(fragment)?;
        Some(Self { fragment: fragment.to_owned(), ..Self::read(text, Syntax::Reference)? })
    }

    fn read(text: &str, syntax: Syntax) -> Option<Self> {
        if text.contains(|c: char| c.is_ascii_control()) {
            return None;
        }
        let (scheme, rest) = split_scheme(text).unwrap_or(("", text));
        let (mut path, query) = match rest.split_once('?') {
            Some((path, query)) => (path, Some(query.to_owned())),
            None => (rest, None),
        };
        let mut url = Self { scheme: scheme.to_ascii_lowercase(), query, ..Self::default() };
        if !path.starts_with('/') && text != "*" {
            return (!scheme.is_empty()).then(|| Self { opaque: path.to_owned(), ..url });
        }
        let may_have_host =
            !scheme.is_empty() || (syntax == Syntax::Reference && !path.starts_with("///"));
        if let Some(rest) = path.strip_prefix("//").filter(|_| may_have_host) {
            let mut authority;
            (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            if let Some((user, rest)) = authority.rsplit_once('@') {
                let is_plain = user.bytes().all(|byte| is_unreserved_or(byte, ":!$&'()*+,;=%@"));
                url.user = Some(unescaped_text(user).filter(|_| is_plain)?);
                authority = rest;
            }
            url.host = host(authority)?;
        }
        unescaped(path)?;
        Some(Self { path: path.to_owned(), ..url })
    }

    /// The host with no brackets, and the port.
    pub fn hostname_and_port(&self) -> (&str, &str) {
        let split = self.host.rsplit_once(':').filter(|(_, port)| is_port(port));
        let (name, port) = split.unwrap_or((&self.host, ""));
        (name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(name), port)
    }

    /// The path as it was written, unless that lacks an escape.
    pub fn escaped_path(&self) -> String {
        if self.path.bytes().all(|byte| is_unreserved_or(byte, "$&+,/:;=@!'()*[]%")) {
            return self.path.clone();
        }
        let spell = |byte: u8| match is_unreserved_or(byte, "$&+,/:;=@") {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        };
        unescaped(&self.path).into_iter().flatten().map(spell).collect()
    }

    /// Each key and value. Go passes over a pair that it cannot read.
    pub fn query_pairs(&self) -> impl Iterator<Item = (String, String)> {
        let pairs = self.query.iter().flat_map(|query| query.split('&'));
        pairs.filter(|pair| !pair.is_empty() && !pair.contains(';')).filter_map(|pair| {
            let pair = pair.replace('+', " ");
            let (key, value) = pair.split_once('=').unwrap_or((&pair, ""));
            Some((unescaped_text(key)?, unescaped_text(value)?))
        })
    }
}
