//! The procedural macros that declare types: Stackable's `#[versioned]` and `derive(Fragment)`.
//!
//! Each is written again as a splice of the user's own text. So comments, and the markers in them,
//! carry over, and a diagnostic in the result points at the line that it was copied from.

mod fragment;
mod splice;
mod versioned;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
pub(super) use fragment::fragment;
pub(super) use versioned::versioned;

use super::syntax::attrs::Attr;

/// The entries of a list, if each is one of `known`. Any other may change what the macro makes.
fn arguments(list: &Attr, known: &[&str]) -> Result<Vec<Attr>, Diagnostic> {
    let entries = Vec::from_iter(list.entries());
    let Some(unknown) = entries.iter().find(|entry| !known.iter().any(|name| entry.is(name)))
    else {
        return Ok(entries);
    };
    let message = format!(
        "crdgen does not know the argument `{}` of `{}`",
        unknown.last_name(),
        list.last_name()
    );
    let help = match crdgen_markers::closest(unknown.last_name(), known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => {
            "update crdgen, or pipe what your binary prints to `crdgen generate --from -`".into()
        }
    };
    Err(Diagnostic::new(Code::Attribute, message).at(&unknown.path).with_help(help))
}

fn named<'a>(entries: &'a [Attr], name: &str) -> Option<&'a Attr> {
    entries.iter().find(|entry| entry.is(name))
}

/// A value that is Rust, such as a path, whether or not it is in quotes.
fn code_of(entry: &Attr) -> Result<String, Diagnostic> {
    let bare = || Some(entry.value()?.text().to_owned());
    entry.string().or_else(bare).ok_or_else(|| {
        Diagnostic::new(Code::Attribute, format!("`{}` has no value", entry.last_name()))
            .at(&entry.path)
            .with_help(format!("write `{} = \"...\"`", entry.last_name()))
    })
}
