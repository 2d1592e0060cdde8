//! Go's syntax for regular expressions. Rust's crates accept some of what it refuses
//! and refuse some of what it accepts, so a pattern is parsed here, and spelt out for one of them.

use std::ops::Range;

use crate::releases::{Feature, KubernetesVersion};

/// The names that `\p{...}` takes, in lower case and without separators. Those after the `+`
/// came with Go 1.25.
const UNICODE_CLASSES: &str = include_str!("unicode_classes.txt");
const POSIX_CLASSES: &str =
    "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
const MOST_REPEATS: u64 = 1000;

pub(super) struct Fault {
    pub cause: &'static str,
    pub help: &'static str,
    pub part: Range<usize>,
}

pub(crate) type Matcher = regex_lite::Regex;

pub(super) struct Pattern {
    /// In the syntax of Rust's crates.
    spelt: String,
    /// Whether it names a Unicode class or ignores case.
    needs_tables: bool,
    /// The first class whose name older builds of Go do not know.
    long_class: Option<Range<usize>>,
}

impl Pattern {
    /// `None` if it is too large, or if this build lacks the tables that it needs.
    pub fn matcher(&self) -> Option<Matcher> {
        Matcher::new(&if self.needs_tables { self.without_tables()? } else { self.spelt.clone() })
            .ok()
    }

    /// With each class as the ranges in it.
    #[cfg(feature = "cel")]
    pub fn without_tables(&self) -> Option<String> {
        Some(regex_syntax::parse(&self.spelt).ok()?.to_string())
    }

    #[cfg(not(feature = "cel"))]
    fn without_tables(&self) -> Option<String> {
        None
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    /// Where the construct being read began.
    start: usize,
    spelt: String,
    needs_tables: bool,
    long_class: Option<Range<usize>>,
}

/// How often the parts of a group are repeated at most: its last operand, and all of them.
#[derive(Clone, Copy, Default)]
struct Repeats {
    last: Option<u64>,
    most: u64,
}

pub(super) fn parse(text: &str) -> Result<Pattern, Fault> {
    let mut parser = Parser {
        text,
        rest: text,
        start: 0,
        spelt: String::new(),
        needs_tables: false,
        long_class: None,
    };
    parser.all()?;
    let Parser { spelt, needs_tables, long_class, .. } = parser;
    Ok(Pattern { spelt, needs_tables, long_class })
}

/// What keeps this release from compiling a pattern.
pub(super) fn fault_of(text: &str, version: KubernetesVersion) -> Option<Fault> {
    match parse(text) {
        Ok(pattern) => pattern.long_class.filter(|_| !version.has(Feature::LongClassNames)).map(|part| Fault {
            cause: "older servers do not know this name of a Unicode class",
            help: "use a short name such as `\\p{L}`, or a script with its capitals, as in `\\p{Greek}`",
            part,
        }),
        Err(fault) => Some(fault),
    }
}

/// The counts of the `{2,5}` that a text starts with. A brace that is no repetition is a literal.
fn bounds(text: &str) -> Option<(u64, u64)> {
    let number = |digits: &str| {
        let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit())
            && (digits == "0" || digits.starts_with(|c| c != '0'));
        is_plain.then(|| digits.parse().unwrap_or(u64::MAX))
    };
    let (inside, _) = text.strip_prefix('{')?.split_once('}')?;
    match inside.split_once(',') {
        Some((least, "")) => Some((number(least)?, number(least)?)),
        Some((least, most)) => Some((number(least)?, number(most)?)),
        None => number(inside).map(|count| (count, count)),
    }
}

/// The `*`, `+`, `?` or `{2,5}` that a text starts with.
#[cfg(feature = "cel")]
pub(super) fn repetition(text: &str) -> Option<&str> {
    let last =
        if text.starts_with(['*', '+', '?']) { 0 } else { bounds(text).and(text.find('}'))? };
    Some(&text[..=last])
}

