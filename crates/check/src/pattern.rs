//! Go's syntax for regular expressions. Rust's crates accept some of what it refuses
//! and refuse some of what it accepts, so a pattern is parsed here, and spelt out for one of them.

use std::ops::Range;

/// The names that `\p{...}` takes, in lower case and without separators.
const UNICODE_CLASSES: &str = include_str!("unicode_classes.txt");
const POSIX_CLASSES: &str =
    "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
const MOST_REPEATS: u64 = 1000;

pub(super) struct Fault {
    pub cause: &'static str,
    pub help: &'static str,
    pub part: Range<usize>,
}

/// The pattern in regex-lite's syntax, unless it needs Unicode's tables.
pub(super) struct Pattern(Option<String>);

impl Pattern {
    /// `None` if it cannot be told.
    pub fn is_match(&self, text: &str) -> Option<bool> {
        let spelt = self.0.as_deref().filter(|spelt| text.is_ascii() || !spelt.contains('i'))?;
        Some(regex_lite::Regex::new(spelt).ok()?.is_match(text))
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    /// Where the construct being read began.
    start: usize,
    spelt: String,
    needs_tables: bool,
}

/// How often the parts of a group are repeated at most: its last operand, and all of them.
#[derive(Clone, Copy, Default)]
struct Repeats {
    last: Option<u64>,
    most: u64,
}

pub(super) fn parse(text: &str) -> Result<Pattern, Fault> {
    let mut parser =
        Parser { text, rest: text, start: 0, spelt: String::new(), needs_tables: false };
    parser.all()?;
    Ok(Pattern((!parser.needs_tables).then_some(parser.spelt)))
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
                '\\' if self.named_class()? => {}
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

    /// Reads a repetition, and gives its count. A brace that is none is a literal.
    fn repeat(&mut self) -> Result<Option<u64>, Fault> {
        let number = |digits: &str| {
            let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit())
                && (digits == "0" || digits.starts_with(|c| c != '0'));
            is_plain.then(|| digits.parse().unwrap_or(u64::MAX))
        };
        let bounds = self.rest.strip_prefix('{').and_then(|rest| {
            match rest.split_once('}')?.0.split_once(',') {
                Some((least, "")) => Some((number(least)?, number(least)?)),
                Some((least, most)) => Some((number(least)?, number(most)?)),
                None => number(rest.split_once('}')?.0).map(|count| (count, count)),
            }
        });
        let count = match bounds {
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
            self.spelt += &self.text[self.start..self.at()];
            return Ok(end == Some(':'));
        }
        self.spelt += "(?:";
        Ok(true)
    }

    /// Reads `d`, `pL` and their like, after a backslash.
    fn named_class(&mut self) -> Result<bool, Fault> {
        if self.rest.starts_with(['d', 'D', 'w', 'W', 's', 'S']) {
            let name = self.next();
            self.spelt.extend(['\\'].into_iter().chain(name));
        } else if self.eat("p") || self.eat("P") {
            self.needs_tables = true;
            let name = if self.eat("{") {
                self.until("}").map(str::to_owned)
            } else {
                self.next().map(String::from)
            };
            let name = name
                .unwrap_or_default()
                .trim_start_matches('^')
                .replace(['_', '-', ' '], "")
                .to_lowercase();
            if !UNICODE_CLASSES.split_whitespace().any(|known| known == name) {
                return self.fault(
                    "Go has no such Unicode class",
                    "name a general category or a script, as in `\\p{Greek}`",
                );
            }
        } else {
            return Ok(false);
        }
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
            if is_escaped && self.named_class()? {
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
