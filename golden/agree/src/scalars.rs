//! Every scalar and integer width.
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::{NonZeroU16, NonZeroU32};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "agree.example.com", version = "v1", kind = "Scalar", namespaced)]
pub struct ScalarSpec {
    pub flag: bool,
    pub text: String,
    pub letter: char,
    pub int8: i8,
    pub int16: i16,
    pub int32: i32,
    pub int64: i64,
    pub int128: i128,
    pub int_size: isize,
    pub uint8: u8,
    pub uint16: u16,
    pub uint32: u32,
    pub uint64: u64,
    pub uint128: u128,
    pub uint_size: usize,
    pub float32: f32,
    pub float64: f64,
    pub port: NonZeroU16,
    pub workers: NonZeroU32,
}
