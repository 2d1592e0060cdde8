//! Rust as it is written, before any name has a meaning and before any `cfg` is decided.
//!
//! All that it keeps is owned, and is a function of one file's text. So any thread can make it,
//! and an editor can keep it until that file changes. syn's trees are dropped as soon as they
//! are read, since their spans belong to the thread that parsed them.

pub(super) mod args;
pub(super) mod attrs;
pub(super) mod comments;
pub(super) mod definition;
pub(super) mod generated_schema;
pub(super) mod imports;
pub(super) mod item;
pub(super) mod lex;
pub(super) mod macro_rules;
pub(super) mod outline;
pub(super) mod parser;
pub(super) mod proven;
pub(super) mod serde_options;
pub(super) mod skim;
pub(super) mod tokens;
pub(super) mod type_item;
pub(super) mod type_ref;
