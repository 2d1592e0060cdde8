//! Paths into a manifest.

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
