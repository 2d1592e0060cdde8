//! Every marker. `twin/` has the same API in Go.
//!
//! +groupName=markers.example.com

pub mod lax;
pub mod old;
pub mod skipped;
pub mod v1;
pub mod v2;
pub mod v3;
pub mod values;
