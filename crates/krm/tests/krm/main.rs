//! The YAML editor, through its public methods.

mod edits;
mod random_edits;
