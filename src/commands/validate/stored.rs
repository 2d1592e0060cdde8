//! An object that the server would take.

use std::fmt;

use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::Value;

/// An object as the server would store it: with its defaults, and without the nulls that it drops.
///
/// It lacks the metadata that the server makes up, such as `uid`. `Display` gives it as JSON.
#[derive(Clone, Debug)]
pub struct Stored {
    object: Value,
    warnings: Vec<Diagnostic>,
}

impl Stored {
    pub(super) fn new(object: Value, warnings: Vec<Diagnostic>) -> Self {
        Self { object, warnings }
    }

    /// Reads it as your operator would.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        T::deserialize(&self.object).map_err(|error| {
            let message =
                format!("the server stores this object, but serde cannot read it: {error}");
            let help =
                "make the schema as strict as the type, as `exact-types = true` does for integers";
            Diagnostic::new(Code::InvalidValue, message).with_help(help).into()
        })
    }

    /// Such as that a newer release would refuse it.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

impl Serialize for Stored {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.object.serialize(serializer)
    }
}

impl fmt::Display for Stored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.object.fmt(f)
    }
}