impl<'a> Parser<'a> {
    fn at(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    fn fault<T>(&self, cause: &'static str, help: &'static str) -> Result<T, Fault> {
        Err(Fault { cause, help, part: self.start..self.at() })
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).inspect(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (inside, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(inside)
    }

    fn literal(&mut self, code: u32) {
        self.spelt += &format!("\\x{{{code:x}}}");
    }

    fn all(&mut self) -> Result<(), Fault> {
        let (mut open, mut group): (Vec<(usize, Repeats)>, _) = (Vec::new(), Repeats::default());
        let mut after_repeat = false;
        while !self.rest.is_empty() {
            self.start = self.at();
            let was_repeat = std::mem::take(&mut after_repeat);
            if let Some(count) = self.repeat()? {
                group.last = match group.last {
                    _ if was_repeat => {
                        return self.fault(
                            "a repetition is repeated",
                            "put the first one in a group; Go has no possessive forms",
                        );
                    }
                    None => {
                        return self
                            .fault("there is nothing to repeat", "escape it with a backslash");
                    }
                    Some(inner) if inner * count > MOST_REPEATS => {
                        return self.fault(
                            "it repeats more than 1000 times",
                            "limit the length with `MaxLength`",
                        );
                    }
                    Some(inner) => Some((inner * count).max(1)),
                };
                after_repeat = true;
                continue;
            }
            let mut operand = Some(1);
            match self.next().unwrap_or_default() {
                '(' if !self.group()? => continue,
                '(' => {
                    open.push((self.start, std::mem::take(&mut group)));
                    continue;
                }
                ')' => {
                    let Some((_, outer)) = open.pop() else {
                        return self.fault("this `)` closes nothing", "escape it with a backslash");
                    };
                    operand = Some(group.most.max(group.last.unwrap_or(1)));
                    group = outer;
                    self.spelt.push(')');
                }
                c @ ('|' | '^' | '$' | '.') => {
                    operand = operand.filter(|_| c != '|');
                    self.spelt.push(c);
                }
                '[' => self.class()?,
                '\\' if self.eat("Q") => {
                    let quoted =
                        self.until("\\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
                    quoted.chars().for_each(|c| self.literal(c.into()));
                    operand = if quoted.is_empty() { group.last } else { operand };
                }
                '\\' if self.rest.starts_with(['A', 'z', 'b', 'B']) => {
                    let anchor = self.next();
                    self.spelt.extend(['\\'].into_iter().chain(anchor));
                }
                '\\' if self.named_class(false)? => {}
                '\\' => self.escape().map(|code| self.literal(code))?,
                c => self.literal(c.into()),
            }
            group = Repeats { most: group.most.max(group.last.unwrap_or(1)), last: operand };
        }
        match open.pop() {
            Some((at, _)) => Err(Fault {
                cause: "this `(` is never closed",
                help: "close it, or escape it",
                part: at..at + 1,
            }),
            None => Ok(()),
        }
    }

    /// Reads a repetition, and gives its count.
    fn repeat(&mut self) -> Result<Option<u64>, Fault> {
        let count = match bounds(self.rest) {
            Some((least, most)) => {
                self.until("}");
                if least > most || most > MOST_REPEATS {
                    return self.fault(
                        "the count is out of order or above 1000",
                        "limit a longer length with `MaxLength`",
                    );
                }
                most
            }
            None if self.eat("*") || self.eat("+") || self.eat("?") => 1,
            None => return Ok(None),
        };
        self.eat("?");
        self.spelt += &self.text[self.start..self.at()];
        Ok(Some(count))
    }

    /// Reads what follows a `(`. Gives whether a group is open, rather than flags set.
    fn group(&mut self) -> Result<bool, Fault> {
        if ["?=", "?!", "?<=", "?<!"].iter().any(|look| self.eat(look)) {
            return self.fault(
                "Go has no lookahead or lookbehind",
                "say it with a CEL rule, such as `!self.startsWith('a')`",
            );
        }
        if self.eat("?P<") || self.eat("?<") {
            let is_word = |name: &str| {
                !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            };
            if !self.until(">").is_some_and(is_word) {
                return self.fault("the group's name is wrong", "use letters, digits and `_`");
            }
        } else if self.eat("?") {
            let (flags, rest) = self
                .rest
                .split_at(self.rest.find(|c| !"imsU-".contains(c)).unwrap_or(self.rest.len()));
            self.rest = rest;
            let end = self.next();
            if !matches!(end, Some(':' | ')'))
                || flags.ends_with('-')
                || flags.matches('-').count() > 1
            {
                return self.fault(
                    "Go has no such flag or group",
                    "use only the flags `i`, `m`, `s` and `U`",
                );
            }
            self.needs_tables |= flags.contains('i');
            self.spelt += &self.text[self.start..self.at()];
            return Ok(end == Some(':'));
        }
        self.spelt += "(?:";
        Ok(true)
    }

    /// Reads `d`, `pL` and their like, after a backslash.
    fn named_class(&mut self, is_in_class: bool) -> Result<bool, Fault> {
        if self.rest.starts_with(['d', 'D', 'w', 'W', 's', 'S']) {
            let letter = self.next().unwrap_or_default();
            let negation = if letter.is_ascii_uppercase() { "^" } else { "" };
            // These are ASCII alone in Go, and its `\s` has no vertical tab.
            self.spelt += &match (letter.to_ascii_lowercase(), is_in_class, negation) {
                ('s', true, "") => r"\t\n\f\r ".to_owned(),
                ('s', true, _) => r"\x00-\x08\x0b\x0e-\x1f!-\x{10ffff}".to_owned(),
                ('s', false, _) => format!(r"[{negation}\t\n\f\r ]"),
                (letter, ..) => {
                    let class =
                        format!("[:{negation}{}:]", if letter == 'd' { "digit" } else { "word" });
                    if is_in_class { class } else { format!("[{class}]") }
                }
            };
            return Ok(true);
        }
        let is_negated = self.eat("P");
        if !is_negated && !self.eat("p") {
            return Ok(false);
        }
        self.needs_tables = true;
        let written = if self.eat("{") {
            self.until("}").map(str::to_owned)
        } else {
            self.next().map(String::from)
        };
        let written = written.unwrap_or_default();
        let bare = written.strip_prefix('^').unwrap_or(&written);
        let name = bare.replace(['_', '-', ' '], "").to_lowercase();
        let is_among = |names: &str| names.split_whitespace().any(|known| known == name);
        let (old_names, new_names) = UNICODE_CLASSES.split_once('+').unwrap_or_default();
        if !is_among(old_names) && !is_among(new_names) {
            return self.fault(
                "Go has no such Unicode class",
                "name a general category or a script, as in `\\p{Greek}`",
            );
        }
        let is_capitalized =
            |word: &str| word.starts_with(char::is_uppercase) && word != word.to_uppercase();
        let is_spelt_as_before = !bare.contains(['-', ' '])
            && (bare.split('_').all(is_capitalized) || (bare.len() == 1 && bare != name));
        if is_among(new_names) || !is_spelt_as_before {
            self.long_class.get_or_insert(self.start..self.at());
        }
        let letter = if is_negated == (bare == written) { 'P' } else { 'p' };
        self.spelt += &format!("\\{letter}{{{name}}}");
        Ok(true)
    }

    /// Reads the character that a backslash starts.
    fn escape(&mut self) -> Result<u32, Fault> {
        let is_octal = |c: char| c.is_digit(8);
        let hexadecimal = |digits: &str| {
            digits
                .bytes()
                .all(|byte| byte.is_ascii_hexdigit())
                .then(|| u32::from_str_radix(digits, 16).ok())?
        };
        let code = match self.next() {
            Some(first) if first == '0' || (is_octal(first) && self.rest.starts_with(is_octal)) => {
                let more = self.rest.chars().take(2).take_while(|c| is_octal(*c)).count();
                self.rest = &self.rest[more..];
                u32::from_str_radix(&self.text[self.at() - more - 1..self.at()], 8).ok()
            }
            Some('1'..='9') => {
                return self.fault("Go has no backreferences", "say it with a CEL rule");
            }
            Some('x') if self.eat("{") => {
                self.until("}").and_then(hexadecimal).filter(|code| *code <= char::MAX.into())
            }
            Some('x') => self
                .next()
                .zip(self.next())
                .and_then(|(high, low)| hexadecimal(&format!("{high}{low}"))),
            Some(c) if c.is_ascii() && !c.is_ascii_alphanumeric() => Some(c.into()),
            Some(c) => "atnvfr".find(c).map(|at| [7, 9, 10, 11, 12, 13][at]),
            None => None,
        };
        code.map_or_else(
            || {
                self.fault(
                    "Go has no such escape",
                    "write a code point as `\\x{41}`, and the end of the text as `\\z`",
                )
            },
            Ok,
        )
    }

    fn class(&mut self) -> Result<(), Fault> {
        let opening = self.start;
        let is_negated = self.eat("^");
        self.spelt += if is_negated { "[^" } else { "[" };
        let mut is_first = true;
        while std::mem::take(&mut is_first) || !self.eat("]") {
            self.start = self.at();
            if self.rest.strip_prefix("[:").is_some_and(|rest| rest.contains(":]")) {
                self.eat("[:");
                let name = self.until(":]").unwrap_or_default();
                if !POSIX_CLASSES
                    .split(' ')
                    .any(|known| known == name.strip_prefix('^').unwrap_or(name))
                {
                    return self.fault("there is no such class", "use one such as `[:alpha:]`");
                }
                self.spelt += &self.text[self.start..self.at()];
                continue;
            }
            let is_escaped = self.eat("\\");
            if is_escaped && self.named_class(true)? {
                continue;
            }
            let low = self.class_member(is_escaped, opening)?;
            self.literal(low);
            if self.rest.len() > 1 && !self.rest.starts_with("-]") && self.eat("-") {
                let is_escaped = self.eat("\\");
                let high = self.class_member(is_escaped, opening)?;
                if high < low {
                    return self
                        .fault("the range runs backwards", "put a plain `-` last in the class");
                }
                self.spelt.push('-');
                self.literal(high);
            }
        }
        self.spelt.push(']');
        Ok(())
    }

    fn class_member(&mut self, is_escaped: bool, opening: usize) -> Result<u32, Fault> {
        if is_escaped {
            return self.escape();
        }
        self.next().map(u32::from).ok_or(Fault {
            cause: "this `[` is never closed",
            help: "close it, or escape it",
            part: opening..opening + 1,
        })
    }
}
