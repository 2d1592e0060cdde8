//! The values of markers: bare words, Go strings, `{a,b}` and `a;b` lists, `{k: v}` maps.

use serde_json::{Number, Value};

use crate::definition::ValueType;

/// A value as it was written, before any type gives it a meaning.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Literal {
    /// Text without quotes: a number, a boolean or a string.
    Bare(String),
    /// A quoted or raw string.
    Quoted(String),
    /// `{a,b}` or `a;b`.
    List(Vec<Literal>),
    /// `{k: v}`, and also `{}`.
    Map(Vec<(String, Literal)>),
}

impl Literal {
    /// The text of a bare or quoted value.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Bare(text) | Self::Quoted(text) => Some(text),
            Self::List(_) | Self::Map(_) => None,
        }
    }

    /// The number that a bare value spells.
    pub fn number(&self) -> Option<Number> {
        let Self::Bare(text) = self else { return None };
        let digits = text.strip_prefix('-').unwrap_or(text);
        if !digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return None;
        }
        let whole = text.parse::<i64>().map(Number::from);
        whole.ok().or_else(|| Number::from_f64(text.parse().ok()?))
    }

    /// The boolean that a bare value spells.
    pub fn boolean(&self) -> Option<bool> {
        let Self::Bare(text) = self else { return None };
        text.parse().ok()
    }

    /// The items of a list, where `{}` has none and a lone value is one.
    pub fn items(&self) -> &[Literal] {
        match self {
            Self::List(items) => items,
            Self::Map(entries) if entries.is_empty() => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// The value by its spelling alone, for where no type says more.
    pub fn to_json(&self) -> Value {
        match self {
            Self::Bare(text) => (self.boolean().map(Value::Bool))
                .or_else(|| self.number().map(Value::Number))
                .unwrap_or_else(|| text.as_str().into()),
            Self::Quoted(text) => text.as_str().into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(entries) => entries.iter().map(|(k, v)| (k.clone(), v.to_json())).collect(),
        }
    }
}

const MAX_DEPTH: usize = 64;

/// Where a colon ends bare text, and so makes it a map's key.
#[derive(Clone, Copy, PartialEq)]
enum Keys {
    None,
    /// Where a list is expected, `a:b` is an item.
    BeforeSpace,
    Any,
}

/// Reads literals off the text that follows a marker's name.
pub(crate) struct Reader<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, depth: 0 }
    }

    pub fn rest(&self) -> &'a str {
        self.rest.trim()
    }

    pub fn eat(&mut self, wanted: char) -> bool {
        let after = self.rest.trim_start().strip_prefix(wanted);
        after.map(|rest| self.rest = rest).is_some()
    }

    pub fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        self.rest = &text[end..];
        &text[..end]
    }

    /// One value, or several joined by `;`.
    pub fn value_of(&mut self, wanted: ValueType) -> Result<Literal, String> {
        let is_list = matches!(wanted, ValueType::Strings | ValueType::AnyList);
        self.value(if is_list { Keys::BeforeSpace } else { Keys::Any })
    }

    fn value(&mut self, in_braces: Keys) -> Result<Literal, String> {
        let first = self.single(Keys::None, in_braces)?;
        if !self.rest().starts_with(';') {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(';') && !self.rest().is_empty() && !self.rest().starts_with([',', '}']) {
            items.push(self.single(Keys::None, in_braces)?);
        }
        Ok(Literal::List(items))
    }

    fn single(&mut self, here: Keys, in_braces: Keys) -> Result<Literal, String> {
        if self.eat('{') {
            self.depth += 1;
            if self.depth > MAX_DEPTH {
                return Err(format!("braces nest more than {MAX_DEPTH} deep"));
            }
            let braced = self.braced(in_braces);
            self.depth -= 1;
            braced
        } else if self.eat('"') {
            self.quoted().map(Literal::Quoted)
        } else if self.eat('`') {
            let (raw, rest) = self.rest.split_once('`').ok_or("a backtick is not closed")?;
            self.rest = rest;
            Ok(Literal::Quoted(raw.to_owned()))
        } else {
            Ok(self.bare(here))
        }
    }

    fn braced(&mut self, first: Keys) -> Result<Literal, String> {
        let (mut items, mut entries) = (Vec::new(), Vec::new());
        while !self.eat('}') {
            let keys = match (items.is_empty(), entries.is_empty()) {
                (true, true) => first,
                (false, _) => Keys::BeforeSpace,
                (true, false) => Keys::Any,
            };
            let item = self.single(keys, Keys::Any)?;
            if self.eat(':') {
                let key = item.text().ok_or("a map's key must be a string")?;
                entries.push((key.to_owned(), self.value(Keys::Any)?));
            } else {
                items.push(item);
            }
            if !self.eat(',') && !self.rest().starts_with('}') {
                return Err(match self.rest() {
                    "" => "a `{` is not closed".to_owned(),
                    rest => format!("expected `,` or `}}` before `{rest}`"),
                });
            }
        }
        match (items.is_empty(), entries.is_empty()) {
            (true, _) => Ok(Literal::Map(entries)),
            (false, true) => Ok(Literal::List(items)),
            (false, false) => Err("braces hold both list items and `key: value` pairs".into()),
        }
    }

    /// Bare text ends at punctuation, unless that is inside a string of its own.
    fn bare(&mut self, keys: Keys) -> Literal {
        let mut quote = None;
        let mut end = self.rest.len();
        for (at, c) in self.rest.char_indices() {
            match (quote, c) {
                (None, '"' | '`') => quote = Some(c),
                (Some(open), _) if open == c => quote = None,
                (None, ':') if keys == Keys::None => {}
                (None, ':') if keys == Keys::BeforeSpace && !self.rest[at..].starts_with(": ") => {}
                (None, ',' | ';' | ':' | '}') => {
                    end = at;
                    break;
                }
                _ => {}
            }
        }
        let (text, rest) = self.rest.split_at(end);
        self.rest = rest;
        Literal::Bare(text.trim().to_owned())
    }

    fn quoted(&mut self) -> Result<String, String> {
        let mut bytes = Vec::new();
        loop {
            match self.next_char()? {
                '"' => return String::from_utf8(bytes).map_err(|_| "a string is not UTF-8".into()),
                '\\' => self.escape(&mut bytes)?,
                c => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
            }
        }
    }

    fn next_char(&mut self) -> Result<char, String> {
        let mut chars = self.rest.chars();
        let c = chars.next().ok_or("a quote is not closed")?;
        self.rest = chars.as_str();
        Ok(c)
    }

    fn escape(&mut self, bytes: &mut Vec<u8>) -> Result<(), String> {
        let start = self.rest;
        let letter = self.next_char()?;
        let bad = || format!("`\\{letter}` is no escape; backticks take a string as it is");
        if let Some(index) = "abfnrtv\\\"".find(letter) {
            bytes.push(b"\x07\x08\x0c\n\r\t\x0b\\\""[index]);
            return Ok(());
        }
        let (digits, length, radix) = match letter {
            'x' => (self.rest, 2, 16),
            'u' => (self.rest, 4, 16),
            'U' => (self.rest, 8, 16),
            '0'..='7' => (start, 3, 8),
            _ => return Err(bad()),
        };
        let (digits, rest) = digits.split_at_checked(length).ok_or_else(bad)?;
        let code = u32::from_str_radix(digits, radix).map_err(|_| bad())?;
        self.rest = rest;
        if length <= 3 {
            bytes.push(u8::try_from(code).map_err(|_| bad())?);
        } else {
            let c = char::from_u32(code).ok_or_else(bad)?;
            bytes.extend(c.encode_utf8(&mut [0; 4]).bytes());
        }
        Ok(())
    }
}
