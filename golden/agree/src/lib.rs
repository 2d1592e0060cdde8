//! Kinds for which crdgen and kube's derive give the same CRD, one module a case.
#![allow(deprecated)]
#![expect(clippy::derivable_impls, reason = "a hand-written `Default` is one of the cases")]

pub mod cel;
pub mod containers;
pub mod custom_schemas;
pub mod defaults_derived;
pub mod defaults_manual;
pub mod enum_spec;
pub mod flatten;
pub mod generics;
pub mod kube_keys;
pub mod kube_legacy;
pub mod newtypes;
pub mod no_spec;
pub mod renames;
pub mod root_default;
pub mod scalars;
pub mod schemars_limits;
pub mod schemars_meta;
pub mod sets;
pub mod skips;
pub mod std_types;
pub mod tagged_enums;
pub mod unit_enums;
pub mod untagged_enums;
pub mod versions;
