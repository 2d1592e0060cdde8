//! Paths into a manifest.

use serde_json::Value;

/// One step from a JSON value to a part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<'a> {
    /// A key that Kubernetes defines.
    Key(&'a str),
    /// A key that the user chose, such as a property's name.
    Name(&'a str),
    /// A position in a list.
    Index(usize),
}

impl Step<'_> {
    /// The part that a path leads to, or `Null` where there is none.
    pub fn follow<'v>(path: &[Self], root: &'v Value) -> &'v Value {
        path.iter().fold(root, |value, step| match *step {
            Self::Key(key) | Self::Name(key) => &value[key],
            Self::Index(index) => &value[index],
        })
    }
}
