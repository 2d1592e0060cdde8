//! `--allow CODE[:PATH]`.

use std::fmt;
use std::str::FromStr;

use super::{Code, Diagnostic};

/// Silences one code, everywhere, at and below one field, or for one kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Allow {
    code: Code,
    path: Option<String>,
}

impl Allow {
    pub fn code(&self) -> Code {
        self.code
    }

    pub fn covers(&self, diagnostic: &Diagnostic) -> bool {
        let is_below = |path: &str| {
            diagnostic.field().is_some_and(|field| crate::names::is_at_or_below(field, path))
                || diagnostic.0.subject.as_deref() == Some(path)
        };
        // One who lets misspelt markers pass means the near misses too.
        let is_implied =
            (self.code, diagnostic.code()) == (Code::UnknownMarker, Code::MistypedMarker);
        (self.code == diagnostic.code() || is_implied) && self.path.as_deref().is_none_or(is_below)
    }

    /// A break is allowed at its one place, never below it.
    pub fn names(&self, code: Code, places: &[String]) -> bool {
        self.code == code && self.path.as_ref().is_none_or(|path| places.contains(path))
    }
}

impl fmt::Display for Allow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{}:{path}", self.code),
            None => self.code.fmt(f),
        }
    }
}

impl FromStr for Allow {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (code, path) = match text.split_once(':') {
            Some((code, path)) => (code, Some(path.trim_start_matches('.').to_owned())),
            None => (text, None),
        };
        let code: Code = code.parse()?;
        if !code.can_be_allowed() {
            return Err(format!("`{code}` cannot be allowed, for the output would be wrong"));
        }
        Ok(Self { code, path })
    }
}

impl TryFrom<String> for Allow {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
