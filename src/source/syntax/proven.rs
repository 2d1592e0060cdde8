//! The list of what the interpreter and the expander of macros take. All else stops them.
//!
//! Each row of `proven.tsv` names a construct, and has an expression that uses it. The conformance
//! part `programs` fills the holes of each at random, and compares the value with rustc's. So a
//! construct cannot be on the list without that proof.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::source::lookup::Cause;

const TABLE: &str = include_str!("proven.tsv");

/// Each construct with its example.
pub(in crate::source) fn rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    TABLE.lines().filter_map(|row| row.split_once('\t'))
}

pub(in crate::source) fn require(construct: &str) -> Result<(), Cause> {
    static PROVEN: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| rows().map(|(name, _)| name).collect());
    #[cfg(test)]
    USED.with_borrow_mut(|used| used.push(construct.to_owned()));
    match PROVEN.contains(construct) {
        true => Ok(()),
        false => Err(Cause::new(format!("{construct} is not supported"))),
    }
}

#[cfg(test)]
thread_local! {
    pub(in crate::source) static USED: std::cell::RefCell<Vec<String>> = Default::default();
}
