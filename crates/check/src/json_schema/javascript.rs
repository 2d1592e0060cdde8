//! Spells Go's regular expressions for JavaScript, whose `u` flag JSON Schema's validators set.

use crate::pattern;

const SPACES: &str = r"\t\n\f\r ";
/// JavaScript refuses an escape of any other sign.
const SYNTAX: &str = r"^$\.*+?()[]{}|/";

/// A pattern that JavaScript reads as Go reads this one. `None` if there is no such spelling.
pub(super) fn portable(written: &str) -> Option<String> {
    let parsed = pattern::parse(written).ok()?;
    // Flags and named classes are spelt out, which no longer looks like what its author wrote.
    respelt(written).or_else(|| respelt(&with_shared_escapes(&parsed.without_tables()?)))
}

/// From the syntax of Rust's crates.
fn with_shared_escapes(spelt: &str) -> String {
    let (mut shared, mut characters) = (String::new(), spelt.chars());
    while let Some(c) = characters.next() {
        match (c, if c == '\\' { characters.next() } else { None }) {
            (_, Some('A')) => shared.push('^'),
            (_, Some('z')) => shared.push('$'),
            (_, Some('-')) => shared += r"\x2d",
            (_, escaped) => shared.extend([c].into_iter().chain(escaped)),
        }
    }
    shared
}

/// Token by token. `None` for syntax that only Go has.
fn respelt(pattern: &str) -> Option<String> {
    let mut speller = Speller { rest: pattern, out: String::new() };
    let mut is_after_anchor = false;
    while !speller.rest.is_empty() {
        let is_anchor = ["^", "$", r"\b", r"\B"].iter().any(|it| speller.rest.starts_with(it));
        match pattern::repetition(speller.rest) {
            Some(_) if is_after_anchor => return None,
            Some(repetition) => speller.copy(repetition),
            None => speller.atom()?,
        }
        is_after_anchor = is_anchor;
    }
    Some(speller.out)
}

struct Speller<'a> {
    rest: &'a str,
    out: String,
}

impl Speller<'_> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    /// If it comes next.
    fn copy(&mut self, text: &str) {
        if let Some(rest) = self.rest.strip_prefix(text) {
            self.out += text;
            self.rest = rest;
        }
    }

    fn atom(&mut self) -> Option<()> {
        match self.next()? {
            '(' if self.rest.starts_with('?') && !self.rest.starts_with("?:") => return None,
            '[' => self.class()?,
            // JavaScript's dot also stops at a carriage return and at Unicode's separators.
            '.' => self.out += r"[^\n]",
            c @ ('{' | '}' | ']') => self.out.extend(['\\', c]),
            '\\' => match self.next()? {
                's' => self.out.extend(["[", SPACES, "]"]),
                'S' => self.out.extend(["[^", SPACES, "]"]),
                escaped => self.escape(escaped)?,
            },
            c => self.out.push(c),
        }
        Some(())
    }

    fn escape(&mut self, escaped: char) -> Option<()> {
        match escaped {
            'x' if self.rest.starts_with('{') => return None,
            _ if "bBdDwWfnrtvx".contains(escaped) || SYNTAX.contains(escaped) => {
                self.out.extend(['\\', escaped])
            }
            _ if escaped.is_ascii_alphanumeric() => return None,
            // Bare, it could complete a `(?` or a `{1,2}` before it.
            ',' | ':' | '=' | '!' | '<' => self.out += &format!("\\x{:02x}", u32::from(escaped)),
            _ => self.out.push(escaped),
        }
        Some(())
    }

    fn class(&mut self) -> Option<()> {
        self.out.push('[');
        self.copy("^");
        // In Go, a class is never empty.
        if self.rest.starts_with(']') {
            self.out.push('\\');
            self.copy("]");
        }
        loop {
            let is_named =
                [r"\d", r"\D", r"\w", r"\W", r"\s"].iter().any(|it| self.rest.starts_with(it));
            match self.next()? {
                ']' => break,
                '[' if self.rest.starts_with(':') => return None,
                '\\' => match self.next()? {
                    's' => self.out += SPACES,
                    '-' => self.out += r"\-",
                    escaped => self.escape(escaped)?,
                },
                c => self.out.push(c),
            }
            // To Go, a `-` after a named class starts no range.
            if is_named && self.rest.starts_with('-') && !self.rest.starts_with("-]") {
                self.out.push('\\');
                self.copy("-");
            }
        }
        self.out.push(']');
        Some(())
    }
}

#[test]
fn a_pattern_changes_only_where_javascript_reads_it_otherwise() {
    for same in [r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(?:\.\d{1,3}?)*$", r"[\w-]\b\x41[^\]\-]\/"] {
        assert_eq!(portable(same).as_deref(), Some(same));
    }
    for (go, javascript) in [
        (r"^\S.\s$", r"^[^\t\n\f\r ][^\n][\t\n\f\r ]$"),
        (r"[]\s-x\_]", r"[\]\t\n\f\r \-x_]"),
        (r"a{,2}\-]", r"a\{,2\}-\]"),
        (r"\A(?i)a\z", "(?:^[Aa]$)"),
    ] {
        assert_eq!(portable(go).as_deref(), Some(javascript));
    }
    assert_eq!(portable("(?m)^a"), None);
}
