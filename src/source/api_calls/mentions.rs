//! Finds the paths in the arguments of a macro, whose grammar is not known.

use crate::source::syntax::lex::{Lexer, Tok};

#[derive(Clone)]
pub(super) struct Mention {
    pub path: Vec<String>,
    /// Whether `::<` follows it.
    pub has_types: bool,
}

/// Fields and methods are none.
pub(super) fn mentions(code: &str) -> Vec<Mention> {
    let mut lexer = Lexer::new(code, 0..code.len());
    let tokens = std::iter::from_fn(move || lexer.code().ok().flatten());
    let (mut found, mut path) = (Vec::new(), Vec::new());
    for word in tokens.filter(|token| token.kind == Tok::Word) {
        let (before, after) = (code[..word.start].trim_end(), code[word.end..].trim_start());
        if before.ends_with('.') && !before.ends_with("..") {
            continue;
        }
        path.push(code[word.start..word.end].to_owned());
        let rest = after.strip_prefix("::").map(str::trim_start);
        let has_types = rest.is_some_and(|rest| rest.starts_with('<'));
        if has_types || rest.is_none() {
            found.push(Mention { path: std::mem::take(&mut path), has_types });
        }
    }
    found
}
