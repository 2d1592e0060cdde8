//! The API server's bounds on the estimated cost of CEL rules.

pub const PER_EXPRESSION: u64 = 10_000_000;
pub const PER_SCHEMA: u64 = 100_000_000;
/// No value is larger than a request.
pub const REQUEST_BYTES: u64 = 3 << 20;
