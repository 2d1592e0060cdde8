//! Bounds on input, far above real use. Past one comes a refusal, not a long wait or a crash.

pub(crate) const FILE_BYTES: usize = 64 << 20;
#[cfg(feature = "yaml")]
pub(crate) const YAML_DEPTH: usize = 255;
/// Keys and values in one document.
#[cfg(feature = "yaml")]
pub(crate) const YAML_NODES: usize = 3_000_000;
/// How many nodes aliases may add. Without a bound, a few lines can fill any memory.
#[cfg(feature = "yaml")]
pub(crate) const ALIASED_NODES: usize = 1_000_000;
