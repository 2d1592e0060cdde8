//! One address of RFC 5322, with or without a name, as Go's `net/mail` takes it.
//!
//! Each function reads one part of the grammar, and gives the text that follows it.

use std::net::IpAddr;

pub(super) fn is_address(text: &str) -> bool {
    mailbox(text).or_else(|| group_of_one(text)).and_then(comments) == Some("")
}

fn blanks(text: &str) -> &str {
    text.trim_start_matches([' ', '\t'])
}

fn is_visible(c: char) -> bool {
    c.is_ascii_graphic() || !c.is_ascii()
}

fn mailbox(text: &str) -> Option<&str> {
    bare_address(text).or_else(|| {
        let inside = blanks(phrase(text).unwrap_or(text)).strip_prefix('<')?;
        bare_address(inside)?.strip_prefix('>')
    })
}

fn group_of_one(text: &str) -> Option<&str> {
    let members = phrase(text)?.strip_prefix(':')?;
    comments(mailbox(members)?)?.strip_prefix(';')
}

fn bare_address(text: &str) -> Option<&str> {
    let text = blanks(text);
    let after_user = quoted(text).filter(|_| !text.starts_with("\"\"")).or_else(|| dotted(text))?;
    let domain = blanks(after_user.strip_prefix('@')?);
    match domain.strip_prefix('[') {
        Some(literal) => {
            let (address, rest) = literal.split_once(']')?;
            address.parse::<IpAddr>().is_ok().then_some(rest)
        }
        None => dotted(domain),
    }
}

fn phrase(text: &str) -> Option<&str> {
    let word = |text| quoted(text).or_else(|| atom(text));
    let mut rest = comments(word(blanks(text))?)?;
    while let Some(after) = word(rest) {
        rest = comments(after)?;
    }
    Some(rest)
}

fn atom(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c| is_visible(c) && !"()<>[]:;@\\,\"".contains(c));
    (rest.len() < text.len()).then_some(rest)
}

fn dotted(text: &str) -> Option<&str> {
    atom(text).filter(|rest| !text[..text.len() - rest.len()].split('.').any(str::is_empty))
}

fn quoted(text: &str) -> Option<&str> {
    let mut characters = text.strip_prefix('"')?.chars();
    loop {
        let c = match characters.next()? {
            '"' => return Some(characters.as_str()),
            '\\' => characters.next()?,
            c => c,
        };
        if !is_visible(c) && !matches!(c, ' ' | '\t') {
            return None;
        }
    }
}

/// Any number of them, with the blanks around them. They nest.
fn comments(text: &str) -> Option<&str> {
    let mut rest = blanks(text);
    while let Some(inside) = rest.strip_prefix('(') {
        let (mut characters, mut depth) = (inside.chars(), 1_usize);
        while depth > 0 {
            match characters.next()? {
                '\\' => drop(characters.next()),
                '(' => depth += 1,
                ')' => depth -= 1,
                _ => {}
            }
        }
        rest = blanks(characters.as_str());
    }
    Some(rest)
}
