//! Rust as text and tokens, before any name has a meaning.

pub(super) mod args;
pub(super) mod expand;
pub(super) mod lex;
pub(super) mod parser;
pub(super) mod skim;
pub(super) mod tokens;
