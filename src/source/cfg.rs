//! `cfg` predicates, and the one platform that they are held against: a release build for
//! Linux on x86-64, so that every machine gives the same CRDs.

use super::lookup::Cause;
use super::syntax::lex::{Lexer, Tok, Token};

pub(super) const TARGET: &str = "x86_64-unknown-linux-gnu";

/// What `rustc --print cfg -O` gives for that target.
const SET: &[(&str, &[&str])] = &[
    ("panic", &["unwind"]),
    ("target_abi", &[""]),
    ("target_arch", &["x86_64"]),
    ("target_endian", &["little"]),
    ("target_env", &["gnu"]),
    ("target_family", &["unix"]),
    ("target_feature", &["fxsr", "sse", "sse2"]),
    ("target_has_atomic", &["8", "16", "32", "64", "ptr"]),
    ("target_os", &["linux"]),
    ("target_pointer_width", &["64"]),
    ("target_vendor", &["unknown"]),
];
/// Only other builds set these: tests, docs, and tools that check code.
const UNSET: &[&str] = &[
    "false",
    "windows",
    "debug_assertions",
    "overflow_checks",
    "proc_macro",
    "test",
    "doc",
    "doctest",
    "docsrs",
    "clippy",
    "rustfmt",
    "rust_analyzer",
    "miri",
    "fuzzing",
    "kani",
    "loom",
    "coverage",
    "coverage_nightly",
    "tarpaulin",
    "tarpaulin_include",
];
const DEEPEST: usize = 100;

#[derive(Clone, Debug)]
pub(super) enum Cfg {
    On,
    Off,
    Unknown(Cause),
}

impl From<bool> for Cfg {
    fn from(holds: bool) -> Self {
        if holds { Self::On } else { Self::Off }
    }
}

impl Cfg {
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Off, _) | (_, Self::Off) => Self::Off,
            (Self::On, other) | (other, _) => other,
        }
    }

    fn not(self) -> Self {
        match self {
            Self::On => Self::Off,
            Self::Off => Self::On,
            unknown => unknown,
        }
    }
}

/// `name` or `name = "value"`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CfgOption {
    pub name: String,
    pub value: Option<String>,
}

#[derive(Debug)]
pub(super) enum Predicate {
    Option(CfgOption),
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
    Not(Box<Predicate>),
}

impl CfgOption {
    /// As `--cfg` takes it.
    pub fn parse(text: &str) -> Self {
        let (name, value) =
            text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        Self {
            name: name.trim().to_owned(),
            value: value.map(|value| value.trim().trim_matches('"').to_owned()),
        }
    }

    /// `None` for an option that is not the compiler's to set.
    pub fn on_platform(&self) -> Option<bool> {
        if let Some((_, values)) = SET.iter().find(|(name, _)| *name == self.name) {
            return Some(self.value.as_deref().is_some_and(|value| values.contains(&value)));
        }
        match self.name.as_str() {
            "true" | "unix" => Some(true),
            name => (UNSET.contains(&name) || name.starts_with("target_")).then_some(false),
        }
    }
}

impl std::fmt::Display for CfgOption {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)?;
        self.value.iter().try_for_each(|value| write!(f, "=\"{value}\""))
    }
}

impl Predicate {
    /// The first predicate in a text, such as what stands inside `cfg(...)`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut lexer = Lexer::new(text, 0..text.len());
        let tokens: Vec<Token> = std::iter::from_fn(|| lexer.code().ok().flatten()).collect();
        Self::read(text, &mut &tokens[..], 0)
    }

    fn read(text: &str, tokens: &mut &[Token], depth: usize) -> Option<Self> {
        let word = |token: &Token| &text[token.start..token.end];
        let name = word(
            tokens.split_off_first().filter(|token| token.kind == Tok::Word && depth < DEEPEST)?,
        );
        let option = |value| {
            Some(Self::Option(CfgOption { name: name.trim_start_matches("r#").to_owned(), value }))
        };
        match tokens.first().map(|next| next.kind) {
            Some(Tok::Punct(b'=')) => {
                let literal = word(&tokens.split_off(..2)?[1]);
                option(Some(
                    literal.trim_start_matches('r').trim_matches('#').trim_matches('"').to_owned(),
                ))
            }
            Some(Tok::Open(b'(')) => {
                let mut parts = Vec::new();
                while tokens.split_off_first()?.kind != Tok::Close(b')') {
                    if tokens.first()?.kind != Tok::Close(b')') {
                        parts.push(Self::read(text, tokens, depth + 1)?);
                    }
                }
                match name {
                    "all" | "cfg" => Some(Self::All(parts)),
                    "any" => Some(Self::Any(parts)),
                    "not" => Some(Self::Not(Box::new(parts.pop()?))),
                    _ => None,
                }
            }
            _ => option(None),
        }
    }

    pub fn evaluate(&self, option: &impl Fn(&CfgOption) -> Cfg) -> Cfg {
        // An option may cost a download, so none is asked for once the answer is certain.
        let all = |parts: &[Self], change: fn(Cfg) -> Cfg| {
            parts.iter().fold(Cfg::On, |so_far, part| match so_far {
                Cfg::Off => Cfg::Off,
                _ => so_far.and(change(part.evaluate(option))),
            })
        };
        match self {
            Self::Option(one) => option(one),
            Self::All(parts) => all(parts, |cfg| cfg),
            Self::Any(parts) => all(parts, Cfg::not).not(),
            Self::Not(inner) => inner.evaluate(option).not(),
        }
    }
}

/// Whether a key of cargo's `[target]` tables is for the platform, given the `--cfg` flags.
pub(super) fn is_for_platform(key: &str, flags: &[CfgOption]) -> bool {
    // Cargo asks rustc with no profile, so here `debug_assertions` holds in a release build too.
    let is_set = |it: &CfgOption| it.on_platform() == Some(true) || it.name == "debug_assertions";
    let option = |option: &CfgOption| (flags.contains(option) || is_set(option)).into();
    key == TARGET
        || (key.starts_with("cfg")
            && Predicate::parse(key).is_some_and(|all| matches!(all.evaluate(&option), Cfg::On)))
}
