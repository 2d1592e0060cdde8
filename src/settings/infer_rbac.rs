//! The `infer-rbac` setting.

use serde::Deserialize;

/// Whose calls the role is worked out from.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "`true`, `false`, or the name of a binary")]
pub(crate) enum InferRbac {
    AllBinaries(bool),
    Binary(String),
}

impl InferRbac {
    pub fn is_on(&self) -> bool {
        *self != Self::AllBinaries(false)
    }

    pub fn binary(&self) -> Option<&str> {
        if let Self::Binary(name) = self { Some(name) } else { None }
    }
}
