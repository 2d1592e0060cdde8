//! From types and markers to schemas.

mod agreement;
mod descriptions;
mod markers;
mod strictness;
