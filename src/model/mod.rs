//! API types as plain data. Nothing here knows syn or YAML.

pub(crate) mod built_in;
mod comment;
mod definition;
mod kind;
mod kind_markers;
mod permission;
pub(crate) mod plural;
mod releases;
mod serde_use;
mod ty;

use std::rc::Rc;

pub(crate) use comment::{Comment, CommentLine, SpannedMarker};
use crdgen_base::diagnostic::Diagnostic;
pub(crate) use definition::{
    Body, CodeId, Edit, Edits, Field, Fields, STATE_SCHEMA_HELP, Tagging, TypeDef, Variant,
};
pub(crate) use kind::{Conventions, Kind, KindVersion, RustPath};
pub(crate) use kind_markers::apply_kind_markers;
pub(crate) use permission::{
    Condition, Doubt, Need, Needs, Permission, Reaches, ScopedMarker, UnknownCall,
};
pub(crate) use releases::{NEWEST_KUBE_MAJOR, OLDEST_KUBE, Quirk, Quirks};
use serde_json::Value;
pub(crate) use serde_use::{OtherNames, OwnSerializer, Reads, SAMPLE_TEXT, SerdeUse, Writes};
pub(crate) use ty::{ExternId, Integer, Kubernetes, Library, Named, Type, Unknown};

/// What the schema builder asks of the source, which is read only as far as it is asked.
pub(crate) trait Definitions {
    fn definition(&self, ty: &Named, conventions: Conventions) -> Rc<TypeDef>;

    /// A built-in Kubernetes type, as the k8s-openapi that the project links has it.
    fn linked(&self, ty: ExternId) -> Linked;

    /// Runs code that makes a schema, or that edits `input`.
    fn run(&self, code: CodeId, input: Option<Value>, schemas: &dyn Schemas) -> Computed;
}

pub(crate) struct Computed {
    pub schema: Result<Value, Diagnostic>,
    /// What had to be assumed on the way.
    pub warnings: Vec<Diagnostic>,
}

/// What hand-written schema code asks back: `subschema_for`.
pub(crate) trait Schemas {
    fn schema_of(&self, ty: &Type, dialect: Dialect) -> Value;
}

/// How a schema is spelt when code looks at it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    /// `"type": ["string", "null"]` and `const`, as schemars 1 has them until the root is finished.
    JsonSchema,
    /// `nullable` and `enum`, as schemars 0.8 and a CRD have them.
    OpenApi,
}

/// Keys with this prefix let the builder know a schema that it lent to code. The code does not see them.
pub(crate) const HIDDEN_KEY_PREFIX: &str = "$crdgen";

pub(crate) enum Linked {
    Source(Named),
    /// There is no source. The release is known if a lock file names it, and the
    /// warning is there if the source should have been.
    Absent {
        release: Option<semver::Version>,
        warning: Option<Diagnostic>,
    },
}
