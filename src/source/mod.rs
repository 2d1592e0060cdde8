//! Reads Rust source into the model. This is the only part that knows syn.
//!
//! Each layer uses only those before it: `syntax`, `files` and `cargo`, then `names` for what a path
//! means, `expand` for the macros that crdgen knows, `types` for types and impls, `bodies` to check
//! functions, `eval` to run those, `api_calls` for what a program asks of the server, and `lower` for the model.
//! Every lookup in them is a [`lookup::Lookup`], which tells "absent" from "cannot tell".

mod api_calls;
mod bodies;
mod cargo;
mod cfg;
mod declarations;
mod eval;
mod expand;
mod files;
mod kube;
mod lookup;
mod lower;
mod names;
mod project;
mod rewrite;
mod syntax;
mod types;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub(crate) use cargo::FeatureChoice;
pub(crate) use declarations::Declarations;
#[cfg(feature = "cli")]
pub(crate) use files::Stamp;
pub(crate) use files::{CargoToml, Files};
#[cfg(feature = "yaml")]
pub(crate) use files::{Disk, FileSystem, TreeCache};
pub(crate) use lower::{Callee, CrdCall, Found, Home, Outside, Sources, Start};
pub(crate) use project::{Project, Target, project_around};

/// The settings that bear on how source is read.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Options {
    pub offline: bool,
    pub lock_file: Option<PathBuf>,
    /// By the folder of each package whose kinds are wanted.
    pub features: BTreeMap<PathBuf, FeatureChoice>,
    /// The minor version, for when no feature of k8s-openapi names one.
    pub kubernetes_version: Option<u32>,
    /// `name` or `name="value"`.
    pub cfg: Vec<String>,
    /// The paths of the types whose schemas the user states.
    pub stated: Vec<String>,
    /// Whether comments are read as kube's derive reads them, with markers as mere text.
    pub ignores_markers: bool,
}

/// The releases of kube and schemars that a kind follows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Follows {
    Newest,
    /// Those that the lock file names.
    Lock,
}

pub(crate) fn is_rust_file(path: &std::path::Path) -> bool {
    path.extension().is_some_and(|extension| extension == "rs")
}
